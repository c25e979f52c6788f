"""The methods that the families share, each against mpmath."""

from math import factorial, inf, log, nan

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from safefuncs._core.jet import Jet
from safefuncs._definitions.precision import mp
from safefuncs._methods import inversion, reciprocal_gamma
from safefuncs._methods.continued_fractions import continued_fraction, continued_fraction_as_ratio
from safefuncs._methods.log1pmx import log1p_curvature, log1pmx, log1pmx_small
from safefuncs._methods.recurrences import hypergeometric_sum, recur, recur_in_pairs, recur_jets
from safefuncs._methods.scaled_jet import ScaledJet
from safefuncs._methods.split_exponentials import times_exp, times_exp_keeping_poles
from safefuncs._methods.uniform_expansions import uniform_expansion
from tests.unoptimised import quick_jit


def exact(function, x, order=0):
    with mp.workprec(300):
        return np.array([float(mp.diff(function, mp.mpf(v), order)) for v in x.tolist()])


def partials(method, x, order):
    """The derivatives 0 to `order` of a function of one jet."""

    def run(x):
        jet = method(Jet.of((order,), x, 1.0))
        return [jet.partial((k,)) for k in range(order + 1)]

    return quick_jit(run)(x)


def assert_near(got, want, roundings):
    """In roundings of the largest value, since a function may cross zero."""
    assert_allclose(got, want, rtol=0, atol=roundings * np.finfo(got.dtype).eps * abs(want).max())


@pytest.mark.parametrize("product", [times_exp, times_exp_keeping_poles])
def test_a_split_exponential_is_in_range_whenever_the_result_is(product, dtype):
    info = np.finfo(dtype)
    factor = np.array([4 * info.tiny, -info.max / 4], dtype)
    exponent = np.array([1.5, -1.5], dtype) * log(info.max)
    want = [float(f * mp.exp(e)) for f, e in zip(factor.tolist(), exponent.tolist())]
    assert_allclose(quick_jit(product)(factor, exponent), want, rtol=4 * info.eps)


def test_what_wins_in_a_split_exponential():
    factor, exponent = np.array([[0, inf, 0, 1], [inf, -inf, nan, nan]], "float32")
    assert_array_equal(quick_jit(times_exp)(factor, exponent), [0, 0, 0, nan])
    assert_array_equal(quick_jit(times_exp_keeping_poles)(factor, exponent), [0, inf, nan, nan])


def secant(x):
    return (mp.rgamma(1 + x) - 1) / x


@pytest.mark.parametrize(
    ("series", "reference"),
    [
        (reciprocal_gamma.SECANT, secant),
        (reciprocal_gamma.EVEN_PART, lambda x: (mp.rgamma(1 + x) + mp.rgamma(1 - x)) / 2),
        (reciprocal_gamma.ODD_PART, lambda x: (mp.rgamma(1 + x) - mp.rgamma(1 - x)) / (2 * x)),
        *((series, lambda x, n=n: mp.rgamma(n + x)) for n, series in reciprocal_gamma.ABOUT_INTEGERS.items()),
    ],
)
def test_series_of_the_reciprocal_of_gamma(series, reference, dtype):
    x = np.linspace(-1, 1, 6, dtype=dtype)
    for order in (0, 3):
        assert_near(series(x, 1, order), exact(reference, x, order), 4)


def test_the_secant_of_the_reciprocal_of_gamma(dtype):
    x = np.array([1e-9, 0.3, 0.7, 1], dtype)
    for order, got in enumerate(partials(reciprocal_gamma.reciprocal_gamma_secant, x, 2)):
        assert_near(got, exact(secant, x, order), 4)


@pytest.mark.parametrize(("kernel", "low", "high"), [(log1pmx, -1, 4), (lambda x: log1pmx_small(x, 0.5), -0.5, 0.5)])
def test_log1pmx(kernel, low, high, dtype):
    x = np.random.default_rng(0).uniform(low, high, 500).astype(dtype)
    assert_allclose(jax.jit(kernel)(x), exact(lambda x: mp.log1p(x) - x, x), rtol=3 * np.finfo(dtype).eps)


