"""Special values, limits and identities of the incomplete beta family. Accuracy is in test_accuracy.py."""

from dataclasses import replace
from itertools import product
from math import pi

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from bench.workers import BY_LABEL
from safefuncs._definitions.incomplete_beta import student_tails, tails
from safefuncs._definitions.precision import mp
from safefuncs._validation.measure import Sample, nested_grad
from safefuncs._validation.reference import partials
from safefuncs._validation.sampling import exactly
from tests.test_accuracy import assert_within_bound
from tests.unoptimised import unoptimised as unoptimised

EPS = float(np.finfo("float32").eps)
SHAPES = st.floats(-3, 6).map(lambda power: float(np.float32(10**power)))
FRACTIONS = st.integers(1, 2**20 - 1).map(lambda n: n / 2**20)


def check(f, orders, rows, rtol=1e-5):
    """Each row holds the arguments, then the expected partial."""
    *args, want = np.array(rows, "float32").T
    quick = jax.jit(jax.vmap(nested_grad(f, orders)), compiler_options={"xla_backend_optimization_level": 0})
    assert_allclose(quick(*args), want, rtol=rtol)


def test_ends_and_degenerate_shapes():
    inside = [(2, 3, 0, 0), (2, 3, 1, 1), (0.1, 0.2, 0, 0), (0.1, 0.2, 1, 1), (2e-38, 2e-38, 0.25, 0.5)]
    steps = [(0, 2, 0.3, 1), (0, 2, 0, 0), (2, 0, 0.3, 0), (2, 0, 1, 1), (inf, 2, 0.3, 0), (2, inf, 0.3, 1)]
    outside = [(2, 3, 1.5, nan), (2, 3, -0.1, nan), (-1, 3, 0.5, nan), (0, 0, 0.5, nan), (inf, inf, 0.5, nan)]
    rows = np.array([*inside, *steps, *outside, (nan, 1, 0, nan), (3e38, 3e38, 0.5, 0.5), (1e30, 3e30, 0.26, 1)])
    check(sf.betainc, (0, 0, 0), rows)
    check(sf.betaincc, (0, 0, 0), np.c_[rows[:, :3], 1 - rows[:, 3]])
    with np.errstate(divide="ignore"):
        check(sf.log_betainc, (0, 0, 0), np.c_[rows[:, :3], np.log(rows[:, 3])])


def test_derivatives_in_x_are_their_limits_at_the_ends():
    check(sf.betainc, (0, 0, 1), [(1, 3, 0, 3), (2, 3, 0, 0), (0.5, 3, 0, inf), (4, 1, 1, 4), (2, 3, 2, nan)])
    check(sf.betainc, (0, 0, 2), [(1, 3, 0, -6), (2, 3, 0, 12), (1.5, 3, 0, inf), (0.5, 3, 0, -inf), (3, 2, 1, -12)])
    check(sf.betainc, (0, 0, 3), [(1, 3, 1e-30, 6), (1, 3, 1e-5, 6), (2, 3, 0, -48)])
    check(sf.betainc, (1, 0, 1), [(1, 3, 0, -inf), (2, 3, 0, 0), (4, 1, 1, 1)])
    check(sf.log_betainc, (0, 0, 1), [(2, 3, 0, inf), (4, 1, 1, 4), (2, 3, 1, 0), (1000, 1, 1e-30, 1e33)])


@pytest.mark.slow
def test_a_whole_hessian_has_the_limits_of_its_separate_partials():
    shapes = [0, 1e-20, 0.5, 1, 2, 3, 40, inf, nan]
    points = np.float32(list(product(shapes, shapes, [0, 1e-12, 0.25, 1, 2])))
    hessian = np.array(jax.jit(jax.vmap(jax.hessian(sf.betainc, (0, 1, 2))))(*points.T))
    # Inside the domain a partial can be far under one unit of error, so mpmath is the judge there.
    inside = np.all((points > 0) & (points < [inf, inf, 1]), axis=1)
    inside &= points[:, :2].max(axis=1) > 1e-19  # beside two tiny shapes the partials overflow
    regions = {str(point): tuple(map(exactly, point)) for point in points[inside].tolist()}
    sample = Sample(replace(BY_LABEL["betainc"], regions=regions), "float32", 1, order=2)
    for i, j in (0, 0), (1, 1), (0, 2), (1, 2), (2, 2):
        orders = tuple((i == axis) + (j == axis) for axis in range(3))
        assert_within_bound(sample.spec, sample.cells(orders, hessian[i, j, inside]))
        separate = jax.jit(jax.vmap(nested_grad(sf.betainc, orders)))(*points[~inside].T)
        assert_allclose(hessian[i, j, ~inside], separate, 1e-4, 1e-30)


