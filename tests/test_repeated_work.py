"""XLA works a cheap value out again in each use, and the copies can differ by a rounding. No result may jump."""

from functools import partial

import jax
import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose

import safefuncs as sf
from safefuncs.scipy import stats

ROOT_2 = 2**0.5

# Where a kernel changes its region or its exponent.
SEAMS = {
    "slope of hypot": (lambda x: sf.derivative(sf.hypot, 1)(x, 0.3), [0.5, 1, 2]),
    "slope of arctan2": (lambda y: sf.derivative(sf.arctan2, 1)(y, 0.3), [0.5, 1, 2]),
    "entr": (sf.entr, [ROOT_2 / 2, ROOT_2]),
    "logcosh": (sf.logcosh, [1]),
    "gammaln": (sf.gammaln, [0.75, 8 * ROOT_2]),
    "spence": (sf.spence, [0.5, 2]),
    "poisson": (partial(stats.poisson.logpmf, 8), [4 * ROOT_2, 8 * ROOT_2]),
    "gamma": (partial(stats.gamma.logpdf, 1.3), [0.75, 2]),
}


@pytest.mark.parametrize("name", SEAMS)
def test_an_argument_that_is_a_sum_of_reused_products(name):
    """Which product joins the sum as an FMA depends on which one the rest of a fusion needs."""
    f, seams = SEAMS[name]
    rng = np.random.default_rng(0)
    x = rng.choice(seams, 4096)
    share, b, c = rng.uniform(0.5, 0.9, (3, x.size)).astype("float32")
    a = (share * x).astype("float32")
    d = ((x - a.astype(float) * b) / c).astype("float32")

    def uses(a, b, c, d):
        p, q = a * b, c * d
        result = f(p + q)
        return result * p, result * q, result * (p + 2 * q), result + a

    want = np.asarray(f(x.astype("float32")))
    for got, factor in zip(jax.jit(uses)(a, b, c, d), (a * b, c * d, a * b + 2 * c * d)):
        assert_allclose(got / factor, want, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("order", [2, 3])
def test_a_recurrence_that_is_rescaled_beside_a_power_of_two(order):
    """L_2 has its minimum of -1 at x = 2, so thousands of floats there give it within a rounding of that."""
    x = np.linspace(1.999, 2.001, 4001, dtype="float32")
    got = jax.jit(lambda n, x: sf.derivative(sf.eval_laguerre, order, 1)(n, x, n_max=12))(10, x)
    assert_allclose(got, (-1) ** order * scipy.special.eval_genlaguerre(10 - order, order, x.astype(float)), rtol=1e-5)
