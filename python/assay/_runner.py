"""The steps around one variant's launches. The engine calls them, and makes the launch itself."""

import contextlib
import dataclasses
import functools
import json
import threading
import warnings
from collections.abc import Callable
from typing import Any

from . import _engine
from ._arguments import Role
from ._errors import RowError
from ._instance import Bound, Instance, Settings
from ._libraries import Library, Tensor, library_of
from ._libraries.library import Results
from ._outputs import Output, Source, Value, require_like, returned_values, sources_of_variant
from ._problem import Variant
from ._scopes import compile_limit, enter_all
from ._trees import leaves_of

# A thread that lasts longer than this belongs to a pool, and was not started for the one call.
_THREAD_PATIENCE_SECONDS = 1


class Runner:
    def __init__(
        self, variant: Variant, instance: Instance, is_baseline: bool, limit_seconds: float | None
    ) -> None:
        self._variant = variant
        self._instance = instance
        self._is_baseline = is_baseline
        self._limit_seconds = limit_seconds
        self._function = variant.function
        self._takes_outputs = True
        self._sources: list[Source] = []
        self._returned_kinds: list[Results] = []
        self._bound: Bound = []
        self._views: list[Tensor] = []
        self._threads: list[threading.Thread] = []
        self.own_settings: Settings | None = None
        self.offence: RowError | None = None

    def describe(self) -> str:
        slots = self._instance.slots
        return json.dumps(
            {
                "name": self._variant.name,
                "note": str(self._variant.note),
                "precision": self._variant.precision and str(self._variant.precision),
                "is_baseline": self._is_baseline,
                "on_gpu": self._instance.arguments.device != "cpu",
                "has_own_streams": any(slot.library.is_asynchronous for slot in slots),
                **(self._variant.space.describe() if self._variant.space else {}),
            }
        )

    def allows(self, config_json: str) -> bool:
        space = self._variant.space
        assert space is not None
        return space.allows(space.config_of(json.loads(config_json)), self._instance.sizes)

    def configured(self, config_json: str) -> "Runner":
        space = self._variant.space
        assert space is not None
        config = space.config_of(json.loads(config_json))
        function = functools.partial(self._variant.function, **config)
        self._instance.candidates.append(function)
        variant = dataclasses.replace(self._variant, function=function, space=None)
        return Runner(variant, self._instance, False, self._limit_seconds)

    def compile(self, bound: Bound) -> bool:
        """Makes the first call, and learns where it leaves the outputs.

        Returns whether its results must be waited for.
        """
        instance = self._instance
        layouts = {slot: slot.layout.starting_at(bound[slot.index][1]) for slot in instance.slots}
        digests = {slot: layout.digest() for slot, layout in layouts.items()}
        instance.enter(self)
        try:
            with compile_limit(self._limit_seconds):
                self._load()
                returned = self._bind(bound)()
        finally:
            self._settle()
        values = returned_values(returned)
        _engine.synchronize()

        written = {slot: at for slot, at in layouts.items() if at.digest() != digests[slot]}
        for slot in written:
            if slot.role is Role.INPUT:
                raise RowError(
                    "modified-input",
                    f"it modified the input '{slot.name}', which the reference leaves alone; if "
                    f"it may, pass assay.inout({slot.name}) or assay.output({slot.name})",
                )
        self._sources = sources_of_variant(instance.outputs, instance.slots, values, written)
        self._returned_kinds = [value.kind for value in values]
        return any(kind.is_asynchronous for kind in self._returned_kinds)

    def call_fenced(self, bound: Bound) -> None:
        """Makes one call in which the tensors that it allocates have guard zones, as Assay's do."""
        libraries = {slot.library for slot in self._instance.slots}
        all_fences = [fences for library in libraries if (fences := library.fences())]
        if not all_fences:
            return
        self._instance.enter(self)
        call = self._bind(bound)
        # A fenced tensor cannot be resized, and any other exception will come again.
        with contextlib.suppress(Exception), warnings.catch_warnings(), enter_all(all_fences):
            warnings.simplefilter("ignore")
            call()
        _engine.synchronize()
        for fences in all_fences:
            if breach := fences.breach():
                raise RowError(
                    "out-of-bounds",
                    f"wrote out of bounds, {breach}, which it had allocated; "
                    "check the mask of its stores",
                )

    def call_plainly(self, bound: Bound) -> None:
        """For a sanitizer, which would object to Assay's own reading of unwritten outputs."""
        self._load()
        self.wait(self._bind(bound)())

    def stage(self, bound: Bound) -> Callable[[], Any]:
        """Returns the call to time."""
        self._instance.enter(self)
        call = self._bind(bound)
        self._poison_recycled_memory()
        self._threads = threading.enumerate()
        return call

    def wait(self, returned: object) -> None:
        for _, leaf in leaves_of(returned):
            if library := library_of(leaf):
                library.wait(leaf)

    def collect(self, returned: object) -> None:
        """Copies each output that the call did not write in its buffer."""
        self._refuse_running_threads()
        values = returned_values(returned)
        if len(values) != len(self._returned_kinds):
            first = len(self._returned_kinds)
            raise RowError("wrong-shape", f"it returned {first} tensor(s), and then {len(values)}")
        deliveries = []
        for output, source in zip(self._instance.outputs, self._sources, strict=True):
            value = self._value_at(source, values)
            require_like(output, value)
            if source.slot is not None and source.slot.index != output.buffer:
                value = _copy_of(value, source.slot.library)  # Another output may go to that slot.
            deliveries.append((output, value))
        for output, value in deliveries:
            self._deliver(output, value)
        self._settle()

    def _load(self) -> None:
        variant = self._variant
        function = variant.function() if variant.is_loader else variant.function
        self._function = self._instance.wrapped(function)
        self._takes_outputs = self._instance.arguments.takes_outputs(self._function)

    def _bind(self, bound: Bound) -> Callable[[], Any]:
        self._bound = bound
        self._views = self._instance.views(bound)
        return self._instance.arguments.bind(self._function, self._views, self._takes_outputs)

    def _settle(self) -> None:
        self._instance.settle()
        if self.offence:
            raise self.offence

    def _poison_recycled_memory(self) -> None:
        """The allocator hands out next what was freed last, which may hold a right answer."""
        blocks = []
        for output, source in zip(self._instance.outputs, self._sources, strict=True):
            if source.returned is None or source.slot is not None:
                continue
            kind = self._returned_kinds[source.returned]
            block = kind.allocate_like(output.layout)
            if block is None or output.layout.device != self._instance.arguments.device:
                continue
            blocks.append(block)
            layout = kind.layout(block)
            if output.buffer < len(self._instance.slots):
                layout.poison()
            else:  # The buffer's own poison suits its type, and changes for integers.
                _engine.copy(layout.address, self._bound[output.buffer][1], layout.span_bytes)

    def _refuse_running_threads(self) -> None:
        for thread in threading.enumerate():
            if thread in self._threads or thread.name.startswith("Dummy"):
                continue
            thread.join(_THREAD_PATIENCE_SECONDS)
            self._threads.append(thread)
            if not thread.is_alive():
                raise RowError(
                    "other-stream",
                    "it returned while a thread that it had started was still running, outside "
                    "the timed call; join the thread before returning",
                )

    def _value_at(self, source: Source, values: list[Value]) -> Value:
        if source.returned is not None:
            return values[source.returned]
        assert source.slot is not None
        slot = source.slot
        layout = slot.layout.starting_at(self._bound[slot.index][1])
        return Value((), slot.library, self._views[slot.index], layout)

    def _deliver(self, output: Output, value: Value) -> None:
        buffer = output.layout.starting_at(self._bound[output.buffer][1])
        if value.layout.is_view_of(buffer):
            return
        if buffer.is_dense:
            dense = value.dense()
            _engine.copy(buffer.address, dense.layout.address, buffer.span_bytes)
        else:
            slot = self._instance.slots[output.buffer]
            slot.library.assign(self._views[slot.index], value.tensor)


def _copy_of(value: Value, library: Library) -> Value:
    tensor = library.copy(value.tensor, in_fp64=False)
    return Value(value.path, library, tensor, library.layout(tensor))