def test_log1p_curvature(dtype):
    x = np.array([-0.4, -1e-3, 1e-9, 0.66], dtype)
    for order, got in enumerate(partials(lambda x: log1p_curvature(x, 0.25), x, 2)):
        assert_near(got, exact(lambda x: (x - mp.log1p(x)) / x**2, x, order), 8)


def lambert_fraction(z):
    """sqrt(z) / tanh(sqrt(z)) - 1 = z / (3 + z / (5 + ...)). It ends at once at z = 0, where its slope is 1/3."""
    return lambda n: z, lambda n: 0.0 * z + (2 * n + 1)


def lambert_function(z):
    return mp.hyp0f1(0.5, z / 4) / mp.hyp0f1(1.5, z / 4) - 1


@pytest.mark.parametrize("looped", [False, True])
def test_a_continued_fraction_and_its_derivatives(looped, dtype):
    def fraction(z):
        return continued_fraction(*lambert_fraction(z), Jet.zero(z.orders), range(12, 0, -1), z.value, looped)

    z = np.array([-1, 0, 0.5, 2], dtype)
    for order, got in enumerate(partials(fraction, z, 2)):
        assert_near(got, exact(lambert_function, z, order), 4)


def test_a_continued_fraction_as_a_ratio(dtype):
    z = np.array([-1, 0, 0.5, 2], dtype)
    top, bottom = continued_fraction_as_ratio(*lambert_fraction(z), (0, 1), range(12, 0, -1))
    assert_near(top / bottom, exact(lambert_function, z), 4)


def test_a_continued_fraction_takes_exactly_its_start_and_levels():
    one = Jet.of((0,), np.float32(1))
    terms, levels = (lambda n: one * n, lambda n: one * n + 1), range(3, 1, -1)
    top, bottom = continued_fraction_as_ratio(*terms, (one, 2.0 * one), levels)
    found = [
        top / bottom,
        *(continued_fraction(*terms, 0.5 * one, levels, one.value, looped) for looped in (False, True)),
    ]
    assert_allclose([jet.value for jet in found], 2 / (3 + 3 / (4 + 0.5)), rtol=1e-6)


def has_loop(f, *args):
    return "scan" in str(jax.make_jaxpr(f)(*args))


@pytest.mark.parametrize(
    ("steps", "looped", "loops"), [(48, None, False), (49, None, True), (3, True, True), (60, False, False)]
)
def test_a_recurrence_takes_each_count_in_turn(steps, looped, loops):
    def alternating_sum(x):
        return recur(lambda k, total: k - total, x, range(steps, 0, -1), x, looped)

    def of_jets(x):
        return recur_jets(lambda k, total: [k - total], [Jet.of((0,), x)], range(steps, 0, -1), x, looped)[0].value

    x = np.float32([0])
    for f in (alternating_sum, of_jets):
        assert quick_jit(f)(x) == sum((-1) ** (k + 1) * k for k in range(1, steps + 1))
        assert has_loop(f, x) == loops


def test_a_recurrence_that_carries_a_derivative_is_a_loop():
    def slope_of_cube(x):
        jet = Jet.of((1,), x, 1.0)
        return recur_jets(lambda _, power: [power * jet], [jet], range(2), x)[0].partial()

    assert has_loop(slope_of_cube, np.float32(2))
    assert quick_jit(slope_of_cube)(np.float32(2)) == 12


def test_a_recurrence_in_pairs_keeps_its_parts_apart(dtype):
    def step(k, state):
        return state[0] + state[1], state[0], state[2] + k

    start = np.array([[1, 1], [0, np.inf], [0, 1]], dtype)
    got = quick_jit(lambda start: recur_in_pairs(step, list(start), range(10), start[0]))(start)
    np.testing.assert_array_equal(got, [[89, np.inf], [55, np.inf], [45, 46]])


