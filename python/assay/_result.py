"""The record of a call, in the forms that people and programs read."""

import html
import json
import os
from typing import Any

from . import _engine
from ._errors import Error


class Result:
    """It prints as the table. docs/record.md describes the fields of its record."""

    def __init__(self, record_json: str, text: str) -> None:
        self._record_json = record_json
        self._text = text

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_html_(self) -> str:
        """For Jupyter. Tables scroll, and the sentences below them wrap."""
        paragraphs = []
        for paragraph in self._text.split("\n\n"):
            is_table = "   " in paragraph or paragraph.startswith("Kernel")
            style = "white-space: pre; overflow-x: auto" if is_table else "white-space: pre-wrap"
            paragraphs.append(f'<pre style="{style}">{html.escape(paragraph)}</pre>')
        return "".join(paragraphs)

    def to_dict(self) -> dict[str, Any]:
        """The record, as `assay bench --json` prints it."""
        record: dict[str, Any] = json.loads(self._record_json)
        return record

    def rows(self) -> list[dict[str, Any]]:
        """One flat dict for each variant at each shape, as pandas.DataFrame takes them."""
        return [_flat(row) for row in self.to_dict()["results"]]

    @property
    def passed(self) -> bool:
        """Whether the run was completed and every row passed."""
        record = self.to_dict()
        statuses = {row["status"] for row in record["results"]}
        return bool(record["complete"]) and statuses == {"pass"}

    def save(self, folder: str | os.PathLike[str]) -> str:
        """Writes record.json there, for assay report, compare and bundle. Returns its path.

        An earlier record in the folder is kept as record.1.json, and so on.
        """
        try:
            return _engine.save_record(os.fspath(folder), self._record_json)
        except RuntimeError as error:
            raise Error(str(error).replace("--out", "save")) from None


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    speedup = row["speedup"] or {}
    rate = row["rate"] or {}
    failure = row["failure"] or {}
    columns = {
        "problem": row["problem"],
        "variant": row["variant"],
        "shape": "x".join(map(str, row["dims"])),
        "status": row["status"],
        "median_ns": row["median_ns"],
        "host_ns": row["host_ns"],
        "spread": row["spread"],
        "baseline": row["baseline"],
        "speedup": speedup.get("value"),
        "speedup_low": speedup.get("low"),
        "speedup_high": speedup.get("high"),
        "verdict": row["verdict"],
        "error": row["error"],
        "gbs": rate.get("gbs"),
        "tflops": rate.get("tflops"),
        "precision": row["precision"],
        "device": row["device"],
        "flags": [flag["kind"] for flag in row["flags"]],
        "cause": failure.get("cause"),
        "message": failure.get("message") or row["skip_reason"] or None,
    }
    dims = zip(row["dim_names"], row["dims"], strict=True)
    return columns | {f"dim_{name}" if name in columns else name: size for name, size in dims}
