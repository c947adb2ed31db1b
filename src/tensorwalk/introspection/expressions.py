"""Recovers the reader's own code, so that figures can be labelled with it."""

import ast
import inspect
import linecache
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any

import torch


def argument_expressions(frame: FrameType, count: int) -> list[str] | None:
    """The code of the `count` positional arguments in the call that `frame` is making."""
    _, end_line, _, end_column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    # At the top of a notebook names stay names; inside a function they stand for a setting.
    settings = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)
    for node in _nodes(frame.f_code, frame.f_globals):
        if not isinstance(node, ast.Call):
            continue
        if (node.end_lineno, node.end_col_offset) == (end_line, end_column):
            if len(node.args) != count or any(isinstance(a, ast.Starred) for a in node.args):
                return None
            return [_spelled_out(argument, settings) for argument in node.args]
    return None


def running_expression(frame: FrameType) -> str | None:
    """The code that `frame` is evaluating, with its `name =` if the result is assigned."""
    span = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))

    def is_running(node: ast.expr | ast.stmt) -> bool:
        return (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset) == span or (
            # A method call that is spread over lines is said to start at the method's name.
            isinstance(node, ast.Call)
            and (node.end_lineno, node.end_col_offset) == span[1::2]
            and node.func.end_lineno == span[0] != node.lineno
        )

    for node in _nodes(frame.f_code, frame.f_globals):
        if isinstance(node, ast.Assign):
            found = any(map(is_running, [node.value, *node.targets]))
        else:
            found = isinstance(node, ast.expr | ast.AugAssign) and is_running(node)
        if found:
            return _spelled_out(
                node, {k: frame.f_locals.get(k, ...) for k in frame.f_code.co_freevars}
            )
    return None


def enclosing_calls(frame: FrameType) -> set[str]:
    """The names of the functions whose arguments hold the code that `frame` is evaluating."""
    line, _, column, _ = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    return {
        ast.unparse(node.func).rpartition(".")[2]
        for node in _nodes(frame.f_code, frame.f_globals)
        if isinstance(node, ast.Call)
        and (node.lineno, node.col_offset)
        <= (line or 0, column or 0)
        < (node.end_lineno or 0, node.end_col_offset or 0)
    }


def function_body(function: Callable[..., object]) -> str | None:
    """What a lambda or function does, as code without `return`; None if there is no source."""
    if not inspect.isfunction(function):
        return None
    node = definition_of(function.__code__, function.__globals__)
    if node is None:
        return None
    settings = inspect.getclosurevars(function).nonlocals
    if isinstance(node, ast.Lambda):
        return _spelled_out(node.body, settings)
    statements: list[ast.AST] = [*node.body[1:]] if ast.get_docstring(node) else [*node.body]
    if statements and isinstance(last := statements[-1], ast.Return) and last.value:
        statements[-1] = last.value
    return "\n".join(_spelled_out(statement, settings) for statement in statements)


def definition_of(
    code: CodeType, namespace: dict[str, object]
) -> ast.Lambda | ast.FunctionDef | None:
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]
    found: ast.Lambda | None = None
    for node in _nodes(code, namespace):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno == min([node.lineno, *(d.lineno for d in node.decorator_list)]):
                return node
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and spans:
            start = (node.body.lineno, node.body.col_offset)
            end = (node.body.end_lineno or 0, node.body.end_col_offset or 0)
            # Lambdas can share a line. Outer ones come first, so the last match is the innermost.
            if all(start <= first and last <= end for first, last in spans):
                found = node
    return found


def _nodes(code: CodeType, namespace: dict[str, object]) -> tuple[ast.AST, ...]:
    return _parsed("".join(linecache.getlines(code.co_filename, namespace)))


@lru_cache(maxsize=16)
def _parsed(source: str) -> tuple[ast.AST, ...]:
    try:
        return tuple(ast.walk(ast.parse(source)))
    except SyntaxError:
        return ()


def _spelled_out(node: ast.AST, settings: Mapping[str, object]) -> str:
    """With `dim` set to 1, `x.sum(dim)` reads `x.sum(1)`."""
    rebound = {
        name.id if isinstance(name, ast.Name) else name.arg
        for name in ast.walk(node)
        if isinstance(name, ast.arg)
        or (isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store))
    }
    plain = {k: v for k, v in settings.items() if k not in rebound and _is_plain(v)}
    text = ast.unparse(_Substitute(plain).visit(_copied(node)))
    return text[1:-1] if isinstance(node, ast.Tuple) and len(node.elts) > 1 else text


def _copied(part: Any) -> Any:
    """Not `deepcopy`: all trees share one `Load` node, which IPython's tracebacks tie to theirs."""
    if isinstance(part, list):
        return [_copied(item) for item in part]
    if not isinstance(part, ast.AST):
        return part
    fields = {name: _copied(value) for name, value in ast.iter_fields(part)}
    return ast.copy_location(type(part)(**fields), part)


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple):
        return len(value) <= 8 and all(isinstance(item, int) for item in value)
    if isinstance(value, str):
        return len(value) <= 20
    return value is None or type(value) in (bool, int, float, torch.dtype)


class _Substitute(ast.NodeTransformer):
    def __init__(self, settings: Mapping[str, object]) -> None:
        self.settings = settings

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.settings:
            return node
        value = self.settings[node.id]
        literal = repr(tuple(value) if isinstance(value, tuple) else value)
        return ast.parse(literal, mode="eval").body

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        arguments: list[ast.expr] = []
        for argument in node.args:
            if isinstance(argument, ast.Starred) and isinstance(argument.value, ast.Tuple):
                arguments += argument.value.elts
            else:
                arguments.append(argument)
        node.args = arguments
        return node
