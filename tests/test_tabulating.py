"""Kernels that a CPU reads from a table, for a long array beside scalar parameters."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._core.skipping import only_where
from safefuncs._core.tabulating import WORTH_A_TABLE, WORTH_A_TAIL_TABLE, tail_table
from safefuncs._core.tower import CostlyTower, TabulatedTower, forward_partial
from safefuncs._validation.measure import Sample, error_in_units
from safefuncs._validation.specs import SPECS
from tests.meshes import cpu_mesh
from tests.test_accuracy import assert_within_bound
from tests.wrappers import WRAPPERS

BY_LABEL = {spec.label: spec for spec in (*WRAPPERS, *SPECS)}
BESSEL = ["kv", "kve", "log_kv", "iv", "ive", "log_iv", "iv_ratio", "log_hyp0f1"]
OTHERS = [*BESSEL, "gammaincinv", "gammainccinv"]
LABELS = [
    pytest.param("matern", marks=pytest.mark.slow),
    *(pytest.param(label, marks=pytest.mark.thorough) for label in OTHERS),
]
SPREAD = np.geomspace(1e-9, 1e6, WORTH_A_TABLE)


@TabulatedTower
def kinked(orders, place, x):
    return jnp.sqrt(abs(x - place))


def test_a_table_is_read_only_on_a_cpu_and_for_a_long_array_beside_scalars(on_a_cpu):
    def is_read(place, x):
        return "gather" in jax.jit(kinked).lower(place, x).as_text()

    assert is_read(1.0, SPREAD) == on_a_cpu
    assert not is_read(1.0, SPREAD[1:])
    assert not is_read(SPREAD, SPREAD)
    assert not is_read(SPREAD, 1.0)


def test_the_kernel_takes_over_where_the_table_fails(dtype):
    edges = [0, -0.0, -2, np.inf, -np.inf, np.nan, 2.0**-24, 2.0**16, *np.nextafter([2.0**-24, 2.0**16], 0)]
    x = np.concatenate([edges, SPREAD, np.linspace(1, 1.5, 9999)]).astype(dtype)
    for place in np.array([-1, 0, 1.2345, np.nan, np.inf], dtype):
        with np.errstate(invalid="ignore"):
            want = np.sqrt(abs(x.astype(float) - float(place)))
        assert_allclose(jax.jit(kinked)(place, x), want, rtol=32 * np.finfo(dtype).eps)


@pytest.mark.parametrize("rate", [-1.0, 1.0])
def test_a_steep_function_from_underflow_to_overflow(rate, dtype):
    info, steep = np.finfo(dtype), TabulatedTower(lambda _, rate, x: jnp.exp(rate * x))
    x = np.linspace(0, -np.log(info.tiny) - 0.1, WORTH_A_TABLE).astype(dtype)
    got = jax.jit(steep)(np.array(rate, dtype), x) / np.exp(rate * x.astype(float)).astype(dtype)
    assert np.all(abs(got - 1) <= info.eps * (4 + 2 * x))


def test_a_mirrored_table_keeps_its_digits_at_both_ends(dtype):
    near = np.geomspace(1e-9, 0.5, WORTH_A_TABLE // 2)
    x = np.concatenate([[0, 1, 1.5, -1, np.inf, np.nan], near, 1 - near]).astype(dtype)
    arch = TabulatedTower(lambda _, height, x: height * jnp.sqrt(x * (1 - x)), mirrored=True)
    with np.errstate(invalid="ignore"):
        want = 3 * np.sqrt(x.astype(float) * (1 - x.astype(float)))
    assert_allclose(jax.jit(arch)(np.array(3, dtype), x), want, rtol=8 * np.finfo(dtype).eps)


def laplace_tail(centre, x):
    half = 0.5 * jnp.exp(-abs(x - centre))
    return jnp.where(x < 0, jnp.nan, jnp.where(x > centre, -half, half))


def about(centre):
    reach = -np.log(np.finfo(centre.dtype).tiny)
    return jnp.maximum(centre - reach, 0), centre + reach


@pytest.mark.parametrize("upper", [False, True])
def test_a_tail_is_read_from_its_table_wherever_its_window_lies(upper, dtype, on_a_cpu):
    if not on_a_cpu:
        pytest.skip("only a CPU reads a table")
    table = tail_table(laplace_tail, upper, window=about, costly=True)
    f, info = jax.jit(CostlyTower(lambda *_: pytest.fail("the kernel is not needed"), table=table)), np.finfo(dtype)
    for centre in np.array([0, 3.3, 2000.7, 3e5, 1e30], dtype):
        edges = [0, 1e-30, info.max, np.inf, np.nan]
        x = np.append(centre + np.linspace(-800, 800, WORTH_A_TABLE), edges).astype(dtype)
        distance = x.astype(float) - float(centre)
        half = 0.5 * np.exp(-abs(distance))
        want = np.where(x < 0, np.nan, np.where((distance > 0) == upper, half, 1 - half))
        got = np.asarray(f(centre, x))
        assert_array_equal(np.isnan(got), np.isnan(want))
        roundings = 40 + 2 * np.minimum(abs(distance), 800) * (want < 0.5)
        assert np.nanmax(abs(got - want) / (info.eps * roundings * want + 2 * info.tiny)) <= 1


@pytest.mark.parametrize("shape", [(513,), (7, 1000)])
def test_only_the_needed_elements_are_updated(shape):
    x, chance = jnp.arange(np.prod(shape), dtype="float32").reshape(shape), np.random.default_rng(0).random(shape)
    update = jax.jit(lambda needed: only_where(needed, lambda _, some, before: 2 * some + before, x, -x))
    for needed in (chance < 0, chance < 0.003, chance < 0.5, chance < 1, x % 32 == 31, x == 0, x == x.max()):
        assert_array_equal(update(needed), np.where(needed, x, -x))


def test_a_table_keeps_the_shape_and_sees_a_mapped_axis():
    x = SPREAD.astype("float32").reshape(256, -1)
    assert_allclose(jax.jit(kinked)(-np.ones((1, 1, 1), "float32"), x), np.sqrt(x + 1)[None], rtol=1e-6, strict=True)
    assert_allclose(jax.jit(jax.vmap(kinked, (None, 0)))(-1.0, x), np.sqrt(x + 1), rtol=1e-6)


def test_a_table_under_strict_promotion(x64):
    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
        got = jax.jit(kinked)(np.float32(-1), SPREAD.astype("float32"))
    assert_allclose(got, np.sqrt(SPREAD + 1).astype("float32"), rtol=1e-6, strict=True)


@pytest.mark.parametrize("style", ["Explicit", "shard_map"])
def test_a_sharded_array_beside_a_scalar(style):
    x, split = np.tile(SPREAD.astype("float32"), 4), PartitionSpec("i")
    mesh = cpu_mesh(4, kind=getattr(AxisType, style, AxisType.Auto))
    with jax.set_mesh(mesh):
        f = partial(kinked, -1.0)
        f = jax.shard_map(f, in_specs=split, out_specs=split) if style == "shard_map" else f
        assert_allclose(jax.jit(f)(jax.device_put(x, NamedSharding(mesh, split))), np.sqrt(x + 1), rtol=1e-6)


@pytest.mark.parametrize("label", LABELS)
def test_tables_are_within_the_bound(label, dtype, pytestconfig):
    spec = BY_LABEL[label]
    sample = Sample(spec, dtype, *map(pytestconfig.getoption, ("points", "seed")), 1)
    for orders in sample.wanted:
        f = jax.jit(partial(forward_partial, spec.function(), orders))
        got = np.array([f(first, np.full(WORTH_A_TABLE, x))[0] for first, x in sample.points])
        assert_within_bound(spec, sample.cells(orders, got))


@pytest.mark.thorough
@pytest.mark.parametrize("label", ["matern", *OTHERS])
@pytest.mark.parametrize("orders", [(0, 0), (1, 0), (0, 1), (2, 0)], ids=str)
def test_every_float32_piece_against_float64(label, orders):
    spec, x = BY_LABEL[label], SPREAD.astype("float32")
    f = jax.jit(partial(forward_partial, spec.function(), orders))
    for first in np.float32([0.05, 0.5, 1, 2.3, 20, 300]):
        got = np.asarray(f(first, x), float)
        with jax.enable_x64(True):
            a, b = np.full(x.shape, float(first)), x.astype(float)
            want, *nudged = (np.asarray(f(*args)) for args in [(a, b), (a * (1 + 2**-23), b), (a, b * (1 - 2**-23))])
        assert_array_equal(np.isnan(got), np.isnan(want))
        keep = np.isfinite([want, *nudged]).all(0)
        moved = sum(abs(other[keep] - want[keep]) for other in nudged)
        assert error_in_units(got[keep], want[keep], moved, "float32", sum(orders)).max() <= spec.limit(sum(orders))


GAMMA_SHAPES = [(a,) for a in (1e-20, 0.01, 1, 3.5, 200, 1e7, 1e30, 0, np.inf, -1)]
BETA_SHAPES = [(2.5, 4), (3, 0.2), (1e-5, 1e-3), (1e4, 3e4), (1e6, 2), (0.5, 1e9), (0, 1), (np.inf, 1), (0, 0)]
TAILS = [
    *(pytest.param(label, marks=pytest.mark.slow) for label in ("gammaincc", "betainc")),
    *(
        pytest.param(label, marks=pytest.mark.thorough)
        for label in ("gammainc", "betaincc", "betaincinv", "betainccinv")
    ),
]


def across(shapes, dtype):
    """Points in the body of a gamma or beta distribution, in its tails, and at and beyond its ends."""
    a, *b = (shape if 0 < shape < np.inf else 1.0 for shape in shapes)
    near, deviations = np.geomspace(1e-12, 1, 2000), np.linspace(-6, 6, 2000) ** 3 / 5
    mean = a / (a + b[0]) if b else a
    spread = np.sqrt(mean * (1 - mean) / (a + b[0] + 1) if b else a)
    edges = [0, -0.0, 0.5, 1, 1.5, -1, np.inf, np.nan, np.finfo(dtype).tiny, np.finfo(dtype).max]
    return np.concatenate([edges, near, 1 - near if b else 1e6 * near, mean + spread * deviations]).astype(dtype)


@pytest.mark.parametrize("label", TAILS)
def test_a_tabulated_tail_against_the_float64_kernel(label, dtype):
    f, limit = jax.jit(getattr(sf, label)), BY_LABEL["betainc"].limit(0)
    for shapes in np.array(GAMMA_SHAPES if "gamma" in label else BETA_SHAPES, dtype):
        x = across(shapes.tolist(), dtype)
        got = np.asarray(f(*shapes, np.resize(x, WORTH_A_TAIL_TABLE(x))), float)[: len(x)]
        with jax.enable_x64(True):
            args = np.array(np.broadcast_arrays(*shapes, x), float)
            nudges = [1, *(1 - 64 * float(np.finfo(dtype).eps) * np.eye(len(args))[..., None])]
            want, *nudged = (np.asarray(f(*args * nudge)) for nudge in nudges)
        assert_array_equal(np.isnan(got), np.isnan(want))
        keep = np.isfinite([want, *nudged]).all(0)
        moved = sum(abs(other[keep] - want[keep]) for other in nudged) / 64
        assert error_in_units(got[keep], want[keep], moved, dtype, 0).max(initial=0) <= limit


@pytest.mark.slow
def test_a_tabulated_distribution_function_never_falls():
    x = np.linspace(0, 40, WORTH_A_TAIL_TABLE.single, dtype="float32")
    probability = np.asarray(jax.jit(sf.gammainc)(3.5, x))
    assert np.diff(probability).min() == 0 and probability[0] == 0 and probability[-1] == 1


@pytest.mark.slow
def test_the_diagonal_of_a_large_gram_matrix():
    points = np.linspace(0, 9, 256, dtype="float32")
    r2 = (points[:, None] - points) ** 2
    gram, slope = jax.jit(lambda nu: jax.jvp(lambda nu: sf.matern(nu, r2), (nu,), (1.0,)))(1.5)
    assert_array_equal([np.diag(gram) - 1, np.diag(slope)], 0)
    z = np.sqrt(3 * r2.astype(float))
    assert_allclose(gram, (1 + z) * np.exp(-z), rtol=4e-6)
