"""Tests an ESIMD kernel against NumPy.

    lanewise++ -shared -fPIC examples/python/rms_norm.cpp -o librms_norm.so
    pytest examples/python

Add --check to the first line, and a kernel that strays out of bounds fails the run even if its results are right.
RMS_NORM_LIBRARY names the library if it is elsewhere.
"""

import ctypes
import os

import numpy as np
import pytest

EPSILON = 1e-6

library = ctypes.CDLL(os.environ.get("RMS_NORM_LIBRARY", "./librms_norm.so"))
halves = np.ctypeslib.ndpointer(np.float16, flags="C_CONTIGUOUS")
library.rms_norm.argtypes = [halves, halves, halves, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_float]
library.rms_norm.restype = ctypes.c_char_p


def rms_norm(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    rows, columns = x.shape
    if weights.shape != (columns,):
        raise ValueError(f"rms_norm needs {columns} weights")
    out = np.empty_like(x)
    if error := library.rms_norm(out, x, weights, rows, columns, EPSILON):
        raise RuntimeError(error.decode())
    return out


@pytest.mark.parametrize("rows", [1, 37])
@pytest.mark.parametrize("columns", [1, 63, 64, 65, 4096])
def test_matches_numpy(rows: int, columns: int) -> None:
    random = np.random.default_rng(seed=columns)
    x = random.normal(scale=3, size=(rows, columns)).astype(np.float16)
    weights = random.uniform(0.5, 2, size=columns).astype(np.float16)
    exact = x.astype(np.float64)
    expected = exact / np.sqrt(np.mean(exact**2, axis=1, keepdims=True) + EPSILON) * weights
    np.testing.assert_allclose(rms_norm(x, weights), expected, rtol=1e-3, atol=1e-7)


def test_squares_do_not_overflow_half() -> None:
    x = np.full((2, 100), 60000, np.float16)
    np.testing.assert_array_equal(rms_norm(x, np.ones(100, np.float16)), 1)


def test_an_error_becomes_an_exception() -> None:
    with pytest.raises(RuntimeError, match="at least one row"):
        rms_norm(np.empty((0, 8), np.float16), np.ones(8, np.float16))
