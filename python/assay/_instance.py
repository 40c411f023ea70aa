"""A problem at one shape: its buffers, their values and its reference. The engine calls it."""

import json
import math
import traceback
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from . import _engine
from ._arguments import Arguments, Role, Slot, argument_names, checked_layout
from ._errors import InputError, RowError, summary_of
from ._gradients import KEYWORD, Gradients
from ._guards import Guard
from ._layout import Layout, Memory
from ._libraries import Library, Tensor, imported_libraries, library_of
from ._problem import Function, Problem
from ._reference import Reference
from ._triton_compiling import compile_together

Bound = Sequence[tuple[object, int]]
"""The owner and the address of each buffer."""

# Kernels choose their paths by a pointer's alignment, so a buffer has that of its tensor.
_GPU_ALIGNMENT = 256
_CPU_ALIGNMENT = 64

# From here on, what a library keeps of the reference's memory may leave Assay too little.
_LARGE_PROBLEM_BYTES = 1 << 29

Settings = dict[Library, object]


class Suspect(Protocol):
    """The variant that ran last."""

    own_settings: Settings | None
    offence: RowError | None


def _current_settings() -> Settings:
    return {library: library.settings() for library in imported_libraries()}


def _apply_settings(settings: Settings) -> None:
    for library, values in settings.items():
        library.apply_settings(values)


