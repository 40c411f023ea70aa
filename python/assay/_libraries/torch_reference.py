"""Carries a PyTorch reference through FP64, though its weights and its casts are narrower."""

import contextlib
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch

from .._trees import leaves_of, replace_leaves
from .library import ReferenceRun

# On a GPU these assert if a value is out of range, which ends the process's use of the device.
_ASSERTING = {"binary_cross_entropy", "multinomial", "bernoulli", "poisson", "_assert_async"}

# Their result may serve as an index, and indexing asserts too.
_CASTS = {"long", "int", "to", "type"}


def can_run_eagerly() -> bool:
    return "torch._dynamo" not in sys.modules or hasattr(torch.compiler, "set_stance")


def eagerly() -> AbstractContextManager[object]:
    """Runs what torch.compile has wrapped as it was written.

    It would otherwise compile again, and after a second shape it compiles for any shape.
    """
    if "torch._dynamo" in sys.modules and can_run_eagerly():
        stance: AbstractContextManager[object] = torch.compiler.set_stance("force_eager")
        return stance
    return contextlib.nullcontext()


def _is_floating(value: object) -> bool:
    return isinstance(value, torch.Tensor) and bool(value.is_floating_point())


def _widened(value: Any) -> Any:
    return value.double() if _is_floating(value) else value


def _is_cast_to_index(name: str, arguments: Any, result: Any) -> bool:
    is_index = isinstance(result, torch.Tensor) and result.dtype in (torch.int32, torch.int64)
    return name in _CASTS and is_index and _is_floating(arguments[0])


def _call_in_fp64(function: Callable[..., Any], name: str, arguments: Any, keywords: Any) -> Any:
    if name == "float":
        return arguments[0].double()
    arguments, keywords = replace_leaves(
        (arguments, keywords), lambda value: torch.float64 if value is torch.float32 else value
    )
    try:
        return function(*arguments, **keywords)
    except (RuntimeError, ValueError):
        types = {leaf.dtype for _, leaf in leaves_of((arguments, keywords)) if _is_floating(leaf)}
        # What is written in place cannot be swapped for a wider copy.
        writes = name == "__setitem__" or "out" in keywords
        writes |= name.endswith("_") and not name.endswith("__")
        if len(types) < 2 or writes:
            raise
    arguments, keywords = replace_leaves((arguments, keywords), _widened)
    return function(*arguments, **keywords)


class ReferenceMode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, run: ReferenceRun) -> None:
        super().__init__()
        self._run = run

    def __torch_function__(
        self, function: Callable[..., Any], types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = getattr(function, "__name__", "")
        if self._run.in_fp64:
            return _call_in_fp64(function, name, args, kwargs or {})
        result = function(*args, **(kwargs or {}))
        self._run.may_assert |= name in _ASSERTING or _is_cast_to_index(name, args, result)
        return result
