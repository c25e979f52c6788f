"""Kernels that take a long array in blocks or in rows, and those that give all their derivatives from one pass."""

import re
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from bench.workers import BY_LABEL
from safefuncs._core.tower import CostlyTower, LongTower, NestedTower
from safefuncs._validation.measure import Sample
from safefuncs.scipy import stats
from tests.meshes import cpu_mesh
from tests.test_accuracy import assert_within_bound

LONG = 70_001  # a prime, so the last block overlaps another


@pytest.fixture
def stretch(on_a_cpu):
    """An odd factor that makes an array of several blocks on a CPU into as many on this device."""
    return 1 if on_a_cpu else 65


@CostlyTower
def product(orders, x, y):
    return (x, 1.0, 0.0)[min(orders[0], 2)] * (y, 1.0, 0.0)[min(orders[1], 2)] + jnp.zeros_like(x)


def whole_numbers(shape):
    return np.random.default_rng(len(shape)).integers(1000, size=shape).astype("float32")


def is_looped(f, *args):
    return "while" in jax.jit(f).lower(*args).as_text()


@pytest.mark.parametrize(
    "shapes",
    [
        ((LONG,), (LONG,)),
        ((), (LONG,)),
        ((3, 1), (LONG,)),
        ((LONG, 1), (1, 2)),
        ((9, 1, 30), (300, 1)),
        ((6,) * 6, (6,)),
    ],
    ids=str,
)
def test_blocks_cover_any_broadcast(shapes, stretch):
    largest = max(shapes, key=np.prod)
    x, y = (whole_numbers((shape[0] * stretch, *shape[1:]) if shape == largest else shape) for shape in shapes)
    assert is_looped(product, x, y)
    assert_array_equal(jax.jit(product)(x, y), x * y)


@pytest.mark.parametrize("axes", [(0, 0), (None, 0), (0, None)], ids=str)
def test_blocks_see_a_mapped_axis(axes, stretch):
    x, y = (whole_numbers((LONG * stretch,)) + i if axis == 0 else np.float32(3) for i, axis in enumerate(axes))
    slopes = jax.vmap(jax.grad(product, (0, 1)), axes)
    assert is_looped(slopes, x, y)
    assert_array_equal(jax.jit(slopes)(x, y), np.broadcast_arrays(y, x))


def test_a_short_array_and_a_cheap_level_stay_whole(stretch):
    x, cheap_in_y = whole_numbers((LONG * stretch,)), CostlyTower(product.kernel, shapes=1)
    assert not is_looped(product, x[:1000], x[:1000])
    assert [is_looped(partial(cheap_in_y.partial, k), x, x) for k in [(0, 0), (0, 1), (1, 0)]] == [False, False, True]


@pytest.mark.parametrize(
    ("shapes", "moves"),
    [
        (((2049,), (2049,)), True),
        (((1, 1), (2049, 1)), True),
        (((3,), (1000, 3)), True),
        (((64, 32, 1), (1, 2)), True),
        (((2047,), ()), False),
        (((33, 1), (65,)), False),
    ],
    ids=str,
)
def test_a_cpu_moves_an_awkward_array_into_long_rows(shapes, moves, on_a_cpu):
    pair = LongTower(lambda orders, x, y: (x * y, x - y), results=2)
    x, y = map(whole_numbers, shapes)
    assert ("x128xf32" in jax.jit(pair).lower(x, y).as_text()) == (moves and on_a_cpu)
    assert_array_equal(jax.jit(pair)(x, y), [x * y, x - y])


def test_a_log_density_stays_in_place_to_fuse_with_its_sum():
    assert "barrier" not in jax.jit(stats.norm.logpdf).lower(whole_numbers((LONG,))).as_text()


def test_a_real_order_beside_a_complex_argument_in_long_rows():
    z = np.resize(np.complex64([1 + 2j, -3 + 0.5j, 0.25 - 4j]), (683, 3))
    assert_allclose(sf.jn(np.arange(3), z), scipy.special.jv(np.arange(3), z), rtol=1e-5)


def test_float64_that_is_enabled_inside_a_trace():
    def f(x):
        with jax.enable_x64(True):
            wide = x.astype("float64")
            return (sf.gammainc(wide, wide + 2**-30) - sf.gammainc(wide, wide)).astype("float32") * 2**30

    assert_allclose(jax.jit(f)(1.0), np.exp(-1), rtol=1e-5)


