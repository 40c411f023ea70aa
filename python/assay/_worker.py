"""The worker for Python files, which only Assay starts.

python _worker.py serve PREFIX
python _worker.py replay PREFIX FILE
"""

import importlib
import importlib.util
import os
import sys


def main() -> None:
    # The package is loaded from here, so that it is of the same build as the program that asks.
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != os.path.realpath(folder)]
    spec = importlib.util.spec_from_file_location("assay", os.path.join(folder, "__init__.py"))
    if spec is None or spec.loader is None:
        sys.exit(f"assay: the package in {folder} is damaged; install it again")
    sys.modules["assay"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["assay"])
    # Both lead to standard error, and this one holds nothing back when the process ends.
    sys.stdout = sys.stderr
    importlib.import_module("assay._host").serve(sys.argv[2:])


if __name__ == "__main__":
    main()
