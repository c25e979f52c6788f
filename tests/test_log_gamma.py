from functools import cache
from math import fsum

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from jax import grad, jit, vmap
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions.gamma import multigammaln, polygamma
from safefuncs._definitions.precision import mp


def test_special_values(dtype):
    x = np.array([0, -0.0, -1, -1e30, inf, -inf, nan], dtype)
    assert_array_equal(sf.gammaln(x), [inf, inf, inf, inf, inf, inf, nan])
    assert_array_equal(sf.digamma(x), [-inf, inf, nan, nan, inf, nan, nan])
    for function in (sf.polygamma, jit(sf.polygamma)):
        assert_array_equal(function(1, x), [inf, inf, inf, inf, 0, nan, nan])
        assert_array_equal(function(2, x), [-inf, inf, nan, nan, 0, nan, nan])
    zeros = sf.gammaln(np.array([1, 2], dtype))
    assert_array_equal(zeros, 0)
    assert not np.signbit(zeros).any()


def test_the_largest_arguments(dtype):
    x = np.finfo(dtype).max
    assert sf.gammaln(x) == inf
    assert_allclose(sf.digamma(x), np.log(x), rtol=2 * np.finfo(dtype).eps)


def test_the_smallest_arguments(dtype):
    x = np.finfo(dtype).tiny
    assert_allclose(sf.gammaln(np.array([x, -x])), -np.log(x), rtol=2 * np.finfo(dtype).eps)


def test_the_slope_of_digamma_on_the_negative_axis():
    assert_allclose(grad(sf.digamma)(-12.5), float(polygamma(1, mp.mpf(-12.5))), rtol=1e-6)


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("n", [0, 1, 16, 17, 40, 200])
def test_polygamma_at_any_order(n, traced, x64):
    x = np.array([-3.5, -3.3, -0.45, n / 3 + 0.1, n + 1, 3 * n + 10])
    with mp.workprec(1000):
        want = [float(polygamma(n, mp.mpf(v))) for v in x]
    got = (jit(sf.polygamma) if traced else sf.polygamma)(n, x)
    assert_allclose(got, want, rtol=(n + 1) * 1e-14)


@pytest.mark.parametrize(("n", "precision"), [(25, "float32"), (26, "float32"), (101, "float64"), (150, "float64")])
def test_polygamma_midway_between_two_poles(n, precision):
    """For odd n it is flat there, so no rounding of x excuses an error. At n = 150 each pole alone overflows."""
    x = np.array([-2.5, -2.5001, -0.4999], precision)
    with mp.workprec(1000):
        want = [float(polygamma(n, mp.mpf(float(v)))) for v in x]
    with jax.enable_x64(precision == "float64"):
        assert_allclose(sf.polygamma(n, x)[1 - n % 2 :], want[1 - n % 2 :], rtol=4 * np.finfo(precision).eps)


def test_polygamma_over_an_array_of_orders(dtype):
    """The orders lie on both sides of each power of two, where the repeated squaring gains a step or stops."""
    n = np.array([1, 2, 3, 6, 7, 14, 15, 16, 30, 31, 62, 63, 64, 120])[:, None]
    fixed = np.tile([-20.5, -7.51, -2.5, -0.7, -1e-3, 1e-3, 0.9, 4.0, 1e6], (len(n), 1))
    x = np.hstack([fixed, n * [0.3, 0.45, 1.1]]).astype(dtype)
    with mp.workprec(1000):
        want = np.array(
            [[float(polygamma(int(k), mp.mpf(float(v)))) for v in row] for (k,), row in zip(n, x, strict=True)]
        )
    info = np.finfo(dtype)
    want = np.where(abs(want) > float(info.max), np.copysign(inf, want), want)
    for k, got, row in zip(n[:, 0], sf.polygamma(n, x), want, strict=True):
        assert_allclose(got, row, rtol=2 * (k + 2) * info.eps, atol=info.tiny, err_msg=f"n = {k}")


@pytest.mark.parametrize("n", [10**4 + 1, 10**6, 2**24 + 1])
def test_polygamma_at_huge_orders(n, x64):
    x = np.float32(n / np.e)  # elsewhere the result overflows or underflows
    with mp.workdps(40):
        want = float((-1) ** (n + 1) * mp.gamma(n + 1) * mp.fsum((mp.mpf(float(x)) + j) ** -(n + 1) for j in range(20)))
    for function in (sf.polygamma, jit(sf.polygamma)):
        assert_allclose(function(n, np.float64(x)), want, rtol=n * 2.0**-52)
        assert_allclose(function(n, x), want if n < 2**24 else np.nan, rtol=n * 2.0**-23)


def test_polygamma_broadcasts_n_and_is_nan_for_a_negative_traced_n():
    got = jit(sf.polygamma)(jnp.array([[-1], [0], [2]]), jnp.array([1.5, 4.0]))
    assert_allclose(got, [[nan, nan], *([float(mp.psi(n, x)) for x in (1.5, 4)] for n in (0, 2))], rtol=2e-6)


