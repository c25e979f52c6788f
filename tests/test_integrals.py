"""The classical integrals, zeta and the polylogarithm, at their edges and in the complex plane."""

import jax
import numpy as np
import pytest
import scipy.special
from mpmath import mp
from numpy import inf, nan, pi
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from tests.test_complex import CUT, PLANE
from tests.unoptimised import unoptimised as unoptimised

EDGES = np.array([-inf, -2, 0, 1, inf, nan])


@pytest.mark.parametrize("name", ["exp1", "expi", "sici", "shichi", "fresnel", "spence", "zetac", "wrightomega"])
def test_edges_are_scipy_s(name, x64):
    x = EDGES[:-2] if name == "spence" else EDGES  # whose limit, -inf, SciPy gives as NaN
    assert_allclose(getattr(sf, name)(x), getattr(scipy.special, name)(x), rtol=1e-14)


@pytest.mark.parametrize(
    ("name", "exact"),
    [
        ("exp1", [mp.e1]),
        ("expi", [mp.ei]),
        ("sici", [mp.si, mp.ci]),
        ("shichi", [mp.shi, mp.chi]),
        ("fresnel", [mp.fresnels, mp.fresnelc]),
        ("spence", [lambda z: mp.polylog(2, 1 - z)]),
    ],
)
def test_complex_values_on_both_sides_of_the_cut(name, exact, x64):
    z = np.concatenate([PLANE[:60], [-43 + 1j, -46 + 1j, 3j], CUT])
    beside = [mp.mpc(point.real, point.imag or np.copysign(1e-40, point.imag)) for point in z]
    want = [[complex(f(point)) for point in beside] for f in exact]
    assert_allclose(np.atleast_2d(getattr(sf, name)(z)), want, rtol=1e-12)


def test_fresnel_keeps_its_phase():
    x = np.float32(12345.678)
    with mp.workdps(30):
        assert_allclose(sf.derivative(sf.fresnel, 1)(x)[0], float(mp.sinpi(mp.mpf(float(x)) ** 2 / 2)), atol=1e-6)


def test_expn_at_its_edges():
    v, x = np.array([[0, 1, 1.5, 3, 2, -1, 2], [0, 0, 0, 0, inf, 1, -1]], "float32")
    assert_array_equal(sf.expn(v, x), [inf, inf, 2, 0.5, 0, nan, nan])


def test_hurwitz_zeta_outside_its_series(x64):
    s, q = np.array([[0.5, -3, -3, 3, 2, 2.5, 1, 2, 1e300], [1, 1, 40, -2.25, -2, -0.5, 3, inf, 1]])
    want = [*(float(mp.zeta(*pair)) for pair in zip(s[:4], q[:4])), inf, nan, inf, 0, 1]
    assert_allclose(sf.zeta(s, q), want, rtol=1e-14)
    assert_allclose(sf.zeta(200.0, -0.5), 2.0**201, rtol=1e-13)
    assert np.isnan(sf.zeta(s[1:], q[1:] + 0.5)[0])
    assert_allclose(sf.derivative(sf.zeta, 1, 1)(0.0, 2.5), -1, rtol=1e-14)


def test_riemann_zeta_on_the_whole_line(x64):
    s = np.array([-201.5, -7, -2, -0.5, 0, 0.5, 2, 70])
    assert_allclose(sf.zeta(s), [float(mp.zeta(point)) for point in s], rtol=1e-12)
    assert_allclose(sf.derivative(sf.zeta, 1)(0.0), -np.log(2 * pi) / 2, rtol=1e-14)


@pytest.mark.parametrize("n", [-4, 0, 1, 2, 5, 40])
def test_complex_polylog(n, x64):
    z = np.concatenate([PLANE[:25], [1.5 + 1e-30j, 9 - 1e-30j, -1, 1j]])
    with mp.workdps(30):
        assert_allclose(sf.polylog(n, z), [complex(mp.polylog(n, point)) for point in z], rtol=1e-12, atol=1e-15)


def test_polylog_at_1():
    slopes = [sf.derivative(sf.polylog, k, 1)(4, 1.0) for k in range(4)]
    zeta = scipy.special.zeta
    assert_allclose(slopes, [zeta(4), zeta(3), zeta(2) - zeta(3), inf], rtol=1e-5)
    assert np.isnan(sf.polylog(4, 1.5))


def test_fermi_dirac_at_its_edges():
    j, x = np.array([[0, -1, 0.5, 0.5, -1.5, 31], [2, 2, -inf, inf, 0, 0]], "float32")
    assert_allclose(sf.fermi_dirac(j, x), [np.logaddexp(0, 2), scipy.special.expit(2), 0, inf, nan, nan], rtol=1e-6)


def test_the_tools_read_several_results():
    def f(x):
        return sf.sici(x)[0] / x

    assert_allclose(jax.grad(jax.grad(sf.removable(f)))(0.0), -1 / 9, rtol=1e-5)
    assert not np.isfinite(jax.grad(sf.harden(lambda x: sf.exp(-sf.exp1(x))))(0.0))
