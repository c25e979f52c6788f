"""The removable singularities and lambertw at their edges, at high orders, and against their identities."""

from functools import partial
from math import e, factorial, inf, nan, pi

import jax
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions.elementary import phi, stumpff
from safefuncs._definitions.precision import mp
from tests.test_elementary import UNDEFINED, check_edges, check_high_order, check_partials

# For each point, the value and the first three derivatives.
EDGES = {
    "sincu": {0: [1, 0, -1 / 3, 0], -inf: [0] * 4},
    "sinhc": {0: [1, 0, 1 / 3, 0], -inf: [inf, -inf, inf, -inf], 1e30: [inf] * 4},
    "exprel": {0: [1, 1 / 2, 1 / 3, 1 / 4], -inf: [0] * 4, 1e30: [inf] * 4, inf: [inf] * 4},
    "inv_exprel": {0: [1, -1 / 2, 1 / 6, 0], -inf: [inf, -1, 0, 0], inf: [0] * 4},
    "log1prel": {-2: UNDEFINED, -1: [inf, -inf, inf, -inf], 0: [1, -1 / 2, 2 / 3, -3 / 2], inf: [0] * 4},
    "log1pmx": {-2: UNDEFINED, -1: [-inf, inf, -inf, inf], 0: [0, 0, -1, 2], inf: [-inf, -1, 0, 0]},
    "cosm1": {0: [0, 0, -1, 0], inf: UNDEFINED},
    "atanc": {0: [1, 0, -2 / 3, 0], -inf: [0] * 4},
    "langevin": {0: [0, 1 / 3, 0, -2 / 15], -inf: [-1, 0, 0, 0], inf: [1, 0, 0, 0]},
    "arccos_sq": {
        -2: UNDEFINED,
        -1: [pi**2, -inf, inf, -inf],
        1e-10: [pi**2 / 4, -pi, 2, -pi],  # c - 1 rounds to the seam
        1: [0, -2, 2 / 3, -8 / 15],
        inf: [-inf, 0, 0, 0],
    },
    "lambertw": {-0.4: UNDEFINED, -1 / e: [-1, inf, -inf, inf], 0: [0, 1, -2, 9], inf: [inf, 0, 0, 0]},
}


def lower_lambertw(z):
    return sf.lambertw(z, -1)


@pytest.mark.parametrize("name", EDGES)
def test_edges(name):
    check_edges(getattr(sf, name), EDGES[name], "float32")


def test_edges_of_the_families():
    check_edges(partial(sf.phi, 3), {-inf: [0] * 4, 1e30: [inf] * 4, inf: [inf] * 4}, "float32")
    check_edges(partial(sf.stumpff, 0), {-inf: [inf, -inf, inf, -inf], inf: [nan, 0, 0, 0]}, "float32")
    check_edges(partial(sf.stumpff, 3), {-1e30: [inf, -inf, inf, -inf], inf: [0] * 4}, "float32")


def test_edges_of_the_lower_branch(dtype):
    check_edges(lower_lambertw, {-0.4: UNDEFINED, -1 / e: [-1, -inf, inf, -inf], 0: [-inf] * 4, 1: UNDEFINED}, dtype)


@pytest.mark.parametrize(
    ("name", "reference", "points"),
    [
        ("sinhc", lambda x: mp.sinh(x) / x, [1e-3, -16, 18]),
        ("exprel", lambda x: mp.expm1(x) / x, [-17, -15, 1e-3, 15, 17]),
        ("inv_exprel", lambda x: x / mp.expm1(x), [-13, 1e-3, 12]),
        ("langevin", lambda x: mp.coth(x) - 1 / x, [-6.5, 0.1, 6]),
        ("log1prel", lambda x: mp.log1p(x) / x, [-0.6, -0.4, 8, 9]),
        ("atanc", lambda x: mp.atan(x) / x, [-4.2, 0.1, 3.8]),
        ("arccos_sq", lambda c: mp.acos(c) ** 2, [-0.1, 0.9, 17, 19]),
        ("lambertw", mp.lambertw, [-0.1, 1e-3, 50]),
    ],
)
def test_order_16_either_side_of_its_seam(name, reference, points):
    check_high_order(sf.derivative(getattr(sf, name), 16), reference, 16, points)


def test_high_orders_of_the_families():
    nth = sf.derivative
    check_high_order(partial(nth(sf.phi, 12, 1), 4), partial(phi, 4), 12, [-36, -32, 32, 36])
    check_high_order(partial(nth(sf.stumpff, 12, 1), 1), partial(stumpff, 1), 12, [-4000, -3700, 30, 380, 420])
    check_high_order(lambda z: nth(sf.lambertw, 14)(z, -1), lambda z: mp.lambertw(z, -1), 14, [-0.22, -0.15])


def test_a_high_order_of_langevin_does_not_underflow_beside_its_zero():
    assert_allclose(sf.derivative(sf.langevin, 20)(1e-29), 1e-29 * sf.derivative(sf.langevin, 21)(0.0), rtol=1e-5)


