"""Imports a user's files, and tells their modules from those of installed packages."""

import contextlib
import itertools
import os
import sys
import sysconfig
import tempfile
import types
from collections.abc import Iterator
from pathlib import Path

from ._errors import InputError

_INSTALLED_FOLDERS = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(__file__) + os.sep)
_module_numbers = itertools.count(1)


def is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED_FOLDERS) or "-packages/" in file


def users_modules(beside: str) -> dict[str, str]:
    """The file of each, by its name. Modules that a compiler generated are left out."""
    temporary = tempfile.gettempdir() + os.sep
    folder = os.path.dirname(beside) + os.sep
    on_path = tuple(entry + os.sep for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep))
    found = {}
    for name, module in list(sys.modules.items()):
        # Through its dict, since a lazy module would load itself when it is asked.
        file = vars(module).get("__file__") if type(module) is types.ModuleType else None
        if not isinstance(file, str) or not file.endswith(".py") or is_installed(file):
            continue
        is_near = file.startswith((folder, *filter(os.path.dirname, on_path)))
        is_generated = name.startswith("torch.") or (file.startswith(temporary) and not is_near)
        if not is_generated and os.path.isabs(file) and os.path.isfile(file):
            found[name] = os.path.realpath(file)
    return found


def import_file(path: str) -> types.ModuleType:
    """As `python FILE` would run it, but for its __name__."""
    module = types.ModuleType(f"assay_file_{next(_module_numbers)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.argv = [path]
    if os.path.dirname(path) not in sys.path:
        sys.path.insert(0, os.path.dirname(path))
    exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _roots(present: Path, earlier: Path) -> tuple[Path, Path]:
    """The tops of the two trees, in which the files have the same place."""
    present, earlier = present.parent, earlier.parent
    while present.name == earlier.name and present != earlier:
        present, earlier = present.parent, earlier.parent
    return present, earlier


@contextlib.contextmanager
def earlier_imports(present_file: str, earlier_file: str) -> Iterator[list[str]]:
    """Has imports take the modules of the earlier revision. The list receives their files."""
    present, earlier = _roots(Path(present_file), Path(earlier_file))
    files: list[str] = []
    if present == earlier:
        yield files
        return

    def earlier_place(path: str) -> Path | None:
        if Path(path).is_relative_to(earlier) or not Path(path).is_relative_to(present):
            return None
        place = earlier / Path(path).relative_to(present)
        return place if place.exists() else None

    changeable = [name for name, file in users_modules(present_file).items() if earlier_place(file)]
    hidden = {name: sys.modules.pop(name) for name in changeable}
    search_path = sys.path[:]
    sys.path[:0] = [str(place) for entry in search_path if (place := earlier_place(entry))]
    try:
        yield files
        imported = users_modules(earlier_file) | users_modules(present_file)
        for name, file in imported.items():
            if earlier_place(file):
                raise InputError(
                    f"the earlier revision imports the present {file}, so the two would be "
                    "alike; put its package on PYTHONPATH, in place of an editable install"
                )
            if Path(file).is_relative_to(earlier) and file != earlier_file:
                files.append(file)
                del sys.modules[name]
    finally:
        sys.path[:] = search_path
        sys.modules.update(hidden)
