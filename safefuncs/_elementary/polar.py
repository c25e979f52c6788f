"""hypot and arctan2, and the size and angle of a complex number. The values are JAX's, but for a float64 angle.

The derivatives are homogeneous, so they are taken at the point scaled to about unit size by a power of
two, and scaled back last. Those of hypot are forms in the direction cosines. Those of arctan2 are
imaginary parts of the derivatives of log(x + i y). All are 0 at the origin, where there is none.
"""

from fractions import Fraction
from functools import cache
from itertools import zip_longest

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import angles
from safefuncs._core.arguments import array_like
from safefuncs._core.bits import from_bits, to_bits
from safefuncs._core.double_word import rounded, unrepeated
from safefuncs._core.elementwise import elementwise
from safefuncs._core.factors import binary_form, times_each
from safefuncs._core.kink import with_kink
from safefuncs._core.tower import Orders, Tower
from safefuncs._methods.polynomials import Polynomial, variables


def _unit_scale(x: Array, y: Array) -> Array:
    """The power of two that brings the larger magnitude into [1, 4), as far as the range allows."""
    info = jnp.finfo(x.dtype)
    bias = info.maxexp - 1
    fields = [to_bits(v) & ((2 * bias + 1) << info.nmant) for v in (x, y)]
    largest = jnp.minimum(jnp.maximum(*fields), (2 * bias - 1) << info.nmant)
    return unrepeated(from_bits(((2 * bias) << info.nmant) - largest))


def power_parts(n: int, real: Array, imag: Array) -> tuple[Array, Array]:
    """The real and imaginary parts of (real + i imag)^n, for n > 0."""
    if n == 1:
        return real, imag
    a, b = power_parts(n // 2, real, imag)
    a, b = (a - b) * (a + b), 2 * a * b
    return (a * real - b * imag, a * imag + b * real) if n % 2 else (a, b)


def angle_nth(orders: Orders, y: Array, x: Array) -> Array:
    """A partial derivative of arctan2(y, x), of total order at least 1."""
    n, scale = sum(orders), _unit_scale(x, y)
    u, v = rounded(x * scale), rounded(y * scale)
    square = u * u + v * v
    inverse = 1 / square
    real, imag = power_parts(n, u * inverse, -v * inverse)
    result = times_each((imag, real, -imag, -real)[orders[0] % 4] * scale, range(-1, -n, -1), scale)
    return jnp.where((square == 0) | (square == jnp.inf), 0, result)


@Tower
def _arctan2(orders: Orders, y: Array, x: Array) -> Array:
    return angle_nth(orders, y, x) if any(orders) else angles.arctan2(y, x)


@cache
def _hypot_form(in_x: int, in_y: int) -> Polynomial:
    """A partial of order n of h = hypot(x, y), times h^(2 n - 1)."""
    x, y = variables(2)
    form = x**0
    for n, slopes in enumerate([(1, 0)] * in_x + [(0, 1)] * in_y):
        form = form.quotient_derivative(x**2 + y**2, n - Fraction(1, 2), *slopes)
    return form


@Tower
def _hypot(orders: Orders, x: Array, y: Array) -> Array:
    if not any(orders):
        return jnp.hypot(x, y)
    n, scale = sum(orders), _unit_scale(x, y)
    u, v = rounded(x * scale), rounded(y * scale)
    square = u * u + v * v
    inverse = 1 / rounded(jnp.sqrt(square))
    if n == 1:
        own = u if orders[0] else v
        along_axis = jnp.isinf(own) & jnp.isfinite(v if orders[0] else u)
        return jnp.where(square == 0, 0, jnp.where(along_axis, jnp.sign(own), own * inverse))
    cos, sin, form = u * inverse, v * inverse, _hypot_form(*orders)
    (low, _), (_, least_sin) = min(form.terms), max(form.terms)
    result = binary_form(form.coefficients(low)[::2], cos * cos, sin * sin)
    # A tiny cosine is paired with a huge 1 / h, before its square can underflow.
    both = min(low, least_sin)
    cosines = [cos * sin] * both + [cos] * (low - both) + [sin] * (least_sin - both)
    for small, large in zip_longest(cosines, [inverse * scale] * (n - 1), fillvalue=1):
        result = result * (small * large)
    return jnp.where((square == 0) | (square == jnp.inf), 0, result)


@elementwise(_hypot)
def hypot(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """sqrt(x1^2 + x2^2), with no overflow or underflow in the squares.

    At the origin its gradient is 0, and `jax.hessian` of a smooth function of it is right, as for `norm`.

    >>> print("{:.3f} {:.3f}".format(*jax.grad(hypot, (0, 1))(3e30, 4e30)))
    0.600 0.800
    """
    return with_kink(_hypot(x1, x2), (jnp.asarray(x1), jnp.asarray(x2)), (), lambda _, *parts: _hypot(*parts))


@elementwise(_arctan2, on_complex=jnp.arctan2)
def arctan2(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The angle of the point with abscissa x2 and ordinate x1, in [-pi, pi]; also named `atan2`.

    Its derivatives are 0 at the origin, and right where the squares of the arguments overflow or underflow.

    >>> print(f"{jax.grad(arctan2)(3e-30, 4e-30):.3e}", jax.grad(arctan2)(0.0, 0.0))
    1.600e+29 0.0
    """
    return _arctan2(x1, x2)


def absolute(x: ArrayLike, /) -> Array:
    """|x|, also named `abs` in `safefuncs.numpy`. For a complex x it is the `hypot` of the parts; otherwise JAX's.

    >>> print(f"{jax.hessian(lambda t: absolute(t + 1j * t) ** 2)(0.0):.3f}")
    4.000
    """
    return hypot(jnp.real(x), jnp.imag(x)) if hasattr(x, "imag") and jnp.iscomplexobj(x) else jnp.abs(x)


def angle(z: ArrayLike, deg: bool = False) -> Array:
    """The argument of z, in [-pi, pi] or in degrees. As for `arctan2`, its derivatives are 0 at the origin.

    >>> print(angle(-1.0, deg=True), jax.grad(lambda x: angle(x + 0j))(0.0))
    180.0 0.0
    """
    z = array_like("angle", "z", z)
    dtype = jax.eval_shape(jnp.angle, z).dtype
    radians = arctan2(jnp.imag(z).astype(dtype), jnp.real(z).astype(dtype))
    return jnp.degrees(radians) if deg else radians
