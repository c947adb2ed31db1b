"""Finds the tensors inside tuples, lists, mappings and dataclasses."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass

from torch import Tensor

_SCALARS = (bool, int, float, str, type(None))

_Spelling = Callable[[object], str]
_Steps = tuple[tuple[_Spelling, object], ...]  # spelt only on request, since trace walks often


def tensors_in(value: object, *, also_inside: tuple[type, ...] = ()) -> list[Tensor]:
    """The tensors in order. One that is held twice comes twice."""
    return [tensor for _, tensor in _walk(value, also_inside)]


def tensor_paths(
    value: object, name: str = "", *, also_inside: tuple[type, ...] = ()
) -> list[tuple[str, Tensor]]:
    """Each tensor with the code that reaches it from `name`, such as `out["a"][0]` or `out.loss`.

    Instances of the classes in `also_inside` are searched too, through their attributes.
    """
    return [
        (name + "".join(spell(key) for spell, key in steps), tensor)
        for steps, tensor in _walk(value, also_inside)
    ]


def _walk(
    value: object, also_inside: tuple[type, ...], steps: _Steps = (), outer: tuple[int, ...] = ()
) -> list[tuple[_Steps, Tensor]]:
    if isinstance(value, _SCALARS) or id(value) in outer:  # a container can hold itself
        return []
    if isinstance(value, Tensor):
        return [(steps, value)]
    spell, parts = _parts(value, also_inside)
    found, outer = [], (*outer, id(value))
    for key, part in parts:
        if not isinstance(part, _SCALARS):
            found += _walk(part, also_inside, (*steps, (spell, key)), outer)
    return found


def _parts(
    value: object, also_inside: tuple[type, ...]
) -> tuple[_Spelling, Iterable[tuple[object, object]]]:
    if isinstance(value, also_inside):
        return _attribute, vars(value).items()
    if isinstance(value, (list, tuple)):
        # Named tuples have these, and so do torch's results, such as that of topk.
        if names := getattr(value, "__match_args__", None):
            return _attribute, zip(names, value, strict=True)
        return as_subscript, enumerate(value)
    if isinstance(value, Mapping):
        return as_subscript, value.items()
    names = [f.name for f in fields(value)] if is_dataclass(value) else []
    return _attribute, [(name, getattr(value, name, None)) for name in names]


def _attribute(name: object) -> str:
    return f".{name}"


def as_subscript(key: object) -> str:
    is_plain_text = isinstance(key, str) and repr(key)[1:-1] == key and '"' not in key
    return f'["{key}"]' if is_plain_text else f"[{key!r}]"
