"""The tensor libraries. Assay imports one only after the user's code has."""

import functools
import importlib
import sys

from .library import Library, Tensor
from .numbers import Numbers

_TENSOR_TYPES = {
    "torch": ("Tensor",),
    "cupy": ("ndarray",),
    "jax": ("Array",),
    "numpy": ("ndarray", "generic"),
}

NUMBERS = Numbers()


@functools.cache
def _library_named(name: str) -> Library:
    library: Library = importlib.import_module(f"{__name__}.{name}_library").LIBRARY
    return library


def library_of(value: object) -> Library | None:
    """None for anything that is no tensor."""
    for name, type_names in _TENSOR_TYPES.items():
        module = sys.modules.get(name)
        if module and isinstance(value, tuple(getattr(module, kind) for kind in type_names)):
            return _library_named(name)
    return None


def imported_libraries() -> list[Library]:
    return [_library_named(name) for name in _TENSOR_TYPES if sys.modules.get(name)]


def versions() -> str:
    """Of Python and of the libraries that have been imported."""
    parts = [f"Python {sys.version.split()[0]}"]
    for name in [*_TENSOR_TYPES, "triton"]:
        if version := getattr(sys.modules.get(name), "__version__", None):
            parts.append(f"{name} {version}")
    return ", ".join(parts)


__all__ = ["NUMBERS", "Library", "Tensor", "imported_libraries", "library_of", "versions"]
