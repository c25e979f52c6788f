"""The elementary functions at their edges, at high orders, and beside JAX's."""

from math import factorial, inf, log, nan

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions.precision import mp
from safefuncs._elementary import inverse
from safefuncs._validation.measure import nested_grad
from tests.unoptimised import quick_jit

# For each point, the value and the first three derivatives.
UNDEFINED = [nan] * 4
EDGES = {
    "sqrt": {-1: UNDEFINED, -0.0: [0, inf, -inf, inf], inf: [inf, 0, 0, 0]},
    "cbrt": {0.0: [0, inf, -inf, inf], -inf: [-inf, 0, 0, 0]},
    "reciprocal": {-0.0: [-inf] * 4, inf: [0] * 4},
    "log": {-1: UNDEFINED, -0.0: [-inf, inf, -inf, inf], 1: [0, 1, -1, 2], inf: [inf, 0, 0, 0]},
    "log1p": {-2: UNDEFINED, -1: [-inf, inf, -inf, inf], inf: [inf, 0, 0, 0]},
    "expm1": {-inf: [-1, 0, 0, 0], 0: [0, 1, 1, 1], 1000: [inf] * 4, inf: [inf] * 4},
    "tanh": {-inf: [-1, 0, 0, 0], 0: [0, 1, 0, -2], 1e30: [1, 0, 0, 0]},
    "arcsin": {-1: [-np.pi / 2, inf, -inf, inf], 2: UNDEFINED, inf: UNDEFINED},
    "arccos": {1: [0, -inf, -inf, -inf], -2: UNDEFINED},
    "arctanh": {-1: [-inf, inf, -inf, inf], 2: UNDEFINED},
    "arcsinh": {-inf: [-inf, 0, 0, 0], 0: [0, 1, 0, -1]},
    "arccosh": {-2: UNDEFINED, -1: UNDEFINED, 0: UNDEFINED, 1: [0, inf, -inf, inf], inf: [inf, 0, 0, 0]},
    "cospi": {1e30: [1, 0, -(np.pi**2), 0], inf: UNDEFINED},
}


def check_edges(f, edges, dtype):
    edges = {**edges, nan: UNDEFINED}
    got = quick_jit(lambda x: [sf.derivative(f, k)(x) for k in range(4)])(np.array(list(edges), dtype))
    assert_allclose(np.transpose(got), list(edges.values()), rtol=1e-6)


def check_partials(f, rows):
    """Each row is a point, then the value, the two slopes and the three second derivatives."""
    rows = np.array(rows, "float32")
    indices = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
    got = quick_jit(jax.vmap(lambda *args: [nested_grad(f, orders)(*args) for orders in indices]))(*rows.T[:2])
    assert_allclose(np.transpose(got), rows[:, 2:], rtol=1e-5, atol=np.finfo(np.float32).tiny)  # GPUs keep subnormals


def check_high_order(nth, reference, order, points):
    got = quick_jit(nth)(np.array(points, "float32"))
    with mp.workdps(30):
        want = [float(mp.re(mp.diff(reference, float(np.float32(x)), order))) for x in points]
    assert_allclose(got, want, rtol=1e-4)


@pytest.mark.parametrize("name", EDGES)
def test_edges(name):
    check_edges(getattr(sf, name), EDGES[name], "float32")


@pytest.mark.parametrize(
    ("name", "reference", "order", "points"),
    [
        ("log", mp.log, 40, [10, 30]),  # 39! overflows float32, and 30^-40 underflows
        ("sqrt", mp.sqrt, 40, [10, 30]),
        ("tanh", mp.tanh, 20, [0.3, -2, 30]),
        ("arcsin", mp.asin, 12, [1e-20, -0.5]),
        ("arctanh", mp.atanh, 12, [1e-20, -0.5]),
        ("arccosh", mp.acosh, 12, [1.1, 100]),
        ("sinpi", mp.sinpi, 60, [0.3]),
    ],
)
def test_high_orders(name, reference, order, points):
    check_high_order(sf.derivative(getattr(sf, name), order), reference, order, points)


