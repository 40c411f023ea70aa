"""Compiles the Triton kernels of many candidates side by side, without launching any."""

import concurrent.futures
import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

from ._libraries import imported_libraries
from ._scopes import enter_all


class _LaunchReachedError(BaseException):
    """It is no Exception, so that the user's own handlers let it through."""


def _first_launch_of(call: Callable[[], object], jit_type: Any) -> Callable[[], object] | None:
    """Runs the call up to its first launch, and returns what would compile that kernel."""
    run = jit_type.run
    found: list[Callable[[], object]] = []

    def intercept(kernel: Any, *args: Any, **kwargs: Any) -> None:
        found.append(functools.partial(run, kernel, *args, **{**kwargs, "warmup": True}))
        raise _LaunchReachedError

    jit_type.run = intercept
    try:
        call()
    except _LaunchReachedError:
        return found[0]
    finally:
        jit_type.run = run
    return None


def compile_together(calls: Iterable[Callable[[], object]], device: str) -> None:
    """Whatever fails here fails again in its candidate's first call, which reports it."""
    jit_type = getattr(sys.modules.get("triton"), "JITFunction", None)
    if jit_type is None or device == "cpu":
        return

    def compile_on_device(compile_kernel: Callable[[], object]) -> None:
        with enter_all(library.on_device(device) for library in imported_libraries()):
            compile_kernel()

    # Triton lets go of the interpreter's lock for its passes, LLVM and ptxas.
    pool = concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        compilations = []
        for call in calls:
            with contextlib.suppress(Exception):
                compile_kernel = _first_launch_of(call, jit_type)
                if compile_kernel is None:
                    break  # It uses no Triton, and so has just run with no check around it.
                compilations.append(pool.submit(compile_on_device, compile_kernel))
        concurrent.futures.wait(compilations)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