@pytest.mark.parametrize("style", ["Explicit", "Auto", "shard_map", "in_shardings"])
def test_a_long_sharded_array_needs_no_communication(style):
    x, split = whole_numbers((4 * LONG,)), PartitionSpec("i")
    mesh = cpu_mesh(4, kind=getattr(AxisType, style, AxisType.Auto))
    sharding, f = NamedSharding(mesh, split), lambda x: product(x, x)
    if style == "in_shardings":
        compiled = jax.jit(f, in_shardings=sharding).lower(x).compile()
    else:
        with jax.set_mesh(mesh):
            f = jax.shard_map(f, in_specs=split, out_specs=split) if style == "shard_map" else f
            compiled = jax.jit(f).lower(jax.device_put(x, sharding)).compile()
    assert not re.search("all-reduce|all-gather|all-to-all|collective-permute", compiled.as_text())
    assert_array_equal(compiled(jax.device_put(x, sharding)), x * x)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "arity"), [("betainc", 3), ("stdtr", 2), ("kv", 2)])
def test_shape_derivatives_of_a_long_array_hold_little_memory_and_are_those_of_a_short_one(name, arity, stretch):
    args = np.random.default_rng(0).uniform(0.05, 0.95, (arity, 10**6 * stretch)).astype("float32")
    gradient = jax.jit(jax.vmap(jax.grad(getattr(sf, name), range(arity))))
    compiled = gradient.lower(*args).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 16 * args[0].nbytes
    some = np.s_[:, :: 997 * stretch]
    assert_allclose(np.array(compiled(*args))[some], gradient(*args[some]), rtol=2e-5, atol=1e-6)


def test_nested_derivatives_take_one_pass():
    passes = []

    @NestedTower
    def exponential(wanted, x, y):
        passes.append(wanted)
        return [2 ** orders[1] * jnp.exp(x + 2 * y) for orders in wanted]

    third = jax.jit(jax.jacfwd(jax.hessian(lambda x: exponential(x, x * x) ** 2)))(0.0)
    assert third == 2**3 + 3 * 2 * 8  # of exp(2 x + 4 x^2)
    assert sorted(map(len, passes)) == [1, 9]


@pytest.mark.thorough
@pytest.mark.parametrize("label", ["stdtr", "log_stdtr", "betainc", "betaincc"])
@pytest.mark.parametrize("order", [1, 2])
def test_lower_partials_from_a_higher_pass(label, order, dtype, pytestconfig):
    spec = BY_LABEL[label]
    sample = Sample(spec, dtype, *map(pytestconfig.getoption, ("points", "seed")), order)

    def through_a_derivative(f):
        return lambda *args: jax.jvp(f, args, args)[0]

    def partials(*args):
        gradients = lambda *args: jax.grad(spec.function(), range(spec.arity))(*args)  # noqa: E731
        return gradients(*args) if order == 1 else jax.jacfwd(gradients, range(spec.arity))(*args)

    found = np.array(jax.jit(jax.vmap(through_a_derivative(partials)))(*sample.points.T))
    for orders in sample.indices(order):
        assert_within_bound(spec, sample.cells(orders, found[tuple(np.repeat(range(spec.arity), orders))]))


@pytest.mark.parametrize("f", [sf.betainc, pytest.param(sf.betaincc, marks=pytest.mark.slow)], ids=lambda f: f.__name__)
def test_one_pair_of_shapes_on_either_side_of_the_short_fraction(f, dtype):
    for a, b in [(1, 1), (1, 24), (24, 1.5), (23.5, 24), (24, 24.5), (0.99, 3), (2.5, 4)]:
        slowest = (a + 1) / (a + b + 2)
        x = np.array([0, 0.01, 0.99, 1, *slowest * np.linspace(0.98, 1.02, 9)], dtype)
        a, b = np.array([a, b], dtype)
        want = getattr(scipy.special, f.__name__)(float(a), float(b), x.astype(float))
        rtol = np.finfo(dtype).eps * (32 + 4 * abs(np.log(np.maximum(want, 1e-99))))
        assert np.all(abs(f(a, b, x) - want) <= rtol * want + np.finfo(dtype).tiny), (a, b)
