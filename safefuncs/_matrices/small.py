"""Decompositions of real 2 by 2 and 3 by 3 matrices in closed form, which vectorise over a batch.

A symmetric 3 by 3 matrix has one eigenvalue well apart from the others, relative to their spread. Its eigenvector is a
cross product, and one plane rotation finds the other two (Scherzinger and Dohrmann, Comput. Methods Appl. Mech. Engrg.
197, 2008). So equal eigenvalues cost no accuracy. The Gram matrix gives the largest singular vector alone, since
squaring loses the others. They come from the 2 by 2 block that is left.

A vector is a list of arrays, and a matrix a list of its columns. Nothing here is differentiated.
"""

from collections.abc import Sequence
from functools import reduce

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.chain_rule import total
from safefuncs._core.double_word import leading_power, rounded
from safefuncs._core.series import ByPrecision, horner

Vector = Sequence[Array]

_NEWTON_STEPS = ByPrecision(1, 2)  # from a cubic fit of our own, good to 2e-4


def _dot(u: Vector, v: Vector) -> Array:
    return total([x * y for x, y in zip(u, v)])


def _cross(u: Vector, v: Vector) -> Vector:
    return [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)]


def _choose(condition: Array, u: Vector, v: Vector) -> Vector:
    return [jnp.where(condition, x, y) for x, y in zip(u, v)]


def _largest(entries: Vector) -> Array:
    return reduce(jnp.maximum, map(abs, entries))


def _scaled(entries: Vector) -> tuple[Vector, Array]:
    """The entries over a power of two near the largest, and that power."""
    unit = jnp.minimum(leading_power(_largest(entries)), float(jnp.finfo(entries[0].dtype).max) / 8)
    unit = lax.optimization_barrier(unit)
    return [rounded(x) / unit for x in entries], unit  # XLA stores a quotient, but repeats a product in each consumer


def _direction(v: Vector, otherwise: Vector) -> Vector:
    v, _ = _scaled(v)
    length = jnp.sqrt(_dot(v, v))
    return _choose(length == 0, otherwise, [rounded(x) / length for x in v])


def _complement(u: Vector) -> tuple[Vector, Vector]:
    """Two vectors that make an orthonormal basis with u: the other columns of a Householder reflection."""
    sign = jnp.where(u[2] < 0, -1, jnp.ones_like(u[2]))
    factor = -1 / (1 + abs(u[2]))
    mixed = u[0] * u[1] * factor
    return [1 + u[0] * u[0] * factor, mixed, -sign * u[0]], [mixed, 1 + u[1] * u[1] * factor, -sign * u[1]]


def _rotation(first: Array, mixed: Array, second: Array) -> tuple[Array, Array]:
    """The cosine and the tangent of the smaller angle that makes a symmetric 2 by 2 matrix diagonal."""
    (half, mixed), _ = _scaled([0.5 * second - 0.5 * first, mixed])
    tangent = jnp.where(mixed == 0, 0, jnp.where(half < 0, -mixed, mixed) / (abs(half) + jnp.sqrt(half**2 + mixed**2)))
    return 1 / jnp.sqrt(1 + tangent * tangent), tangent


def _rotated(cosine: Array, tangent: Array, u: Vector, v: Vector) -> tuple[Vector, Vector]:
    return [cosine * (x - tangent * y) for x, y in zip(u, v)], [cosine * (y + tangent * x) for x, y in zip(u, v)]


