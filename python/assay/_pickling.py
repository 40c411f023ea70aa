"""Hands a call's problem to a worker, since a profiler's counters need a process of their own."""

import contextlib
import io
import linecache
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from ._errors import Error, summary_of
from ._host import PICKLED_PROBLEM
from ._problem import Problem

_ADVICE = "declare the problem in a file, and run 'assay bench FILE.py --explain'"


def _restored(path: list[str], sources: dict[str, Any], pickled: bytes) -> object:
    sys.path[:] = path
    linecache.cache.update(sources)  # Triton reads a kernel's source, which a notebook keeps here.
    return pickle.loads(pickled)


def _jit(function: Any) -> object:
    import triton

    return triton.jit(function)


def _dumps(problem: Problem) -> bytes:
    import cloudpickle

    jit_type = getattr(sys.modules.get("triton"), "JITFunction", ())

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, jit_type):  # It holds locks and compiled code.
                return _jit, (value.fn,)
            return super().reducer_override(value)

    buffer = io.BytesIO()
    Pickler(buffer).dump(problem)
    return buffer.getvalue()


class _Parcel:
    """Unpickles as the problem."""

    def __init__(self, problem: Problem) -> None:
        entries: dict[str, Any] = linecache.cache
        self._sources = {
            name: entry for name, entry in entries.items() if len(entry) == 4 and entry[1] is None
        }
        self._pickled = _dumps(problem)

    def __reduce__(self) -> tuple[object, ...]:
        return _restored, (sys.path, self._sources, self._pickled)


@contextlib.contextmanager
def shared_with_worker(problem: Problem, job: dict[str, Any]) -> Iterator[None]:
    """Gives the job a folder too, if it has none, for the profiler's files."""
    try:
        parcel = _Parcel(problem)
    except ImportError:
        raise Error(f"explain needs cloudpickle; install it, or {_ADVICE}") from None
    except Exception as error:
        raise Error(
            f"explain cannot pickle the variants ({summary_of(error)}); {_ADVICE}"
        ) from error
    with tempfile.TemporaryDirectory(prefix="assay-") as folder:
        path = os.path.join(folder, "problem.pickle")
        with open(path, "wb") as file:
            pickle.dump(parcel, file)
        job["out"] = job["out"] or os.path.join(folder, "run")
        os.environ.setdefault("ASSAY_PYTHON", sys.executable)
        os.environ[PICKLED_PROBLEM] = path
        try:
            yield
        finally:
            del os.environ[PICKLED_PROBLEM]