def test_results_are_finite_where_exp_is_not():
    assert_allclose(sf.phi(20, 180.0), float(phi(20, 180)), rtol=1e-5)
    assert_allclose(sf.stumpff(6, -(110.0**2)), float(stumpff(6, -(110**2))), rtol=1e-5)
    assert_allclose(sf.boxcox(2.0, 130.0), 2.0**130 / 130, rtol=1e-4)
    assert_allclose(sf.inv_boxcox(2.0**127, 4.0), 2 ** (129 / 4), rtol=1e-5)


@pytest.mark.parametrize("order", [0, 1, 5])
def test_complex_exprel(order):
    z = np.array([1e-20 + 1e-20j, 0.5 - 0.5j, 4.9j, -3 + 4.1j, 1e-3 + 6.25j, -40 + 9j, 90 + 1j], "complex64")
    want = [complex(mp.hyp1f1(order + 1, order + 2, complex(point))) / (order + 1) for point in z]
    assert_allclose(sf.derivative(sf.exprel, order)(z), want, rtol=2e-6)
    assert_array_equal(sf.derivative(sf.exprel, order)(np.array([-inf, inf], "complex64")), [0, inf])


def test_boxcox_at_zero_and_infinity():
    rows = [
        [0, 2, -1 / 2, 0, 1 / 4, 1, 0, -1 / 4],
        [0, 1, -1, 1, 1, 0, -inf, -2],
        [0, 0, -inf, inf, inf, -inf, -inf, -inf],
        [inf, -1, 1, 0, 1, 0, 0, 2],
        [inf, 1, inf, 1, inf, 0, inf, inf],
        [1, 0, 0, 1, 0, -1, 0, 0],
        [-1, 2, *[nan] * 6],
        [1, nan, *[nan] * 6],
    ]
    check_partials(sf.boxcox, rows)
    check_partials(sf.boxcox1p, [[x - 1, *rest] for x, *rest in rows])


def test_inv_boxcox_at_the_end_of_its_domain_and_at_infinity():
    rows = [
        [-1, 1, 0, 1, -1, 0, inf, -inf],
        [-2, 0.5, 0, 0, 0, 0.5, -2, 8],
        [1, -1, inf, inf, -inf, inf, -inf, inf],
        [-inf, 0, *[0] * 6],
        [inf, 2, inf, 0, -inf, 0, 0, inf],
        [1, inf, 1, *[0] * 5],
        [-2, 1, *[nan] * 6],
        [0, nan, *[nan] * 6],
    ]
    check_partials(sf.inv_boxcox, rows)
    assert_allclose(sf.inv_boxcox(np.float32([inf, -inf]), np.float32([1e-30, -1e-30])), [inf, 0])


def test_lambertw_takes_an_array_of_branches_or_a_traced_one():
    z, want = np.float32(-0.2), [float(mp.lambertw(-0.2, k)) for k in (0, -1)]
    assert_allclose(sf.lambertw(z, k=np.array([0, -1])), want, rtol=1e-6)
    value, slope = jax.jit(jax.vmap(jax.value_and_grad(sf.lambertw), (None, 0)))(z, np.array([0, -1, 1]))
    assert_allclose(value, [*want, nan], rtol=1e-6)
    assert_allclose(slope, value / (z * (1 + value)), rtol=1e-5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sf.phi(-1, 1.0), ValueError, "phi: k"),
        (lambda: sf.stumpff(1.5, 1.0), ValueError, "stumpff: k"),
        (lambda: jax.jit(sf.stumpff)(1, 1.0), TypeError, "stumpff: k must be a static"),
        (lambda: sf.lambertw(1.0, 1), ValueError, "lambertw: k must be 0 or -1"),
        (lambda: sf.lambertw(1j, 0.5), ValueError, "lambertw: k must be an integer"),
        (lambda: jax.grad(sf.lambertw, 1)(1.0, 0.0), NotImplementedError, "lambertw: k"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@given(st.integers(0, 3), st.floats(-60, 60, width=32))
def test_recurrences(k, x):
    x, head = np.float32(x), 1 / factorial(k)
    assert_allclose(head + x * sf.phi(k + 1, x), sf.phi(k, x), rtol=1e-5, atol=1e-6)
    assert_allclose(head - x * sf.stumpff(k + 2, x), sf.stumpff(k, x), rtol=1e-5, atol=2e-6)


@given(st.floats(-0.5, 4, width=32), st.floats(-1, 3, width=32))
def test_inverses(x, lmbda):
    x, lmbda = np.float32(x), np.float32(lmbda)
    assert_allclose(sf.inv_boxcox1p(sf.boxcox1p(x, lmbda), lmbda), x, rtol=1e-5, atol=1e-37)
    assert_allclose(sf.lambertw(x * np.exp(x)), x, rtol=1e-5, atol=1e-37)
