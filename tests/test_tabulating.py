"""Kernels that a CPU reads from a table, for a long array beside scalar parameters."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._core.tabulating import WORTH_A_TABLE
from safefuncs._core.tower import TabulatedTower, forward_partial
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


def test_a_table_keeps_the_shape_and_sees_a_mapped_axis():
    x = SPREAD.astype("float32").reshape(256, -1)
    assert_allclose(jax.jit(kinked)(-np.ones((1, 1, 1), "float32"), x), np.sqrt(x + 1)[None], rtol=1e-6, strict=True)
    assert_allclose(jax.jit(jax.vmap(kinked, (None, 0)))(-1.0, x), np.sqrt(x + 1), rtol=1e-6)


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


@pytest.mark.slow
def test_the_diagonal_of_a_large_gram_matrix():
    points = np.linspace(0, 9, 256, dtype="float32")
    r2 = (points[:, None] - points) ** 2
    gram, slope = jax.jit(lambda nu: jax.jvp(lambda nu: sf.matern(nu, r2), (nu,), (1.0,)))(1.5)
    assert_array_equal([np.diag(gram) - 1, np.diag(slope)], 0)
    z = np.sqrt(3 * r2.astype(float))
    assert_allclose(gram, (1 + z) * np.exp(-z), rtol=4e-6)
