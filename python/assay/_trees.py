"""Values nested in tuples, lists, dicts and dataclasses."""

import copy
import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._errors import InputError

MAX_DEPTH = 32

Path = tuple[object, ...]
"""The indices and keys that lead to a leaf."""


class Leaf:
    """A dataclass of Assay's own, whose fields are not walked."""


def _children(value: Any) -> list[tuple[object, object]] | None:
    if isinstance(value, (tuple, list)):
        return list(enumerate(value))
    if dataclasses.is_dataclass(value) and not isinstance(value, (type, Leaf, Mapping)):
        value = {
            field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)
        }
    if isinstance(value, Mapping):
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
    if isinstance(value, Mapping):
        return {key: replaced[key] for key in value}
    if dataclasses.is_dataclass(value):
        twin = copy.copy(value)
        for name, child in replaced.items():
            object.__setattr__(twin, str(name), child)  # It may be frozen.
        return twin
    if hasattr(value, "_fields"):
        return type(value)(*replaced.values())
    return list(replaced.values()) if isinstance(value, list) else tuple(replaced.values())


def path_text(root: str, path: Path) -> str:
    return root + "".join(f"[{key!r}]" for key in path)
