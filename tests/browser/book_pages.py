"""The book's pages, known before it is built so that each can be a test of its own."""

from posixpath import basename, dirname

from sphinx_external_toc.parsing import parse_toc_yaml

from tools.environment import ROOT
from tools.notebooks.layout import companion_of
from tools.site.reviews.selection import part_reviews

CONTENTS = parse_toc_yaml(ROOT / "_toc.yml")
PART_REVIEWS = [review.page for review in part_reviews(CONTENTS, ROOT)]
# site/test_files.py holds this list equal to what the build really wrote.
PAGES = sorted(
    name.removesuffix(".ipynb").removesuffix(".md") for name in [*CONTENTS, *PART_REVIEWS]
)
CHAPTERS = [name for name in PAGES if name.startswith("chapters/")]
COMPANIONS = {
    name: f"{dirname(name)}/{chapter}"
    for name in CHAPTERS
    if (chapter := companion_of(ROOT, basename(name)))
}
