"""Context managers that several modules share."""

import contextlib
import ctypes
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

from ._errors import RowError


@contextlib.contextmanager
def enter_all(managers: Iterable[AbstractContextManager[object]]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for manager in managers:
            stack.enter_context(manager)
        yield


class _OverdueError(BaseException):
    """It is no Exception, so that a compiler's own handlers let it through."""


@contextlib.contextmanager
def compile_limit(seconds: float | None) -> Iterator[None]:
    """Ends Python code that runs past the limit. Native code ends only when it returns."""
    if seconds is None:
        yield
        return
    arguments = (ctypes.c_ulong(threading.get_ident()), ctypes.py_object(_OverdueError))
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments)
    try:
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
            timer.join()
    except _OverdueError:
        raise RowError(
            "timeout",
            f"its first call did not finish in {seconds:g} s; "
            "if it is compiling and not hung, raise compile_limit",
        ) from None
