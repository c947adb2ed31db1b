"""Each figure brings its own copy of the styles, and a browser tries every copy on every element.

A slide is restyled some ten times as it is fitted, so a deck keeps one copy of each rule.
"""

import re
from collections import Counter
from collections.abc import Iterator

_STYLE = re.compile(r"(?<=<style>).*?(?=</style>)", re.DOTALL)


def each_rule_once(html: str) -> str:
    """The last copy of a rule stays, since it is the one that wins."""
    to_come = Counter(rule for css in _STYLE.findall(html) for rule in _rules(css))

    def is_last(rule: str) -> bool:
        to_come[rule] -= 1
        return to_come[rule] == 0

    return _STYLE.sub(lambda css: "".join(filter(is_last, _rules(css[0]))), html)


def _rules(css: str) -> Iterator[str]:
    """An `@media` block counts as one rule."""
    start = depth = 0
    for brace in re.finditer("[{}]", css):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            yield css[start : brace.end()]
            start = brace.end()
