"""The arguments of a problem's callables, and what a caller may declare of them."""

import enum
import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from . import _engine
from ._errors import InputError
from ._layout import Layout
from ._libraries import Library, Tensor, imported_libraries, library_of
from ._libraries.library import UnsupportedError
from ._scopes import enter_all
from ._trees import Leaf, leaves_of, path_text, replace_leaves

MAX_TENSORS = 1024
_SEEDS = 2**31


class Role(enum.Enum):
    INPUT = "input"
    OUTPUT = "output"
    INOUT = "inout"


@dataclass(frozen=True)
class Declared(Leaf):
    """A tensor with what the caller has declared of it."""

    tensor: Tensor
    role: Role = Role.INPUT
    is_fixed: bool = False
    bounds: tuple[float, float] | None = None
    maker: Callable[..., Tensor] | None = None

    def make(self, seed: int) -> Tensor:
        assert self.maker is not None
        seed %= _SEEDS
        with enter_all(library.seeded(seed) for library in imported_libraries()):
            return self.maker(seed) if _takes(self.maker, [seed], {}) else self.maker()


def _declared(value: Tensor) -> Declared:
    return value if isinstance(value, Declared) else Declared(value)


def fixed(tensor: Tensor) -> Declared:
    """Keeps its given values in every check, as integer tensors do anyway."""
    return replace(_declared(tensor), is_fixed=True)


def bounded(tensor: Tensor, low: float = -math.inf, high: float = math.inf) -> Declared:
    """Callers pass values from low to high. No check leaves them, and a fault among them fails.

    For an integer tensor, high itself is left out.
    """
    if not low < high:
        raise InputError(f"bounded needs low < high, and was given {low} and {high}")
    return replace(_declared(tensor), bounds=(float(low), float(high)))


def made_by(function: Callable[..., Tensor]) -> Declared:
    """Takes its values from the function, which may take a seed. Those of seed 0 are timed."""
    if not callable(function):
        raise InputError("made_by takes a function that returns a tensor")
    declared = Declared(None, maker=function)
    return replace(declared, tensor=declared.make(0))


def output(tensor: Tensor) -> Declared:
    """Variants may write a result here. A callable with no parameter for it does not get it."""
    return replace(_declared(tensor), role=Role.OUTPUT)


def inout(tensor: Tensor) -> Declared:
    """Variants may update it in place."""
    return replace(_declared(tensor), role=Role.INOUT)


@dataclass(eq=False)
class Slot(Leaf):
    """A tensor argument, for which one of Assay's buffers stands in."""

    index: int
    name: str
    declared: Declared
    library: Library
    layout: Layout
    role: Role

    @property
    def stays_as_given(self) -> bool:
        declared = self.declared
        is_drawn = self.layout.is_floating or declared.bounds or declared.maker
        return declared.is_fixed or not is_drawn


def _signature(function: Callable[..., object]) -> inspect.Signature | None:
    try:
        # A PyTorch module takes any arguments, and hands them to forward.
        return inspect.signature(getattr(function, "forward", function))
    except (TypeError, ValueError):
        return None


