"""Limits, conventions and identities of the modified Bessel functions of real order."""

from functools import cache
from math import inf, nan, pi

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import safefuncs as sf
from safefuncs._definitions.precision import mp
from safefuncs._validation.measure import nested_grad
from tests.unoptimised import unoptimised as unoptimised

BATCH = 24  # every call is padded to one length, so that each derivative compiles once


@cache
def compiled(name, orders):
    f = jax.vmap(nested_grad(getattr(sf, name), orders))
    return jax.jit(f, compiler_options={"xla_backend_optimization_level": 0})


def evaluate(name, v, x, orders=(0, 0)):
    v, x = np.broadcast_arrays(np.array(v, "float32", ndmin=1), np.array(x, "float32", ndmin=1))
    return np.asarray(compiled(name, orders)(np.resize(v, BATCH), np.resize(x, BATCH)), float)[: len(v)]


def k(v, x):
    return float(mp.besselk(v, x))


CASES = {
    ("iv", (0, 0)): [
        (0, 0, 1),
        (2.5, 0, 0),
        (-0.5, 0, inf),
        (-1.5, 0, -inf),
        (-2, 0, 0),
        (-3, -2, -float(mp.besseli(3, 2))),
        (-20.5, 9, float(mp.besseli(-20.5, 9))),
        (0, 91, float(mp.besseli(0, 91))),  # exp(91) overflows
        (0.5, -1, nan),
        (1, inf, inf),
        (1, -inf, -inf),
        (inf, 1, 0),
        (-inf, 1, nan),
        (inf, inf, nan),
        (nan, 0, nan),
        (0, nan, nan),
    ],
    ("iv", (1, 0)): [
        *((0, x, -k(0, x)) for x in (1, 5, 13, 60)),  # up to exp(-120) of the value
        (0, 0, -inf),
        (1, 0, 0),
        (-1, 0, inf),
        (1, 3e38, -inf),
        (2, -1, nan),
    ],
    ("iv", (0, 2)): [(0, 0, 0.5), (0, 1e-30, 0.5), (1, 0, 0), (1, 1e-25, 3.75e-26), (-2, 0, 0.25), (0.3, 0, -inf)],
    ("ive", (0, 1)): [(0, 0, 0), (0, 1e-30, -1), (1, 0, 0.5), (0.5, 0, inf), (3, inf, 0)],
    ("log_iv", (0, 0)): [
        (0, 0, 0),
        (0, 1e-10, 2.5e-21),
        (1, 0, -inf),
        (-0.7, 0, inf),
        (-1.5, 0.1, nan),
        (1, -1, nan),
        (2, -1, float(mp.log(mp.besseli(2, 1)))),
        (3e38, 3e38, 3e38 * (2**0.5 - np.arcsinh(1))),
        (2, inf, inf),
    ],
    ("kv", (0, 0)): [
        (0, 0, inf),
        (-2.5, 1, k(2.5, 1)),
        (1, -1, nan),
        (1, inf, 0),
        (-inf, 1, inf),
        (0, 1e-37, 85.31158),
    ],
    ("kv", (1, 0)): [(0, 0.1, 0), (0, 3, 0), (0, 30, 0), (0, 0, 0), (-1, 0, -inf), (1, 0.1, k(0, 0.1) / 0.1)],
    ("log_kv", (1, 0)): [(3e38, 1.5, np.log(4e38)), (-inf, 1, -inf), (2, inf, 0), (2, -1, nan)],
    ("iv_ratio", (0, 0)): [
        (0.5, 2, np.tanh(2)),
        (0.5, -2, -np.tanh(2)),
        (0, 1e-25, 2e25),
        (0, 0, inf),
        (3, 0, 0),
        (3, inf, 1),
        (inf, 3, 0),
        (3e38, 3e38, 2**0.5 - 1),
        (-0.5, 1, nan),
    ],
    ("log_hyp0f1", (0, 0)): [
        (0.5, -0.25, np.log(np.cos(1))),
        (0.5, 3e38, 2 * 3e38**0.5),
        (3e38, 3e38, 1),
        (0, 1, inf),
        (2, 0, 0),
        (2, inf, inf),
        (2, -3, nan),
        (-0.5, 1, nan),
    ],
    ("matern", (0, 0)): [
        (0.1, 0, 1),
        (inf, 3, np.exp(-1.5)),
        (0.5, 4, np.exp(-2)),
        (2, inf, 0),
        (0, 1, nan),
        (1, -1, nan),
    ],
    ("matern", (0, 1)): [(0.5, 0, -inf), (1, 0, -inf), (1.25, 0, -2.5), (2, 0, -1), (inf, 0, -0.5), (1, -1, nan)],
    ("matern", (1, 0)): [(0.2, 0, 0), (1, 0, 0), (3, 1e-20, 1.25e-21), (1e10, 2, 0.5e-20 * np.exp(-1))],
}


