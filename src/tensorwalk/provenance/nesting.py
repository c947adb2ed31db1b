"""Reaches the tensors inside arguments and results: containers, model outputs and caches."""

import copy
import sys
from collections import UserDict, UserList, deque
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import dataclass, is_dataclass
from functools import cache
from inspect import getmembers_static, ismemberdescriptor
from types import SimpleNamespace
from typing import Any

from torch import Tensor, nn

from tensorwalk.introspection.containers import as_subscript
from tensorwalk.introspection.frames import is_library_module

SCALARS = (bool, int, float, str, bytes, type(None))


@dataclass(frozen=True)
class Path:
    """The way to a tensor: as code, and as the positions, keys and attribute names on the way."""

    code: str
    keys: tuple[Any, ...] = ()


def rebuilt(value: Any, path: Path, replace: Callable[[Path, Tensor], Tensor]) -> Any:
    """`value` with its tensors replaced. What holds one is copied, and the rest is shared."""
    closed: set[int] = set()  # being searched, or known to hold no tensor

    def visit(value: Any, path: Path) -> tuple[Any, bool]:
        if isinstance(value, Tensor):
            return replace(path, value), True
        if id(value) in closed:
            return value, False
        closed.add(id(value))
        changes = {}
        for key, part in _parts(value).items():
            if not isinstance(part, SCALARS):
                new, found = visit(part, Path(path.code + _spelt(value, key), (*path.keys, key)))
                if found:
                    changes[key] = new
        if not changes:
            return value, False
        closed.remove(id(value))
        return _with_changes(value, changes), True

    return visit(value, path)[0]


def may_hold_tensors(value: object) -> bool:
    kind: type = type(value)
    return _is_holder(kind)


@cache
def _is_holder(kind: type) -> bool:
    """The reader's classes, plain records, and the classes of libraries that are built on torch.

    Others, such as loggers, files and plots, are never looked into.
    """
    if is_dataclass(kind) or issubclass(kind, SimpleNamespace | UserDict | UserList):
        return True
    modules = [base.__module__ for base in kind.__mro__]
    return not kind.__module__.startswith("tensorwalk") and any(
        not is_library_module(name) or hasattr(sys.modules.get(name), "torch") for name in modules
    )


def attributes_of(value: object) -> dict[str, Any]:
    kind: type = type(value)
    slots = {name: getattr(value, name) for name in _slots(kind) if hasattr(value, name)}
    return {**getattr(value, "__dict__", {}), **slots}


@cache
def _slots(kind: type) -> list[str]:
    members = getmembers_static(kind, ismemberdescriptor)
    return [name for name, _ in members if not name.startswith("__")]


def _parts(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, list | tuple | deque):
        return dict(enumerate(value))
    if isinstance(value, Mapping):
        return value
    is_record = not isinstance(value, nn.Module | type) and may_hold_tensors(value)
    return attributes_of(value) if is_record else {}


def _spelt(holder: object, key: Any) -> str:
    if isinstance(holder, list | tuple | deque):
        # Named tuples have these, and so do torch's results, such as that of topk.
        names = getattr(holder, "__match_args__", None)
        return f".{names[key]}" if names else as_subscript(key)
    if isinstance(holder, Mapping) and not is_dataclass(holder):  # a model's output is both
        return as_subscript(key)
    return f".{key}"


def _with_changes(holder: Any, changes: Mapping[Any, Any]) -> Any:
    if isinstance(holder, tuple):
        items = [changes.get(position, item) for position, item in enumerate(holder)]
        return getattr(holder, "_make", type(holder))(items)
    if isinstance(holder, Mapping) and not isinstance(holder, MutableMapping):
        return {**holder, **changes}
    twin: Any = copy.copy(holder)
    for key, part in changes.items():
        if isinstance(holder, list | deque | MutableMapping):
            twin[key] = part
        else:
            object.__setattr__(twin, key, part)  # frozen dataclasses too
    return twin
