"""tune, and its result."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ._errors import Error, InputError
from ._jobs import BenchOptions, require_valid, run_problem
from ._problem import Function, Problem, Variant, name_of
from ._result import Result
from ._space import Choices, Config, Space

if TYPE_CHECKING:
    from typing_extensions import Unpack


class TuneOptions(BenchOptions, total=False):
    where: Callable[..., object]
    """Says whether a configuration is allowed. It takes any parameters and dims by name."""
    baseline: Function
    """What the winner is compared with. By default, the reference."""
    evaluations: int
    """New configurations to try at each shape."""
    seconds: float
    """No new configuration is started at a shape after this long."""
    loss: float
    """The percentage that a configuration which serves several shapes may lose on each."""
    fresh: bool
    """Leaves out what the cache keeps of earlier runs."""
    export: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
    """Files for the winners: .py for Triton's configurations, .json or .hpp."""


class Tuning(Result):
    """It prints as the table. Its configurations hold the caller's own values."""

    def __init__(self, result: Result, space: Space) -> None:
        super().__init__(result._record_json, result._text)
        self._space = space

    @property
    def config(self) -> Config:
        """The winner at the first shape, to pass as keyword arguments."""
        for config in self.best.values():
            return config
        raise Error(f"no configuration has won:\n{self!r}")

    @property
    def best(self) -> dict[tuple[int, ...], Config]:
        """The winner at each shape, by its dims."""
        winners = self.to_dict().get("best", [])
        return {tuple(one["dims"]): self._space.config_of(one["config"]) for one in winners}

    @property
    def cover(self) -> list[Config]:
        """The fewest configurations that serve every shape within the loss."""
        cover = self.to_dict().get("cover", [])
        return [self._space.config_of(one["config"]) for one in cover] or [*self.best.values()]


def tune(
    function: Function, space: Choices, /, *args: Any, **options: Unpack[TuneOptions]
) -> Tuning:
    """Finds the configuration in which the function is fastest and right.

    The function takes the arguments, and a configuration as keywords. With no reference, its
    first configuration is the reference and the baseline.
    """
    require_valid(options, TuneOptions)
    if "explain" in options:
        raise InputError("explain is an option of bench; pass the winner to that")
    plain = function if isinstance(function, Variant) else Variant(function)
    declared = Space(space, options.get("where"), plain.function)
    variants: dict[str, Function] = {name_of(function) or "tuned": replace(plain, space=declared)}
    if baseline := options.get("baseline", options.get("reference")):
        name = name_of(baseline)
        variants = {name if name and name not in variants else "baseline": baseline, **variants}

    exports = options.get("export", [])
    files = [exports] if isinstance(exports, (str, os.PathLike)) else list(exports)
    job = {
        "kind": "tune",
        "evaluations": options.get("evaluations"),
        "search_seconds": options.get("seconds"),
        "fresh": bool(options.get("fresh")),
        "exports": [os.fspath(file) for file in files],
        **({"loss_percent": options["loss"]} if "loss" in options else {}),
    }
    return Tuning(run_problem(Problem(variants, args, options), job, options), declared)
