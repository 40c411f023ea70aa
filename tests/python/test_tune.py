"""assay.tune, and assay tune on Python files."""

import runpy
import time

import numpy as np
import pytest
from support import EXAMPLES, bench, normal, run_json, write

import assay


def double(x):
    return x * 2


def padded(x, delay, factor=2, kind=np.multiply):
    time.sleep(delay / 200)
    return kind(x, x.dtype.type(factor))


def test_the_winner_is_right_and_has_the_callers_own_values():
    space = {"delay": [3, 0, 1], "factor": [3, 2], "kind": [np.add, np.multiply]}
    tuning = assay.tune(padded, space, normal(64), reference=double, where=lambda delay: delay != 1)
    assert tuning.config == {"delay": 0, "factor": 2, "kind": np.multiply}
    record = tuning.to_dict()
    assert [one["failure"] is None for one in record["evaluated"]].count(True) == 2
    assert len(record["evaluated"]) == record["best"][0]["allowed_points"] == 8
    assert [row["variant"] for row in record["results"]] == [
        "double",
        "padded[delay=0,factor=2,kind=multiply]",
    ]
    assert "tiny" in record["results"][1]["check"]["input_sets"]
    assert "6 failed with wrong-values" in str(tuning)
    assert "in a space of 12 points, of which 8 are allowed" in str(tuning)


def test_a_configuration_that_is_right_only_on_the_given_values_cannot_win():
    def relu(x, cheats):
        time.sleep(0 if cheats else 0.002)
        return x.copy() if cheats else np.maximum(x, 0)

    assert assay.tune(relu, {"cheats": [False, True]}, np.ones(64)).config == {"cheats": False}


def test_each_shape_has_a_winner_and_the_cover_is_exported():
    def blocked(x, block):
        time.sleep(0.005 if block == x.size else 0.02 if block == 0 else 0.008)
        return x * 2

    options = {"inputs": lambda n: normal(n), "dims": {"n": [8, 16]}, "rounds": 9}
    options["where"] = lambda block, n: block <= n
    tuning = assay.tune(blocked, {"block": [0, 8, 16]}, **options, loss=400, export="best.py")
    assert tuning.best == {(8,): {"block": 8}, (16,): {"block": 16}}
    assert tuning.cover == [{"block": 8}]
    if pytest.importorskip("triton"):
        exported = runpy.run_path("best.py")
        assert [config.kwargs for config in exported["blocked_blocked_cover"]] == tuning.cover
        assert exported["blocked_blocked_best"][16,].kwargs == {"block": 16}


def test_a_list_of_tritons_configurations():
    triton = pytest.importorskip("triton")
    configs = [triton.Config({"delay": delay}, num_warps=2**delay) for delay in (2, 0, 1)]
    tuning = assay.tune(lambda x, delay, num_warps: padded(x, delay), configs, normal(8))
    assert tuning.config == {"delay": 0, "num_warps": 1}
    assert len(tuning.to_dict()["evaluated"]) == 3


def test_a_space_of_a_billion_points():
    space = {f"p{axis}": range(10) for axis in range(9)}
    tuning = assay.tune(lambda x, **config: x * 2, space, normal(8), evaluations=12, rounds=3)
    assert len(tuning.to_dict()["evaluated"]) == 12


def test_outside_tune_a_variant_has_its_first_allowed_configuration():
    tunable = assay.variant(
        padded, space={"factor": [3, 2], "delay": [0]}, where=lambda factor: factor < 3
    )
    row = bench([double, tunable], normal(8))["padded"]
    assert (row["status"], row["note"]) == ("pass", "factor=2,delay=0")


@pytest.mark.parametrize(
    ("space", "where", "message"),
    [
        ({}, None, "the space is empty"),
        ({"delay": []}, None, "'delay' has no values"),
        ({"delay": [0, 0]}, None, "the value 0 twice"),
        ({"delay": range(10**12)}, None, "limit of 4096 values"),
        ({"delay": [0]}, lambda delay: False, "allows none of the 1 points"),
        ({"delay": [1, 0]}, lambda delay: 1 / delay, "failed at delay=0: it raised ZeroDivision"),
        ([3], None, "a list of triton.Config"),
    ],
)
def test_an_unusable_space_is_named(space, where, message):
    with pytest.raises(assay.InputError, match=message):
        assay.tune(padded, space, normal(8), reference=double, where=where)


def test_in_a_worker_a_crash_costs_one_configuration_and_a_second_run_starts_from_the_first():
    file = write(
        "rough.py",
        """
        import ctypes, assay, numpy as np
        def rough(x, mode):
            return ctypes.string_at(0) if mode == "crash" else x * 2
        assay.tune(rough, {"mode": ["a", "crash", "b"]}, np.ones(8))
        """,
    )
    first = run_json("tune", file, "--benchmark", "5")["evaluated"]
    assert [(one["failure"] or {}).get("cause") for one in first] == [None, "crash", None]
    again = run_json("tune", file, "--benchmark", "5")["evaluated"]
    assert [one["config"]["mode"] for one in again if not one["is_earlier"]] == ["crash"]


@pytest.mark.gpu
def test_a_triton_kernel_with_a_configuration_that_cannot_run(torch):
    triton = pytest.importorskip("triton")
    text = (EXAMPLES / "rms_norm.py").read_text().partition("x = torch.randn")[0]
    example = runpy.run_path(write("kernel.py", text))

    def launch(x, weight, BLOCK, num_warps):
        y = torch.empty_like(x)
        kernel = example["rms_norm_kernel"][(len(x),)]
        kernel(x, weight, y, x.shape[1], 1e-6, BLOCK, num_warps=num_warps)
        return y

    run = triton.JITFunction.run
    x, weight = torch.randn(256, 1024, device="cuda"), torch.randn(1024, device="cuda")
    space = {"BLOCK": [512, 1000, 1024], "num_warps": [2, 8]}
    tuning = assay.tune(launch, space, x, weight, reference=example["rms_norm"])
    assert tuning.config["BLOCK"] == 1024
    causes = [(one["failure"] or {}).get("cause") for one in tuning.to_dict()["evaluated"]]
    assert causes == ["unwritten-output"] * 2 + ["exception"] * 2 + [None] * 2
    assert triton.JITFunction.run is run
