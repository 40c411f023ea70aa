"""The C++ library. Addresses are of the open device's memory, unless is_on_host says otherwise."""

from collections.abc import Callable, Sequence

def run(job_json: str, command: Sequence[str], /) -> tuple[str, str, str, str]:
    """Returns the verdict, the message, the record and its text."""

def save_record(folder: str, record: str, /) -> str: ...
def serve(prefix: str, replay_file: str = ..., /) -> None:
    """Plays the worker's part."""

def sample(
    device: str | None,
    prepare: Callable[[], object],
    launch: Callable[[], object],
    warmup_seconds: float,
    sampling_seconds: float,
    /,
) -> tuple[str, tuple[float, ...]]:
    """Returns the device and nanoseconds. There are none if it put no work on a GPU."""

def quantile(values: Sequence[float], fraction: float, /) -> float: ...
def element_bytes(element: str, /) -> int:
    """Returns 0 for a type that Assay cannot check."""

def export_dlpack(
    owner: object,
    address: int,
    device_type: int,
    device_number: int,
    element: str,
    shape: Sequence[int],
    strides: Sequence[int],
    /,
) -> object: ...
def copy(to: int, source: int, size_bytes: int, /) -> None: ...
def poison(address: int, size_bytes: int, is_on_host: bool, /) -> None: ...
def digest(address: int, size_bytes: int, is_on_host: bool, /) -> int: ...
def widen(to: int, source: int, element: str, size: int, is_on_host: bool, /) -> None: ...
def synchronize() -> None: ...
def prefix() -> str: ...
def version() -> str: ...
