"""RMS normalisation in PyTorch and in Triton. Run it with python, or with assay bench."""

import torch
import triton
import triton.language as tl

import assay

EPSILON = 1e-6


def rms_norm(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    wide = x.float()
    scale = torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + EPSILON)
    return (wide * scale * weight).to(x.dtype)


@triton.jit
def rms_norm_kernel(x, weight, y, columns, epsilon, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    is_inside = column < columns
    place = tl.program_id(0) * columns + column
    values = tl.load(x + place, is_inside, other=0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(values * values) / columns + epsilon)
    tl.store(y + place, values * scale * tl.load(weight + column, is_inside), is_inside)


def triton_rms_norm(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    rows, columns = x.shape
    y = torch.empty_like(x)
    rms_norm_kernel[(rows,)](x, weight, y, columns, EPSILON, triton.next_power_of_2(columns))
    return y


x = torch.randn(2048, 4096, dtype=torch.bfloat16, device=assay.device())
weight = torch.randn(4096, dtype=torch.bfloat16, device=assay.device())
print(assay.bench({"torch": rms_norm, "triton": triton_rms_norm}, x, weight))
