"""The fixture assay_bench, in a pytest run of its own."""

import importlib.metadata
import subprocess
import sys
from pathlib import Path

from support import write

TESTS = """
    import os, time
    import numpy as np

    def slow(x):
        time.sleep(float(os.environ["DELAY"]))
        return x * 2

    def test_faster(assay_bench):
        assay_bench([slow, lambda x: x * 2], np.ones(8), rounds=20, at_least=2)

    def test_slower(assay_bench):
        assay_bench([lambda x: x * 2, slow], np.ones(8), rounds=20, at_least=1)

    def test_wrong(assay_bench):
        assay_bench([slow, np.copy], np.ones(8), rounds=20)
"""


def run_pytest(monkeypatch, delay, *options):
    monkeypatch.setenv("DELAY", str(delay))
    is_installed = "assay" in importlib.metadata.entry_points(group="pytest11").names
    plugin = [] if is_installed else ["-p", "assay.pytest_plugin"]
    command = [sys.executable, "-m", "pytest", write("test_it.py", TESTS), *plugin, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def test_it_records_and_gates(monkeypatch):
    first = run_pytest(monkeypatch, 0.001, "--assay-out=old")
    assert "2 failed, 1 passed" in first
    assert "not clearly at least 1x" in first
    assert "fails with wrong-values" in first
    assert len(list(Path("old").glob("*/record.json"))) == 3

    gate = ["-k", "faster", "--assay-against=old"]
    assert "1 passed" in run_pytest(monkeypatch, 0.001, *gate, "--assay-threshold=5000")
    assert "1 failed" in run_pytest(monkeypatch, 0.03, *gate)
    assert "no earlier record" in run_pytest(
        monkeypatch, 0.001, "-k", "faster", "--assay-against=x"
    )