@pytest.mark.parametrize(("name", "orders"), CASES, ids=str)
def test_limits_and_conventions(name, orders):
    v, x, want = zip(*CASES[name, orders])
    assert_allclose(evaluate(name, v, x, orders), want, rtol=2e-5)


def test_mixed_derivative_of_matern_where_the_order_equals_the_derivative():
    def exact(nu, r2):
        z = mp.sqrt(2 * nu * r2)
        return 2 * (z / 2) ** nu * mp.besselk(nu, z) / mp.gamma(nu)

    assert_allclose(evaluate("matern", 1, 0.0625, (1, 1)), float(mp.diff(exact, (1, 0.0625), (1, 1))), rtol=2e-5)


def test_a_gram_matrix_has_a_finite_gradient_for_a_rough_kernel():
    squares = jnp.array([0.0, 1.0])
    slope = jax.jit(jax.grad(lambda length: sf.matern(0.5, sf.multiply_no_nan(length**-2, squares)).sum()))
    assert_allclose(slope(1.0), np.exp(-1), rtol=1e-5)


def test_high_derivatives_of_a_whole_order_are_exact_at_zero():
    assert_allclose(
        sf.derivative(sf.iv, 5, argnum=1)(jnp.arange(7.0), 0.0), [0, 10 / 32, 0, 5 / 32, 0, 1 / 32, 0], 1e-6
    )


def test_errors_name_the_function_and_the_argument():
    with pytest.raises(TypeError, match="iv: v must be real"):
        sf.iv(1j, 0.5)
    with pytest.raises(TypeError, match="iv: z must be an array"):
        sf.iv(1, "text")
    with pytest.raises(ValueError, match="matern: the shapes"):
        sf.matern(jnp.ones(2), jnp.ones(3))


ORDERS = st.integers(0, 40 * 64).map(lambda n: n / 64)  # so that v + 1 is exact
ARGUMENTS = st.floats(0.0625, 40, width=32)


@given(ORDERS.filter(lambda v: v < 12), ARGUMENTS)
def test_wronskian(v, x):
    first, second = evaluate("iv", [v, v + 1], x), evaluate("kv", [v + 1, v], x)
    assert_allclose(x * first @ second, 1, rtol=3e-5)


@given(ORDERS, ARGUMENTS)
def test_ratio_obeys_the_recurrence(v, x):
    ratio, following = evaluate("iv_ratio", [v, v + 1], x)
    assert_allclose(ratio * (2 * v / x + following), 1, rtol=2e-6)


@given(ARGUMENTS)
def test_half_whole_orders_are_elementary(x):
    assert_allclose(evaluate("kv", 0.5, x), np.sqrt(pi / (2 * x)) * np.exp(-x), rtol=2e-6)
    assert_allclose(evaluate("iv", -0.5, x), np.sqrt(2 / (pi * x)) * np.cosh(x), rtol=2e-6)
    z = np.sqrt(5 * x)
    assert_allclose(evaluate("matern", 2.5, x), (1 + z + z * z / 3) * np.exp(-z), rtol=1e-5)


def test_the_slope_of_log_kv_where_the_reciprocal_of_x_underflows():
    v, x = np.float32([[1e38, 2e38, 3e38], [3e38, 1.5e38, 1e38]])
    want = -np.hypot(1, v / x)  # Debye's leading term (DLMF 10.41.4)
    np.testing.assert_allclose(jax.vmap(jax.grad(sf.log_kv, 1))(v, x), want, rtol=1e-6)
