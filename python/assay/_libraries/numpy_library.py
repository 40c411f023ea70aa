import contextlib
from collections.abc import Iterator
from contextlib import AbstractContextManager

import numpy

from .._layout import Layout, Memory
from .library import Library, ReferenceRun, Tensor, UnsupportedError


class _Bytes:
    """NumPy makes read-only arrays from DLPack, and knows no bfloat16 there."""

    def __init__(self, memory: Memory, size: int) -> None:
        self.owner = memory.owner
        self.__array_interface__ = {
            "version": 3,
            "typestr": "|u1",
            "shape": (size,),
            "data": (memory.address, False),
        }


class NumPy(Library):
    name = "NumPy"

    def layout(self, tensor: Tensor) -> Layout:
        width = tensor.itemsize
        if not tensor.dtype.isnative or not tensor.flags.aligned:
            raise UnsupportedError("byte-swapped or misaligned; pass a copy in the usual layout")
        strides = tuple(stride // max(width, 1) for stride in tensor.strides)
        return Layout(tensor.ctypes.data, "cpu", tensor.dtype.name, tensor.shape, strides)

    def dense(self, tensor: Tensor) -> Tensor:
        return numpy.asarray(tensor, order="C")

    def is_lazy(self, tensor: Tensor) -> bool:
        return not type(tensor).__module__.startswith("numpy")

    def allocate_like(self, layout: Layout) -> Tensor:
        return numpy.empty(layout.span_bytes, numpy.uint8)

    def view(self, memory: Memory, layout: Layout, like: Tensor) -> Tensor:
        span = numpy.asarray(_Bytes(memory, layout.span_bytes))
        strides = [stride * like.itemsize for stride in layout.strides]
        return numpy.ndarray(layout.shape, like.dtype, span, layout.address - layout.start, strides)

    def copy(self, tensor: Tensor, in_fp64: bool) -> Tensor:
        return tensor.astype(numpy.float64 if in_fp64 else tensor.dtype)

    def rolled(self, tensor: Tensor, places: int) -> Tensor:
        return numpy.roll(tensor, places)

    def on_device(self, device: str) -> AbstractContextManager[object]:
        # Some input sets overflow on purpose, and the check says what came of that.
        quiet: AbstractContextManager[object] = numpy.errstate(all="ignore")
        return quiet

    def as_reference(self, run: ReferenceRun) -> AbstractContextManager[object]:
        return self.on_device("cpu")

    @contextlib.contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        state = numpy.random.get_state()
        numpy.random.seed(seed)
        try:
            yield
        finally:
            numpy.random.set_state(state)


LIBRARY = NumPy()
