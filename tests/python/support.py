import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

import assay

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "python"


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(len(shape)).standard_normal(shape).astype(dtype)


def bench(variants, *args, **options):
    """The record's rows by their variants' names, after few rounds."""
    record = assay.bench(variants, *args, **{"rounds": 3, **options}).to_dict()
    return rows_of(record)


def rows_of(record):
    return {row["variant"]: row for row in record["results"]}


def causes(rows):
    """What each row failed with, or else its status."""
    return {name: (row["failure"] or {}).get("cause", row["status"]) for name, row in rows.items()}


def all_pass(rows):
    assert [row["failure"] or row["skip_reason"] for row in rows.values()] == [""] * len(rows)


def flags(row):
    return {flag["kind"] for flag in row["flags"]}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(text))
    return name


def run(*arguments):
    command = [sys.executable, "-m", "assay", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run_json(*arguments, status=0):
    done = run(*arguments, "--json")
    assert done.returncode == status, done.stderr + done.stdout[-3000:]
    return json.loads(done.stdout)
