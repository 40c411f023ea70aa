"""The fixture assay_bench, which records a benchmark and gates on it."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ._jobs import BenchOptions, bench, require_pass, run_job
from ._problem import Variants
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LONGEST_FOLDER_NAME = 120


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("assay")
    group.addoption(
        "--assay-out", metavar="DIR", help="keep each record of assay_bench in a folder here"
    )
    group.addoption(
        "--assay-against",
        metavar="DIR",
        help="fail a test whose variants are slower than in this earlier --assay-out",
    )
    group.addoption(
        "--assay-threshold",
        metavar="PERCENT",
        type=float,
        help="the slowdown that --assay-against lets pass, as for assay compare",
    )


class Bench:
    """Calls assay.bench, and fails the test if a variant is wrong or too slow."""

    def __init__(self, request: pytest.FixtureRequest, scratch: Path) -> None:
        self._request = request
        self._scratch = scratch
        self._calls = 0

    def __call__(
        self,
        variants: Variants,
        /,
        *args: Any,
        at_least: float | None = None,
        strict: bool = False,
        **options: Unpack[BenchOptions],
    ) -> Result:
        """With at_least, the whole interval of each speedup must lie at or above it."""
        __tracebackhide__ = True
        result = bench(variants, *args, **options)
        self._request.node.add_report_section("call", "assay", repr(result))
        name = self._next_folder_name()
        config = self._request.config
        record = result.save(Path(config.getoption("--assay-out") or self._scratch, name))
        require_pass(result, strict)
        if at_least is not None:
            _require_speedups(result, at_least)
        if against := config.getoption("--assay-against"):
            earlier = Path(against, name, "record.json")
            _require_no_regression(earlier, record, config.getoption("--assay-threshold"))
        return result

    def _next_folder_name(self) -> str:
        self._calls += 1
        test = self._request.node.nodeid + (f"-{self._calls}" if self._calls > 1 else "")
        readable = re.sub(r"[^\w.-]+", "-", test)[-_LONGEST_FOLDER_NAME:].strip("-.")
        # Two tests may differ only in characters that a folder's name cannot have.
        return f"{readable}-{hashlib.sha256(test.encode()).hexdigest()[:8]}"


def _require_speedups(result: Result, at_least: float) -> None:
    __tracebackhide__ = True
    rivals = [row for row in result.rows() if row["variant"] != row["baseline"]]
    if not rivals:
        pytest.fail("at_least needs a variant beside the baseline")
    for row in rivals:
        subject = f"{row['variant']} at {row['shape']}"
        if row["speedup_low"] is None:
            pytest.fail(f"{subject} has no interval for its speedup; give it more rounds")
        if row["speedup_low"] < at_least:
            pytest.fail(
                f"{subject} is {row['speedup']:.3f}x {row['baseline']} "
                f"({row['speedup_low']:.3f}-{row['speedup_high']:.3f}), "
                f"and not clearly at least {at_least:g}x"
            )


def _require_no_regression(earlier: Path, record: str, threshold: float | None) -> None:
    __tracebackhide__ = True
    if not earlier.is_file():
        pytest.fail(f"there is no earlier record {earlier}; make one with --assay-out")
    job: dict[str, object] = {"kind": "compare", "old_run": str(earlier), "new_run": record}
    if threshold is not None:
        job["threshold_percent"] = threshold
    verdict, message, comparison = run_job(job, ["pytest"])
    if verdict != "done":
        pytest.fail("\n".join(filter(None, [repr(comparison), message])))


@pytest.fixture
def assay_bench(request: pytest.FixtureRequest, tmp_path: Path) -> Bench:
    """Takes the arguments of assay.bench, and also at_least and strict."""
    return Bench(request, tmp_path)
