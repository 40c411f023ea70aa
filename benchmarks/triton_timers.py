"""Times a 2 us Triton kernel in each way, and how long Assay takes over a warm pair."""

import statistics
import time
from collections.abc import Callable

import torch
import triton
import triton.language as tl
import triton.testing

import assay

SIZE = 98432
BLOCK = 1024
REPEATS = 9


@triton.jit
def add_kernel(x, y, total, size, BLOCK: tl.constexpr):
    place = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    is_inside = place < size
    tl.store(
        total + place, tl.load(x + place, is_inside) + tl.load(y + place, is_inside), is_inside
    )


def add(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    total = torch.empty_like(x)
    add_kernel[(triton.cdiv(SIZE, BLOCK),)](x, y, total, SIZE, BLOCK)
    return total


def profiled_us(launch: Callable[[], object], before: Callable[[], object]) -> float:
    """The median of the device's timestamps, as PyTorch's profiler gives them."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(200):
            before()
            torch.cuda.synchronize()
            launch()
        torch.cuda.synchronize()
    events = [event for event in profile.events() if event.name == "add_kernel"]
    return statistics.median(event.device_time for event in events)


def seconds_of(work: Callable[[], object]) -> str:
    spans = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        spans.append(time.perf_counter() - start)
    return f"{statistics.median(spans):.3f} s ({min(spans):.3f}-{max(spans):.3f})"


def main() -> None:
    x, y = torch.randn(SIZE, device="cuda"), torch.randn(SIZE, device="cuda")
    pair = {"torch": torch.add, "triton": add}
    print(assay.bench(pair, x, y))
    for cache in ("cold", "hot"):
        row = assay.bench(pair, x, y, cache=cache).rows()[1]
        print(f"assay.bench, {cache}: {row['median_ns'] / 1000:.2f} us")
    for name, do_bench in (("assay", assay.do_bench), ("triton", triton.testing.do_bench)):
        reading_us = 1000 * do_bench(lambda: add(x, y), return_mode="median")
        took = seconds_of(lambda do_bench=do_bench: do_bench(lambda: add(x, y)))
        print(f"{name}.do_bench: {reading_us:.2f} us, in {took}")

    start = time.perf_counter()
    for _ in range(1000):
        add(x, y)
    print(f"the host's time in a loop: {1000 * (time.perf_counter() - start):.1f} us")
    print("a warm pair, checked and with a verdict:", seconds_of(lambda: assay.bench(pair, x, y)))
    print("a warm check:", seconds_of(lambda: assay.check(add, torch.add, x, y)))

    # Last, since PyTorch's profiler may keep CUPTI to itself afterwards.
    sweep = torch.zeros(256 << 20, dtype=torch.uint8, device="cuda").view(torch.float32)
    print(f"profiler, cold: {profiled_us(lambda: add(x, y), sweep.sum):.2f} us")
    print(f"profiler, hot: {profiled_us(lambda: add(x, y), lambda: None):.2f} us")


if __name__ == "__main__":
    main()
