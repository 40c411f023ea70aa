"""Runs a problem's reference, always on copies, and finds out what its outputs are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from . import _engine
from ._arguments import Arguments, Role, Slot
from ._errors import InputError, RowError, summary_of
from ._layout import Layout
from ._libraries import Tensor, imported_libraries
from ._libraries.library import ReferenceRun
from ._outputs import Source, Value, outputs_of_reference, returned_values
from ._scopes import enter_all


@dataclass
class _Call:
    """One finished call."""

    copies: list[Tensor]
    values: list[Value]
    written: dict[Slot, Layout]


class Reference:
    """Its first runs are on the caller's own values. They may change the roles of the slots."""

    def __init__(self, function: Callable[..., Any], arguments: Arguments) -> None:
        self._function = function
        self._arguments = arguments
        self._slots = arguments.slots
        self._takes_outputs = arguments.takes_outputs(function)
        self.may_assert = False
        given = [slot.declared.tensor for slot in self._slots]
        try:
            call = self._find_writes(given)
        except RowError as error:
            raise InputError(f"the reference cannot serve: {error}") from None
        except Exception as error:
            raise InputError(f"the reference raised {summary_of(error)}") from error

        undeclared = [slot for slot in call.written if slot.role is Role.INPUT]
        for slot in undeclared:
            slot.role = Role.INOUT
        self.outputs, self._sources = outputs_of_reference(self._slots, call.values, call.written)
        self._require_usable_outputs()
        del call
        for slot in undeclared:
            if slot.layout.is_floating and self._is_unread(slot, given):
                slot.role = Role.OUTPUT
        self.runs_in_fp64 = self._tries_fp64(given)

    def evaluate(self, tensors: Sequence[Tensor], in_fp64: bool) -> list[Value]:
        """Dense values, one for each output."""
        call = self._call(tensors, in_fp64)
        values = [self._value_at(source, call).dense() for source in self._sources]
        for output, value in zip(self.outputs, values, strict=True):
            is_wide = in_fp64 and output.layout.is_floating
            element = "float64" if is_wide else output.layout.element
            # With FP64 switched on, JAX widens its indices too.
            is_index = in_fp64 and value.layout.element == "int64" and element == "int32"
            if value.layout.shape != output.layout.shape:
                raise InputError(
                    f"the shape of '{output.name}' depends on the inputs' values; "
                    "keep those as they are with assay.fixed"
                )
            if value.layout.element != element and not is_index:
                raise InputError(f"'{output.name}' is {value.layout}, and was {output.layout}")
        return values

    def _value_at(self, source: Source, call: _Call) -> Value:
        if source.returned is not None:
            return call.values[source.returned]
        assert source.slot is not None
        library, tensor = source.slot.library, call.copies[source.slot.index]
        return Value((), library, tensor, library.layout(tensor))

    def _call(self, tensors: Sequence[Tensor], in_fp64: bool, watches: bool = False) -> _Call:
        run = ReferenceRun(in_fp64)
        _engine.synchronize()
        with enter_all(library.as_reference(run) for library in imported_libraries()):
            copies = [self._copy(slot, tensors[slot.index], in_fp64) for slot in self._slots]
            watched = [slot for slot in self._slots if watches and not slot.library.is_immutable]
            layouts = {slot: slot.library.layout(copies[slot.index]) for slot in watched}
            digests = {slot: layout.digest() for slot, layout in layouts.items()}
            returned = self._arguments.bind(self._function, copies, self._takes_outputs)()
        values = returned_values(returned)
        _engine.synchronize()
        self.may_assert |= run.may_assert
        written = {slot: at for slot, at in layouts.items() if at.digest() != digests[slot]}
        return _Call(copies, values, written)

    def _copy(self, slot: Slot, tensor: Tensor, in_fp64: bool) -> Tensor:
        copy = slot.library.copy(tensor, in_fp64 and slot.layout.is_floating)
        if slot.role is Role.OUTPUT and not slot.library.is_immutable:
            slot.library.layout(copy).poison()
        return copy

    def _find_writes(self, given: Sequence[Tensor]) -> _Call:
        call = self._call(given, in_fp64=False, watches=True)
        layouts = [slot.library.layout(call.copies[slot.index]) for slot in self._slots]
        returns_new = any(not any(map(value.layout.is_view_of, layouts)) for value in call.values)
        if returns_new or call.written:
            return call
        # An argument may hold the right answer already, from the caller's own last call.
        moved = [
            slot.library.rolled(tensor, slot.index + 1) if slot.layout.is_floating else tensor
            for slot, tensor in zip(self._slots, given, strict=True)
        ]
        return self._call(moved, in_fp64=False, watches=True)

    def _require_usable_outputs(self) -> None:
        if not self.outputs:
            raise InputError(
                "the reference returns no tensor and writes to no argument, so nothing can be "
                "checked; if it writes through an argument, pass that as assay.output(tensor)"
            )
        for output in self.outputs:
            if output.layout.element_bytes == 0:
                raise InputError(
                    f"'{output.name}' has the type {output.layout.element}, which Assay cannot "
                    "check; return a view of it as real numbers or integers"
                )
        for slot in self._slots:
            if slot.role is not Role.INPUT and slot.library.is_immutable:
                raise InputError(f"'{slot.name}' is an array of JAX, which nothing can write")
            if slot.role is not Role.INPUT and not slot.layout.can_be_written:
                raise InputError(
                    f"'{slot.name}' is written, but is broadcast, reversed or overlaps itself; "
                    "pass a copy"
                )

    def _is_unread(self, slot: Slot, given: Sequence[Tensor]) -> bool:
        """Whether every output stays the same when the slot starts as poison."""

        def digests() -> list[int]:
            return [value.layout.digest() for value in self.evaluate(given, in_fp64=False)]

        if self.may_assert:
            return False
        as_given = digests()
        slot.role = Role.OUTPUT
        try:
            return digests() == as_given
        except Exception:
            return False
        finally:
            slot.role = Role.INOUT

    def _tries_fp64(self, given: Sequence[Tensor]) -> bool:
        layouts = [slot.layout for slot in self._slots]
        if not any(layout.is_floating and layout.element != "float64" for layout in layouts):
            return False
        try:
            self.evaluate(given, in_fp64=True)
        except Exception:
            _engine.synchronize()  # It raises if the device is broken.
            return False
        return True
