"""A problem's outputs, and where each callable leaves them.

A callable may return an output, write it through an argument or update an argument in place.
"""

import collections
import numbers
from collections.abc import Sequence
from dataclasses import dataclass

from ._arguments import Role, Slot
from ._errors import RowError
from ._layout import Layout, dense_strides
from ._libraries import NUMBERS, Tensor, library_of
from ._libraries.library import Results, UnsupportedError
from ._trees import Path, leaves_of, path_text


@dataclass(frozen=True)
class Value:
    """A tensor or a number that a call has left."""

    path: Path
    kind: Results
    tensor: Tensor
    layout: Layout

    @property
    def name(self) -> str:
        return path_text("result", self.path)

    def dense(self) -> "Value":
        tensor = self.kind.dense(self.tensor)
        return Value(self.path, self.kind, tensor, self.kind.layout(tensor))


def returned_values(returned: object) -> list[Value]:
    """Anything else, such as None or the kernel that a Triton launch returns, is passed over."""
    values = []
    for path, leaf in leaves_of(returned):
        name = path_text("result", path)
        kind: Results | None = library_of(leaf)
        if kind is None and isinstance(leaf, numbers.Real):
            kind, leaf = NUMBERS, NUMBERS.hold(leaf)  # type: ignore[arg-type]
        if kind is None:
            _refuse_stand_in(name, leaf)
            continue
        if kind.is_lazy(leaf):
            raise _lazy(name, leaf)
        if not hasattr(type(leaf), "__dlpack__"):  # A scalar of NumPy's has no address.
            leaf = kind.dense(leaf)
        try:
            layout = kind.layout(leaf)
        except UnsupportedError as error:
            raise RowError("wrong-shape", f"'{name}' is {error}") from None
        if layout.size > 0:
            values.append(Value(path, kind, leaf, layout))
    return values


def _lazy(name: str, leaf: object) -> RowError:
    return RowError(
        "lazy-result",
        f"'{name}' is a {type(leaf).__name__}, which could put off its work until it is read, "
        "outside the timed call; return a plain tensor with its values in memory",
    )


def _refuse_stand_in(name: str, leaf: object) -> None:
    protocols = ("__array__", "__dlpack__", "__torch_function__", "__cuda_array_interface__")
    if any(hasattr(type(leaf), protocol) for protocol in (*protocols, "__next__", "result")):
        raise _lazy(name, leaf)
    members = (
        leaf
        if isinstance(leaf, (set, collections.deque))
        else getattr(leaf, "__dict__", {}).values()
    )
    if isinstance(leaf, complex) or any(library_of(member) for member in members):
        raise RowError(
            "wrong-shape",
            f"'{name}' is a {type(leaf).__name__}, whose values Assay cannot check; "
            "return them in a tuple, a dict or a dataclass",
        )


@dataclass(frozen=True)
class Source:
    """Where a call leaves one output: among the values that it returns, in a slot, or both."""

    returned: int | None = None
    slot: Slot | None = None


@dataclass(frozen=True)
class Output:
    name: str
    path: Path
    layout: Layout
    """That of the buffer that holds it for the check."""
    buffer: int
    """A slot's index, or else past them."""
    is_written_there: bool = False
    """Whether the reference itself writes it through that slot."""


def _sources(values: Sequence[Value], written: dict[Slot, Layout]) -> list[Source]:
    """What was returned, in order, and then the other slots that were written."""
    sources = []
    for index, value in enumerate(values):
        aliased = [slot for slot, layout in written.items() if value.layout.is_view_of(layout)]
        sources.append(Source(index, aliased[0] if aliased else None))
    returned_slots = {source.slot for source in sources}
    return sources + [Source(slot=slot) for slot in written if slot not in returned_slots]


def outputs_of_reference(
    slots: Sequence[Slot], values: Sequence[Value], written: dict[Slot, Layout]
) -> tuple[list[Output], list[Source]]:
    """A returned output is held in an assay.output of its shape and type, if one is free."""
    free = [slot for slot in slots if slot.role is Role.OUTPUT and slot not in written]
    outputs: list[Output] = []
    sources = _sources(values, written)
    next_buffer = len(slots)
    for source in sources:
        value = None if source.returned is None else values[source.returned]
        slot = source.slot
        if slot is not None and any(output.buffer == slot.index for output in outputs):
            slot = None  # It was returned twice.
        elif slot is None and value is not None:
            slot = next((other for other in free if str(other.layout) == str(value.layout)), None)
            free = [other for other in free if other is not slot]
        path = value.path if value else ()
        if slot is not None:
            outputs.append(Output(slot.name, path, slot.layout, slot.index, slot in written))
        elif value is not None:
            shape = value.layout.shape
            layout = Layout(
                0, value.layout.device, value.layout.element, shape, dense_strides(shape)
            )
            outputs.append(Output(value.name, path, layout, next_buffer))
            next_buffer += 1
    return outputs, sources


def sources_of_variant(
    outputs: Sequence[Output],
    slots: Sequence[Slot],
    values: Sequence[Value],
    written: dict[Slot, Layout],
) -> list[Source]:
    """One for each output. Those that are not written where they are held pair up in order."""
    offered = _sources(values, written)
    returns_all = len(values) == len(outputs)
    if returns_all:
        offered = offered[: len(values)]  # Other arguments that it wrote are its scratch.
    paired: dict[Output, Source] = {}
    for output in outputs:
        for source in offered:
            is_there = source.slot is not None and source.slot.index == output.buffer
            if is_there and (output.is_written_there or not returns_all):
                paired[output] = source
    offered = [source for source in offered if source not in paired.values()]

    # An argument that it should have written and did not is left for the check to find.
    for output in reversed(outputs):
        is_short = len(paired) + len(offered) < len(outputs)
        if is_short and output not in paired and output.buffer < len(slots):
            paired[output] = Source(slot=slots[output.buffer])
    waiting = [output for output in outputs if output not in paired]
    returned = [source for source in offered if source.returned is not None]
    if len(offered) < len(waiting) or len(returned) > len(waiting):
        raise RowError("wrong-shape", _miscount_text(outputs, len(values)))
    paired.update(zip(waiting, offered, strict=False))
    return [paired[output] for output in outputs]


def _miscount_text(outputs: Sequence[Output], returned: int) -> str:
    names = ", ".join(f"'{output.name}'" for output in outputs)
    advice = "; if it writes through an argument, pass that as assay.output(tensor)"
    return f"it returned {returned} tensor(s), and the reference gives {names}" + (
        advice if returned < len(outputs) else ""
    )


def require_like(output: Output, value: Value) -> None:
    """Fails the row unless the value could be that output."""
    keys = [[key for key in path if isinstance(key, str)] for path in (output.path, value.path)]
    if all(keys) and keys[0] != keys[1]:
        expected = path_text("result", output.path)
        raise RowError("wrong-shape", f"it returned {value.name} in the place of {expected}")
    if str(value.layout) != str(output.layout):
        raise RowError(
            "wrong-shape", f"'{output.name}' is {value.layout}, and should be {output.layout}"
        )
    if value.layout.device != output.layout.device:
        raise RowError(
            "wrong-shape",
            f"'{output.name}' is on {value.layout.device}, and should be on {output.layout.device}",
        )
