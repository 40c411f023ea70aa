"""Fences for PyTorch. They are set where it dispatches, so an extension's tensors get them."""

import contextlib
from typing import Any

import torch
import torch.utils.dlpack
from torch.utils._python_dispatch import TorchDispatchMode

from .fences import FENCE_BYTES, Fences
from .torch_reference import eagerly

_FACTORIES = {
    f"{prefix}{name}{suffix}"
    for name in ("empty", "zeros", "ones", "full")
    for prefix, suffix in (("", ""), ("new_", ""), ("", "_like"), ("", "_strided"))
}


class _Mode(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, fences: "TorchFences") -> None:
        super().__init__()
        self._fences = fences

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Otherwise its first use imports the compiler, which takes seconds.

    def __torch_dispatch__(
        self, function: Any, types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        is_new = function.overloadpacket.__name__ in _FACTORIES and "out" not in (kwargs or {})
        return self._fences.fenced(result) if is_new else result


class TorchFences(Fences):
    def __init__(self) -> None:
        super().__init__()
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> None:
        self._stack.enter_context(eagerly())
        self._stack.enter_context(_Mode(self))

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def fenced(self, tensor: Any) -> Any:
        is_plain = type(tensor) is torch.Tensor and tensor.layout == torch.strided
        if not is_plain or tensor.is_meta or tensor.is_pinned():
            return tensor
        size_bytes = tensor.untyped_storage().nbytes()
        if not self.has_room_for(size_bytes):
            return tensor
        block = torch.empty(size_bytes + 2 * FENCE_BYTES, dtype=torch.uint8, device=tensor.device)
        self.add(
            f"{str(tensor.dtype).removeprefix('torch.')}{list(tensor.shape)}", block, size_bytes
        )
        # A storage of its own, which cannot grow into the fence.
        inside = torch.utils.dlpack.from_dlpack(
            torch.utils.dlpack.to_dlpack(block[FENCE_BYTES:-FENCE_BYTES])
        )
        storage = inside.untyped_storage()
        return tensor.new_empty(0).set_(storage, 0, tensor.shape, tensor.stride()).copy_(tensor)
