"""Exponentials and logarithms of rotations and rigid motions (Sola, Deray and Atchuthan, arXiv:1812.01537).

Every coefficient is a smooth function of the squared angle, or of the cosine of half the angle, so no length is ever
differentiated. A matrix's logarithm goes through its quaternion, from the largest of four pivots (Shepperd, J. Guidance
and Control 1, 1978), and so keeps its digits up to a half turn.
"""

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core.composites import negated_where
from safefuncs._core.derivative import derivative
from safefuncs._core.double_word import leading_power
from safefuncs._elementary.removable.logarithmic import arccos_sq
from safefuncs._elementary.removable.trigonometric import stumpff
from safefuncs._matrices.algebra import checked, compiled, identity


def _square(v: Array) -> Array:
    return (v * v).sum(-1, keepdims=True)


def _rotation(v: Array) -> Array:
    x, y, z = jnp.unstack(v, axis=-1)
    cosine, first, second = (stumpff(k, _square(v)[..., 0]) for k in range(3))

    def diagonal(own: Array, one: Array, other: Array) -> Array:
        # The two products add up to 1 - cosine, so one of them is at most 1 and does not magnify the error of `second`.
        across = second * (one * one + other * other)
        return jnp.where(across > 1, cosine + second * own * own, 1 - across)

    rows = [
        [diagonal(x, y, z), second * x * y - first * z, second * x * z + first * y],
        [second * x * y + first * z, diagonal(y, x, z), second * y * z - first * x],
        [second * x * z - first * y, second * y * z + first * x, diagonal(z, x, y)],
    ]
    return jnp.stack([jnp.stack(row, -1) for row in rows], -2)


def _quaternion(v: Array) -> Array:
    half_squared = 0.25 * _square(v)
    return jnp.concatenate([0.5 * stumpff(1, half_squared) * v, stumpff(0, half_squared)], -1)


def _vector_of_quaternion(q: Array) -> Array:
    q = negated_where(q[..., 3:] < 0, q) / leading_power(abs(lax.stop_gradient(q)).max(-1, keepdims=True))
    q = q / jnp.sqrt(_square(q))
    return -derivative(arccos_sq, 1)(q[..., 3:]) * q[..., :3]  # that slope is -2 t / sin(t) at cos(t)


def _vector_of_matrix(r: Array) -> Array:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = (jnp.unstack(row, axis=-1) for row in jnp.unstack(r, axis=-2))
    # The rows of 4 q q^T.
    rows = [
        [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
        [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
    ]
    chosen, pivot = jnp.stack(rows[3], -1), rows[3][3]
    for i in range(3):
        chosen = jnp.where((rows[i][i] > pivot)[..., None], jnp.stack(rows[i], -1), chosen)
        pivot = jnp.maximum(pivot, rows[i][i])
    return _vector_of_quaternion(chosen)


def _twisted(t: Array, v: Array, first: Array | float, second: Array) -> Array:
    """(I + first K + second K^2) t, where K is the cross product with v."""
    turned = jnp.cross(v, t)
    return t + first * turned + second * jnp.cross(v, turned)


def _motion(twist: Array) -> Array:
    t, v = twist[..., :3], twist[..., 3:]
    top = jnp.concatenate([_rotation(v), _twisted(t, v, stumpff(2, _square(v)), stumpff(3, _square(v)))[..., None]], -1)
    return jnp.concatenate([top, jnp.zeros_like(top[..., :1, :]) + identity(top)[3]], -2)


def _twist(m: Array) -> Array:
    v = _vector_of_matrix(m[..., :3, :3])
    c1, c2, c3 = (stumpff(k, 0.25 * _square(v)) for k in (1, 2, 3))
    return jnp.concatenate([_twisted(m[..., :3, 3], v, -0.5, (c2 - c3) / (4 * c1)), v], -1)


def so3_exp(v: ArrayLike) -> Array:
    """The 3 by 3 matrix of the rotation about v by the angle |v|, for vectors in the last axis.

    >>> print(f"{jax.hessian(lambda v: so3_exp(v)[0, 1])(jnp.zeros(3))[0, 1]:.4f}")
    0.5000
    """
    return compiled("so3_exp", _rotation)(checked("so3_exp", "v", v, (3,), real=True))


def so3_log(r: ArrayLike) -> Array:
    """The rotation vector, of length at most pi, of the rotation matrices in the last two axes.

    r is not checked for orthogonality, and only its derivatives along rotations have a meaning. At a half turn the
    result is one of the two vectors, with the derivatives of that branch.

    >>> print(f"{so3_log(so3_exp(jnp.array([0.0, 0.0, 3.14])))[2]:.4f}")
    3.1400
    """
    return compiled("so3_log", _vector_of_matrix)(checked("so3_log", "r", r, (3, 3), real=True))


def se3_exp(twist: ArrayLike) -> Array:
    """The 4 by 4 matrix of the rigid motion of a twist: three components of translation, and then a rotation vector.

    >>> print(f"{se3_exp(jnp.array([1.0, 0, 0, 0, 0, jnp.pi]))[1, 3]:.4f}")
    0.6366
    """
    return compiled("se3_exp", _motion)(checked("se3_exp", "twist", twist, (6,), real=True))


def se3_log(m: ArrayLike) -> Array:
    """The inverse of `se3_exp`, with the conventions of `so3_log`. The last row of m is ignored.

    >>> print(se3_log(jnp.eye(4).at[0, 3].set(2.0))[0])
    2.0
    """
    return compiled("se3_log", _twist)(checked("se3_log", "m", m, (4, 4), real=True))


def quat_exp(v: ArrayLike) -> Array:
    """The unit quaternion (x, y, z, w) of the rotation about v by the angle |v|, as in SciPy's `Rotation`.

    That is the quaternion exponential of v / 2.

    >>> print(f"{jax.jacobian(quat_exp)(jnp.zeros(3))[0, 0]:.4f}")
    0.5000
    """
    return compiled("quat_exp", _quaternion)(checked("quat_exp", "v", v, (3,), real=True))


def quat_log(q: ArrayLike) -> Array:
    """The rotation vector, of length at most pi, of a quaternion (x, y, z, w). Any multiple of q but 0 gives the same.

    >>> print(f"{quat_log(jnp.array([0.0, 0.0, -2.0, -2.0]))[2]:.4f}")
    1.5708
    """
    return compiled("quat_log", _vector_of_quaternion)(checked("quat_log", "q", q, (4,), real=True))