def test_density_outlives_the_underflow_of_the_power():
    check(sf.betainc, (0, 0, 1), [(2, 1, 1e-30, 2e-30), (0.01, 1, 1e-30, 0.01 * 1e-30**-0.99)], rtol=2e-5)


def test_slope_in_a_shape_at_zero_and_where_the_fraction_ends():
    # betainc(1, b, x) is 1 - (1 - x)^b.
    rows = [(1, b, x, -((1 - x) ** b) * np.log1p(-x)) for b in (0, 1, 2, 3) for x in (0.125, 0.5, 0.9375)]
    check(sf.betainc, (0, 1, 0), [*rows, (2, 3, 0, 0), (2, 3, 1, 0), (inf, 3, 0.5, 0), (2, -3, 0.5, nan)])


def test_mixed_partial_of_the_log_for_a_tiny_shape():
    # The tail is b times a function of a and x, so the 1 / b in its slope has to drop out.
    def exact(a, b, x):
        return mp.log(tails(a, b, x, 1 - x)[0])

    points = [(0.0078125, 2.0**-21, 0.96875), (10.5, 2.0**-21, 1 - 2.0**-9)]
    check(sf.log_betainc, (0, 1, 1), [(*p, partials(exact, p, 2)[0, 1, 1]) for p in points], rtol=1e-4)


def test_huge_shapes_keep_their_digits_near_the_mean():
    a, b = 2.0**36, 3 * 2.0**36
    x = 0.25 + 2.0**-22 * np.arange(-20, 21, 4)
    w = (x - 0.25) / np.sqrt(3 / 16 / (a + b + 1))
    skewness = 2 * (b - a) / np.sqrt((a + b) * a * b)
    edgeworth = [float(mp.ncdf(z) - skewness / 6 * (z * z - 1) * mp.npdf(z)) for z in w]
    check(sf.betainc, (0, 0, 0), [(a, b, *pair) for pair in zip(x, edgeworth)], rtol=100 * EPS)


def test_student_special_values():
    normal = float(mp.ncdf(-3))
    ends = [(3, 0, 0.5), (3, -inf, 0), (3, inf, 1), (inf, -inf, 0), (inf, 1e30, 1), (2e-38, inf, 1)]
    check(sf.stdtr, (0, 0), [*ends, (inf, -3, normal), (1, -1e30, 1e-30 / pi), (0, 1, nan), (-1, 1, nan)], 2e-5)
    check(sf.stdtr, (0, 1), [(4, 0, 0.375), (1, 0, 1 / pi), (3, inf, 0), (-1, 0, nan)])
    check(sf.log_stdtr, (0, 0), [(3, -inf, -inf), (3, inf, 0), (inf, -1e10, -5e19), (1, 1e20, -1e-20 / pi)], 2e-5)
    check(sf.log_stdtr, (0, 1), [(3, -inf, 0), (3, -1e30, 3e-30), (inf, -1e30, 1e30), (1, 0, 2 / pi)])


def test_student_slope_in_df_at_its_extremes():
    points = [(2.0**-33, -(2.0**-14)), (2.0**30, -2.5), (2.0**30, 0.5), (3, 2.0**-80)]
    rows = [(*p, partials(lambda df, t: student_tails(df, t)[0], p, 1)[1, 0]) for p in points]
    check(sf.stdtr, (1, 0), [*rows, (inf, 1, 0), (3, 0, 0), (3, inf, 0)])


