"""Tensors, their layouts and their further values."""

import random

import numpy as np
import pytest
from support import all_pass, bench, causes, normal

import assay


def double(x):
    return x * 2


def random_view(chance):
    """Sliced, reversed, transposed, broadcast or overlapping, of any small shape."""
    view = normal(*[chance.randint(1, 7) for _ in range(chance.randint(0, 4))])
    for _ in range(chance.randint(0, 4) if view.ndim else 0):
        axis = chance.randrange(view.ndim)
        step = chance.choice([-2, -1, 1, 2])
        view = chance.choice(
            [
                view[(slice(None),) * axis + (slice(None, None, step),)],
                view[(slice(None),) * axis + (slice(view.shape[axis] // 2, None),)],
                view.swapaxes(0, axis),
                np.broadcast_to(view, (2, *view.shape)),
                np.lib.stride_tricks.sliding_window_view(view, min(2, view.shape[axis]), axis),
            ]
        )
    return view


@pytest.mark.parametrize("seed", range(40))
def test_any_view_reaches_a_variant_with_its_values_strides_and_alignment(seed):
    view = random_view(random.Random(seed))
    seen = []

    def spy(x):
        seen.append((x.strides, x.ctypes.data % 64, x.copy()))
        return x + x

    all_pass(bench([double, spy], view))
    strides, alignment, values = seen[0]
    assert (strides, alignment) == (view.strides, view.ctypes.data % 64)
    assert np.array_equal(values, view)


def test_a_variant_that_ignores_strides_fails():
    def as_if_dense(x):
        return np.lib.stride_tricks.as_strided(x, x.shape, (4 * x.shape[1], 4)) * 2

    assert bench([double, as_if_dense], normal(16, 32)[:, ::2])["as_if_dense"]["failure"]


def test_integers_and_fixed_tensors_stay_as_given_and_others_change():
    x, index, mask = normal(32), np.arange(32)[::-1].copy(), normal(32, dtype=np.float64)
    seen = {"x": set(), "index": set(), "mask": set()}

    def gather(x, index, mask):
        for name, value in (("x", x), ("index", index), ("mask", mask)):
            seen[name].add(value.astype(np.float64).tobytes())
        return x[index] * mask

    all_pass(
        bench({"gather": gather}, x, index, assay.fixed(mask), reference=lambda x, i, m: x[i] * m)
    )
    assert [len(values) > 1 for values in seen.values()] == [True, False, False]


def test_bounded_integers_are_drawn_within_their_bounds():
    seen = set()

    def lookup(table, index):
        seen.update(index.tolist())
        return table[index]

    all_pass(bench(lookup, normal(10, 8), assay.bounded(np.zeros(64, np.int64), 0, 10)))
    assert seen == set(range(10))
    with pytest.raises(assay.InputError, match=r"'x' holds values .* outside its bounds"):
        bench(double, assay.bounded(normal(64), 0, 1))


def test_a_made_argument_keeps_its_structure():
    def upper(seed):
        return np.triu(np.random.default_rng(seed).standard_normal((16, 16)))

    variants = {"full": lambda a: a.sum(0), "upper": lambda a: np.triu(a).sum(0)}
    all_pass(bench(variants, assay.made_by(upper)))
    all_pass(bench(variants, assay.made_by(lambda: np.triu(np.random.rand(16, 16)))))
    assert "assay.made_by" in bench(variants, upper(0))["upper"]["failure"]["message"]
    with pytest.raises(assay.InputError, match="other values for the same seed"):
        bench(double, assay.made_by(lambda: np.random.default_rng().random(8)))


def test_inputs_keep_to_where_the_reference_is_defined():
    positive = np.abs(normal(32, 32)) + 0.1
    rows = bench({"log": np.log, "by two": lambda x: np.log2(x) * np.float32(np.log(2))}, positive)
    all_pass(rows)
    assert "new random" in rows["log"]["check"]["input_sets"]
    all_pass(bench(np.arccos, np.tanh(normal(256))))
    definite = positive @ positive.T + 32 * np.eye(32, dtype=np.float32)
    all_pass(bench(np.linalg.cholesky, definite))


def test_a_mask_of_infinities_stays():
    mask = np.triu(np.full((16, 16), -np.inf, np.float32), 1)
    all_pass(
        bench([lambda x, m: np.exp(x + m), lambda x, m: np.tril(np.exp(x))], normal(16, 16), mask)
    )


def test_nested_repeated_and_other_arguments_are_passed_on():
    def combine(pair, options, empty, same, *, scale):
        assert (options["mode"], empty.size, same is pair[0]) == ("sum", 0, True)
        return (pair[0] + pair[1] + options["bias"]) * scale

    x = normal(16)
    options = {"mode": "sum", "bias": x * 3}
    all_pass(bench(combine, [x, x * 2], options, np.zeros(0), x, kwargs={"scale": 2.0}))


@pytest.mark.parametrize(
    "dtype", ["float16", "float64", "int8", "uint8", "int16", "int32", "uint64", "bool"]
)
def test_each_type_is_checked(dtype):
    x = np.abs(normal(16, 16) * 2).round().astype(dtype)
    rows = bench({"a": lambda x: x.T.copy(), "b": lambda x: x.copy().T, "c": np.copy}, x)
    assert causes(rows) == {"a": "pass", "b": "pass", "c": "wrong-values"}


class Foreign:
    def __dlpack__(self):
        raise NotImplementedError


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        (normal(8, dtype=np.complex64), "'weight' has the type complex64"),
        (np.array(["a"]), "'weight' has the type str"),
        (normal(8).astype(">f4"), "'weight' is byte-swapped"),
        ([normal(8), Foreign()], r"'weight\[1\]' is a Foreign"),
        (assay.fixed(3), "'weight' is a int"),
        (normal(9), "the reference raised ValueError.*broadcast"),
    ],
)
def test_an_unusable_argument_is_named(weight, message):
    with pytest.raises(assay.InputError, match=message):
        assay.bench(lambda x, weight: x * weight, normal(8), weight)


def test_there_must_be_a_tensor_and_nesting_has_a_limit():
    with pytest.raises(assay.InputError, match="no argument is a tensor"):
        assay.bench(lambda: 1)
    endless = []
    endless.append(endless)
    with pytest.raises(assay.InputError, match="nested more than"):
        assay.bench(double, endless)