class Instance:
    def __init__(
        self, problem: Problem, sizes: Mapping[str, int], args: Sequence[Any], device: str
    ):
        self._problem = problem
        self._flops = problem.flops_at(sizes)
        self._device = device
        self.sizes = sizes
        self.candidates: list[Function] = []
        """Those of the latest declaration, each with its configuration bound."""
        functions = [variant.function for variant in problem.variants if not variant.is_loader]
        names = argument_names([problem.reference, *functions], len(args))
        kwargs = dict(problem.kwargs)
        self._gradients = None
        if problem.wants_gradients:
            self._gradients = Gradients(problem.reference, args, kwargs, names)
            kwargs[KEYWORD] = self._gradients.result_gradients
        self.arguments = Arguments(args, kwargs, names)
        self.slots = self.arguments.slots
        if self.arguments.device not in ("cpu", device):
            raise InputError(
                f"'{self.slots[0].name}' is on {self.arguments.device}, and the run is on "
                f"{device}; make it on assay.device()"
            )
        for slot in self.slots:
            if slot.declared.maker:
                self._require_repeatable(slot)

        self._guard = Guard(problem.reference)
        self._reference = Reference(self.wrapped(problem.reference), self.arguments)
        self.outputs = self._reference.outputs
        self._settings = _current_settings()
        self._suspect: Suspect | None = None
        layouts = [part.layout for part in (*self.slots, *self.outputs)]  # type: ignore[attr-defined]
        self._is_large = sum(layout.span_bytes for layout in layouts) > _LARGE_PROBLEM_BYTES
        self._release_cached_memory()

    def wrapped(self, function: Function) -> Function:
        return self._gradients.wrap(function) if self._gradients else function

    def compile_candidates(self) -> None:
        copies = [slot.library.copy(slot.declared.tensor, in_fp64=False) for slot in self.slots]
        functions = map(self.wrapped, self.candidates)
        arguments = self.arguments
        calls = (arguments.bind(f, copies, arguments.takes_outputs(f)) for f in functions)
        compile_together(calls, arguments.device)

    def describe(self) -> str:
        self.candidates = []
        holders = {output.buffer for output in self.outputs}
        buffers = [self._describe_slot(slot, slot.index in holders) for slot in self.slots]
        for output in self.outputs:
            if output.buffer >= len(self.slots):
                buffers.append(_describe_buffer(output.name, Role.OUTPUT, output.layout, True))
        return json.dumps(
            {
                "buffers": buffers,
                "runs_in_fp64": self._reference.runs_in_fp64,
                "needs_given_ranges": self._reference.may_assert,
                "flops": self._flops,
                "terms": self._problem.terms,
                "tolerance": self._problem.tolerance,
                "leave_out": self._problem.leave_out,
            }
        )

    def _describe_slot(self, slot: Slot, holds_result: bool) -> dict[str, object]:
        terms = _describe_buffer(slot.name, slot.role, slot.layout, holds_result)
        alignment = _CPU_ALIGNMENT if slot.layout.is_on_host else _GPU_ALIGNMENT
        terms["shift_bytes"] = slot.layout.start % alignment
        terms["is_fixed"] = slot.stays_as_given
        terms["is_made"] = slot.declared.maker is not None
        is_drawn = not slot.stays_as_given and slot.declared.maker is None
        if slot.declared.bounds and is_drawn and slot.role is not Role.OUTPUT:
            low, high = (end if math.isfinite(end) else None for end in slot.declared.bounds)
            terms |= {"is_bounded": True, "low": low, "high": high}
        return terms

    def _made(self, slot: Slot, seed: int) -> tuple[Tensor, Layout]:
        tensor = slot.declared.make(seed)
        layout = checked_layout(slot.name, slot.library, tensor) if library_of(tensor) else None
        same = layout and (str(layout), layout.device) == (str(slot.layout), slot.layout.device)
        if not layout or not same or not layout.has_strides_of(slot.layout):
            raise InputError(f"the function that makes '{slot.name}' must keep to {slot.layout}")
        return tensor, layout

    def _require_repeatable(self, slot: Slot) -> None:
        _kept, layout = self._made(slot, 0)
        if layout.digest() != slot.layout.digest():
            raise InputError(
                f"the function that makes '{slot.name}' gives other values for the same seed; "
                "have it take the seed as its argument, and draw from that"
            )

    def store(self, index: int, address: int, seed: int | None) -> None:
        """Puts an input's given values at the address, or those that its function makes."""
        if self.arguments.device != self._device:
            raise InputError(
                f"'{self.slots[0].name}' is on the CPU, and the run is on {self._device}; "
                "make it on assay.device()"
            )
        slot = self.slots[index]
        _kept, layout = (None, slot.layout) if seed is None else self._made(slot, seed)
        _engine.copy(address, layout.start, layout.span_bytes)
        _engine.synchronize()

    def views(self, bound: Bound) -> list[Tensor]:
        """New objects each time, so that nothing that a variant did to the last ones remains."""
        return [
            slot.library.view(Memory(*bound[slot.index]), slot.layout, slot.declared.tensor)
            for slot in self.slots
        ]

    def compute_reference(self, bound: Bound, in_fp64: bool, addresses: Sequence[int]) -> None:
        self.settle()
        _engine.synchronize()
        try:
            values = self._reference.evaluate(self.views(bound), in_fp64)
        except InputError:
            raise
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # They hold its tensors.
            self._release_cached_memory()
            raise InputError(f"it raised {summary_of(error)}") from error
        buffers = sorted(output.buffer for output in self.outputs)
        for output, value in zip(self.outputs, values, strict=True):
            layout = value.layout
            address = addresses[buffers.index(output.buffer)]
            _engine.widen(address, layout.address, layout.element, layout.size, layout.is_on_host)
        del values, value
        self._release_cached_memory()

    def _release_cached_memory(self) -> None:
        if self._is_large and self._device != "cpu":
            for library in {slot.library for slot in self.slots}:
                library.release_cached_memory()

    def enter(self, suspect: Suspect) -> None:
        """Readies the interpreter for a variant's call."""
        self.settle()
        self._suspect = suspect
        if suspect.own_settings:
            _apply_settings(suspect.own_settings)

    def settle(self) -> None:
        """Undoes what the last variant did to the interpreter, so that no other feels it."""
        suspect, self._suspect = self._suspect, None
        if suspect is None:
            return
        if replaced := self._guard.undo_changes():
            suspect.offence = RowError(
                "tampering",
                f"it replaced {', '.join(replaced)}; leave the timers and the reference alone",
            )
        settings = _current_settings()
        if any(settings[library] != values for library, values in self._settings.items()):
            suspect.own_settings = settings
            _apply_settings(self._settings)


def _describe_buffer(
    name: str, role: Role, layout: Layout, holds_result: bool
) -> dict[str, object]:
    extents, strides = layout.as_buffer()
    return {
        "name": name,
        "role": role.value,
        "type": layout.element,
        "extents": extents,
        "strides": strides,
        "holds_result": holds_result,
    }
