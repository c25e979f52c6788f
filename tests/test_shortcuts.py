"""The shorter kernels that a CPU takes for a long array of ordinary arguments."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from bench.workers import BY_LABEL
from safefuncs._core.skipping import WORTH_COMPILING, by_shortcut
from safefuncs._definitions.precision import mp
from safefuncs._validation.measure import Sample, nested_grad
from tests.test_accuracy import assert_within_bound

LIKE_CUDA = "config.getoption('like_cuda')"
REFLECTING = ["betaln", "log_poch", *(pytest.param(name, marks=pytest.mark.slow) for name in ("beta", "poch"))]


@pytest.mark.skipif(LIKE_CUDA, reason="an accelerator takes no shortcut")
@pytest.mark.parametrize("size", [10, 4097, 70_001])
def test_a_shortcut_is_taken_only_if_every_element_fits(size):
    def route(x):
        return by_shortcut(x > 0, lambda: x, lambda: -x, fewest=11)

    mapped, x = jax.jit(jax.vmap(route)), np.ones(size, "float32")
    assert_array_equal(mapped(x), x if size > 10 else -x)
    for place in (0, size // 2, -1):
        odd = jnp.asarray(x).at[place].set(np.nan)
        assert_array_equal(mapped(odd), -odd)


@pytest.mark.parametrize("label", REFLECTING)
def test_long_arrays_of_positive_arguments(label, dtype, pytestconfig):
    spec = BY_LABEL[label]
    sample = Sample(spec, dtype, *map(pytestconfig.getoption, ("points", "seed")), order=2)
    sample = sample.subset(((sample.points > 1e-6) & (sample.points < 1e6)).all(axis=1))
    count = len(sample.points)
    args = np.resize(sample.points, (WORTH_COMPILING, 2)).T
    for orders in sample.wanted:
        got = jax.jit(jax.vmap(nested_grad(spec.function(), orders)))(*args)
        assert_within_bound(spec, sample.cells(orders, np.asarray(got)[:count]))


@pytest.mark.parametrize("f", [sf.betaln, sf.poch], ids=lambda f: f.__name__)
def test_one_argument_that_needs_reflection_in_a_long_array(f):
    a = np.full(WORTH_COMPILING, 1.5, "float32")
    a[-1] = -2.25
    assert_allclose(f(a, 0.5)[-2:], f(a[-2:], 0.5), rtol=1e-6)


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_the_derivatives_of_cosm1_keep_their_digits_beside_each_zero(k, x64):
    rng = np.random.default_rng(k)
    x = np.concatenate([[0, 1e-300], rng.uniform(-9, 9, 99), np.rint(10 ** rng.uniform(0, 5.8, 99)) * (np.pi / 2)])
    with mp.workdps(50):
        want = [float((-1) ** ((k + 1) // 2) * (mp.sin if k % 2 else mp.cos)(point)) for point in x]
    for last in (1.0, 1e20):
        got = sf.derivative(sf.cosm1, k)(np.append(np.resize(x, WORTH_COMPILING), last))
        assert_allclose(got[: len(x)], want, rtol=3 * np.finfo(float).eps)
