"""bench, check and problem."""

from __future__ import annotations

import contextlib
import inspect
import json
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

from . import _engine
from ._arguments import Arguments, argument_names
from ._blocks import Definition, Place
from ._errors import CheckWarning, Error, InputError
from ._host import state
from ._imports import is_installed
from ._libraries import imported_libraries
from ._pickling import shared_with_worker
from ._problem import Function, Problem, ProblemOptions, Variants, name_of
from ._result import Result
from ._scopes import enter_all

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Short enough that a call feels immediate. Most pairs on a GPU have settled long before.
_GPU_BUDGET_SECONDS = 0.25
_COMPILE_LIMIT_SECONDS = 600

_FLAGS_OF_TIMING = {"throttled", "shared-device", "not-confirmed", "unlike-baseline", "host-gaps"}

_NO_ROWS = Result('{"complete": false, "results": []}', "")

# The library's messages name the command line's flags.
_OPTIONS_FOR_FLAGS = {
    "--benchmark": "rounds",
    "--budget": "budget",
    "--compile-limit": "compile_limit",
    "--evaluations": "evaluations",
    "--explain": "explain",
    "--export": "export",
    "--loss": "loss",
    "--seconds": "seconds",
    "--out": "out",
    "--seed": "seed",
    "--timer": "timer",
    "--warmup": "warmup",
}


class _RunOptions(TypedDict, total=False):
    seed: int
    compile_limit: float
    """Seconds for a variant's first call."""
    out: str | os.PathLike[str]
    """A folder for the record, and for the inputs that show a fault."""


class CheckOptions(ProblemOptions, _RunOptions, total=False):
    strict: bool
    """A flag that concerns correctness raises too."""


class BenchOptions(ProblemOptions, _RunOptions, total=False):
    rounds: int
    warmup: int
    budget: float
    """Seconds of sampling for each shape."""
    cache: Literal["cold", "hot"]
    load: Literal["burst", "sustained"]
    timer: Literal["auto", "all", "dispatch", "events", "plain-events", "wall"]
    hypothesis: str
    explain: bool
    """Then diagnoses each variant from counters, in a process of its own under ncu."""


