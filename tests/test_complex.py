"""The gamma, error and Lambert families in the complex plane: values, cuts, and JAX's conventions."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
from mpmath import mp
from numpy import inf, pi
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from tests.unoptimised import unoptimised as unoptimised

RNG = np.random.default_rng(0)
PLANE = 10 ** RNG.uniform(-3, 1.3, 400) * np.exp(1j * RNG.uniform(-pi, pi, 400))
CUT = np.array([complex(x, zero) for x in (-0.3, -2.5, -50.5) for zero in (0.0, -0.0)])
NAMES = "gamma rgamma loggamma psi erf erfc erfcx erfi dawsn ndtr wofz expm1 log1p lambertw wrightomega".split()  # noqa: SIM905


@pytest.mark.parametrize("name", NAMES)
def test_values_are_scipy_s(name, x64):
    z = np.concatenate([PLANE, CUT[:4]]) if name != "lambertw" else PLANE
    assert_allclose(getattr(sf, name)(z), getattr(scipy.special, name)(z), rtol=2e-12)


def test_the_sign_of_zero_picks_the_side():
    assert_allclose(sf.loggamma(CUT).imag, pi * np.array([-1, 1, -3, 3, -51, 51]), rtol=1e-6)
    assert_allclose(sf.log1p(CUT[2:]).imag, [pi, -pi] * 2, rtol=1e-6)
    above = np.array([complex(mp.lambertw(x)) for x in CUT.real[::2]])
    assert_allclose(sf.lambertw(CUT), np.stack([above, above.conj()], axis=1).ravel(), rtol=1e-5)


def test_every_branch_of_lambertw(x64):
    near = -1 / np.e + PLANE[:200] / 10
    z, k = np.concatenate([PLANE, near, PLANE * 1e280, PLANE * 1e-280]), np.array([[-1000], [-2], [-1], [0], [1], [7]])
    assert_allclose(sf.lambertw(z, k), scipy.special.lambertw(z, k, tol=1e-14), rtol=1e-12)


def test_loggamma_far_out_and_beside_its_zeros(x64):
    z = np.array([-1e11 + 1j, 1e200 + 1e200j, -30.3 + 4j, 1 + 1e-12j, 2 - 1e-9 + 1e-9j, 3j])
    assert_allclose(sf.loggamma(z), [complex(mp.loggamma(point)) for point in z], rtol=1e-14)
    assert_array_equal(sf.loggamma(np.array([-1.5, 0, 1])), [np.nan, inf, 0])


def test_digamma_beside_its_root(x64):
    z = 1.4616321449683622 + np.array([1e-9j, 1e-3 - 1e-3j])
    with mp.workdps(40):
        assert_allclose(sf.digamma(z), [complex(mp.digamma(point)) for point in z], rtol=1e-14)


@pytest.mark.parametrize("n", [60, np.array([[0], [1], [2], [60]])], ids=["static", "array"])
def test_polygamma_of_high_order(n, x64):
    z = np.array([0.5 + 70j, 40 + 3j, -20.5 + 0.1j, -20.2 - 3.5j, -300.4 + 2.9j])
    want = np.vectorize(lambda order, point: complex(mp.polygamma(int(order), point)))(n, z)
    assert_allclose(sf.polygamma(n, z), want, rtol=1e-11)


def test_rgamma_has_simple_zeros():
    z = np.array([0, -1, -4], "complex64")
    assert_array_equal(sf.rgamma(z), 0)
    assert_allclose(sf.derivative(sf.rgamma, 1)(z), [1, -1, 24], rtol=1e-5)


@pytest.mark.parametrize("k", [9, 24])
def test_high_derivatives(k, x64):
    z = np.array([0.1 - 0.3j, 2.5 + 0.01j, -3 + 2j, 6.2 + 1.3j, 9 + 0.1j, 14 + 0.1j])

    def wofz_nth(w):
        found = [mp.exp(-w * w) * mp.erfc(-1j * w)]
        found.append(2j / mp.sqrt(mp.pi) - 2 * w * found[0])
        for j in range(1, k):
            found.append(-2 * (w * found[j] + j * found[j - 1]))
        return found[k]

    with mp.workdps(100):
        assert_allclose(sf.derivative(sf.wofz, k)(z), [complex(wofz_nth(mp.mpc(w))) for w in z], rtol=2e-13)
    with mp.workdps(20):
        assert_allclose(sf.derivative(sf.rgamma, k)(z), [complex(mp.diff(mp.rgamma, w, k)) for w in z], rtol=1e-12)


def test_gammasgn():
    x = np.array([-inf, -3, -2.5, -1.5, -0.5, -0.0, 0.0, 2, inf, np.nan])
    assert_array_equal(sf.gammasgn(x), [np.nan, np.nan, -1, 1, -1, -1, 1, 1, 1, np.nan])


def test_the_real_part_of_wofz_beside_the_axis(x64):
    z = np.array([0.1, 2.25, 4, 6, 8, 30, 1e4]) + 1e-12j
    with mp.workdps(60):
        want = [float(mp.re(mp.exp(-(mp.mpc(point) ** 2)) * mp.erfc(-1j * point))) for point in z]
    assert_allclose(sf.wofz(z).real, want, rtol=1e-14)
    assert sf.wofz(1.0).dtype == "complex128"


def test_a_lost_phase_is_nan():
    assert np.isnan(sf.wofz(np.complex64(1e4 - 1e4j)))


def test_the_voigt_profile_at_its_two_limits():
    x = np.array([0, 0.5, 6], "float32")
    assert_allclose(sf.voigt_profile(x, 1.0, 0.0), np.exp(-(x**2) / 2) / np.sqrt(2 * pi), rtol=1e-5)
    assert_allclose(sf.voigt_profile(x, 0.0, 1.0), 1 / (pi * (1 + x**2)), rtol=1e-6)
    assert_allclose(sf.derivative(sf.voigt_profile, 2, 1)(0.0, 0.0, 1.0), -2 / pi, rtol=1e-6)
    assert_array_equal(sf.voigt_profile(x[:2], 0.0, 0.0), [inf, 0])
    assert np.isnan(sf.voigt_profile(x, -1.0, 0.0)).all()


def test_both_modes_follow_jax():
    z, tangent = np.complex64(0.3 - 0.8j), np.complex64(2 + 1j)

    def results(f):
        return jax.jvp(f, (z,), (tangent,))[1], jax.vjp(f, z)[1](tangent)[0], jax.grad(lambda w: abs(f(w)))(z)

    assert_allclose(jax.jit(lambda: results(sf.expm1))(), results(jnp.expm1), rtol=1e-5)


def test_a_masked_pole_adds_nothing():
    def masked(x):
        return jnp.where(x > 0, sf.gamma(x + 0j).real, x).sum()

    assert_allclose(jax.jit(jax.grad(masked))(np.array([-1, 0, 1], "float32")), [1, 1, -np.euler_gamma], rtol=1e-5)
