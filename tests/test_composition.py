"""Every declared function under JAX's transformations.

The expected numbers are plain derivatives in the last argument, which test_accuracy.py holds to mpmath.
"""

import re
from functools import cache, partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import grad, lax, vmap
from jax.sharding import AxisType, NamedSharding, PartitionSpec

import safefuncs as sf
from safefuncs._validation.specs import SPECS
from tests.meshes import cpu_mesh
from tests.unoptimised import quick_jit, unoptimised as unoptimised

SIZE = 4
COLLECTIVES = re.compile("all-reduce|all-gather|all-to-all|collective-permute|reduce-scatter")
ROUGH_ON_A_TPU = re.compile(r"stablehlo\.(?:exp|log|tanh)\w* (?!.*HIGHEST).*|chlo\.a(?:sin|cos|tan)h.*")


def forward(f):
    return lambda x: jax.jvp(f, (x,), (jnp.ones_like(x),))[1]


def reverse(f):
    return grad(lambda x: f(x).sum())


class Subject:
    def __init__(self, spec):
        self.spec, self.f = spec, spec.function()
        self.args = spec.everyday("float32", SIZE)
        self.x = self.args[-1]
        self.expected = cache(self._derivative)

    def of_last(self, x):
        return self.f(*self.args[:-1], x)

    def value_and_gradients(self, *args):
        value, pull = jax.vjp(self.f, *args)
        return value, pull(jnp.ones_like(value))

    def _derivative(self, order):
        return quick_jit(sf.derivative(self.of_last, order))(self.x)


def assert_close(got, want):
    assert np.all(np.isfinite(want))
    np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-5 * np.max(np.abs(want)))


@pytest.fixture(scope="module", params=SPECS, ids=lambda spec: spec.label)
def subject(request):
    yield Subject(request.param)
    jax.clear_caches()


def test_vmap_and_every_mix_of_modes(subject):
    def results(x):
        mixes = [outer(inner(subject.of_last))(x) for outer in (forward, reverse) for inner in (forward, reverse)]
        mapped = vmap(grad(subject.f, len(subject.args) - 1))(*subject.args[:-1], x)
        return mapped, reverse(jax.checkpoint(subject.of_last))(x), mixes

    mapped, checkpointed, mixes = quick_jit(results)(subject.x)
    assert_close(mapped, subject.expected(1))
    assert_close(checkpointed, subject.expected(1))
    for second in mixes:
        assert_close(second, subject.expected(2))


def test_control_flow(subject):
    f = subject.of_last

    def scanned(x):
        return lax.scan(lambda total, y: (total + f(y), None), jnp.zeros_like(x), jnp.stack([x, x]))[0] / 2

    def looped(x):
        return lax.while_loop(lambda state: state[0] < 1, lambda state: (state[0] + 1, f(state[1])), (0, x))[1]

    def results(x, flag):
        branched = reverse(lambda y: lax.cond(flag, f, jnp.zeros_like, y))(x)
        return reverse(reverse(scanned))(x), forward(looped)(x), branched

    second, *firsts = quick_jit(results)(subject.x, True)
    assert_close(second, subject.expected(2))
    for first in firsts:
        assert_close(first, subject.expected(1))


def test_inside_a_custom_vjp_over_a_pytree_under_vmap_inside_scan(subject):
    def plain(tree):
        return tree["scale"] * subject.f(*tree["rest"], tree["x"])

    def backward(tree, cotangent):
        slope = grad(lambda x: plain({**tree, "x": x}))(tree["x"])
        return ({**jax.tree.map(jnp.zeros_like, tree), "x": cotangent * slope},)

    custom = jax.custom_vjp(plain)
    custom.defvjp(lambda tree: (plain(tree), tree), backward)

    def total(x, rest):
        def step(running, scale):
            tree = {"scale": jnp.full_like(x, scale), "rest": rest, "x": x}
            return running + vmap(custom)(tree).sum(), None

        return lax.scan(step, 0.0, jnp.array([1.0, 2.0]))[0]

    assert_close(quick_jit(grad(total))(subject.x, subject.args[:-1]), 3 * subject.expected(1))


def test_masked_elements_add_nothing_and_nan_stays_in_its_element(subject):
    keep = np.arange(SIZE) == 0
    x = np.array([subject.x[0], np.nan, np.inf, -np.inf], "float32")

    def results(x):
        masked = reverse(lambda y: jnp.where(keep, subject.of_last(y), 0))
        return subject.of_last(x), masked(x), reverse(masked)(x)

    value, first, second = quick_jit(results)(x)
    assert np.isnan(value[1])
    assert_close(first, np.where(keep, subject.expected(1), 0))
    assert_close(second, np.where(keep, subject.expected(2), 0))


@pytest.mark.every_function
def test_strict_promotion_and_no_float64_inside_float32(subject, own_lowering):
    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"), jax.enable_x64(True):
        lowered = jax.jit(subject.value_and_gradients).lower(*subject.args)
    assert {leaf.dtype for leaf in jax.tree.leaves(lowered.out_info)} == {np.dtype("float32")}
    assert not re.search(rf"<{SIZE}x(\d+x)*f64>", lowered.as_text())


def test_debug_nans_is_quiet(subject):
    with jax.debug_nans(True):
        _, gradients = subject.value_and_gradients(*subject.args)
    assert_close(gradients[-1], subject.expected(1))


@pytest.mark.parametrize("style", ["explicit", "shard_map"])
def test_sharding_adds_no_communication(subject, style):
    kind = AxisType.Explicit if style == "explicit" else AxisType.Auto
    mesh = cpu_mesh(SIZE, kind=kind)
    split = PartitionSpec("i")
    # Only the last argument is sharded; the others are replicated scalars.
    rest = [arg[0] for arg in subject.args[:-1]]
    x = np.full(SIZE, subject.x[0])
    slope = reverse(partial(subject.f, *rest))
    if style == "shard_map":
        slope = jax.shard_map(slope, mesh=mesh, in_specs=split, out_specs=split)
    with jax.set_mesh(mesh):
        sharded = jax.device_put(x, NamedSharding(mesh, split))
        compiled = quick_jit(slope).lower(sharded).compile()
        got = compiled(sharded)
    assert not COLLECTIVES.search(compiled.as_text())
    assert got.sharding.spec == split
    assert_close(got, np.full(SIZE, subject.expected(1)[0]))


@pytest.mark.every_function
def test_exports_for_accelerators(subject, own_lowering):
    f = jax.jit(subject.value_and_gradients)
    exported = jax.export.export(f, platforms=["cuda", "tpu"])(*subject.args)
    assert exported.platforms == ("cuda", "tpu")
    module = exported.mlir_module()
    assert "callback" not in module
    if ROUGH_ON_A_TPU.search(module):  # perhaps only in a branch for CUDA
        module = jax.export.export(f, platforms=["tpu"])(*subject.args).mlir_module()
    assert not ROUGH_ON_A_TPU.findall(module), "call safefuncs._core.accurate, not jnp"


def test_works_after_an_error(subject):
    with pytest.raises((TypeError, ValueError)):
        subject.of_last("text")
    assert_close(subject.of_last(subject.x), subject.expected(0))
