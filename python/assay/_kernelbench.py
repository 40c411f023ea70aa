"""KernelBench's format: a problem has Model and get_inputs, and a solution has ModelNew."""

import functools
import importlib
import re
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ._blocks import Definition, Extension, Place
from ._errors import InputError
from ._problem import Problem, Variant
from ._trees import replace_leaves

# KernelBench seeds before it makes each model, so that their weights are equal.
_SEED = 42

Importer = Callable[[], types.ModuleType]


def _defines(source: str, name: str) -> bool:
    """By its text, since importing a solution may build an extension, crash or hang."""
    pattern = rf"^(\s*class\s+{name}\b|def\s+{name}\b|{name}\s*=|from\s.*\simport\s.*\b{name}\b)"
    return re.search(pattern, source, re.MULTILINE) is not None


class Files:
    """A solution is made with the arguments of the problem that was declared last."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._problem_module: types.ModuleType | None = None

    def blocks_of(self, path: str, importer: Importer) -> list[Extension]:
        """Empty if the file is not in this format."""
        source = Path(path).read_text("utf-8-sig", errors="replace")
        importer = functools.cache(importer)
        blocks: list[Extension] = []
        if _defines(source, "Model") and _defines(source, "get_inputs"):
            problem = functools.cache(lambda: self._problem(importer()))

            def declare() -> Problem:
                self._problem_module = importer()
                return problem()

            blocks.append(Definition(Path(path).stem, declare, self._place))
        if _defines(source, "ModelNew"):
            name = "ModelNew" if blocks else Path(path).stem
            blocks.append(Extension(lambda: [self._solution(name, importer)], self._place))
        return blocks

    def _problem(self, module: types.ModuleType) -> Problem:
        torch = importlib.import_module("torch")
        device = self._place.device.replace("hip", "cuda")

        def inputs() -> Any:
            torch.manual_seed(_SEED)
            with torch.device(device):
                made = module.get_inputs()
            return replace_leaves(
                made, lambda leaf: leaf.to(device) if torch.is_tensor(leaf) else leaf
            )

        return Problem({"Model": self._model(module.Model, module)}, (), {"inputs": inputs})

    def _solution(self, name: str, importer: Importer) -> Variant:
        module = self._problem_module
        if module is None:
            raise InputError("a ModelNew needs a problem with Model and get_inputs before it")
        return Variant(lambda: self._model(importer().ModelNew, module), name=name, is_loader=True)

    def _model(self, model_class: Any, problem: types.ModuleType) -> Any:
        torch = importlib.import_module("torch")
        torch.manual_seed(_SEED)
        arguments = problem.get_init_inputs() if hasattr(problem, "get_init_inputs") else []
        torch.manual_seed(_SEED)
        model = model_class(*arguments).to(self._place.device.replace("hip", "cuda"))
        # With no weight that needs a gradient, a call builds no graph, as under no_grad.
        return model.requires_grad_(False)
