"""Triton's do_bench, with Assay's timer."""

import statistics
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from . import _engine
from ._errors import Error, InputError
from ._host import state
from ._jobs import exclusive_engine
from ._libraries import imported_libraries
from ._scopes import enter_all

_FRACTIONS = {"min": 0.0, "median": 0.5, "max": 1.0}


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    """Times a call from a cold cache, in milliseconds, and checks nothing.

    It takes the arguments of triton.testing.do_bench, and returns what that does.
    """
    if return_mode not in (*_FRACTIONS, "mean", "all"):
        raise InputError(f"return_mode takes min, max, mean, median or all, not {return_mode!r}")
    if quantiles is not None and not all(0 <= fraction <= 1 for fraction in quantiles):
        raise InputError(f"quantiles lie between 0 and 1, and {list(quantiles)} do not")
    tensors = list(grad_to_none or ())

    def prepare() -> None:
        for tensor in tensors:
            tensor.grad = None

    gpus = [library.current_gpu() for library in imported_libraries()]
    device = next(filter(None, gpus), None)
    device, samples_ns = _sample(device, prepare, fn, float(warmup), float(rep))
    if not samples_ns:
        warnings.warn(
            f"the call puts no work on {device}, so the CPU's clock timed it", stacklevel=2
        )
        _, samples_ns = _sample("cpu", prepare, fn, float(warmup), float(rep))

    times = [sample / 1e6 for sample in samples_ns]
    if quantiles is not None:
        found = [_engine.quantile(times, float(fraction)) for fraction in quantiles]
        return found[0] if len(found) == 1 else found
    if return_mode in _FRACTIONS:
        return _engine.quantile(times, _FRACTIONS[return_mode])
    return times if return_mode == "all" else statistics.fmean(times)


def _sample(
    device: str | None,
    prepare: Callable[[], object],
    launch: Callable[[], object],
    warmup_ms: float,
    sampling_ms: float,
) -> tuple[str, tuple[float, ...]]:
    libraries = imported_libraries() if device else []
    with exclusive_engine(), enter_all(library.on_device(device or "") for library in libraries):
        try:
            return _engine.sample(device, prepare, launch, warmup_ms / 1000, sampling_ms / 1000)
        except RuntimeError as error:
            own, state.last_exception = state.last_exception, None
            raise own or Error(str(error)) from None
