"""What CUDA and MPS refuse that a CPU allows, as the pretend devices enforce it."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor, UntypedStorage
from torch.nn.parameter import is_lazy

from tensorwalk.introspection import torch_private

LABEL = "is_on_pretend_gpu"  # An attribute of the storage, so that views share it.

# These take their other tensors from any device: to copy them, or only to read a shape or a count.
_ANY_OTHERS = {
    *("copy_", "_foreach_copy_", "new_tensor", "set_", "__set__", "backward"),
    *("view_as", "expand_as", "reshape_as", "resize_as_", "tensor_split", "split", "narrow"),
    *("is_same_size", "is_set_to", "_has_compatible_shallow_copy_type"),
    *("_pack_padded_sequence", "_pad_packed_sequence", "lstm", "gru", "rnn_tanh", "rnn_relu"),
}
_INDEXING = {"__getitem__", "__setitem__", "index_put", "index_put_"}
_PRODUCT = re.compile(r"(__r?)?matmul(__)?|(add|badd)?b?mm|(add)?mv|(tensor)?dot|linear")
_IN_PLACE = re.compile(r"[a-z]\w*[^_]_|__i(add|sub|mul|div|truediv|and|or)__")
_BAD_VALUE = re.compile(
    r"out of bounds|index out of range|Class values must|between 0 and 1|invalid multinomial"
    r"|probability tensor contains"
)


class Call(NamedTuple):
    name: str
    args: Any
    kwargs: dict[str, Any]


def tensors_among(values: Iterable[object]) -> list[Tensor]:
    found = []
    for value in values:
        if isinstance(value, Tensor):
            found.append(value)
        elif isinstance(value, tuple | list):
            found += tensors_among(value)
    return found


def storage_of(tensor: Tensor) -> UntypedStorage:
    if not is_lazy(tensor):
        return tensor.untyped_storage()
    with torch_private.function_modes_off():  # or it would refuse until its first input
        return tensor.untyped_storage()


def has_memory(tensor: Tensor) -> bool:
    try:
        return storage_of(tensor) is not None and not tensor.is_meta
    except RuntimeError:  # It is sparse, or inside torch.func.
        return False


def is_on_gpu(tensor: Tensor) -> bool:
    try:
        return getattr(storage_of(tensor), LABEL, False)
    except RuntimeError:
        return False


def deciding_tensors(call: Call) -> list[Tensor]:
    """The arguments whose device is the result's, and which therefore have to share one."""
    if call.name in _ANY_OTHERS or call.name in _INDEXING:
        return tensors_among(call.args[:1])
    return tensors_among([*call.args, *call.kwargs.values()])


def results_on_gpu(call: Call, result: Any) -> Any:
    """The lengths of packed sequences stay on the CPU."""
    return result[0] if call.name.endswith(("_padded_sequence", "_packed_sequence")) else result


def refusal(call: Call, tensors: list[Tensor], kind: str, on_gpu: bool) -> Exception | None:
    """The error that the call raises, given its deciding tensors and where its result belongs."""
    if call.name in _INDEXING and _indexes_across_devices(call, on_gpu):
        return RuntimeError(f"Indices and values must be on the same device as the tensor ({kind})")
    if not on_gpu:
        return None
    if call.name in ("numpy", "__array__"):
        return TypeError(f"can't convert {kind}:0 device type tensor to numpy")
    if call.kwargs.get("generator") is not None:
        return RuntimeError(f"Expected a '{kind}' device type for generator but found 'cpu'")
    if _mixes_devices(call, tensors):
        return RuntimeError(
            f"Expected all tensors to be on the same device, but {call.name} got {kind}:0 and cpu"
        )
    if kind == "cuda" and _is_product(call) and not any(map(_is_inexact, tensors)):
        return NotImplementedError(f"{call.name} is not implemented for integers on CUDA")
    return None


def refusal_to_hold(tensor: Tensor, kind: str) -> Exception | None:
    if kind == "mps" and tensor.dtype in (torch.float64, torch.complex128):
        return TypeError("Cannot convert a MPS Tensor to float64 dtype")
    return None


def fails_inside_a_kernel(call: Call, error: Exception) -> bool:
    """Whether a value is at fault, which only the GPU can see. On CUDA that ends the session."""
    if call.name in _INDEXING and not any(t.ndim for t in tensors_among(call.args[1:2])):
        return False  # A plain number is checked before any kernel starts.
    return bool(_BAD_VALUE.search(str(error))) and call.name != "select"


def _mixes_devices(call: Call, tensors: list[Tensor]) -> bool:
    on_cpu = [tensor for tensor in tensors if not is_on_gpu(tensor) and has_memory(tensor)]
    if not on_cpu:
        return False
    # A CPU tensor without axes is let through as a number, but cannot take a result.
    is_written = on_cpu[0] is tensors[0] and _IN_PLACE.fullmatch(call.name)
    return bool(is_written) or any(tensor.ndim for tensor in on_cpu)


def _indexes_across_devices(call: Call, on_gpu: bool) -> bool:
    indices = [index for index in tensors_among(call.args[1:2]) if index.ndim]
    if not on_gpu and any(map(is_on_gpu, indices)):
        return True
    # A write to a slice is a copy, which may cross. A write through a tensor of indices may not.
    values = [value for value in tensors_among(call.args[2:3]) if value.ndim]
    return bool(indices) and any(is_on_gpu(value) != on_gpu for value in values)


def _is_product(call: Call) -> bool:
    if call.name != "einsum" or not isinstance(call.args[0], str):
        return bool(_PRODUCT.fullmatch(call.name))
    inputs, arrow, output = call.args[0].partition("->")
    operands = inputs.split(",")
    shared = (c for c in inputs if c.isalpha() and sum(c in one for one in operands) > 1)
    return any(not arrow or letter not in output for letter in shared)


def _is_inexact(tensor: Tensor) -> bool:
    return tensor.is_floating_point() or tensor.is_complex()
