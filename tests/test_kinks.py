"""Second derivatives of whole formulas where a length is 0, with the import alone."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import grad, hessian, jacfwd, jacrev, lax, vmap
from jax.sharding import NamedSharding, PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from tests.meshes import cpu_mesh
from tests.unoptimised import quick_jit, unoptimised  # noqa: F401

ZERO, EYE = np.zeros(3, "float32"), np.eye(3, dtype="float32")
TALL = np.random.default_rng(0).normal(size=(12, 3)).astype("float32")
KEEP = np.array([True, False, True])


def close(got, want):
    assert_allclose(got, want, rtol=1e-5, atol=1e-5 * np.max(np.abs(want)))


def gaussian(v):
    return jnp.exp(-(sf.norm(v) ** 2))


def matern52(r):
    r = 5**0.5 * r
    return (1 + r + r * r / 3) * jnp.exp(-r)


# Each length, with its square as a polynomial.
LENGTHS = {
    "long rows": (
        lambda v: sf.norm(jnp.stack([TALL @ v, TALL**2 @ v], 1), axis=0),
        lambda v: (TALL @ v) ** 2 + (TALL**2 @ v) ** 2,
    ),
    "complex Frobenius": (
        lambda v: sf.norm((v[:2] + 2j * v[1:])[:, None]),
        lambda v: v[:2] @ v[:2] + 4 * v[1:] @ v[1:],
    ),
    "nested hypot": (
        lambda v: sf.hypot(sf.norm(v[:2]), v[2] * jnp.arange(2.0)),
        lambda v: v[:2] @ v[:2] + v[2] ** 2 * jnp.arange(2.0),
    ),
    "std": (lambda v: sf.std(v + 2, where=KEEP, ddof=1), lambda v: jnp.var(v, where=KEEP, ddof=1)),
    "std about a mean": (lambda v: sf.std(v, mean=v[0]), lambda v: jnp.mean((v - v[0]) ** 2)),
    "one element": (lambda v: sf.vector_norm(v[:, None], axis=1, ord=1), lambda v: v * v),
    "mapped axis": (lambda v: vmap(lambda x: sf.norm(x, axis="i"), axis_name="i")(v)[0], lambda v: v @ v),
}


@pytest.mark.parametrize("name", LENGTHS)
def test_the_hessian_of_a_smooth_function_of_a_length_is_right_at_the_kink(name):
    length, square = LENGTHS[name]
    got = quick_jit(hessian(lambda v: matern52(length(v)).sum()))(ZERO)
    close(got, quick_jit(hessian(lambda v: -5 / 6 * square(v).sum()))(ZERO))


def test_the_kinks_of_separate_calls_cancel():
    def f(v):
        return (1 + sf.norm(v)) * jnp.exp(-sf.hypot(v[0], sf.hypot(v[1], v[2])))

    close(quick_jit(hessian(f))(ZERO), -EYE)


def test_hessian_products_hold_for_tangents_of_any_size():
    tangents = np.float32([[3e-30, 0, 4e-30], [3e30, 0, -4e30], [0, 0, 0]])
    got = quick_jit(vmap(lambda t: jax.jvp(grad(gaussian), (ZERO,), (t,))[1]))(tangents)
    assert_allclose(got, -2 * tangents, rtol=1e-5)


def test_the_hessian_holds_in_a_batch_of_scans_and_checkpoints():
    def looped(f):
        return lambda v: lax.scan(lambda total, k: (total + jax.checkpoint(f)(k * v), None), 0.0, jnp.arange(3.0))[0]

    points = np.float32([ZERO, [0.1, 0.2, 0.3]])
    got, want = (quick_jit(vmap(hessian(looped(f))))(points) for f in (gaussian, lambda v: jnp.exp(-v @ v)))
    close(got, want)


@pytest.mark.parametrize("manual", [False, True])
def test_the_hessian_holds_on_a_mesh(manual):
    mesh = cpu_mesh(2)

    def rows(x):
        return sf.norm(x, axis=1) ** 2 + sf.hypot(x[:, 0], 0.0) ** 2

    f = jax.shard_map(rows, mesh=mesh, in_specs=P("i"), out_specs=P("i")) if manual else rows
    x, t = jax.device_put((np.float32([ZERO, [1, 2, 3]]), TALL[:2]), NamedSharding(mesh, P("i")))
    with jax.set_mesh(mesh):
        got = quick_jit(lambda x, t: jax.jvp(grad(lambda x: f(x).sum()), (x,), (t,))[1])(x, t)
    close(got, TALL[:2] * [4, 2, 2])


def test_a_mixed_hessian_at_equal_points_has_the_right_gradient_in_the_length_scale():
    def trace(scale):
        def kernel(x, y):
            return matern52(sf.norm((x - y) / scale[0]) / scale[1])

        return jnp.trace(jacfwd(grad(kernel), 1)(ZERO + 1, ZERO + 1))

    value, slopes = quick_jit(jax.value_and_grad(trace))(np.float32([2, 0.5]))
    close([value, *slopes], [5, -5, -20])  # of 5 / (scale[0] scale[1])^2


def test_first_derivatives_masks_and_self_distances_add_nothing():
    def masked(v):
        r = sf.norm(v)
        return jnp.where(r > 0, 1 / r + sf.log(r), 3 * v @ v)

    def pairs(x):
        return jnp.exp(-sf.norm(x[:, None, None] - x[:, None], axis=-1)).sum()

    first = quick_jit(lambda v: [d(f)(v) for d in (jacfwd, jacrev) for f in (sf.norm, masked)])
    assert_array_equal(first(ZERO), 0)
    close(quick_jit(hessian(masked))(ZERO), 6 * EYE)
    close(quick_jit(hessian(pairs))(np.float32([0, 1])), 2 / np.e * np.array([[1, -1], [-1, 1]]))


def test_an_infinite_cotangent_is_not_erased():
    sizes = [sf.std, lambda v: sf.hypot(sf.norm(v[:2]), v[2]), lambda v: sf.norm(v, 3), lambda v: sf.norm(v, np.inf)]
    assert not np.isfinite(quick_jit(lambda v: [grad(lambda v, f=f: 1 / f(v))(v) for f in sizes])(ZERO)).any()
    second = quick_jit(lambda v: [outer(grad(lambda v: 1 / sf.norm(v)))(v).diagonal() for outer in (jacfwd, jacrev)])
    assert not np.isfinite(second(ZERO)).any()


def test_a_constant_that_needs_rescaling_has_the_right_length():
    rows = np.float32([[0, 0], [3e-30, 4e-30], [3e30, 4e30]])
    got = jax.jit(lambda: [[sf.norm(row), sf.std(row)] for row in rows])()
    assert_allclose(got, [[0, 0], [5e-30, 0.5e-30], [5e30, 0.5e30]], rtol=1e-5)
