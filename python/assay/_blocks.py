"""What a file or a call contributes to a problem, in the form that the engine asks for."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ._errors import InputError
from ._instance import Instance
from ._problem import Problem, Variant
from ._runner import Runner


@dataclass(frozen=True)
class Place:
    """Where problems run."""

    device: str
    compile_limit_seconds: float | None = None
    """None in a worker, whose parent keeps the limit."""


class Extension:
    """Further variants of the problem that was named before."""

    def __init__(self, variants: Callable[[], Sequence[Variant]], place: Place) -> None:
        self._variants = variants
        self._place = place

    def problem_name(self) -> str:
        return ""

    def runners(self, instance: Instance) -> list[Runner]:
        limit = self._place.compile_limit_seconds
        return [
            Runner(variant, instance, index == 0 and bool(self.problem_name()), limit)
            for index, variant in enumerate(self._variants())
        ]


class Definition(Extension):
    """It keeps only its latest shape, since a sweep's tensors may not fit in memory together."""

    def __init__(self, name: str, problem: Callable[[], Problem], place: Place) -> None:
        super().__init__(lambda: problem().variants, place)
        self._name = name
        self._problem = problem
        self._arguments: tuple[dict[str, int], Sequence[Any]] | None = None
        self._instance: tuple[dict[str, int], Instance] | None = None

    def problem_name(self) -> str:
        return self._name

    def offer_arguments(self, sizes: dict[str, int], args: Sequence[Any]) -> None:
        """Saves making them again, if they are the next that are needed."""
        self._arguments = sizes, args

    def shapes(self) -> str:
        problem = self._problem()
        dims = problem.dims or self._given_dims()
        is_size = bool(problem.dims)
        described = [{"name": name, "is_size": is_size, "defaults": dims[name]} for name in dims]
        return json.dumps({"dims": described, "shapes": problem.shapes})

    def instance(self, shape: Sequence[int]) -> Instance:
        problem = self._problem()
        if problem.dims:
            return self._instance_at(dict(zip(problem.dims, shape, strict=True)))
        if [[size] for size in shape] != list(self._given_dims().values()):
            raise InputError("its tensors have one shape; for others, give it inputs and dims")
        return self._instance_at({})

    def settle(self) -> None:
        if self._instance:
            self._instance[1].settle()

    def _given_dims(self) -> dict[str, list[int]]:
        """The shape of its largest tensor stands for the problem's."""
        largest = max(self._instance_at({}).slots, key=lambda slot: slot.layout.size)
        shape = largest.layout.shape
        return {f"{largest.name}.shape[{axis}]": [size] for axis, size in enumerate(shape)}

    def _instance_at(self, sizes: dict[str, int]) -> Instance:
        if self._instance is None or self._instance[0] != sizes:
            self.settle()
            self._instance = None
            offered, self._arguments = self._arguments, None
            problem = self._problem()
            args = offered[1] if offered and offered[0] == sizes else problem.arguments_at(sizes)
            self._instance = sizes, Instance(problem, sizes, args, self._place.device)
        return self._instance[1]
