import contextlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

import jax
import jax.experimental

from .._layout import Layout, Memory, dense_strides
from .library import Exporter, Library, ReferenceRun, Tensor, UnsupportedError

# It left jax.experimental in JAX 0.8.
_enable_x64 = jax.enable_x64 if hasattr(jax, "enable_x64") else jax.experimental.enable_x64


class Jax(Library):
    name = "JAX"
    is_asynchronous = True
    is_immutable = True

    def layout(self, tensor: Tensor) -> Layout:
        if len(tensor.devices()) > 1:
            raise UnsupportedError("spread over several devices; put it on one")
        tensor.block_until_ready()
        dlpack_type, number = tensor.__dlpack_device__()
        device = {2: f"cuda:{number}", 10: f"hip:{number}"}.get(int(dlpack_type), "cpu")
        address = tensor.unsafe_buffer_pointer()
        return Layout(address, device, tensor.dtype.name, tensor.shape, dense_strides(tensor.shape))

    def dense(self, tensor: Tensor) -> Tensor:
        return tensor

    def wait(self, tensor: Tensor) -> None:
        tensor.block_until_ready()

    def view(self, memory: Memory, layout: Layout, like: Tensor) -> Tensor:
        return jax.dlpack.from_dlpack(Exporter(memory, layout)).block_until_ready()

    def copy(self, tensor: Tensor, in_fp64: bool) -> Tensor:
        # A copy even so, since a function may donate its arguments.
        return jax.numpy.array(tensor, "float64" if in_fp64 else tensor.dtype, copy=True)

    def rolled(self, tensor: Tensor, places: int) -> Tensor:
        return jax.numpy.roll(tensor, places)

    def as_reference(self, run: ReferenceRun) -> AbstractContextManager[object]:
        return _enable_x64(True) if run.in_fp64 else contextlib.nullcontext()

    def normal_like(self, tensor: Tensor, seed: int) -> Tensor:
        values = jax.random.normal(jax.random.key(seed), tensor.shape).astype(tensor.dtype)
        return jax.device_put(values, tensor.sharding)

    def backpropagate(
        self,
        forward: Callable[[list[Tensor]], list[Tensor]],
        inputs: list[Tensor],
        output_gradients: Sequence[Tensor],
    ) -> tuple[list[Tensor], list[Tensor]]:
        outputs, backward = jax.vjp(forward, inputs)
        return outputs, backward(list(output_gradients))[0]


LIBRARY = Jax()
