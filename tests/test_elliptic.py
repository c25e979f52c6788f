"""Elliptic integrals and functions at their edges, and far outside their declared regions."""

import jax
import numpy as np
import pytest
import scipy.special
from mpmath import mp
from numpy import inf, nan, pi
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions import DEFINITIONS
from safefuncs._definitions.precision import mp as exact
from tests.unoptimised import unoptimised as unoptimised

PARAMETERS = np.array([-inf, -1e300, -2, 0, 0.3, 1, 2, inf, nan])


def defined(name, *columns):
    with exact.workprec(300):
        return np.array([DEFINITIONS[name](*map(exact.mpf, row)) for row in zip(*columns)], float)


@pytest.mark.parametrize("name", ["ellipk", "ellipe", "ellipkm1"])
def test_complete_edges_are_scipy_s(name, x64):
    m = 1 - PARAMETERS if name == "ellipkm1" else PARAMETERS
    assert_allclose(getattr(sf, name)(m), getattr(scipy.special, name)(m), rtol=1e-15)


@pytest.mark.parametrize("name", ["ellipkinc", "ellipeinc"])
def test_incomplete_edges_are_scipy_s(name, x64):
    phi, m = np.array([1e-300, 1, 2, 100, 1e20])[:, None], PARAMETERS[[0, 2, 3, 4, 5, 6, 8]]
    assert_allclose(getattr(sf, name)(phi, m)[1:], getattr(scipy.special, name)(phi, m)[1:], rtol=1e-14)
    assert_array_equal(getattr(sf, name)(-phi, m), -getattr(sf, name)(phi, m))


def test_derivatives_at_0_are_the_series():
    for k in (1, 2, 8):
        want = pi / 2 * float(mp.rf(0.5, k) ** 2 / mp.factorial(k))
        assert_allclose([sf.derivative(f, k)(0.0) for f in (sf.ellipk, sf.ellipe)], [want, want / (1 - 2 * k)], 2e-5)
    assert_array_equal([jax.grad(sf.ellipk)(1.0), jax.grad(sf.ellipe)(1.0)], [inf, -inf])


@pytest.mark.parametrize(
    ("name", "count"), [("elliprf", 3), ("elliprd", 3), ("elliprg", 3), ("elliprj", 4), ("elliprc", 2), ("agm", 2)]
)
def test_symmetric_integrals_at_any_ratio(name, count, dtype):
    rng, reach = np.random.default_rng(0), 12 if dtype == "float32" else 90
    args = 10 ** (rng.uniform(-1, 1, (count, 24)) * np.repeat([0.5, 2, reach], 8))
    args[0, ::5] = 0
    if name in ("elliprj", "elliprc"):
        args[-1, 1::4] *= -1
    args = args.astype(dtype)
    assert_allclose(getattr(sf, name)(*args), defined(name, *args.tolist()), rtol=40 * np.finfo(dtype).eps)


def test_symmetric_edges():
    x, y, z = np.float32([[0, 1, -1, 0, nan], [0, 1, 1, 0, 1], [4, inf, 1, 0, 1]])
    assert_array_equal(sf.elliprf(x, y, z), [inf, 0, nan, inf, nan])
    assert_array_equal(sf.elliprg(x, y, z), [1, inf, nan, 0, nan])
    assert_allclose(
        sf.agm(np.float32([-1, -1, 0, 1, 0]), np.float32([-2, 2, 3, inf, inf])), [-1.456791, nan, 0, inf, nan], 1e-6
    )
    assert_allclose(jax.grad(sf.elliprf, (0, 1))(0.0, 1.0, 1.0), [-inf, -pi / 8], rtol=1e-6)


def test_elliprg_with_two_zeros():
    assert_array_equal(jax.grad(sf.elliprg, (0, 1, 2))(0.0, 0.0, 4.0), [inf, inf, 0.125])


def test_jacobi_functions(x64):
    u, m = np.array([[1e-300, 3, -50, 300, 2, 1e3, 1e-12], [0.5, 0, 1, 1, -30, 1 - 1e-15, -1e28]])
    assert_allclose(np.transpose(sf.ellipj(u, m)), defined("ellipj", u, m), rtol=1e-12)
    assert np.isnan(sf.ellipj(np.array([1e17, 1, inf, 1, 1, 1, nan]), np.array([0.5, 2, 0.5, nan, inf, -inf, 0]))).all()


def test_jacobi_functions_are_smooth_through_m_equal_to_1():
    want = -(np.sinh(1) * np.cosh(1) - 1) / np.cosh(1) ** 2 / 4  # DLMF 22.10.7
    assert_allclose(jax.grad(lambda m: sf.ellipj(1.0, m)[0])(1.0), want, rtol=1e-5)


@pytest.mark.slow
def test_third_kind(x64):
    n, phi, m = np.array(
        [[0, 0.5, -1e12, 3, 3, 1e9, -2], [1, 7, 1, 0.3, -4, 1, 2], [0.5, 0.5, 0.5, 0.9, -9, 0.2, -1e6]]
    )
    assert_allclose(sf.ellippiinc(n, phi, m), defined("ellippiinc", n, phi, m), rtol=1e-13)
    assert_allclose(sf.ellippi(n, m), defined("ellippi", n, m), rtol=1e-13)
    assert_allclose(sf.ellippiinc(n, phi, m)[1], float(mp.ellippi(0.5, 7, 0.5)), rtol=1e-14)


def test_harden_is_loud_at_the_logarithm():
    assert not np.isfinite(jax.grad(sf.harden(lambda m: sf.exp(-2 * sf.ellipk(m))))(1.0))
