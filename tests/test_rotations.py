"""Rotations and rigid motions, from the identity to a half turn."""

import jax
import numpy as np
import pytest
import scipy.linalg
from jax.sharding import NamedSharding, PartitionSpec
from scipy.spatial.transform import Rotation

import safefuncs as sf
from tests.meshes import cpu_mesh
from tests.unoptimised import quick_jit, unoptimised as unoptimised

RNG = np.random.default_rng(0)
ANGLES = np.repeat([0, 1e-20, 1e-4, 0.5, 2, 3, np.pi - 1e-4], 6)
AXES = RNG.normal(size=(len(ANGLES), 3))
VECTORS = ANGLES[:, None] * AXES / np.linalg.norm(AXES, axis=-1, keepdims=True)
TWISTS = np.hstack([RNG.normal(size=VECTORS.shape), VECTORS])


def generator(twist):
    a, b, c, x, y, z = twist
    return np.array([[0, -z, y, a], [z, 0, -x, b], [-y, x, 0, c], [0, 0, 0, 0]])


def test_values(dtype):
    def assert_close(got, want, scale=1):
        assert got.dtype == dtype
        np.testing.assert_array_less(abs(got - want) / (np.finfo(dtype).eps * scale + 1e-36), 8)

    rotations = Rotation.from_rotvec(VECTORS)
    motions = np.stack([scipy.linalg.expm(generator(twist)) for twist in TWISTS])
    assert_close(sf.so3_exp(VECTORS), rotations.as_matrix())
    assert_close(sf.quat_exp(VECTORS), rotations.as_quat())
    assert_close(sf.so3_log(rotations.as_matrix()), VECTORS, ANGLES[:, None])
    assert_close(sf.quat_log(-1e-5 * rotations.as_quat()), VECTORS, ANGLES[:, None])
    assert_close(sf.se3_exp(TWISTS), motions, 4)
    assert_close(sf.se3_log(motions), TWISTS, 4)


def test_a_half_turn():
    vector = sf.so3_log(np.diag([-1.0, 1, -1]))
    np.testing.assert_allclose(abs(vector), [0, np.pi, 0], 1e-6)
    assert np.isnan(sf.quat_log(np.zeros(4))).all()


def along(f, direction, order):
    """A directional derivative of a scalar function, by the two modes in turn."""

    def slope(f, is_forward):
        return lambda x: jax.jvp(f, (x,), (direction,))[1] if is_forward else jax.grad(f)(x) @ direction

    for k in range(order):
        f = slope(f, k != 1)
    return quick_jit(jax.vmap(f))


@pytest.mark.slow
def test_third_derivatives_of_the_exponential(x64):
    """The exponential of a block bidiagonal matrix holds the Taylor coefficients in its first row."""
    direction, weights = np.linspace(-1, 1, 6), np.cos(np.arange(16)).reshape(4, 4)
    blocks = (np.kron(np.eye(4), generator(x)) + np.kron(np.eye(4, k=1), generator(direction)) for x in TWISTS)
    want = [6 * (scipy.linalg.expm(block)[:4, 12:] * weights).sum() for block in blocks]
    np.testing.assert_allclose(along(lambda x: (sf.se3_exp(x) * weights).sum(), direction, 3)(TWISTS), want, atol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exp", "log", "points"), [(sf.se3_exp, sf.se3_log, TWISTS), (sf.quat_exp, sf.quat_log, VECTORS)]
)
def test_a_logarithm_undoes_its_exponential_through_order_3(exp, log, points):
    direction = np.linspace(-0.5, 1, points.shape[1], dtype="float32")
    got = along(lambda x: (log(exp(x)) ** 3).sum(), direction, 3)(points)
    np.testing.assert_allclose(got, 6 * (direction**3).sum(), atol=2e-4)


@pytest.mark.slow
def test_sharding():
    gradient = quick_jit(jax.grad(lambda x: (sf.se3_log(sf.se3_exp(x)) ** 2).sum() / 2))
    with jax.set_mesh(mesh := cpu_mesh(4, "x")):
        placed = jax.device_put(TWISTS[:40], NamedSharding(mesh, PartitionSpec("x")))
        np.testing.assert_allclose(gradient(placed), TWISTS[:40], atol=1e-5)