def _apart(matrix: Sequence[Vector]) -> Vector:
    """The eigenvector whose eigenvalue is furthest from the mean, for entries of about unit size."""
    gaps = [matrix[i][i] - matrix[i - 1][i - 1] for i in range(3)]
    deviations = [(gaps[i] - gaps[i - 2]) * (1 / 3) for i in range(3)]
    entries = [*deviations, matrix[1][2], matrix[0][2], matrix[0][1]]
    spread = jnp.sqrt((_dot(entries[:3], entries[:3]) + 2 * _dot(entries[3:], entries[3:])) * (1 / 6))
    inverse = 1 / jnp.where(spread < float(jnp.finfo(spread.dtype).eps) ** 2, jnp.inf, spread)
    a, b, c, d, e, f = (x * inverse for x in entries)
    # The eigenvalues of this multiple solve t^3 - 3 t = its determinant. The outer one lies from sqrt(3) to 2.
    determinant = a * (b * c - d * d) - f * (f * c - d * e) + e * (f * d - b * e)
    t = horner([1.73218, 0.16523, -0.02032, 0.00234], abs(determinant))
    for _ in range(_NEWTON_STEPS(t)):
        t = t - (t * (t * t - 3) - abs(determinant)) / (3 * t * t - 3)
    t = jnp.where(determinant < 0, -t, t)
    rows = [a - t, f, e], [f, b - t, d], [e, d, c - t]
    x, y, z = (_cross(rows[i - 2], rows[i - 1]) for i in range(3))
    longest = _choose((x[0] >= y[1]) & (x[0] >= z[2]), x, _choose(y[1] >= z[2], y, z))
    length = jnp.sqrt(_dot(longest, longest))
    # An axis stays exact, though on CUDA z / z need not be 1.
    return [jnp.where((longest[i - 1] == 0) & (longest[i - 2] == 0), 1, longest[i] / length) for i in range(3)]


def _eigen(matrix: Sequence[Vector]) -> tuple[list[Array], list[Vector]]:
    def form(u: Vector, v: Vector) -> Array:
        return _dot(u, [_dot(row, v) for row in matrix])

    one = jnp.ones_like(matrix[0][0])
    apart = [_apart(matrix)] if len(matrix) == 3 else []
    u, v = _complement(*apart) if apart else ([one, 0 * one], [0 * one, one])
    first, mixed, second = form(u, u), form(u, v), form(v, v)
    cosine, tangent = _rotation(first, mixed, second)
    values = [first - tangent * mixed, second + tangent * mixed, *(form(w, w) for w in apart)]
    return values, [*_rotated(cosine, tangent, u, v), *apart]


def _matrix(columns: Sequence[Vector]) -> Array:
    return jnp.stack([jnp.stack(row, -1) for row in zip(*columns)], -2)


def small_eigh(a: Array) -> tuple[Array, Array]:
    """The eigenvalues in no order, and the eigenvectors, of a symmetric matrix."""
    size = a.shape[-1]
    places = [(i, j) for i in range(size) for j in range(i + 1)]
    entries, unit = _scaled([a[..., i, j] for i, j in places])
    lower = dict(zip(places, entries))
    values, vectors = _eigen([[lower[max(i, j), min(i, j)] for j in range(size)] for i in range(size)])
    return jnp.stack([value * unit for value in values], -1), _matrix(vectors)


def small_svd(a: Array) -> tuple[Array, Array, Array]:
    """U, the singular values in no order, and V, of a 3 by 3 matrix."""
    entries, unit = _scaled([a[..., i, j] for i in range(3) for j in range(3)])
    rows = [entries[3 * i : 3 * i + 3] for i in range(3)]
    columns = list(zip(*rows))
    squares, (x, y, z) = _eigen([[_dot(u, v) for u in columns] for v in columns])
    top = _choose(squares[2] >= jnp.maximum(*squares[:2]), z, _choose(squares[0] > squares[1], x, y))
    image = [_dot(row, top) for row in rows]
    first = _direction(image, top)
    left, right = _complement(first), _complement(top)
    (p, q), (r, s) = ([_dot(u, [_dot(row, v) for row in rows]) for v in right] for u in left)

    # One rotation of the left plane makes this block symmetric, and one of both planes makes it diagonal.
    cosine, sine = _direction([p + s, r - q], [jnp.ones_like(p), jnp.zeros_like(p)])
    left = [cosine * u + sine * v for u, v in zip(*left)], [cosine * v - sine * u for u, v in zip(*left)]
    p, q, s = cosine * p + sine * r, cosine * q + sine * s, cosine * s - sine * q
    turn = _rotation(p, q, s)
    signed = p - turn[1] * q, s + turn[1] * q
    rest = [_choose(value < 0, [-entry for entry in u], u) for value, u in zip(signed, _rotated(*turn, *left))]
    values = jnp.stack([abs(value) * unit for value in (_dot(first, image), *signed)], -1)
    return _matrix([first, *rest]), values, _matrix([top, *_rotated(*turn, *right)])
