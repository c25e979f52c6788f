"""Special values, conventions and identities of the Bessel functions of fixed order."""

import math

import jax
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions.precision import mp

EDGES = [0.0, -0.0, inf, -inf, nan]


def spherical_1(x):
    return sf.spherical_jn(1, x)


@pytest.mark.parametrize(
    ("f", "at_zero", "at_infinity"),
    [
        (sf.i0, [1, 0, 1 / 2, 0], inf),
        (sf.i1, [0, 1 / 2, 0, 3 / 8], inf),
        (sf.i0e, [1, 0, 3 / 2, 0], 0),
        (sf.i1e, [0, 1 / 2, 0, 15 / 8], 0),
        (sf.j0, [1, 0, -1 / 2, 0], 0),
        (sf.j1, [0, 1 / 2, 0, -3 / 8], 0),
        (sf.jinc, [1, 0, -1 / 4, 0], 0),
        (spherical_1, [0, 1 / 3, 0, -1 / 5], 0),
    ],
)
def test_limits_and_parity(f, at_zero, at_infinity):
    x = np.array([*EDGES, 2.5, -2.5], "float32")
    for k, want in enumerate(at_zero):
        got, sign = np.asarray(sf.derivative(f, k)(x)), 1 if want else -1
        assert_allclose(got[:5], [want, want, at_infinity, sign * at_infinity, nan], rtol=1e-6)
        assert got[6] == sign * got[5] != 0


def test_values_at_zero_are_exact(dtype):
    zero = np.zeros((), dtype)
    assert_array_equal([f(zero) for f in (sf.i0, sf.i0e, sf.j0, sf.jinc, lambda x: sf.spherical_jn(0, x))], 1)


def test_i0_overflows_only_when_it_must():
    assert_allclose(sf.i0(np.array([91.5, 92, 1e30], "float32")), [float(mp.besseli(0, 91.5)), inf, inf], rtol=5e-7)


def test_huge_arguments_keep_their_phase(dtype):
    x = np.array([1e9, 3e20, 1e37], dtype)
    for order, f in enumerate([sf.j0, sf.j1]):
        want = np.array([float(mp.besselj(order, v)) for v in x.tolist()])
        assert np.all(abs(f(x) - want) < 4 * np.finfo(dtype).eps / np.sqrt(x))


def test_first_zeros_keep_their_relative_accuracy(dtype):
    for order, f in enumerate([sf.j0, sf.j1]):
        x = np.array([float(mp.besseljzero(order, index)) for index in (1, 2)], dtype)
        with mp.workdps(40):
            assert_allclose(f(x), [float(mp.besselj(order, v)) for v in x.tolist()], rtol=8 * np.finfo(dtype).eps)


def test_order_twenty_in_float32():
    k, x = 20, np.array([0.5, 7, 19, 30, 60], "float32")

    def neighbours(bessel, sign, v):
        return mp.fsum(sign**j * math.comb(k, j) * bessel(k - 2 * j, v) for j in range(k + 1)) / 2**k

    want = [float(neighbours(mp.besselj, -1, v)) for v in x.tolist()]
    assert_allclose(sf.derivative(sf.j0, k)(x), want, atol=2e-7)
    assert_allclose(sf.derivative(sf.i0, k)(x), [float(neighbours(mp.besseli, 1, v)) for v in x.tolist()], rtol=2e-6)
    want = [float(math.comb(2 * k, k) / 2**k * mp.hyp1f1(k + 0.5, k + 1, -2 * v)) for v in x.tolist()]
    assert_allclose(sf.derivative(sf.i0e, k)(x), want, rtol=5e-6)


def test_spherical_jn_of_large_order(x64):
    x = np.array([1.0, 700, 999, 1001, 5000])
    want = [float(mp.besselj(1000.5, v, maxprec=20000) * mp.sqrt(mp.pi / (2 * v))) for v in x.tolist()]
    assert_allclose(sf.spherical_jn(1000, x), want, rtol=1e-12)


def test_spherical_jn_derivative_flag():
    x = np.array([0, 0.5, 9], "float32")
    assert_array_equal(sf.spherical_jn(2, x, derivative=True), sf.derivative(sf.spherical_jn, 1, argnum=1)(2, x))


def test_spherical_jn_rejects_a_bad_order():
    for n in (-1, 1.5):
        with pytest.raises(ValueError, match="spherical_jn: n must be an integer"):
            sf.spherical_jn(n, 1.0)


@given(st.floats(-60, 60).filter(lambda x: abs(x) > 1e-3))
def test_identities(x):
    with jax.enable_x64(True):
        assert_allclose(sf.i1(x) * math.exp(-abs(x)), sf.i1e(x), rtol=2e-15)
        assert_allclose(sf.jinc(x) * x, 2 * sf.j1(x), rtol=2e-15)
        assert_allclose(x * (sf.spherical_jn(4, x) + sf.spherical_jn(6, x)), 11 * sf.spherical_jn(5, x), atol=1e-14)