def test_quantile_special_values():
    ends = [(2, 3, 0, 0), (2, 3, 1, 1), (0, 3, 0.5, 0), (inf, 3, 0.5, 1), (2, 3, 1.5, nan), (-1, 3, 0.5, nan)]
    check(sf.betaincinv, (0, 0, 0), [*ends, (1e30, 3e30, 0.01, 0.25), (0.5, 1, 1e-30, 0), (1, 1e30, 0.5, 6.931472e-31)])
    # betaincinv(a, 1, p) is p^(1 / a).
    check(sf.betaincinv, (0, 0, 1), [(1, 4, 0, 0.25), (2, 1, 0, inf), (0.5, 1, 0, 0), (0.5, 1, 1e-30, 2e-30)], 5e-5)
    check(sf.betaincinv, (0, 0, 2), [(1, 4, 0, 3 / 16), (4, 1, 1, -3 / 16), (0.5, 1, 0, 2), (2, 1, 0, -inf)], 5e-5)
    ends = [(3, 0, -inf), (3, 1, inf), (inf, 1, inf), (3, 0.5, 0), (0, 0.3, nan), (3, -0.1, nan), (0.01, 0.1, -inf)]
    check(sf.stdtrit, (0, 0), [*ends, (1, 0.75, 1), (inf, 0.975, 1.959964), (1, 0.5 + 2**-24, pi * 2**-24)])
    check(sf.stdtrit, (0, 1), [(1, 0.5, pi), (1, 0.25, 2 * pi), (3, 0, inf), (3, 1, inf)])


def test_third_order_in_df():
    points = [(2.5, -3.0), (7.0, 0.75)]
    rows = [(*p, partials(lambda df, t: student_tails(df, t)[0], p, 3)[3, 0]) for p in points]
    check(sf.derivative(sf.stdtr, 3), (0, 0), rows, rtol=1e-4)


def test_scalar_shapes_agree_with_arrays():
    x = jnp.linspace(0, 1, 9)
    assert_allclose(sf.betainc(2.0, 3.0, x), x**2 * (6 - 8 * x + 3 * x**2), rtol=2e-6)


def test_complex_arguments_are_refused():
    with pytest.raises(TypeError, match="betainc: x must be real"):
        sf.betainc(1.0, 2.0, 0.5j)


@given(SHAPES, SHAPES, FRACTIONS)
def test_reflection(a, b, x):
    lower, mirrored = sf.betainc(a, b, x), sf.betainc(b, a, 1 - x)
    assert 0 <= lower <= 1
    assert_allclose(lower + mirrored, 1, atol=16 * EPS)


@given(SHAPES, SHAPES, FRACTIONS)
def test_recurrence(a, b, x):
    """DLMF 8.17.13, with shapes for which adding 1 is exact."""
    a, b = (max(round(shape * 8), 1) / 8 for shape in (a, b))
    mixed = a * float(sf.betainc(a + 1, b, x)) + b * float(sf.betainc(a, b + 1, x))
    assert_allclose(sf.betainc(a, b, x), mixed / (a + b), rtol=300 * EPS, atol=1e-35)


@given(SHAPES, SHAPES, FRACTIONS)
def test_quantile_brackets_its_probability(a, b, p):
    x = float(sf.betaincinv(a, b, p))
    below, above = x * (1 - 8 * EPS), min(x * (1 + 8 * EPS) + 1e-37, 1.0)
    assert sf.betainc(a, b, below) <= p * (1 + 1e-5)
    assert sf.betainc(a, b, above) >= p * (1 - 1e-5)


def test_student_quantile_is_odd():
    p = np.array([2.0**-20, 0.125, 0.4375], "float32")
    assert_array_equal(sf.stdtrit(2.5, p), -sf.stdtrit(2.5, 1 - p))


def test_third_mixed_partial_of_the_log_of_students_distribution():
    points = [(1.0, 0.0625), (0.03125, 200.0), (5.0, -1.0)]
    want = [float(partials(lambda df, t: mp.log(student_tails(df, t)[0]), point, 3)[1, 2]) for point in points]
    assert_allclose(jax.vmap(nested_grad(sf.log_stdtr, (1, 2)))(*np.float32(points).T), want, rtol=1e-4)


def test_log_betaincc_at_the_edges():
    a, b, x, want = np.transpose(
        [
            (2, 3, 0, 0),
            (2, 3, 1, -np.inf),
            (np.inf, 3, 0.5, 0),
            (2, np.inf, 0.5, -np.inf),
            (2, np.inf, 0, 0),
            (0, 3, 0.5, -np.inf),
            (2, 0, 0.5, 0),
            (-1, 3, 0.5, np.nan),
            (2, 3, 1.5, np.nan),
        ]
    )
    np.testing.assert_array_equal(sf.log_betaincc(a, b, x), want)
