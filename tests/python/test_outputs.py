"""Outputs that are returned, written through an argument or updated in place."""

import dataclasses
import types

import numpy as np
import pytest
from support import all_pass, bench, causes, normal

import assay


def returned(x):
    return x * 2


def through(x, out):
    np.multiply(x, 2, out=out)


def in_place(x):
    x *= 2


@pytest.mark.parametrize("first", range(3))
def test_the_three_ways_compare_as_equals_and_leave_the_callers_tensors(first):
    ways = [returned, through, in_place]
    x, out = normal(16, 32), np.zeros((16, 32), np.float32)
    variants = [*ways[first:], *ways[:first], lambda x, out: np.add(x, x, out=out), np.copy]
    rows = bench(variants, assay.inout(x), assay.output(out))
    assert [row["status"] for row in rows.values()] == ["pass"] * 4 + ["fail"]
    assert np.array_equal(x, normal(16, 32))
    assert not out.any()


def test_what_the_reference_writes_needs_no_declaration():
    x = normal(256)
    all_pass(bench([in_place, returned], x))
    rows = bench([through, lambda x, out: x + x, lambda x, out: None], x, x * 2)
    assert list(causes(rows).values()) == ["pass", "pass", "unwritten-output"]
    assert rows["through"]["work"]["bytes"] == 2 * x.nbytes


def test_a_strided_output_is_checked_with_its_gaps():
    def spills(x, out):
        through(x, out)
        np.lib.stride_tricks.as_strided(out, (2,), (4,))[1] = 0

    out = np.zeros((16, 64), np.float32)[:, ::2]
    rows = bench([through, returned, spills], normal(16, 32), assay.output(out))
    assert causes(rows) == {"through": "pass", "returned": "pass", "spills": "out-of-bounds"}


def test_an_output_does_not_take_the_place_of_a_default():
    def scaled(x, factor=2.0):
        return x * factor

    all_pass(bench([scaled, through], normal(64), assay.output(normal(64))))


def test_a_result_beside_an_update_in_place():
    def fused(x, residual):
        residual += x
        return residual * 2

    variants = {
        "fused": fused,
        "both": lambda x, r: ((r + x) * 2, r + x),
        "forgets": lambda x, r: (r + x) * 2,
    }
    assert list(causes(bench(variants, normal(64), normal(64) * 3)).values()) == [
        "pass",
        "pass",
        "wrong-values",
    ]


def test_results_may_be_left_in_each_others_arguments():
    def crossed(x, y):
        x[...], y[...] = x - y, x + y
        return y, x

    variants = [lambda x, y: (x + y, x - y), crossed]
    all_pass(bench(variants, assay.inout(normal(64)), assay.inout(normal(64) ** 2)))


def test_tuples_dicts_and_numbers():
    def reference(x):
        return {"top": (x.max(-1), x.argmax(-1)), "sum": float(x.sum()), "none": None}

    variants = {
        "reference": reference,
        "reordered": lambda x: {"sum": x.sum().item(), "top": [x.max(-1), x.argmax(-1)]},
        "off": lambda x: {**reference(x), "top": (x.max(-1), x.argmin(-1))},
        "renamed": lambda x: {"total": x.sum().item(), "zenith": (x.max(-1), x.argmax(-1))},
    }
    rows = bench(variants, normal(16, 32))
    assert list(causes(rows).values()) == ["pass", "pass", "wrong-values", "wrong-shape"]
    assert "result['top'][1]" in rows["off"]["failure"]["message"]
    all_pass(bench([np.sum, lambda x: x.sum(0).sum()], normal(16, 32)))


def test_dataclasses_are_walked_and_other_holders_of_tensors_refused():
    @dataclasses.dataclass(frozen=True)
    class Pair:
        first: object
        second: object

    def swapped(pair):
        return pair.first * 2, Pair(pair.second * 2, pair.first + 1)

    variants = {
        "right": swapped,
        "wrong": lambda pair: (pair.first * 2, Pair(pair.second * 2, pair.first)),
    }
    rows = bench(variants, Pair(normal(8), normal(8, 8)))
    assert causes(rows) == {"right": "pass", "wrong": "wrong-values"}
    with pytest.raises(assay.InputError, match=r"'result\[1\]' is a SimpleNamespace"):
        bench(lambda x: (x * 2, types.SimpleNamespace(y=x * 3)), normal(8))


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        (lambda x: (x * 2).T, "'result' is float32[8, 4], and should be float32[4, 8]"),
        (lambda x: x.astype(float) * 2, "'result' is float64[4, 8], and should be float32[4, 8]"),
        (lambda x: (x * 2, x), "it returned 2 tensor(s), and the reference gives 'result'"),
        (lambda x: None, "assay.output(tensor)"),
    ],
)
def test_a_wrong_shape_fails_its_row_by_name(variant, message):
    failure = bench({"a": returned, "b": variant}, normal(4, 8))["b"]["failure"]
    assert failure["cause"] == "wrong-shape"
    assert message in failure["message"]


def test_a_reference_with_no_output_is_bad_input():
    with pytest.raises(assay.InputError, match="returns no tensor and writes to no argument"):
        assay.bench(lambda x: None, normal(8))