def test_values_are_those_of_jax():
    names = ["sqrt", "cbrt", "log", "log2", "log10", "log1p", "exp", "expm1", "tanh", "asin", "acos", "atanh", "asinh"]
    for x in (np.linspace(-2, 2, 41, dtype="float32"), np.array([-2 + 1j, 0.5 - 3j], "complex64")):
        taken = [name for name in names if name not in ("cbrt", "expm1", "log1p") or x.dtype.kind == "f"]
        ours, theirs = (quick_jit(lambda x, m=m, n=taken: [getattr(m, name)(x) for name in n])(x) for m in (sf, jnp))
        assert_array_equal(ours, theirs)


def test_float64_logarithms_of_powers_of_the_base_are_those_of_jax(x64):
    for name, base in (("log2", 2.0), ("log10", 10.0)):
        x = base ** np.arange(-20, 21)
        assert_array_equal(getattr(sf, name)(x), getattr(jnp, name)(x))


def test_zeros_of_sinpi_and_cospi_have_the_ieee_signs():
    x = np.array([-3, -2, -0.0, 0, 1, 2], "float32")
    assert_array_equal(np.signbit(sf.sinpi(x)), np.signbit(x))
    assert not np.signbit(sf.cospi(x + 0.5)).any()


def test_hypot_at_the_origin_at_infinity_and_where_squares_leave_the_range():
    check_partials(
        sf.hypot,
        [
            [0, 0, 0, 0, 0, 0, 0, 0],
            [1, -inf, inf, 0, -1, 0, 0, 0],
            [1.8e38, 2.4e38, 3e38, 0.6, 0.8, 0, 0, 0],
            [1e-10, 1e-33, 1e-10, 1, 1e-23, 1e-36, -1e-13, 1e10],
            [nan, 0, *[nan] * 6],
        ],
    )


def test_a_third_derivative_of_hypot_is_finite_where_the_square_of_its_reciprocal_is_not():
    assert_allclose(sf.derivative(sf.hypot, 3, 1)(1e-20, 1e-33), -3e27, rtol=1e-5)


def test_arctan2_at_the_origin_at_infinity_and_where_squares_leave_the_range():
    check_partials(
        sf.arctan2,
        [
            [0, 0, 0, 0, 0, 0, 0, 0],
            [inf, 1, np.pi / 2, 0, 0, 0, 0, 0],
            [0, 1e-30, 0, 1e30, 0, 0, -inf, 0],
            [1e30, 0, np.pi / 2, 0, -1e-30, 0, 0, 0],
            [nan, 0, *[nan] * 6],
        ],
    )


def test_divide_no_nan():
    check_partials(
        sf.divide_no_nan,
        [
            [1, 0, *[0] * 6],
            [nan, 0, *[0] * 6],
            [1e37, 1e20, 1e17, 1e-20, -1e-3, 0, 0, 2e-23],
            [nan, 1, *[nan] * 6],
        ],
    )


def test_power_at_zero_at_infinity_and_below_zero():
    check_partials(
        sf.power,
        [
            [0, 0, 1, 0, -inf, 0, inf, inf],
            [0, 1, 0, 1, 0, 0, -inf, 0],
            [0, 2, 0, 0, 0, 2, 0, 0],
            [0, 0.5, 0, inf, 0, -inf, -inf, 0],
            [inf, -1, *[0] * 6],
            [0.5, inf, *[0] * 6],
            [-2, 3, -8, 12, nan, -12, nan, nan],
            [-1, 2**25, 1, -(2**25), nan, 2**50, nan, nan],  # the exponent less 1 rounds to an even float
            [-2, 0.5, *[nan] * 6],
        ],
    )


def test_a_small_coefficient_brings_back_a_power_that_overflows():
    assert_allclose(sf.derivative(sf.power, 2)(1e-22, 1e-10), -1e34, rtol=1e-5)


@pytest.mark.parametrize(
    "args",
    [
        (2, 3),
        (True, 2),
        (np.arange(-2, 3), np.arange(5)),
        (np.arange(3, dtype="int8"), np.int32(2)),
        (np.arange(3, dtype="uint8"), 0.5),
        (2, np.array([0.5, -1], "float32")),
        (-1.5, np.arange(-2, 3)),
        (-1.5, -3),
        (jnp.array([-2, 0, 1.5], "bfloat16"), np.array([3, 0, -1])),
        (np.array([-2, 0.5], "float16"), jnp.array(2)),
        (1 + 2j, 3),
        (np.array([1j, -2], "complex64"), 0.5),
        (-1.0, 1j),
    ],
    ids=str,
)
def test_power_takes_what_jax_takes(args):
    for wrap in (lambda f: f, jax.jit):
        got, want = wrap(sf.power)(*args), wrap(jnp.power)(*args)
        assert (got.dtype, got.weak_type) == (want.dtype, want.weak_type)
        assert_allclose(np.asarray(got, complex), np.asarray(want, complex), rtol=1e-6)