def test_a_hypergeometric_sum(dtype):
    def entire_exponential_integral(x):  # the sum of x^n / (n! n)
        return hypergeometric_sum(lambda n: x * (1 / n), lambda n: 1 / n, x.support, 24, x.value)

    x = np.array([-1, 0, 0.5, 2], dtype)
    for order, got in enumerate(partials(entire_exponential_integral, x, 2)):
        assert_near(got, exact(lambda x: x * mp.hyp2f2(1, 1, 2, 2, x), x, order), 4)


def test_a_uniform_expansion(x64):
    """For f = exp(z), the tail is a normal one with its mean moved by 1 / size."""
    size, z = 30.0, np.array([-0.3, 0, 0.5])
    weight, g = uniform_expansion([1 / factorial(n) for n in range(1, 24)], Jet.of((0,), 1 / size), Jet.of((0,), z))

    def tail(z, mean=0):
        return mp.sqrt(2 * mp.pi / size) * mp.ncdf((mean - z) * mp.sqrt(size))

    got = weight.value * exact(tail, z) + np.exp(-size * z * z / 2) * g.value / size
    assert_allclose(got, exact(lambda z: mp.exp(1 / mp.mpf(2 * size)) * tail(z, 1 / mp.mpf(size)), z), rtol=1e-15)


def test_one_step_solves_a_constant_plus_an_exponential(dtype):
    root = np.array([0.9, 3, 1e6], dtype)
    found = inversion.refine(lambda x: ((root**2 - x**2) / (2 * x**2), 2.0), jnp.ones_like(root), 1)
    assert_allclose(found, root, rtol=16 * np.finfo(dtype).eps)


def test_an_anchor_keeps_the_digits_of_a_small_gap(dtype):
    anchor, want = np.array([1e25, 0], dtype), np.array([-3, 3], dtype)

    def equation(gap):
        return (want - gap) / (anchor + gap), 1.0

    assert_allclose(inversion.refine(equation, jnp.ones_like(want), 1, anchor), want, rtol=4 * np.finfo(dtype).eps)


@pytest.mark.parametrize("orders", [(1, 0), (0, 3), (2, 1)])
def test_the_derivatives_of_a_root(orders, x64):
    """The root in v of a exp(v) = 3 + log(1 + d / 2), at a = 3 and d = 0."""
    a, zero = jnp.float64(3), jnp.float64(0)
    support = inversion.equation_support(orders)
    side = Jet.variable(support, 0, a)
    slope = side * Jet.variable(support, 1, zero).relative_exp()
    change = inversion.root_change(side, slope, inversion.log_change(orders, zero + 0.5))
    with mp.workprec(200):
        want = mp.diff(lambda a, d: mp.log((3 + mp.log1p(d / 2)) / a), (3, 0), orders)
    assert_allclose(change.partial(), float(want), rtol=1e-14, atol=1e-16)


def test_a_scaled_jet_is_in_range_whenever_the_result_is(dtype):
    """2 x^3 exp(x): a second derivative at a tiny x, and the log and the scaled form at a huge one."""
    info = np.finfo(dtype)

    def results(x):
        step = jnp.minimum(x, 1)
        jet = Jet.of((2,), x, step)
        scaled = ScaledJet(2.0, jet.constant(1.0), jet.log(jnp.log(x)) * 3.0, 1.0)
        return scaled.times_exp(-1.0).partial(jet, [(step, 2)]), scaled.log(jet).value

    x = np.array([info.tiny**0.75, 0.5, 1e6], dtype)
    curvature, logs = quick_jit(results)(x)
    assert_allclose(curvature, 12 * x, rtol=-4 * log(info.tiny) * info.eps)
    assert_allclose(logs, exact(lambda x: mp.log(2 * x**3) + x, x), rtol=4 * info.eps)