def test_multigammaln_with_static_traced_and_batched_d():
    ds = [1, 3, 8]
    want = [float(multigammaln(mp.mpf(4.5), d)) for d in ds]
    slopes = [float(mp.diff(lambda a, d=d: multigammaln(a, d), 4.5)) for d in ds]
    assert_allclose([sf.multigammaln(4.5, d) for d in ds], want, rtol=1e-6)
    assert_allclose([jit(sf.multigammaln)(4.5, d) for d in ds], want, rtol=1e-6)
    assert_allclose(sf.multigammaln(4.5, np.array(ds)), want, rtol=1e-6)
    assert_allclose(sf.multidigamma(4.5, np.array(ds)), slopes, rtol=1e-6)
    assert_allclose(vmap(grad(sf.multigammaln), (None, 0))(4.5, jnp.array(ds)), slopes, rtol=1e-6)
    assert_allclose(jit(grad(sf.multigammaln))(4.5, 3.0), slopes[1], rtol=1e-6)


def test_multigammaln_outside_its_domain():
    a = jnp.array([0.75, 1, -3, nan, inf])
    assert_array_equal(sf.multigammaln(a, 3), [nan, nan, nan, nan, inf])
    assert_array_equal(vmap(grad(sf.multigammaln), (0, None))(a, 3), [nan, nan, nan, nan, inf])
    assert np.isnan(jit(sf.multigammaln)(9.0, jnp.array([0, -1, 2.5, inf, nan]))).all()


@pytest.mark.parametrize("d", [0, -2, 2.5, nan, np.array([2, 0])])
def test_multigammaln_rejects_a_concrete_bad_d(d):
    with pytest.raises(ValueError, match="multigammaln: d must be an integer of at least 1"):
        sf.multigammaln(5.0, d)


def test_there_is_no_derivative_in_an_integer_parameter():
    with pytest.raises(NotImplementedError, match="no derivative"):
        grad(sf.multigammaln, 1)(5.0, 2.0)
    with pytest.raises(NotImplementedError, match="no derivative"):
        grad(sf.polygamma)(1.0, 2.0)


def test_multigammaln_needs_no_more_program_or_memory_for_a_larger_d():
    a = jax.ShapeDtypeStruct((1000,), "float32")
    small, large = (jit(grad(lambda a, d=d: sf.multigammaln(a, d).sum())).lower(a) for d in (50, 5000))
    assert len(small.as_text().splitlines()) == len(large.as_text().splitlines())
    assert large.compile().memory_analysis().temp_size_in_bytes < 20 * 4 * 1000


def test_multigammaln_stays_accurate_for_a_large_d():
    assert_allclose(sf.multigammaln(3000.0, 5000), float(multigammaln(mp.mpf(3000), 5000)), rtol=3e-7)


@pytest.mark.parametrize(("a", "d"), [(8.25, 17), (9.0, 18), (20.0, 40), (500.5, 1000), (1e6, 17), (1e12, 300)])
@pytest.mark.parametrize("k", [0, 1, 3])
def test_the_far_terms_of_multigammaln(a, d, k, dtype):
    a = np.asarray(a, dtype)
    with mp.workdps(40):
        terms = (mp.polygamma(k - 1, float(a) - j / 2) for j in range(d))
        want = float(mp.fsum(terms) if k else multigammaln(mp.mpf(float(a)), d))
    assert_allclose(sf.derivative(sf.multigammaln, k)(a, np.array([d])), [want], rtol=8 * np.finfo(dtype).eps)


@pytest.mark.parametrize("k", [0, 1, 2, 12, 30])
def test_every_count_of_pairs_and_far_terms(k, dtype):
    d, above = (grid.ravel() for grid in np.meshgrid(np.arange(1, 21), [0.25, 1.5, 5, 12]))
    a = ((d - 1) / 2 + above + k / 4).astype(dtype)
    with mp.workdps(30):
        term = cache(lambda x: mp.polygamma(k - 1, x) if k else mp.loggamma(x))
        terms = [[float(term(float(top) - j / 2)) for j in range(count)] for top, count in zip(a, d)]
    want = np.array(list(map(fsum, terms))) + (k == 0) * d * (d - 1) * np.log(np.pi) / 4
    size = abs(want) + (k < 2) * d
    got = sf.derivative(sf.multigammaln, k)(a, d)
    assert np.all(abs(got - want) <= (4 + k) * np.finfo(dtype).eps * size)


def test_a_pair_of_terms_whose_doubled_argument_overflows(dtype):
    a = np.finfo(dtype).max / np.array(1.5, dtype)
    assert_allclose(sf.multidigamma(a, 4), 4 * np.log(a), rtol=1e-6)


def test_a_huge_traced_d_takes_bounded_work(x64):
    """Barnes' function gives the sum: log G(x + n) - log G(x) is that of gammaln(x + j) over j < n."""
    a, d = 1e12, 3 * 10**9

    def log_g(z):  # DLMF 5.17.5, less its constant
        return ((z - 1) ** 2 / 2 - mp.one / 12) * mp.log(z - 1) - 3 * (z - 1) ** 2 / 4 + z * mp.log(2 * mp.pi) / 2

    with mp.workdps(50):
        sums = sum(log_g(top) - log_g(top - d // 2) for top in (mp.mpf(a) + 1, mp.mpf(a) + 0.5))
        assert_allclose(jit(sf.multigammaln)(a, float(d)), float(sums + d * (d - 1) * mp.log(mp.pi) / 4), rtol=1e-15)


@given(st.integers(-30 * 64, 30 * 64).filter(lambda i: i % 64))
def test_recurrences(sixty_fourths):
    x = sixty_fourths / 64
    for k, step in enumerate([np.log(abs(x)), 1 / x, -1 / x**2, 2 / x**3]):
        low, high = np.asarray(sf.derivative(sf.gammaln, k)(jnp.array([x, x + 1])), float)
        assert abs(high - low - step) < 2e-6 * (abs(low) + abs(high) + 4)
