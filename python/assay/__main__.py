"""The assay command of a wheel."""

import os
import signal
import sys

from . import _engine


def main() -> None:
    program = os.path.join(_engine.prefix(), "bin", "assay")
    # Python files then run with the packages that were installed beside Assay.
    os.environ.setdefault("ASSAY_PYTHON", sys.executable)
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(program, ["assay", *sys.argv[1:]])


if __name__ == "__main__":
    main()
