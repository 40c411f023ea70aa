"""Tunes one matrix product with Assay or with Triton's autotuner: triton_tuning.py assay|triton

Give each an empty TRITON_CACHE_DIR of its own, and run it twice: cold, and then compiled.
With `compare` and two configurations as JSON, it times those against each other.
"""

import itertools
import json
import sys
import time

import torch
import triton
import triton.language as tl

import assay

SIZE = 4096
SPACE = {
    "M": [64, 128],
    "N": [64, 128, 256],
    "K": [32, 64],
    "num_warps": [4, 8],
    "num_stages": [3, 4],
}


@triton.jit
def product_kernel(a, b, c, size, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)
    columns = tl.program_id(1) * N + tl.arange(0, N)
    inner = tl.arange(0, K)
    a += rows[:, None] * size + inner[None, :]
    b += inner[:, None] * size + columns[None, :]
    total = tl.zeros((M, N), tl.float32)
    for _ in range(size // K):
        total = tl.dot(tl.load(a), tl.load(b), total)
        a += K
        b += K * size
    tl.store(c + rows[:, None] * size + columns[None, :], total.to(tl.float16))


def grid(config: dict[str, int]) -> tuple[int, int]:
    return SIZE // config["M"], SIZE // config["N"]


def product(a: torch.Tensor, b: torch.Tensor, **config: int) -> torch.Tensor:
    c = torch.empty_like(a)
    product_kernel[grid](a, b, c, SIZE, **config)
    return c


def tune_with_triton(a: torch.Tensor, b: torch.Tensor) -> dict[str, int]:
    configs = [
        triton.Config({"M": m, "N": n, "K": k}, num_warps=warps, num_stages=stages)
        for m, n, k, warps, stages in itertools.product(*SPACE.values())
    ]
    tuner = triton.autotune(configs, key=["size"])(product_kernel)
    tuner[grid](a, b, torch.empty_like(a), SIZE)
    return {name: tuner.best_config.all_kwargs()[name] for name in SPACE}


def main(tuner: str, *configs: str) -> None:
    a, b = (torch.randn(SIZE, SIZE, dtype=torch.float16, device="cuda") for _ in "ab")
    (a @ b).sum().item()
    if tuner == "compare":
        variants = {
            name: assay.variant(product, space=[json.loads(config)])
            for name, config in zip(("triton", "assay"), configs, strict=True)
        }
        print(assay.bench(variants, a, b, reference=torch.matmul, budget=2))
        return
    start = time.perf_counter()
    if tuner == "triton":
        config = tune_with_triton(a, b)
    else:
        tuning = assay.tune(product, SPACE, a, b, reference=torch.matmul, fresh=True)
        config = tuning.config
        print(tuning, file=sys.stderr)
    print(f"{tuner}: {time.perf_counter() - start:.2f} s", file=sys.stderr)
    print(json.dumps(config))


if __name__ == "__main__":
    main(*sys.argv[1:])
