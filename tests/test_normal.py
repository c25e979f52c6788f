"""The normal family: limits, conventions, high orders and identities."""

import jax
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions import normal as exact
from safefuncs._definitions.precision import mp
from safefuncs._normal.gaussian import exp_square
from safefuncs._transforms.strong_evaluation import run_inlined
from safefuncs._transforms.walker import bind

# name: arguments, then the value and the first three derivatives at each
LIMITS = {
    "erf": ([-inf, inf, 3e38], [-1, 1, 1], 0, 0, 0),
    "erfc": ([-inf, inf, -3e38], [2, 0, 2], 0, 0, 0),
    "erfcx": ([-inf, -30, inf], [inf, inf, 0], [-inf, -inf, 0], [inf, inf, 0], [-inf, -inf, 0]),
    "dawsn": ([-inf, inf], 0, 0, 0, 0),
    "ndtr": ([-inf, inf], [0, 1], 0, 0, 0),
    "log_ndtr": ([-inf, inf], [-inf, 0], [inf, 0], [-1, 0], 0),
    "erfinv": ([-1, 1], [-inf, inf], inf, [-inf, inf], inf),
    "erfcinv": ([0, 2], [inf, -inf], -inf, [inf, -inf], -inf),
    "ndtri": ([0, 1], [-inf, inf], inf, [-inf, inf], inf),
    "ndtri_exp": ([-inf, 0], [-inf, inf], [0, inf], [0, inf], [0, inf]),
}
OUTSIDE = {"erfinv": [-1.5, 2, inf], "erfcinv": [-1e-9, 2.5], "ndtri": [-1e-9, 1.5, -inf], "ndtri_exp": [1e-9, inf]}


@pytest.mark.parametrize("name", LIMITS)
def test_limits_and_nan_outside_the_domain(name, dtype):
    edges, *rows = LIMITS[name]
    x = np.array([*edges, nan, *OUTSIDE.get(name, [])], dtype)
    found = jax.jit(lambda x: [sf.derivative(getattr(sf, name), k)(x) for k in range(4)])(x)
    for got, want in zip(np.array(found), rows):
        assert_array_equal(got[: len(edges)], want)
        assert np.isnan(got[len(edges) :]).all()


def test_exact_values_at_the_centre(dtype):
    zeros = np.array([0.0, -0.0], dtype)
    for odd in (sf.erf, sf.erfinv, sf.dawsn):
        assert_array_equal(odd(zeros), 0)
        assert_array_equal(np.signbit(odd(zeros)), [False, True])
    assert_array_equal([sf.erfc(zeros), sf.erfcx(zeros), 2 * sf.ndtr(zeros)], 1)
    assert_array_equal([sf.ndtri(zeros + 0.5), sf.erfcinv(zeros + 1)], 0)


def test_erf_never_passes_one(dtype):
    assert np.max(sf.erf(np.linspace(3, 7, 20001, dtype=dtype))) == 1
    assert sf.erf(np.array([-np.inf, -7, 7, np.inf], dtype)).tolist() == [-1, -1, 1, 1]


@pytest.mark.parametrize("name", ["erfcx", "dawsn", "log_ndtr"])
def test_order_twenty(name, x64):
    x = np.array([-7.0, -4.4, -0.7, 1.4, 1.6, 5.0, 13.0])
    with mp.workdps(30):
        want = [float(mp.diff(getattr(exact, name), mp.mpf(point), 20)) for point in x]
    assert_allclose(sf.derivative(getattr(sf, name), 20)(x), want, rtol=1e-12)


def test_log_ndtr_diff_at_infinite_equal_and_reversed_bounds(dtype):
    huge = np.finfo(dtype).max
    a, b = np.array([(-inf, inf), (-huge, huge), (0, inf), (-inf, 0), (1, 1), (2, 1), (nan, 1)], dtype).T
    slope = np.sqrt(2 / np.pi)
    value, (in_a, in_b) = jax.vmap(jax.value_and_grad(sf.log_ndtr_diff, (0, 1)))(a, b)
    assert_allclose(value, [0, 0, -np.log(2), -np.log(2), -inf, nan, nan], rtol=1e-6)
    assert_allclose(in_a, [0, 0, -slope, 0, -inf, nan, nan], rtol=1e-6)
    assert_allclose(in_b, [0, 0, 0, slope, inf, nan, nan], rtol=1e-6)
    assert_allclose(sf.derivative(sf.log_ndtr_diff, 2, 1)(a, b), [0, 0, 0, -2 / np.pi, -inf, nan, nan], rtol=1e-6)


def test_log_ndtr_checks_and_ignores_series_order():
    assert sf.log_ndtr(-30.0, series_order=0) == sf.log_ndtr(-30.0)
    with pytest.raises(ValueError, match="log_ndtr: series_order"):
        sf.log_ndtr(1.0, -1)


def test_complex_erfcx():
    assert_allclose(sf.erfcx(1j), complex(mp.erfc(1j) / mp.e), rtol=1e-5)


@given(st.floats(-1e6, 12))
def test_ndtri_exp_inverts_log_ndtr(x):
    assert_allclose(sf.ndtri_exp(sf.log_ndtr(x)), x, rtol=1e-6, atol=1e-6)


@given(st.lists(st.floats(-50, 50, width=32, allow_subnormal=False), min_size=3, max_size=3, unique=True))
def test_masses_add_and_mirror(bounds):
    a, b, c = sorted(round(bound, 4) for bound in bounds)
    left, right, whole, mirrored = sf.log_ndtr_diff(np.float32([a, b, a, -c]), np.float32([b, c, c, -a]))
    assert whole == mirrored
    assert_allclose(np.logaddexp(left, right), whole, rtol=1e-6, atol=1e-6)


def with_every_product_fused(f, x):
    """f in float32, as from a compiler that ignores `rounded` and gives each sum its products unrounded."""
    unrounded = []

    def apply(eqn, args):
        name = eqn.primitive.name
        if name == "reduce_precision":
            return args
        if name in ("add", "sub"):
            a, b = (next((wide for result, wide in unrounded if result is arg), np.float64(arg)) for arg in args)
            return [np.float32(a + b if name == "add" else a - b)]
        results = bind(eqn, args)
        if name == "mul":
            unrounded.append((results[0], np.float64(args[0]) * np.float64(args[1])))
        return results

    return run_inlined(jax.make_jaxpr(f)(x), [x], apply)[0]


def test_the_gaussian_keeps_its_digits_whether_or_not_products_are_fused():
    def gaussian(x):
        return exp_square(x, -0.5)

    x = np.linspace(5, 13, 500, dtype="float32")
    (unfused,) = run_inlined(jax.make_jaxpr(gaussian)(x), [x], bind)
    for got in (jax.jit(gaussian)(x), with_every_product_fused(gaussian, x), unfused):
        assert_allclose(got, np.exp(-0.5 * x.astype(float) ** 2), rtol=3 * np.finfo("float32").eps)
