"""Python's own numbers, which a callable may return in place of a tensor."""

import ctypes

from .._layout import Layout
from .library import Results, Tensor

_ELEMENTS = {ctypes.c_bool: "bool", ctypes.c_int64: "int64", ctypes.c_double: "float64"}


class Numbers(Results):
    def hold(self, number: float) -> Tensor:
        """Gives the number an address."""
        if isinstance(number, bool):
            return ctypes.c_bool(number)
        return ctypes.c_int64(number) if isinstance(number, int) else ctypes.c_double(number)

    def layout(self, tensor: Tensor) -> Layout:
        return Layout(ctypes.addressof(tensor), "cpu", _ELEMENTS[type(tensor)], (), ())

    def dense(self, tensor: Tensor) -> Tensor:
        return tensor
