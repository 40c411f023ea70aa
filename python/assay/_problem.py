"""A problem as its caller states it."""

import functools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from ._errors import InputError, summary_of
from ._space import Choices, Space

Function = Callable[..., Any]

MAX_SHAPES = 100_000


@dataclass(frozen=True)
class Variant:
    """A callable with what has been declared of it."""

    function: Function
    precision: str | None = None
    note: str = ""
    name: str = ""
    space: Space | None = None
    is_loader: bool = False
    """The function takes no arguments and returns the callable, as part of its compiling."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


def variant(
    function: Function,
    *,
    precision: str | None = None,
    note: str = "",
    space: Choices | None = None,
    where: Callable[..., object] | None = None,
) -> Variant:
    """Declares a callable's precision, such as "tf32", a note for the table, or a space to tune.

    The callable gets a configuration as keyword arguments. `where` says which are allowed.
    """
    if where is not None and space is None:
        raise InputError("where needs a space")
    return Variant(
        function, precision, note, space=None if space is None else Space(space, where, function)
    )


Variants = Mapping[str, Function] | Sequence[Function] | Function


class ProblemOptions(TypedDict, total=False):
    kwargs: Mapping[str, Any]
    """Keyword arguments for the callables."""
    reference: Function
    """What is right. By default, the first variant."""
    inputs: Callable[..., Any]
    """Takes the dims by name, and returns the arguments."""
    dims: Mapping[str, int | Iterable[int]] | Sequence[Mapping[str, int]]
    """The sizes to combine in every way, or a list of shapes."""
    name: str
    gradients: bool
    """Runs the backward pass too, in the same time, and checks the inputs' gradients."""
    tolerance: tuple[float, float]
    """Relative and absolute, in place of Assay's own bound."""
    terms: float
    """How many rounded terms make one element of the result."""
    flops: float | Callable[..., float]
    """For the rate. A function takes the dims by name."""
    leave_out: str | Iterable[str]
    """Input sets that callers never pass."""


def name_of(function: Function) -> str:
    """Empty if it has none that would tell a reader anything."""
    if isinstance(function, Variant):
        return name_of(function.function)
    if isinstance(function, functools.partial):
        return name_of(function.func)
    name = getattr(function, "__name__", type(function).__name__)
    return name if isinstance(name, str) and name.isidentifier() else ""


def _named_variants(variants: Variants) -> list[Variant]:
    if isinstance(variants, Mapping):
        named = [(str(name), function) for name, function in variants.items()]
    else:
        functions: Sequence[Any] = variants if isinstance(variants, (list, tuple)) else [variants]
        names = [name_of(function) if callable(function) else "" for function in functions]
        named = [
            (name if name and names.count(name) == 1 else f"{name or 'variant'}{number}", function)
            for number, (name, function) in enumerate(zip(names, functions, strict=True), 1)
        ]
    if not named:
        raise InputError('there are no variants; pass callables, as in {"torch": f, "mine": g}')
    for name, function in named:
        if not callable(function):
            raise InputError(
                f"the variant '{name}' is a {type(function).__name__}, which cannot be called; "
                "pass the function itself, and its arguments after the variants"
            )
    return [
        replace(function if isinstance(function, Variant) else Variant(function), name=name)
        for name, function in named
    ]


def _size(name: str, value: object) -> int:
    is_whole = isinstance(value, numbers.Real) and math.isfinite(value) and value % 1 == 0
    if not is_whole or not 1 <= float(value) < 2**53:  # type: ignore[arg-type]
        raise InputError(f"the dim '{name}' takes whole numbers of 1 or more, and not {value!r}")
    return int(float(value))  # type: ignore[arg-type]


def _sizes(name: str, values: object) -> list[int]:
    sizes = []
    for value in values if isinstance(values, Iterable) else [values]:
        sizes.append(_size(name, value))
        if len(sizes) > MAX_SHAPES:
            raise InputError(f"the dim '{name}' has more than {MAX_SHAPES} sizes; name fewer")
    if not sizes:
        raise InputError(f"the dim '{name}' has no sizes; give it one")
    return sizes


def _amount(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{name} takes a finite number of 0 or more, and not {value!r}")
    return float(value)


class Problem:
    def __init__(self, variants: Variants, args: Sequence[Any], options: ProblemOptions) -> None:
        self.variants = _named_variants(variants)
        reference = options.get("reference", self.variants[0])
        if not callable(reference):
            raise InputError(f"the reference is a {type(reference).__name__}; pass a callable")
        self.reference: Function = (
            reference.function if isinstance(reference, Variant) else reference
        )
        self.name = str(options.get("name") or name_of(self.reference) or "problem")
        self.kwargs = dict(options.get("kwargs", {}))
        self.wants_gradients = bool(options.get("gradients"))
        self.terms = _amount("terms", options.get("terms", 0))
        self.tolerance = self._tolerance(options.get("tolerance"))
        left_out = options.get("leave_out", ())
        self.leave_out = [left_out] if isinstance(left_out, str) else [*map(str, left_out)]
        self._flops = options.get("flops", 0)

        self._args = tuple(args)
        self._inputs = options.get("inputs")
        if self._inputs is not None and (args or not callable(self._inputs)):
            raise InputError("inputs takes a function that makes the arguments, in their place")
        self.dims: dict[str, list[int]] = {}
        self.shapes: list[list[int]] = []
        self._read_dims(options.get("dims", {}))
        if self.dims and self._inputs is None:
            raise InputError("dims needs inputs, a function that makes the arguments from them")
        if isinstance(reference, Variant) and reference.space:
            first = reference.space.first(self.first_sizes())
            self.reference = functools.partial(reference.function, **first)

    @staticmethod
    def _tolerance(value: object) -> list[float]:
        if value is None:
            return []
        if not isinstance(value, (tuple, list)) or len(value) != 2:
            raise InputError("tolerance takes a relative and an absolute part, as in (1e-3, 1e-5)")
        return [_amount("tolerance", part) for part in value]

    def _read_dims(self, dims: object) -> None:
        if isinstance(dims, Mapping):
            self.dims = {str(name): _sizes(name, values) for name, values in dims.items()}
            return
        is_list = isinstance(dims, Sequence) and len(dims) > 0
        shapes: list[Any] = list(dims) if is_list else [None]  # type: ignore[call-overload]
        if not all(isinstance(shape, Mapping) and set(shape) == set(shapes[0]) for shape in shapes):
            raise InputError(
                'dims takes {"n": [1024, 4096]}, or a list of dicts with the same keys'
            )
        self.shapes = [[_size(name, shape[name]) for name in shapes[0]] for shape in shapes]
        self.dims = {name: [size] for name, size in zip(shapes[0], self.shapes[0], strict=True)}

    def first_sizes(self) -> dict[str, int]:
        return {name: sizes[0] for name, sizes in self.dims.items()}

    def arguments_at(self, sizes: Mapping[str, int]) -> Sequence[Any]:
        if self._inputs is None:
            return self._args
        try:
            made = self._inputs(**sizes)
        except Exception as error:
            raise InputError(f"the inputs function raised {summary_of(error)}") from error
        return made if isinstance(made, (tuple, list)) else [made]

    def flops_at(self, sizes: Mapping[str, int]) -> float:
        return _amount("flops", self._flops(**sizes) if callable(self._flops) else self._flops)