@pytest.mark.parametrize("exponent", [3, 3.0, np.array([3])], ids=["static", "float", "integer array"])
def test_a_polynomial_has_its_true_derivatives_whatever_the_type_of_its_exponent(exponent):
    def cube(x):
        return sf.power(x, exponent).sum()

    got = quick_jit(jax.vmap(lambda x: [nested_grad(cube, (k,))(x) for k in range(5)]))(np.array([0.0, -2.0]))
    assert_array_equal(np.transpose(got), [[0, 0, 0, 6, 0], [-8, 12, -12, 6, 0]])


def test_derivative_of_power_in_an_integer_argument():
    assert_allclose(sf.derivative(sf.power, 2, 1)(2, 3), 8 * log(2) ** 2, rtol=1e-6)
    assert_allclose(sf.derivative(sf.power, 20)(1, -1), factorial(20), rtol=1e-6)


def test_a_static_exponent_has_the_strong_zero():
    assert jax.grad(lambda x: jnp.where(x == 0, x, sf.power(x, -2)))(0.0) == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sf.power([1.0], 2), TypeError, "power: x1"),
        (lambda: sf.power(2, "3"), TypeError, "power: x2"),
        (lambda: sf.power(np.arange(2), np.arange(3)), ValueError, "power: the shapes"),
        (lambda: sf.power(2, -1), TypeError, "negative powers"),
        (lambda: sf.hypot(1j, 1.0), TypeError, "hypot: x1 must be real"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@given(st.floats(2.0**-100, 2.0**100, width=32), st.floats(-1, 1, width=32))
def test_the_gradient_of_hypot_is_a_unit_vector_across_that_of_arctan2(radius, turn):
    point = np.float32(radius * np.sin(np.pi * turn)), np.float32(radius * np.cos(np.pi * turn))
    radial, angular = (np.array([sf.derivative(f, 1, i)(*point) for i in (0, 1)], float) for f in (sf.hypot, sf.atan2))
    assert_allclose(radial @ radial, 1, rtol=1e-6)
    assert_allclose(radius * angular, [radial[1], -radial[0]], atol=1e-6)


@pytest.mark.parametrize("name", ["arcsinh", "arccosh", "arctanh"])
def test_the_values_that_a_tpu_gets(name):
    sizes = np.concatenate([np.geomspace(1e-30, 3e38, 400), 1 + np.geomspace(1e-7, 1, 50), [0, 1, inf, np.nan]])
    x = np.concatenate([sizes, -sizes, 2 - sizes]).astype("float32")
    with np.errstate(all="ignore"):
        want = getattr(np, name)(x.astype(float))
    got = jax.jit(getattr(inverse, f"_{name}_by_log1p"))(x)
    np.testing.assert_allclose(got, want, rtol=4 * np.finfo("float32").eps)


def test_high_derivatives_of_tanh(dtype):
    for k, x in [(6, 0.25), (20, 1.0), (40, 3.0), (150, 1.0)]:
        with mp.workdps(30):  # from its poles, at the odd multiples of i pi / 2
            poles = mp.fsum((x + 1j * mp.pi * (n + 0.5)) ** (-k - 1) for n in range(2000))
            want = 2 * (-1) ** k * mp.factorial(k) * poles.real
        with np.errstate(over="ignore"):
            want = np.array(float(want)).astype(dtype)
        assert_allclose(sf.derivative(sf.tanh, k)(np.array(x, dtype)), want, rtol=16 * k * np.finfo(dtype).eps)


def test_exp2_is_exact_at_the_integers(dtype):
    info = np.finfo(dtype)
    n = np.arange(info.minexp, info.maxexp)
    assert_array_equal(sf.exp2(n.astype(dtype)), np.ldexp(1.0, n))
    assert_array_equal(sf.exp2(np.array([-np.inf, info.maxexp, np.inf, np.nan], dtype)), [0, np.inf, np.inf, np.nan])


def test_hyperbolic_functions_at_the_ends(dtype):
    x = np.array([-np.inf, -1e4, 0, np.inf, np.nan], dtype)
    assert_array_equal(sf.sinh(x), [-np.inf, -np.inf, 0, np.inf, np.nan])
    assert_array_equal(sf.cosh(x), [np.inf, np.inf, 1, np.inf, np.nan])


def test_the_float64_angles_and_cube_root_are_within_a_few_units(x64):
    def assert_same(got, want, ulps):
        np.testing.assert_allclose(got, want, rtol=ulps * 2.0**-52)
        np.testing.assert_array_equal(np.signbit(got)[~np.isnan(want)], np.signbit(want)[~np.isnan(want)])

    rng, ends = np.random.default_rng(0), np.array([0, 1e-300, 1, 1e308, 1.7e308, inf, np.nan])
    y, x = (grid.ravel() for grid in np.meshgrid(*[np.r_[ends, -ends]] * 2))
    keep = ~((abs(y) < 2) & (abs(x) > 1e307) & np.isfinite(x))  # subnormal results are flushed
    y, x = np.r_[y[keep], rng.normal(size=10**5)], np.r_[x[keep], rng.normal(size=10**5)]
    assert_same(sf.arctan2(y, x), np.arctan2(y, x), 2)
    with mp.workprec(80):  # the C library's own cube root can be three units out
        roots = np.copysign([float(mp.cbrt(size)) for size in abs(x).tolist()], x)
    assert_same(sf.cbrt(x), roots, 1)
    sines = np.r_[0, -0.0, 1, -1, np.tanh(5 * x[-(10**5) :])]
    assert_same(sf.arcsin(sines), np.arcsin(sines), 3)
    assert_same(sf.arccos(sines), np.arccos(sines), 3)
    np.testing.assert_array_equal(sf.cbrt(np.arange(-2e4, 2e4) ** 3), np.arange(-2e4, 2e4))


def test_the_float64_power_is_within_a_unit(x64):
    rng = np.random.default_rng(0)
    near_one = 1 + rng.choice([-1, 1], 200) * 10 ** rng.uniform(-15, -1, 200)
    x = np.concatenate([np.exp(rng.uniform(-700, 700, 200)), rng.uniform(0.7, 1.42, 400), near_one])
    y = rng.uniform(-700, 700, x.size) / np.log(x)
    with mp.workprec(120):
        errors = [abs(mp.mpf(a) ** b - got) / np.spacing(got) for a, b, got in zip(x, y, sf.power(x, y).tolist())]
    assert max(errors) < 0.8


def test_a_float64_power_that_is_a_float_is_exact(x64):
    base, n, want = np.array([(b, n, b**n) for b in range(2, 500) for n in range(54) if b**n < 2**53], float).T
    assert_array_equal(sf.power(base, n), want)
    assert_array_equal(sf.power(base * base, n / 2), want)
    n = np.arange(-1022, 1024)
    assert_array_equal(sf.power(2.0, n.astype(float)), np.ldexp(1.0, n))


def test_the_float64_power_has_the_special_values_of_c(x64):
    sizes = np.array([0, 0.5, 1, 2, 2.5, 3, 1 + 2**-52, 2**53 - 1, 1e300, inf, nan])
    x, y = np.meshgrid(*[np.concatenate([sizes, -sizes])] * 2)
    with np.errstate(all="ignore"):
        want = x**y
    for got in (sf.power(x, y), jax.vmap(sf.power)(x, y[:, 0]), np.array([sf.power(x[0], row[0]) for row in y])):
        assert_allclose(got, want, rtol=3e-16)
        assert_array_equal(np.signbit(got)[want == 0], np.signbit(want)[want == 0])


@pytest.mark.parametrize("f", [sf.exp, lambda x: sf.inv_boxcox(0.5, x), sf.softmax, sf.logsumexp])
def test_a_nan_that_is_known_while_compiling(f):
    assert np.isnan(jax.jit(lambda x: f(x + nan))(np.ones(12, "float32"))).all()