def _takes(function: Callable[..., object], args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    signature = _signature(function)
    try:
        return signature is not None and signature.bind(*args, **kwargs) is not None
    except TypeError:
        return False


def _positional_parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    signature = _signature(function)
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = signature.parameters.values() if signature else []
    return [parameter for parameter in parameters if parameter.kind in kinds]


def argument_names(functions: Sequence[Callable[..., object]], count: int) -> list[str]:
    """Each is that of the first function that has a parameter in its place."""
    names: list[str] = []
    for function in functions:
        parameters = _positional_parameters(function)[len(names) : count]
        names += [parameter.name for parameter in parameters]
    names += [""] * (count - len(names))
    return [
        name if name and name not in names[:place] else f"argument{place + 1}"
        for place, name in enumerate(names)
    ]


def checked_layout(name: str, library: Library, tensor: Tensor) -> Layout:
    try:
        if library.is_lazy(tensor):
            raise UnsupportedError(f"a {type(tensor).__name__}; pass a plain tensor")
        layout = library.layout(tensor)
    except UnsupportedError as error:
        raise InputError(f"'{name}' is {error}") from None
    if _engine.element_bytes(layout.element) == 0:
        raise InputError(
            f"'{name}' has the type {layout.element}, which Assay cannot check; "
            "pass a view of it as real numbers or integers"
        )
    return layout


class Arguments:
    """Positional and keyword arguments, with a slot in the place of each tensor."""

    def __init__(self, args: Sequence[Any], kwargs: Mapping[str, Any], names: Sequence[str]):
        self.slots: list[Slot] = []
        self._args = [self._template(name, value) for name, value in zip(names, args, strict=True)]
        self._kwargs = {name: self._template(name, value) for name, value in kwargs.items()}
        if not self.slots:
            raise InputError(
                "no argument is a tensor of PyTorch, CuPy, JAX or NumPy; pass the tensors after "
                "the variants, since Assay cannot vary those that a function keeps to itself"
            )
        first = self.slots[0]
        for slot in self.slots:
            if slot.layout.device != first.layout.device:
                raise InputError(
                    f"'{slot.name}' is on {slot.layout.device} and '{first.name}' is on "
                    f"{first.layout.device}; put them on one device"
                )
        self.device = first.layout.device

    def _template(self, name: str, value: Any) -> Any:
        paths = iter([path for path, _ in leaves_of(value)])
        return replace_leaves(value, lambda leaf: self._slot(path_text(name, next(paths)), leaf))

    def _slot(self, name: str, value: Any) -> Any:
        """Anything that holds no elements is passed on as it is."""
        declared = _declared(value)
        library = library_of(declared.tensor)
        if library is None or not hasattr(type(declared.tensor), "__dlpack__"):
            if isinstance(value, Declared) or hasattr(type(value), "__dlpack__"):
                raise InputError(
                    f"'{name}' is a {type(declared.tensor).__name__}, and no tensor of PyTorch, "
                    "CuPy, JAX or NumPy; convert it, as with torch.from_dlpack"
                )
            return value
        layout = checked_layout(name, library, declared.tensor)
        if layout.size == 0:
            return declared.tensor
        for slot in self.slots:
            if slot.library is library and layout.is_view_of(slot.layout):
                slot.role = slot.role if declared.role is Role.INPUT else Role.INOUT
                return slot
        if len(self.slots) == MAX_TENSORS:
            raise InputError(f"there are more than {MAX_TENSORS} tensors; pass fewer")
        self.slots.append(Slot(len(self.slots), name, declared, library, layout, declared.role))
        return self.slots[-1]

    def takes_outputs(self, function: Callable[..., object]) -> bool:
        """Whether it has parameters for the arguments that were declared with assay.output."""
        if not _takes(function, self._args, self._kwargs):
            return False
        # A parameter such as eps=1e-6 is not meant for a tensor.
        for parameter, value in zip(_positional_parameters(function), self._args, strict=False):
            has_default = parameter.default is not parameter.empty and parameter.default is not None
            if _is_declared_output(value) and has_default:
                return False
        return True

    def bind(
        self, function: Callable[..., Any], tensors: Sequence[Tensor], with_outputs: bool
    ) -> Callable[[], Any]:
        """The call of the function with a tensor for each slot."""

        def filled(value: Any) -> Any:
            return replace_leaves(
                value, lambda leaf: tensors[leaf.index] if isinstance(leaf, Slot) else leaf
            )

        def is_passed(value: Any) -> bool:
            return with_outputs or not _is_declared_output(value)

        args = [filled(value) for value in self._args if is_passed(value)]
        kwargs = {name: filled(value) for name, value in self._kwargs.items() if is_passed(value)}
        return functools.partial(function, *args, **kwargs)


def _is_declared_output(value: object) -> bool:
    return isinstance(value, Slot) and value.declared.role is Role.OUTPUT
