"""Guard zones round the tensors that a variant allocates for itself."""

from abc import ABC, abstractmethod
from typing import Any

FENCE_BYTES = 64 << 10
FENCE_BYTE = 0xA7

# Every fenced allocation is kept until the call has ended.
_MOST_ALLOCATIONS = 256
_MOST_BYTES = 4 << 30


class Fences(ABC):
    """While it is entered, the library's allocations get a fence on each side."""

    def __init__(self) -> None:
        self._blocks: list[tuple[str, Any, int]] = []

    @abstractmethod
    def __enter__(self) -> object: ...

    @abstractmethod
    def __exit__(self, *exception: object) -> None: ...

    def has_room_for(self, size_bytes: int) -> bool:
        held_bytes = sum(size for _, _, size in self._blocks)
        is_within_limits = len(self._blocks) < _MOST_ALLOCATIONS and held_bytes < _MOST_BYTES
        return size_bytes > 0 and is_within_limits

    def add(self, label: str, block: Any, size_bytes: int) -> None:
        """The block is a tensor of bytes, with room for both fences."""
        block[:FENCE_BYTES] = FENCE_BYTE
        block[FENCE_BYTES + size_bytes :] = FENCE_BYTE
        self._blocks.append((label, block, size_bytes))

    def breach(self) -> str | None:
        """Where the first stray write went, as in "past the end of float32[8]"."""
        for label, block, size_bytes in self._blocks:
            if (block[FENCE_BYTES + size_bytes :] != FENCE_BYTE).any():
                return f"past the end of {label}"
            if (block[:FENCE_BYTES] != FENCE_BYTE).any():
                return f"before the start of {label}"
        return None
