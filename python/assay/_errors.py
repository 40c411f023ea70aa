"""Assay's exceptions, and how any exception is put in a row."""

import os
import traceback

_PACKAGE = os.path.dirname(__file__) + os.sep
_MOST_FRAMES = 30
_LONGEST_MESSAGE = 400


class Error(Exception):
    """A job could not be done. The message names the cause and the fix."""


class InputError(Error, ValueError):
    """The variants, their arguments or the options cannot be used."""


class CheckWarning(UserWarning):
    """A variant passed assay.check with a flag that concerns its correctness."""


class RowError(Exception):
    """Fails the row of the variant that is running. The cause is one of a record's."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith(_PACKAGE)]


def summary_of(error: BaseException) -> str:
    """One line, with the place in the outermost file that is not Assay's."""
    text = " ".join(str(error).split()).rstrip(".")
    if len(text) > _LONGEST_MESSAGE:
        text = text[: _LONGEST_MESSAGE // 2] + " ... " + text[-_LONGEST_MESSAGE // 2 :]
    summary = f"{type(error).__name__}: {text}" if text else type(error).__name__
    frames = _users_frames(error)
    if not frames:
        return summary
    last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f"{summary} ({os.path.basename(last.filename)}:{last.lineno})"


def traceback_of(error: BaseException) -> str:
    """As Python prints it, without Assay's own frames."""
    lines = ["Traceback (most recent call last):\n"]
    lines += traceback.format_list(_users_frames(error)[-_MOST_FRAMES:])
    lines += traceback.format_exception_only(error)
    return "".join(lines).rstrip()
