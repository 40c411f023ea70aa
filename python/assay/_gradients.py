"""Turns a callable into one that also returns the gradients of its inputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._arguments import Arguments, Declared, Role
from ._errors import InputError, summary_of
from ._libraries import Tensor, library_of
from ._trees import leaves_of, replace_leaves

KEYWORD = "result_gradient"


def _floating_results(returned: object) -> list[Tensor]:
    leaves = [leaf for _, leaf in leaves_of(returned)]
    return [leaf for leaf in leaves if library_of(leaf) and "float" in str(leaf.dtype)]


class Gradients:
    """Of the tensors that require one, or else of all floating-point tensors that are not fixed."""

    def __init__(
        self,
        reference: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        names: Sequence[str],
    ) -> None:
        arguments = Arguments(args, kwargs, names)
        slots = arguments.slots
        if any(slot.role is Role.OUTPUT for slot in slots):
            raise InputError("gradients need returned results; leave out assay.output")
        chosen = [slot for slot in slots if slot.library.wants_gradient(slot.declared.tensor)]
        chosen = chosen or [s for s in slots if s.layout.is_floating and not s.declared.is_fixed]
        if not chosen:
            raise InputError("gradients need a floating-point tensor that is not fixed")
        self._library = chosen[0].library
        self._names = [slot.name for slot in chosen]
        placed = arguments.bind(lambda *args, **kwargs: (args, kwargs), slots, with_outputs=True)()
        leaves = [leaf for _, leaf in leaves_of(placed)]
        self._places = [next(i for i, leaf in enumerate(leaves) if leaf is s) for s in chosen]

        copies = [slot.library.copy(slot.declared.tensor, in_fp64=False) for slot in slots]
        try:
            results = _floating_results(arguments.bind(reference, copies, with_outputs=True)())
        except Exception as error:
            raise InputError(f"the reference raised {summary_of(error)}") from error
        if not results:
            raise InputError("gradients need a floating-point result, and the reference has none")
        # A backward pass may use the gradient that it is given as its scratch.
        role = Role.INPUT if self._library.is_immutable else Role.INOUT
        self.result_gradients = [
            Declared(self._library.normal_like(result, seed), role)
            for seed, result in enumerate(results)
        ]
        """A further argument, by the name of KEYWORD."""

    def wrap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def with_gradients(*args: Any, **kwargs: Any) -> dict[str, Any]:
            result_gradients = kwargs.pop(KEYWORD)
            leaves = [leaf for _, leaf in leaves_of((args, kwargs))]
            inputs = [leaves[place] for place in self._places]

            def forward(tracked: list[Tensor]) -> list[Tensor]:
                swapped = dict(zip(map(id, inputs), tracked, strict=True))
                its_args, its_kwargs = replace_leaves(
                    (args, kwargs), lambda leaf: swapped.get(id(leaf), leaf)
                )
                return _floating_results(function(*its_args, **its_kwargs))

            results, gradients = self._library.backpropagate(forward, inputs, result_gradients)
            named = zip(self._names, gradients, strict=True)
            return {
                "forward": results[0] if len(results) == 1 else results,
                **{f"gradient of {name}": gradient for name, gradient in named},
            }

        return with_gradients
