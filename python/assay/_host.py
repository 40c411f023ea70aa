"""What the engine asks of the package: the problems in a file, or that of the running call."""

import contextlib
import functools
import os
import pickle
import traceback
import types
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from . import _engine, _kernelbench
from ._blocks import Definition, Extension, Place
from ._errors import Error, InputError, RowError, summary_of, traceback_of
from ._imports import earlier_imports, import_file, users_modules
from ._libraries import imported_libraries, versions
from ._problem import Problem

PICKLED_PROBLEM = "ASSAY_PICKLED_PROBLEM"
"""Names a file that holds the running call's problem, for a worker under a profiler."""


@dataclass
class _State:
    device: str | None = None
    is_worker: bool = False
    running: Definition | None = None
    """In the caller's own process."""
    loading: list[Problem] | None = None
    """What the file that is being imported has declared so far."""
    last_exception: BaseException | None = None
    blocks: dict[str, list[Extension]] = field(default_factory=dict)
    earlier_files: dict[str, list[str]] = field(default_factory=dict)


state = _State()


def device() -> str:
    """The device to make tensors on, as PyTorch names it.

    Under the assay command it follows --device. Elsewhere it is the current GPU, or else "cpu".
    """
    if state.device and (state.is_worker or state.running):
        return state.device.replace("hip", "cuda")
    found = [library.current_gpu() for library in imported_libraries()]
    return next((name.replace("hip", "cuda") for name in found if name), "cpu")


def serve(arguments: Sequence[str]) -> None:
    state.is_worker = True
    _engine.serve(*arguments)


def attach(device_id: str) -> None:
    state.device = device_id


def describe_exception(error: BaseException) -> tuple[str, str, str | None]:
    """Returns a row's cause, its message and a traceback."""
    state.last_exception = error
    if state.is_worker:
        traceback.clear_frames(error.__traceback__)  # They hold a failed variant's tensors.
    if isinstance(error, RowError):
        return error.cause, str(error), None
    if isinstance(error, Error):
        return "exception", str(error), None
    return "exception", f"it raised {summary_of(error)}", traceback_of(error)


def blocks_of(path: str, present_path: str | None) -> list[Extension]:
    if state.running:
        return [state.running]
    if path not in state.blocks:
        state.blocks[path] = _load(path, present_path)
    return state.blocks[path]


def code_of(path: str) -> tuple[str, list[str]]:
    """Returns the versions in use, and the user's modules that the file has imported."""
    files = state.earlier_files.get(path)
    if files is None:
        named = {path, *state.blocks}
        files = [file for file in users_modules(path).values() if file not in named]
    return versions(), sorted(set(files))


@functools.cache
def _kernelbench_files(place: Place) -> _kernelbench.Files:
    return _kernelbench.Files(place)


@contextlib.contextmanager
def _imports_of(path: str, present_path: str | None) -> Iterator[None]:
    if present_path is None:
        yield
        return
    with earlier_imports(present_path, path) as files:
        state.earlier_files[path] = files
        yield


def _definition(problem: Problem, place: Place) -> Definition:
    return Definition(problem.name, lambda: problem, place)


def _load(path: str, present_path: str | None) -> list[Extension]:
    assert state.device is not None
    place = Place(state.device)
    if pickled := os.environ.get(PICKLED_PROBLEM):
        with open(pickled, "rb") as file:
            return [_definition(pickle.load(file), place)]

    def importer() -> types.ModuleType:
        with _imports_of(path, present_path):
            return import_file(path)

    if blocks := _kernelbench_files(place).blocks_of(path, importer):
        return blocks
    problems: list[Problem] = []
    state.loading = problems
    try:
        importer()
    finally:
        state.loading = None
    if not problems:
        raise InputError(
            "it declares no problem; call assay.problem(variants, *args) at its top level, "
            'outside any `if __name__ == "__main__"`'
        )
    names = [problem.name for problem in problems]
    for index, problem in enumerate(problems):
        if earlier := names[:index].count(problem.name):
            problem.name += f"_{earlier + 1}"
    return [_definition(problem, place) for problem in problems]
