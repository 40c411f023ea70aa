"""Where a tensor's elements lie in memory."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from . import _engine

_MAX_RANK = 8


class Memory(NamedTuple):
    """One of Assay's buffers. It stays allocated for as long as its owner is held."""

    owner: object
    address: int


def dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True)
class Layout:
    address: int
    """Of the first element. With a negative stride, others lie before it."""
    device: str
    """As --device names it."""
    element: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements."""

    def __str__(self) -> str:
        return f"{self.element}{list(self.shape)}"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def element_bytes(self) -> int:
        return _engine.element_bytes(self.element)

    @property
    def is_floating(self) -> bool:
        return "float" in self.element

    @property
    def is_on_host(self) -> bool:
        return self.device == "cpu"

    @property
    def _long_axes(self) -> list[tuple[int, int]]:
        """The stride and the extent of each axis whose stride matters."""
        axes = zip(self.strides, self.shape, strict=True)
        return [(stride, extent) for stride, extent in axes if extent > 1]

    @property
    def is_dense(self) -> bool:
        return self._long_axes == replace(self, strides=dense_strides(self.shape))._long_axes

    @property
    def start(self) -> int:
        """The lowest address of any element."""
        before = sum(-stride * (extent - 1) for stride, extent in self._long_axes if stride < 0)
        return self.address - before * self.element_bytes

    @property
    def span_bytes(self) -> int:
        """From the start to the end of the element that lies last."""
        last = sum(abs(stride) * (extent - 1) for stride, extent in self._long_axes)
        return (last + 1) * self.element_bytes

    @property
    def overlaps_itself(self) -> bool:
        """Broadcast axes are left out of account."""
        reach = 1
        for stride, extent in sorted((abs(stride), extent) for stride, extent in self._long_axes):
            if 0 < stride < reach:
                return True
            reach += stride * (extent - 1)
        return False

    @property
    def can_be_written(self) -> bool:
        """Whether each element has a place of its own, in an order that Assay can follow."""
        ascends = all(stride > 0 for stride, _ in self._long_axes)
        is_describable = self.is_dense or len(self.shape) <= _MAX_RANK
        return ascends and is_describable and not self.overlaps_itself

    def has_strides_of(self, other: "Layout") -> bool:
        return self._long_axes == other._long_axes

    def is_view_of(self, other: "Layout") -> bool:
        """Whether the two are the same elements in the same order."""
        one = (self.address, self.device, self.element, self.shape)
        same_place = one == (other.address, other.device, other.element, other.shape)
        return same_place and self.has_strides_of(other)

    def starting_at(self, start: int) -> "Layout":
        return replace(self, address=start + self.address - self.start)

    def as_buffer(self) -> tuple[list[int], list[int]]:
        """Extents and strides of a buffer that holds the elements. A dense one has no strides."""
        if self.is_dense:
            merged = max(0, len(self.shape) - _MAX_RANK + 1)
            leading = [math.prod(self.shape[:merged])] if merged else []
            return [*leading, *self.shape[merged:]], []
        if self.overlaps_itself or len(self.shape) > _MAX_RANK:
            return [self.span_bytes // self.element_bytes], []
        axes = [(abs(stride), extent) for stride, extent in self._long_axes if stride != 0]
        return [extent for _, extent in axes], [stride for stride, _ in axes]

    def digest(self) -> int:
        return _engine.digest(self.start, self.span_bytes, self.is_on_host)

    def poison(self) -> None:
        _engine.poison(self.start, self.span_bytes, self.is_on_host)
