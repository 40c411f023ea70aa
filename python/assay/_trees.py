"""Values nested in tuples, lists and dicts."""

from collections.abc import Callable, Iterator
from typing import Any

from ._errors import InputError

MAX_DEPTH = 32

Path = tuple[object, ...]
"""The indices and keys that lead to a leaf."""


def _children(value: object) -> list[tuple[object, object]] | None:
    if isinstance(value, (tuple, list)):
        return list(enumerate(value))
    if isinstance(value, dict):
        # Sorted, so that two dicts with the same keys compare alike.
        return sorted(value.items(), key=lambda item: str(item[0]))
    return None


def leaves_of(value: object, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if len(path) > MAX_DEPTH:
        raise InputError(f"values are nested more than {MAX_DEPTH} deep; flatten them")
    children = _children(value)
    if children is None:
        yield path, value
        return
    for key, child in children:
        yield from leaves_of(child, (*path, key))


def replace_leaves(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A container in which nothing was replaced stays the same object."""
    children = _children(value)
    if children is None:
        return replace(value)
    replaced = {key: replace_leaves(child, replace) for key, child in children}
    if all(replaced[key] is child for key, child in children):
        return value
    if isinstance(value, dict):
        return {key: replaced[key] for key in value}
    if hasattr(value, "_fields"):
        return type(value)(*replaced.values())
    return list(replaced.values()) if isinstance(value, list) else tuple(replaced.values())


def path_text(root: str, path: Path) -> str:
    return root + "".join(f"[{key!r}]" for key in path)
