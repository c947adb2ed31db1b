"""The reader's code, recovered from a function."""

import ast

from tensorwalk.introspection.expressions import function_body


class Uncopyable:
    def __deepcopy__(self, memo):
        raise AssertionError("another tree was copied")


def test_a_tree_that_a_traceback_has_marked_is_left_alone(monkeypatch):
    # IPython gives each node that it shows a parent, even the one node that all trees share.
    shared = ast.parse("x", mode="eval").body.ctx
    monkeypatch.setattr(shared, "parent", Uncopyable(), raising=False)
    dim = 1
    assert function_body(lambda x: x.sum(dim) + x) == "x.sum(1) + x"
