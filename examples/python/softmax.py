"""A problem for `assay bench softmax.py`, at several shapes. It needs only NumPy."""

import numpy as np

import assay


def softmax(x: np.ndarray) -> np.ndarray:
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def in_one_array(x: np.ndarray) -> np.ndarray:
    e = x - x.max(-1, keepdims=True)
    np.exp(e, out=e)
    e *= 1 / e.sum(-1, keepdims=True)
    return e


def inputs(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((rows, columns), np.float32)


assay.problem([softmax, in_one_array], inputs=inputs, dims={"rows": 256, "columns": [1000, 1024]})