_CHOICES = {
    "cache": ("cold", "hot"),
    "load": ("burst", "sustained"),
    "timer": ("auto", "all", "dispatch", "events", "plain-events", "wall"),
}
_COUNTS = ("seed", "rounds", "warmup", "evaluations")
_AMOUNTS = ("budget", "compile_limit", "seconds", "loss")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run. `result` has the rows that were finished."""

    def __init__(self, result: Result) -> None:
        super().__init__("the finished rows are in this exception's result")
        self.result = result


_engine_lock = threading.RLock()
_engine_is_busy = False


@contextlib.contextmanager
def exclusive_engine() -> Iterator[None]:
    """Calls from several threads take turns, since each must have the device to itself."""
    global _engine_is_busy
    with _engine_lock:
        if _engine_is_busy or state.is_worker:
            raise InputError(
                "Assay is running already; call it from no variant, and in a file for the assay "
                'command only under `if __name__ == "__main__"`'
            )
        _engine_is_busy = True
        try:
            yield
        finally:
            _engine_is_busy = False


def problem(variants: Variants, /, *args: Any, **options: Unpack[ProblemOptions]) -> None:
    """Declares a problem for `assay bench FILE.py`. Anywhere else, it only checks its options."""
    require_valid(options, ProblemOptions)
    declared = Problem(variants, args, options)
    if state.loading is not None:
        state.loading.append(declared)


def bench(variants: Variants, /, *args: Any, **options: Unpack[BenchOptions]) -> Result:
    """Checks the variants on the arguments and on others like them, and times those that pass.

    The first variant is the baseline and, unless another is given, the reference. A variant that
    is wrong or raises fails its row, and raises nothing here.
    """
    require_valid(options, BenchOptions)
    return run_problem(Problem(variants, args, options), {"goal": "time"}, options)


def check(
    variant: Function, reference: Function, /, *args: Any, **options: Unpack[CheckOptions]
) -> Result:
    """Raises AssertionError, with the cause, unless the variant agrees with the reference."""
    __tracebackhide__ = True
    require_valid(options, CheckOptions)
    options["reference"] = reference
    declared = Problem({name_of(variant) or "variant": variant}, args, options)
    result = run_problem(declared, {"goal": "check"}, options)
    require_pass(result, options.get("strict", False))
    return result


def require_pass(result: Result, is_strict: bool) -> None:
    """Raises for a failure. A flag that concerns correctness warns, unless it is to raise too."""
    __tracebackhide__ = True
    faults, doubts = [], []
    for row in result.to_dict()["results"]:
        subject = f"{row['variant']} at {'x'.join(map(str, row['dims'])) or 'its shape'}"
        if failure := row["failure"]:
            text = f"{subject} fails with {failure['cause']}: {failure['message']}"
            faults.append("\n".join(filter(None, [text, failure["traceback"]])))
        elif row["status"] == "skipped":
            faults.append(f"{subject} was skipped: {row['skip_reason']}")
        flags = [flag for flag in row["flags"] if flag["kind"] not in _FLAGS_OF_TIMING]
        doubts += [f"{subject} is flagged {flag['kind']}: {flag['message']}" for flag in flags]
    if faults or (is_strict and doubts):
        raise AssertionError("\n".join(faults + doubts))
    for doubt in doubts:
        warnings.warn(doubt, CheckWarning, stacklevel=3)


def require_valid(options: Mapping[str, Any], kind: Any) -> None:
    for name, value in options.items():
        if name not in kind.__optional_keys__:
            choices = ", ".join(sorted(kind.__optional_keys__))
            raise TypeError(
                f"'{name}' is not an option; pass the callables' own keywords as "
                f"kwargs={{'{name}': ...}}, or choose from {choices}"
            )
        if name in _CHOICES and value not in _CHOICES[name]:
            raise InputError(f"{name} takes one of {', '.join(_CHOICES[name])}, and not {value!r}")
        if name in _COUNTS and not (isinstance(value, int) and 0 <= value < 2**63):
            raise InputError(f"{name} takes a whole number of 0 or more, and not {value!r}")
        if name in _AMOUNTS and not (isinstance(value, (int, float)) and 0 <= value < 1e18):
            raise InputError(f"{name} takes a number of 0 or more, and not {value!r}")


def _callers_file() -> str:
    """The record names it as its source. A notebook or a prompt has none."""
    frame = inspect.currentframe()
    while frame is not None and is_installed(frame.f_code.co_filename):
        frame = frame.f_back
    file = frame.f_globals.get("__file__") if frame else None
    return os.path.realpath(file) if file and os.path.isfile(file) else "<interpreter>"


def _job_of(device: str, options: Mapping[str, Any]) -> dict[str, Any]:
    timer = options.get("timer", "auto")
    is_quick = device != "cpu" and options.get("load") != "sustained"
    return {
        "kind": "bench",
        "targets": [{"name": _callers_file()}],
        "hypothesis": options.get("hypothesis") and str(options["hypothesis"]),
        "execution": {
            "device": device,
            "seed": options.get("seed", 1),
            "compile_limit_seconds": options.get("compile_limit", _COMPILE_LIMIT_SECONDS),
        },
        "sampling": {
            "warmup": options.get("warmup"),
            "rounds": options.get("rounds"),
            "budget_seconds": options.get("budget", _GPU_BUDGET_SECONDS if is_quick else None),
            "cache": options.get("cache", "cold"),
            "load": options.get("load", "burst"),
            "timer": None if timer in ("auto", "all") else timer,
            "all_timers": timer == "all",
        },
        "explain": bool(options.get("explain")),
        "out": os.fspath(options["out"]) if options.get("out") else None,
    }


def _in_python_terms(text: str) -> str:
    """A flag that follows a command, as in 'assay check FILE.py --sanitize', has no option."""
    return re.sub(r"(?<!\S)--[a-z-]+", lambda flag: _OPTIONS_FOR_FLAGS.get(flag[0], flag[0]), text)


def run_job(job: Mapping[str, Any], command: Sequence[str]) -> tuple[str, str, Result]:
    """Returns the verdict, the message and the result."""
    verdict, message, record, text = _engine.run(json.dumps(job), command)
    notices = json.loads(record).get("notices", []) if record else []
    text += "".join(f"Note: {notice}\n" for notice in notices)
    return verdict, _in_python_terms(message), Result(record, _in_python_terms(text))


def run_problem(
    declared: Problem, own_fields: Mapping[str, Any], options: Mapping[str, Any]
) -> Result:
    """`own_fields` are added to a job of bench."""
    if state.loading is not None:  # The assay command runs it, with its own options.
        state.loading.append(declared)
        return _NO_ROWS

    sizes = declared.first_sizes()
    args = declared.arguments_at(sizes)
    names = argument_names([declared.reference], len(args))
    device = Arguments(args, declared.kwargs, names).device
    place = Place(device, options.get("compile_limit", _COMPILE_LIMIT_SECONDS))
    definition = Definition(declared.name, lambda: declared, place)
    definition.offer_arguments(sizes, args)
    del args

    with contextlib.ExitStack() as stack:
        stack.enter_context(exclusive_engine())
        stack.enter_context(enter_all(lib.on_device(device) for lib in imported_libraries()))
        job = {**_job_of(device, options), **own_fields}
        if job["explain"] and device != "cpu":
            stack.enter_context(shared_with_worker(declared, job))
        state.running = definition
        try:
            command = [os.path.basename(sys.executable), *sys.argv[:1]]
            verdict, message, result = run_job(job, command)
        finally:
            definition.settle()
            cause, state.last_exception, state.running = state.last_exception, None, None

    if verdict == "interrupted":
        raise _interruption(result)
    if verdict == "done" or (verdict == "check-failed" and not message):
        return result
    error = InputError(message) if verdict == "bad-input" else Error(message)
    is_relevant = isinstance(cause, Error) and str(cause) in message
    raise error from (cast(Error, cause).__cause__ if is_relevant else None)


def _interruption(result: Result) -> Interrupted:
    if not repr(result):
        return Interrupted(_NO_ROWS)
    if result.rows():
        print(result, file=sys.stderr)
    return Interrupted(result)
