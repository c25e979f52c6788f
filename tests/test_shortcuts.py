"""The kernels that a CPU takes only for a long array."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from bench.workers import BY_LABEL
from safefuncs._core.decay import WORTH_A_POLYNOMIAL
from safefuncs._core.skipping import WORTH_COMPILING, by_shortcut
from safefuncs._definitions.precision import mp
from safefuncs._validation.measure import Sample, nested_grad
from safefuncs._validation.sampling import exactly
from tests.test_accuracy import assert_within_bound

REFLECTING = ["betaln", "log_poch", *(pytest.param(name, marks=pytest.mark.slow) for name in ("beta", "poch"))]
DECAYING = ["gelu", "mish", "expit", "softplus", "logcosh", "log1mexp", "logaddexp", "inv_exprel", "langevin"]
MOVED = ["softplus", "comb", "airy[Ai]", "jn[n=7]", "eval_legendre[n=41]", "gammainc"]


def check_in_a_long_array(sample, size):
    spec, (count, arity) = sample.spec, sample.points.shape
    args = np.resize(sample.points, (size, arity)).T
    for orders in sample.wanted:
        got = jax.jit(jax.vmap(nested_grad(spec.function(), orders)))(*args)
        assert_within_bound(spec, sample.cells(orders, np.asarray(got)[:count]))


@pytest.mark.parametrize("size", [10, 4097, 70_001])
def test_a_shortcut_is_taken_only_on_a_cpu_and_if_every_element_fits(size, on_a_cpu):
    def route(x):
        return by_shortcut(x > 0, lambda: x, lambda: -x, fewest=11)

    mapped, x = jax.jit(jax.vmap(route)), np.ones(size, "float32")
    assert_array_equal(mapped(x), x if on_a_cpu and size > 10 else -x)
    for place in (0, size // 2, -1):
        odd = jnp.asarray(x).at[place].set(np.nan)
        assert_array_equal(mapped(odd), -odd)


@pytest.mark.parametrize("label", REFLECTING)
def test_long_arrays_of_positive_arguments(label, dtype, pytestconfig):
    sample = Sample(BY_LABEL[label], dtype, *map(pytestconfig.getoption, ("points", "seed")), order=2)
    sample = sample.subset(((sample.points > 1e-6) & (sample.points < 1e6)).all(axis=1))
    check_in_a_long_array(sample, WORTH_COMPILING)


@pytest.mark.parametrize("label", ["silu", "tanh", *(pytest.param(name, marks=pytest.mark.slow) for name in DECAYING)])
def test_long_arrays_that_take_our_own_exponential(label, dtype, pytestconfig):
    sample = Sample(BY_LABEL[label], dtype, *map(pytestconfig.getoption, ("points", "seed")), order=2)
    check_in_a_long_array(sample, WORTH_A_POLYNOMIAL)


@pytest.mark.parametrize("label", ["gamma", *(pytest.param(name, marks=pytest.mark.slow) for name in MOVED)])
def test_an_odd_length_keeps_the_bound(label, pytestconfig):
    sample = Sample(BY_LABEL[label], "float32", *map(pytestconfig.getoption, ("points", "seed")), order=1)
    check_in_a_long_array(sample, 2049)


@pytest.mark.parametrize("size", [1, WORTH_A_POLYNOMIAL])
def test_silu_from_where_its_gate_is_lost_to_where_it_underflows(size, dtype):
    info = np.finfo(dtype)
    x = np.linspace(np.log(info.tiny) - 4, -30, 1001).astype(dtype)
    with mp.workdps(40):
        gates = [1 / (1 + mp.exp(-float(point))) for point in x]
        want = np.array([[float(t * s), float(s * (1 + t * (1 - s)))] for t, s in zip(x.tolist(), gates)]).T
    far = np.array([-np.inf, info.min, -1e4, -800], dtype)
    got = np.array(jax.jit(jax.vmap(jax.value_and_grad(sf.silu)))(np.resize([*far, *x], max(size, 1005))))
    assert_array_equal(got[:, :4], 0)
    assert_allclose(got[:, 4:1005], want, rtol=4 * info.eps)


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


@pytest.mark.parametrize("name", ["gammainc", "gammaincc"])
def test_a_modest_scalar_shape_takes_the_gamma_fraction_alone(name, x64):
    x = np.append(np.linspace(0, 60, WORTH_COMPILING), [2.499, 2.5, 9.999, 10, 1e-20, 1e300, np.inf, -1, np.nan])
    f = jax.jit(getattr(sf, name))
    for a in np.array([2.4, 2.5, 3.5, 10, 10.1, np.nan]):
        assert_allclose(f(a, x), f(np.full_like(x, a), x), rtol=2e-14)


@pytest.mark.parametrize("name", ["betainc", "betaincc"])
def test_modest_scalar_shapes_take_the_beta_fraction_alone(name, dtype):
    spec = BY_LABEL[name]
    pairs = [(0.1, 0.5), (0.1, 12.7), (0.1, 13), (0.09, 3), (0.5, 0.5), (0.5, 17.7), (0.45, 3), (1, 24), (1, 25)]
    f = jax.jit(getattr(sf, name))
    for a, b in pairs + [pair[::-1] for pair in pairs]:
        meeting = (a + 1) / (a + b + 2)  # where the fraction is slowest
        region = exactly(*[a] * 5), exactly(*[b] * 5), exactly(1e-9, 0.999 * meeting, 1.001 * meeting, 0.5, 0.999)
        sample = Sample(replace(spec, regions={"modest": region}), dtype, 5, 0, 0)
        got = np.array([f(*point[:2], np.full(2, point[2]))[0] for point in sample.points])
        assert_within_bound(spec, sample.cells((0, 0, 0), got))


@pytest.mark.parametrize(("name", "kind"), [("ellipk", float), ("airye", float), ("airy", complex)])
def test_no_reciprocal_root_keeps_a_float64_kernel_from_vectorising(name, kind, x64):
    assert "rsqrt" not in jax.jit(getattr(sf, name)).lower(np.ones(8, kind)).compile().as_text()


@pytest.mark.slow
def test_yv_of_a_long_array_beside_a_scalar_order(x64):
    x, f = np.linspace(0.01, 5, WORTH_COMPILING), jax.jit(sf.yv)
    for v in np.array([0, 0.3, 2.5, 7]):
        want = [float(mp.bessely(v, each)) for each in x[::200]]
        assert_allclose(f(v, x)[::200], want, rtol=4e-15, atol=4e-15)
