import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import grad, jacfwd
from jax.sharding import AxisType, NamedSharding, PartitionSpec as P
from numpy import inf, nan
from numpy.testing import assert_array_equal

import safefuncs as sf
from safefuncs._core.strong_zero import times
from tests.meshes import cpu_mesh


def test_only_a_zero_on_the_right_wins_in_the_value():
    x, y = jnp.array([nan, inf, -inf, 0, 0, 2]), jnp.array([0, 0, -0.0, inf, nan, 3])
    assert_array_equal(sf.multiply_no_nan(x, y), [0, 0, 0, nan, nan, 6])
    assert_array_equal(times(x, y), [0, 0, 0, 0, 0, 6])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("length", [2, 3, 8])
def test_many_short_rows_get_the_same_product(dtype, length):
    info = np.finfo(dtype)
    sizes = np.array([0, info.tiny, 0.3, 1, info.max, inf, nan], dtype)
    x, y = (np.tile(grid.ravel(), 48) for grid in np.meshgrid(*[np.r_[sizes, -sizes]] * 2))
    rows = np.stack([np.roll(y, 14 * i) for i in range(length)], axis=-1)
    with jax.enable_x64(dtype == "float64"):
        expected = np.stack([times(x, column) for column in rows.T], axis=-1)
        assert_array_equal(expected[(x[:, None] == 0) | (rows == 0)], 0)
        assert_array_equal(times(x[:, None], rows), expected)
        assert_array_equal(times(rows, x[:, None]), expected)


def test_zero_tangents_and_cotangents_win():
    assert grad(sf.multiply_no_nan)(nan, 0.0) == 0
    assert grad(lambda y: 0.0 * sf.multiply_no_nan(inf, y))(0.0) == 0
    assert jax.jvp(sf.multiply_no_nan, (1.0, 0.0), (inf, 0.0))[1] == 0


@pytest.mark.parametrize("modes", list(itertools.product([grad, jacfwd], repeat=3)))
def test_a_factor_that_is_zero_keeps_its_derivative(modes):
    def cube(x):
        return sf.multiply_no_nan(x * x, x)

    assert modes[0](modes[1](modes[2](cube)))(0.0) == 6


@pytest.mark.parametrize("shapes", [((), (2, 3)), ((3,), (2, 3)), ((2, 1), (1, 3)), ((1, 3), (2, 3)), ((2, 3), (2, 3))])
def test_broadcasts_and_batches_like_multiplication(shapes):
    x, y = (jnp.arange(1.0, 1 + np.prod(shape)).reshape(shape) for shape in shapes)

    def results(product):
        gradients = grad(lambda x, y: (product(x, y) ** 2).sum(), (0, 1))
        stacked = jnp.stack([x, 2 * x], axis=-1)
        return gradients(x, y), jax.vmap(gradients, (-1, None))(stacked, y), jacfwd(product, 1)(x, y)

    jax.tree.map(assert_array_equal, results(times), results(jnp.multiply))


def test_complex_factors():
    assert sf.multiply_no_nan(complex(nan, inf), 0j) == 0
    assert grad(lambda z: sf.multiply_no_nan(z, 2 + 3j), holomorphic=True)(1j) == 2 + 3j


@pytest.mark.parametrize("style", ["explicit", "shard_map"])
def test_gradient_in_a_replicated_factor_sums_over_the_shards(style):
    kind = AxisType.Explicit if style == "explicit" else AxisType.Auto
    mesh = cpu_mesh(4, kind=kind)
    product = sf.multiply_no_nan
    if style == "shard_map":
        product = jax.shard_map(product, mesh=mesh, in_specs=(P(), P("i")), out_specs=P("i"))
    with jax.set_mesh(mesh):
        y = jax.device_put(np.arange(8, dtype="float32"), NamedSharding(mesh, P("i")))
        in_x, in_y = jax.jit(grad(lambda x, y: product(x, y).sum(), (0, 1)))(3.0, y)
        mapped = jax.vmap(grad(sf.multiply_no_nan, (0, 1)), (None, 0))(jnp.float32(3), y)
    assert in_x == 28
    assert_array_equal(in_y, np.full(8, 3))
    assert_array_equal(mapped, [np.arange(8), np.full(8, 3)])
