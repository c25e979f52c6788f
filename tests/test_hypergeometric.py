"""The hypergeometric functions: conventions, hard cases, higher partials, and that they are right or NaN."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy import inf, nan, pi
from numpy.testing import assert_allclose

import safefuncs as sf
from bench.hypergeometric import CASES, outcomes
from safefuncs._definitions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs._validation.measure import nested_grad
from safefuncs._validation.reference import partials
from tests.unoptimised import quick_jit, unoptimised as unoptimised

# Each row is the arguments, and then the result if mpmath is not to give it.
HARD = {
    "hyp0f1": [
        (175, 0.5),
        (1.5, -1e12),
        (30, -900),
        (-3.5, -50),
        (900, 1e6),
        (0, 1, nan),
        (1, 1e30, inf),
        (2, inf, inf),
    ],
    "hyp1f1": [
        (0.5, 1.5, -60),
        (-50, 1, 230),
        (-100 + 1e-13, 1, 1000),
        (1, -700.5, 300),
        (-600.5, 2, 40),
        (3.1, 0.1, -90),
        (1, 2, -1e30),
        (-1, 1, 1, 0),
        (0, 0, 1, 1),
        (-1, -1, 1, 2),
        (-3, -2, 1, inf),
        (1, 2, 1e30, inf),
        (1, 2, -inf, 0),
        (nan, 0, 1, nan),
    ],
    "log_hyp1f1": [
        (0.5, 1.5, 1e9),
        (300, 1e3, 2e3),
        (2, 3, 1e-20),
        (2, 5, -1e5),
        (-2.5, 1, -9),
        (0, 2, -50, 0),
        (-1, 1, 2, nan),
    ],
    "hyperu": [
        (1, 1, 1e-9),
        (2, 3 + 1e-12, 0.01),
        (1e-9, 40, 9),
        (-20.5, 3, 30),
        (-7, 2, 3),
        (1.5, 900, 800),
        (3, -2, 1e9),
        (1, 0.5, 0, 2),
        (-2, 3, 0, 12),
        (1, 2, 0, inf),
        (1, 2, -1, nan),
        (1, 2, inf, 0),
    ],
    "hyp2f1": [
        (1 / 3, 0.5, 4 / 3, -3.43),
        (1, 1, 2, 1 - 1e-12),
        (2, 3, 2 + 1e-11, -1e8),
        (0.5, 0.5, 1, -1e200),
        (30.5, 11, 31.5, 0.9375),
        (8, 8, 0.5, -2),
        (-60, 61, 1, 0.3),
        (0.2, 0.6, -76.5, -4e4),
        (-2, 1, 2, 5),
        (1, 1, 3, 1, 2),
        (2, -2, -2, 0.7, 3.87),
        (1, 2, 2, 2, -1),
        (1, 1, 2, 1, inf),
        (-0.5, 3, 1, 1, -inf),
        (1, 1, 2, 2, inf),
        (1, 1, -2, 0.5, inf),
        (1, 1, 0, 0, 1),
    ],
}


def exact(name, *args):
    with mp.workprec(300):
        return complex(DEFINITIONS[name](*map(mp.convert, args)))


@pytest.mark.parametrize("name", HARD)
def test_hard_cases(name, x64):
    count = len(HARD[name][0])
    want = [row[count] if len(row) > count else exact(name, *row).real for row in HARD[name]]
    assert_allclose(getattr(sf, name)(*np.array([row[:count] for row in HARD[name]], float).T), want, rtol=2e-12)


@pytest.mark.slow
def test_a_partial_beside_its_zero_in_a_parameter():
    """At a = 1 the function is nearly linear in b."""
    a, b, x = np.float32([[0.99997, 1.0001], [2.0008, 12], [-3170, -1e5]])
    want = [float(partials(DEFINITIONS["hyp1f1"], row, 2)[0, 2, 0]) for row in zip(a.tolist(), b.tolist(), x.tolist())]
    assert_allclose(sf.derivative(sf.hyp1f1, 2, 1)(a, b, x), want, rtol=0.03)


def test_scalar_parameters(x64):
    x = np.array([-900, -30, -1e-9, 0, 5, 45, 300])
    assert_allclose(sf.hyp1f1(1.5, 4.0, x), [exact("hyp1f1", 1.5, 4, at).real for at in x], rtol=1e-13)


@pytest.mark.slow
def test_the_complex_plane(x64):
    z = np.array([np.exp(1j * pi / 3), 0.5 - 0.9j, -30 + 9j, 2, complex(2, -0.0), 1.001, 1e6, 1 + 1e-9j])
    beside = [mp.mpc(at.real, at.imag or np.copysign(1e-60, at.imag)) for at in z]
    for a, b, c in ((1.0, 1.0, 2.0), (1.0, 0.6, 1.4), (-3.3, 4.0, 0.7)):
        assert_allclose(sf.hyp2f1(a, b, c, z), [exact("hyp2f1", a, b, c, at) for at in beside], rtol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_right_or_nan(case, dtype):
    """A long array, so that its rarer attempts are gathered into batches. Only a few of its points have references."""
    found = outcomes(case, dtype, reach=100, count=1200, checked=60)
    assert not found.wrong.any()
    assert found.missing.mean() < 0.25


POINTS = {
    "hyp0f1": [(2.5, -70), (0.7, 3)],
    "hyp1f1": [(-3, 1.5, 9), (2, 3, -80), (-4.5, 2, 7)],
    "log_hyp1f1": [(0.2, 2, 2400), (40, 300, 280), (2, 5, -30), (-2.5, 1, -9)],
    "hyperu": [(1, 2, 0.1), (2.5, -1.5, 6), (3, 2, 200)],
    "hyp2f1": [(1, 1, 2, 0.99), (2, 3, 1, -50), (-2, 1.5, 3, 0.3), (6.5, 7, 0.75, -1)],
}


def assert_partials(name, got, order):
    for i, point in enumerate(POINTS[name]):
        want = partials(DEFINITIONS[name], point, order)
        assert_allclose(
            [each[i] for each in got.values()], [float(want[orders]) for orders in got], rtol=2e-11, atol=1e-20
        )


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("hyp1f1", marks=pytest.mark.slow),
        *(pytest.param(name, marks=pytest.mark.thorough) for name in POINTS if name != "hyp1f1"),
    ],
)
def test_hessians(name, x64):
    """These share a kernel among several partials, which nested gradients do not."""
    points = np.array(POINTS[name], float)
    hessians, unit = (
        quick_jit(jax.vmap(jax.hessian(lambda p: getattr(sf, name)(*p))))(points),
        np.eye(points.shape[1], dtype=int),
    )
    pairs = [(i, j) for i in range(len(unit)) for j in range(i + 1)]
    assert_partials(name, {tuple((unit[i] + unit[j]).tolist()): hessians[:, i, j] for i, j in pairs}, 2)


@pytest.mark.thorough
@pytest.mark.parametrize("name", POINTS)
@pytest.mark.parametrize("kind", ["first", "last", "mixed"])
def test_order_4(name, kind, x64):
    points = np.array(POINTS[name], float)
    count = points.shape[1]
    orders = {"first": (4, 0, 0, 0)[:count], "last": (0, 0, 0, 4)[-count:], "mixed": (5 - count, 1, 1, 1)[:count]}[kind]
    assert_partials(
        name, {orders: quick_jit(jax.vmap(nested_grad(getattr(sf, name), orders)))(*jnp.asarray(points).T)}, 4
    )
