"""assay.bench, assay.check and their results."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, all_pass, bench, causes, flags, normal, run, write

import assay


def double(x):
    return x * 2


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def test_importing_needs_no_tensor_library():
    code = "import assay, sys; sys.exit(bool({'numpy', 'torch', 'pytest'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_pair_is_checked_and_timed_and_a_wrong_one_gets_no_time():
    rows = bench({"a": double, "b": lambda x: x + x, "c": lambda x: x * 2.1}, normal(40, 50))
    assert causes(rows) == {"a": "pass", "b": "pass", "c": "wrong-values"}
    assert rows["a"]["is_baseline"]
    assert rows["b"]["dims"] == [40, 50]
    assert rows["b"]["speedup"]["value"] > 0
    assert rows["b"]["scope"] == "end-to-end"
    assert rows["b"]["check"]["reference"] == "fp64"
    assert {"given", "random", "uneven-rows", "tiny"} <= set(rows["b"]["check"]["input_sets"])
    assert rows["c"]["median_ns"] is None
    assert os.listdir() == []


def test_the_given_values_are_what_is_timed():
    x = normal(64)
    seen = []
    bench([lambda v: (seen.append(np.array_equal(v, x)), v * 2)[1]], x, rounds=300)
    assert sum(seen) > 300
    assert len(seen) - sum(seen) > 10


def test_a_given_reference_judges_the_baseline_too():
    rows = bench({"wrong": lambda x: x * 3, "right": double}, normal(64), reference=double)
    assert causes(rows) == {"wrong": "wrong-values", "right": "pass"}
    assert rows["right"]["speedup"] is None


def test_a_tolerance_that_zeros_would_pass_fails():
    rows = bench([softmax, np.zeros_like], normal(8, 4096), tolerance=(1e-2, 1e-2))
    assert "pass" not in causes(rows).values()
    assert causes(bench([softmax, np.zeros_like], normal(8, 4096)))["zeros_like"] == "wrong-values"


def test_a_fault_beyond_the_usual_range_is_a_flag_until_it_is_within_the_bounds():
    def no_maximum(x):
        return np.exp(x) / np.exp(x).sum(-1, keepdims=True)

    x = normal(16, 64)
    assert "value-dependent" in flags(bench([softmax, no_maximum], x)["no_maximum"])
    assert flags(bench([softmax, no_maximum], assay.bounded(x, -8, 8))["no_maximum"]) == set()
    assert bench([softmax, no_maximum], assay.bounded(x, -500, 500))["no_maximum"]["failure"]
    with pytest.warns(assay.CheckWarning, match="assay.bounded"):
        assay.check(no_maximum, softmax, x)
    with pytest.raises(AssertionError, match="value-dependent"):
        assay.check(no_maximum, softmax, x, strict=True)


def test_check_raises_with_the_cause_and_saves_the_input_if_asked():
    x = np.abs(normal(16, 16))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert assay.check(lambda x: np.where(x > 0, x, 0), lambda x: np.maximum(x, 0), x).passed
    with pytest.raises(AssertionError, match=r"wrong-values: on random values.*result\[\d+, \d+\]"):
        assay.check(np.copy, lambda x: np.maximum(x, 0), x, out="run")
    assert np.load(next(Path("run").rglob("x.npy"))).min() < 0


def test_an_exception_fails_its_row_with_its_traceback():
    def broken(x):
        raise ValueError("no such luck")

    result = assay.bench([double, broken, lambda x: sys.exit(1)], normal(8), rounds=3)
    rows = {row["variant"]: row for row in result.to_dict()["results"]}
    assert causes(rows) == {"double": "pass", "broken": "exception", "variant3": "exception"}
    assert 'raise ValueError("no such luck")' in rows["broken"]["failure"]["traceback"]
    assert "_runner.py" not in rows["broken"]["failure"]["traceback"]
    assert "Traceback" in str(result)
    assert not result.passed


def test_a_reference_that_raises_or_is_random_is_bad_input():
    with pytest.raises(assay.InputError, match="the reference raised ZeroDivisionError") as caught:
        assay.bench([lambda x: 1 / 0], normal(8))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(assay.InputError, match="other results each time"):
        assay.bench([lambda x: x * (np.random.rand(*x.shape) > 0.5)], normal(256))
    with pytest.raises(assay.InputError, match="other results each time"):
        assay.bench([lambda x: x + np.random.rand(*x.shape).astype(x.dtype) / 100], normal(256))


def test_a_reference_that_cannot_run_in_fp64_runs_as_it_is():
    def refuses(x):
        assert x.dtype == np.float32
        return x * 2

    def misreads(x):
        return (x.view(np.float32)[: x.size] * 2).astype(x.dtype)

    for reference in (refuses, misreads):
        rows = bench({"reference": reference, "right": double, "wrong": np.copy}, normal(256))
        assert causes(rows) == {"reference": "pass", "right": "pass", "wrong": "wrong-values"}
        assert rows["right"]["check"]["reference"] == "own-precision"


def test_a_reference_whose_epsilon_follows_the_type_keeps_its_meaning():
    def rms(x, epsilon=None):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + (epsilon or np.finfo(x.dtype).eps))

    variants = {"own": rms, "same": lambda x: rms(x, 2.0**-23), "other": lambda x: rms(x, 1e-5)}
    rows = bench(variants, normal(32, 64))
    assert [row["status"] for row in rows.values()] == ["pass", "pass", "fail"]


def test_shapes_are_swept_and_odd_ones_tried():
    def by_fours(x):
        return (x.reshape(-1, 4) * 2).reshape(x.shape)

    result = assay.bench(
        [double, by_fours],
        inputs=lambda rows, columns: normal(rows, columns),
        dims={"rows": [8, 16], "columns": 32},
        flops=lambda rows, columns: rows * columns,
        rounds=3,
    )
    rows = result.rows()
    assert [(row["rows"], row["columns"]) for row in rows] == [(8, 32)] * 2 + [(16, 32)] * 2
    assert [row["flags"] for row in rows] == [[], ["shape-dependent"]] * 2
    assert result.to_dict()["results"][2]["work"]["flops"] == 512
    listed = assay.bench(double, inputs=lambda n: normal(n), dims=[{"n": 5}, {"n": 1e3}], rounds=3)
    assert [row["n"] for row in listed.rows()] == [5, 1000]


def test_the_result_prints_displays_and_converts():
    result = assay.bench({"<b>": double, "b": lambda x: x + x}, normal(64), rounds=12)
    assert str(result).startswith("Kernel")
    assert "double/b " in str(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    row = result.rows()[1]
    assert row["speedup_low"] <= row["speedup"] <= row["speedup_high"]
    assert result.to_dict()["environment"]["python"].startswith("Python 3.")
    schema = json.loads((ROOT / "docs" / "record.schema.json").read_text())
    pytest.importorskip("jsonschema").validate(result.to_dict(), schema)


def test_a_notice_is_printed_with_the_table():
    assert "Note: explain needs a GPU's counters" in str(
        assay.bench(double, normal(8), rounds=3, explain=True)
    )


def test_a_saved_result_is_an_ordinary_record():
    script = write(
        "script.py",
        """
        import assay, numpy as np
        from helper import twice
        result = assay.bench({"a": lambda x: x * 2, "b": twice}, np.ones(64), rounds=12)
        if __name__ == "__main__":
            result.save("one")
        """,
    )
    write("helper.py", "def twice(x): return x + x")
    subprocess.run([sys.executable, script], check=True)
    assert "problem/b" in run("report", "one").stdout
    assert run("compare", "one", "one").returncode == 0
    assert run("bundle", "one", "-o", "one.tar.gz").returncode == 0
    Path("helper.py").unlink()
    rerun = run("verify", "one.tar.gz", "--rerun")
    assert "Here: improved" in rerun.stdout, rerun.stderr


def test_ctrl_c_keeps_the_finished_rows(capsys):
    def interrupted(x):
        if x.size == 16:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(10)
        return x * 2

    with pytest.raises(KeyboardInterrupt) as caught:
        assay.bench(
            [double, interrupted], inputs=lambda n: normal(n), dims={"n": [8, 16]}, rounds=3
        )
    assert [(row["n"], row["status"]) for row in caught.value.result.rows()] == [(8, "pass")] * 2
    assert not caught.value.result.to_dict()["complete"]
    assert "double/interrupted" in capsys.readouterr().err
    all_pass(bench(double, normal(8)))


def test_a_first_call_has_a_limit_of_its_own():
    def compiles_for_ever(x):
        while True:
            time.sleep(0.01)

    rows = bench([double, compiles_for_ever], normal(8), compile_limit=1)
    assert causes(rows) == {"double": "pass", "compiles_for_ever": "timeout"}


def test_a_view_that_a_variant_keeps_stays_readable():
    kept = []
    bench([double, lambda x: (kept.append(x), x * 2)[1]], normal(1000))
    assert np.isfinite(kept[0]).all()


def test_threads_take_turns_and_a_variant_cannot_call_assay():
    outcomes = []
    threads = [
        threading.Thread(target=lambda: outcomes.append(causes(bench(double, normal(64)))))
        for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes == [{"double": "pass"}] * 3
    rows = bench({"a": double, "b": lambda x: assay.bench(double, x)}, normal(8))
    assert "running already" in rows["b"]["failure"]["message"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rounds": 0}, "rounds takes a whole number from 1"),
        ({"rounds": "3"}, "rounds takes a whole number"),
        ({"cache": "warm"}, "cold, hot"),
        ({"tolerance": 1e-3}, "relative and an absolute"),
        ({"leave_out": "huge"}, "not 'huge'"),
        ({"dims": {"n": 4}}, "dims needs inputs"),
        ({"block": 4}, "kwargs="),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((assay.InputError, TypeError), match=message):
        assay.bench(double, normal(8), **options)


def test_do_bench_takes_tritons_arguments():
    class Weight:
        grad = 1

    x, weight = normal(64), Weight()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the call puts no work")
        times = assay.do_bench(lambda: x * 2, 1, 2, [weight], return_mode="all")
        middle, low, high = assay.do_bench(lambda: x * 2, 1, 2, quantiles=[0.5, 0.2, 0.8])
        assert assay.do_bench(lambda: time.sleep(0.002), warmup=0, rep=0) >= 2
        with pytest.raises(ZeroDivisionError):
            assay.do_bench(lambda: 1 / 0)
    assert len(times) >= 5
    assert weight.grad is None
    assert 0 < low <= middle <= high
