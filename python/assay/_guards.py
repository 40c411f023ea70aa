"""Notices a variant that replaces a timer, or a function that the reference calls.

Assay's own timers are in C++, where Python cannot reach them. This catches shortcuts, and is no
sandbox.
"""

import functools
import inspect
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._imports import is_installed

_TIMERS = {
    "time": ("time", "time_ns", "perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns"),
    "timeit": ("default_timer",),
    "torch.cuda": ("Event", "synchronize"),
    "torch.cuda:Event": ("record", "elapsed_time", "synchronize"),
    "triton.testing": ("do_bench", "do_bench_cudagraph"),
    "cupy.cuda": ("Event", "get_elapsed_time"),
    "assay": ("bench", "check", "do_bench"),
    "assay._engine": ("copy", "digest", "poison", "synchronize", "widen"),
}

_OPERATORS = ("add", "sub", "mul", "truediv", "matmul", "pow", "neg", "getitem")
_MOST_FUNCTIONS = 200
_ABSENT = object()


@dataclass(frozen=True)
class _Binding:
    """A name in a module's globals, in a class or on an object."""

    label: str
    owner: Any
    name: str
    value: object

    def current(self) -> object:
        if isinstance(self.owner, dict):
            return self.owner.get(self.name, _ABSENT)
        if isinstance(self.owner, types.FunctionType):
            return getattr(self.owner, self.name)
        return vars(self.owner).get(self.name, _ABSENT)

    def restore(self) -> None:
        if isinstance(self.owner, dict):
            self.owner[self.name] = self.value
        elif self.value is _ABSENT:
            delattr(self.owner, self.name)
        else:
            setattr(self.owner, self.name, self.value)


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _is_library_wrapper(new: Any, old: object) -> bool:
    """torch.compile wraps some of PyTorch's own functions when it is first used."""
    is_function = isinstance(new, types.FunctionType)
    return is_function and is_installed(new.__code__.co_filename) and inspect.unwrap(new) is old


class Guard:
    """Remembers what the names stand for now."""

    def __init__(self, reference: Callable[..., object]) -> None:
        self._bindings: dict[tuple[int, str], _Binding] = {}
        self._seen: set[int] = set()
        for place, names in _TIMERS.items():
            module, _, class_name = place.partition(":")
            owner = sys.modules.get(module)
            if owner is not None:
                for name in names:
                    self._watch(getattr(owner, class_name) if class_name else owner, name)
        self._watch_tensor_methods([f"__{name}__" for name in _OPERATORS])
        self._follow(reference)

    def undo_changes(self) -> list[str]:
        """Puts back what was replaced, and returns its names."""
        changed = []
        for binding in self._bindings.values():
            current = binding.current()
            if current is not binding.value and not _is_library_wrapper(current, binding.value):
                binding.restore()
                changed.append(binding.label)
        return changed

    def _watch(self, owner: Any, name: str) -> None:
        if isinstance(owner, types.ModuleType):
            owner = vars(owner)
        names: Mapping[str, object] = owner if isinstance(owner, dict) else vars(owner)
        value = names.get(name, _ABSENT)
        if not isinstance(owner, dict):
            prefix = getattr(owner, "__name__", type(owner).__name__)
        elif callable(value):
            prefix = owner.get("__name__", "")
        else:
            return  # A module may gain a name when it is first used, and its data may change.
        self._bindings[id(owner), name] = _Binding(f"{prefix}.{name}", owner, name, value)

    def _watch_tensor_methods(self, names: list[str]) -> None:
        tensor = getattr(sys.modules.get("torch"), "Tensor", None)
        for name in names:
            if callable(getattr(tensor, name, None)):
                self._watch(tensor, name)

    def _follow(self, target: Any) -> None:
        """Watches what a callable calls, as far as its code names it."""
        if id(target) in self._seen or len(self._seen) > _MOST_FUNCTIONS:
            return
        self._seen.add(id(target))
        module_type: Any = getattr(sys.modules.get("torch.nn"), "Module", ())
        if isinstance(target, functools.partial):
            for part in (target.func, *target.args):
                self._follow(part)
        elif isinstance(target, module_type):
            for module in target.modules():
                self._watch(module, "forward")
                self._watch(type(module), "forward")
                self._follow(type(module).forward)
        elif isinstance(target, types.MethodType):
            self._follow(target.__func__)
        elif isinstance(target, types.FunctionType):
            self._follow_function(target)

    def _follow_function(self, function: types.FunctionType) -> None:
        code = function.__code__
        label = f"the code of {function.__qualname__}"
        self._bindings[id(function), "__code__"] = _Binding(label, function, "__code__", code)
        names = list(dict.fromkeys(_names_in(code)))
        self._watch_tensor_methods(names)
        reached = [cell.cell_contents for cell in function.__closure__ or () if _is_filled(cell)]
        scopes = [function.__globals__]
        scopes += [vars(value) for value in reached if isinstance(value, types.ModuleType)]
        for scope in scopes:  # It grows by each module that a name leads to.
            for name in names:
                self._watch(scope, name)
                value = scope.get(name)
                if not isinstance(value, types.ModuleType):
                    reached.append(value)
                elif all(vars(value) is not known for known in scopes):
                    scopes.append(vars(value))
        for value in reached:
            is_function = isinstance(value, types.FunctionType)
            if callable(value) and not (is_function and is_installed(value.__code__.co_filename)):
                self._follow(value)


def _is_filled(cell: types.CellType) -> bool:
    try:
        return cell.cell_contents is not None
    except ValueError:
        return False
