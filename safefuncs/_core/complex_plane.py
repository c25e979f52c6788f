"""Complex arithmetic for use inside kernels. It gives values only, and takes real arrays too.

XLA's own complex logarithm and quotient are scalar code on a CPU, and a product with a real number turns an infinite
part into NaN. On a branch cut the sign of the zero picks the side.
"""

from collections.abc import Callable
from math import pi, sqrt as _root

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core import accurate, exponentials, logarithms
from safefuncs._core.double_word import rounded
from safefuncs._core.trigonometry import sin_cos, sin_cos_anywhere, sin_cos_pi

_TAN_EIGHTH_TURN = _root(2) - 1


def is_complex(z: object) -> bool:
    """As `jnp.iscomplexobj`, but cheap enough to ask of every term of a jet."""
    return z.dtype.kind == "c" if hasattr(z, "dtype") else isinstance(z, complex)


def complex_of(real: Array, imaginary: Array) -> Array:
    return lax.complex(*jnp.broadcast_arrays(real, imaginary))


def as_complex(z: Array) -> Array:
    return z if is_complex(z) else lax.complex(z, jnp.zeros_like(z))


def by_parts(f: Callable[[Array], Array], z: Array) -> Array:
    return complex_of(f(z.real), f(z.imag)) if is_complex(z) else f(z)


def stretched(z: Array, factor: Array | float) -> Array:
    """z times a real number."""
    return by_parts(lambda part: part * factor, z)


def times_i(z: Array, sign: Array | float = 1.0) -> Array:
    """z times i or -i, exactly."""
    return complex_of(-sign * z.imag, sign * z.real)


def quarter_turned(z: Array, quarters: int) -> Array:
    """z i^quarters."""
    z = times_i(z) if quarters % 2 else z
    return -z if quarters % 4 > 1 else z


def sign_of(x: Array) -> Array:
    """1 or -1, by the sign bit."""
    return jnp.where(jnp.signbit(x), -1, jnp.ones_like(x))


def mirrored(z: Array, sign: Array) -> Array:
    """z, conjugated where the sign is -1."""
    return complex_of(z.real, sign * z.imag)


def squared_modulus(z: Array) -> Array:
    return z.real * z.real + z.imag * z.imag if is_complex(z) else z * z


def larger_part(z: Array) -> Array:
    """A size within a factor sqrt(2) of the modulus, which cannot overflow."""
    return jnp.maximum(abs(z.real), abs(z.imag)) if is_complex(z) else abs(z)


def _per_size(z: Array) -> Array:
    info = jnp.finfo(z.dtype)
    return 1 / jnp.clip(larger_part(z), float(info.tiny), 0.25 / float(info.tiny))


def moderate_inverse(z: Array) -> Array:
    """1 / z, if the square of its modulus is in range."""
    return stretched(jnp.conj(z), 1 / squared_modulus(z)) if is_complex(z) else 1 / z


def inverse(z: Array) -> Array:
    """1 / z. It is NaN at a complex 0 or infinity."""
    if not is_complex(z):
        return 1 / z
    shrink = _per_size(z)
    return stretched(moderate_inverse(stretched(z, shrink)), shrink)


def sqrt(z: Array) -> Array:
    if not is_complex(z):
        return jnp.sqrt(z)
    shrink = _per_size(z)
    small = stretched(z, shrink)
    large = jnp.sqrt(0.5 * (jnp.sqrt(squared_modulus(small)) + abs(small.real))) / rounded(jnp.sqrt(shrink))
    other = jnp.where(large == 0, 0, 0.5 * abs(z.imag) / large)
    return complex_of(jnp.where(z.real < 0, other, large), sign_of(z.imag) * jnp.where(z.real < 0, large, other))


def phase(z: Array) -> Array:
    """The argument, in [-pi, pi]."""
    x, y = abs(z.real), abs(z.imag)
    low, high = jnp.minimum(x, y), jnp.maximum(x, y)
    ratio = jnp.where(low == 0, 0, jnp.where(low == high, 1, low / high))
    turned = ratio > _TAN_EIGHTH_TURN
    t = jnp.where(turned, (ratio - 1) / (ratio + 1), ratio)
    angle = t - t * (t * t) * logarithms.ARCTANH_SERIES(-t * t, _TAN_EIGHTH_TURN**2)
    angle = jnp.where(turned, angle + pi / 4, angle)
    angle = jnp.where(y > x, pi / 2 - angle, angle)
    return sign_of(z.imag) * jnp.where(jnp.signbit(z.real), pi - angle, angle)


def log(z: Array) -> Array:
    if not is_complex(z):
        return logarithms.log_any(z)
    low, high = jnp.minimum(abs(z.real), abs(z.imag)), larger_part(z)
    ratio = jnp.where((low == 0) | jnp.isinf(high), 0, low / high)
    return lax.complex(logarithms.log_any(high) + 0.5 * logarithms.log1p_near(ratio * ratio), phase(z))


def log1p(z: Array) -> Array:
    if not is_complex(z):
        return logarithms.log1p(z)
    x, y = z.real, z.imag
    # Close to the pole, 1 + x is exact. Far away, its square may overflow.
    central, total = (x > -0.5) & (larger_part(z) < 1e9), lax.complex(1 + x, y)
    high, low = larger_part(total), jnp.minimum(abs(total.real), abs(y))
    ratio = jnp.where((low == 0) | jnp.isinf(high), 0, low / high)
    excess = jnp.where(central, x * (2 + x) + y * y, ratio * ratio)
    return lax.complex(0.5 * logarithms.log1p(excess) + jnp.where(central, 0, logarithms.log_any(high)), phase(total))


def turn(angle: Array) -> Array:
    """exp(i angle), for |angle| up to 4 / eps."""
    return lax.complex(*sin_cos(angle)[::-1])


def turn_anywhere(angle: Array) -> Array:
    return lax.complex(*sin_cos_anywhere(angle)[::-1])


def turn_pi(x: Array) -> Array:
    """exp(i pi x), which is exact at the multiples of 1/2."""
    return lax.complex(*sin_cos_pi(x)[::-1])


def damped_sin_cos(turned: Array, y: Array) -> tuple[Array, Array]:
    """exp(-|y|) times the sine and the cosine of x + i y, given exp(i x)."""
    sinh = -0.5 * exponentials.expm1(-2 * abs(y))
    sin, cos, cosh, sinh = turned.imag, turned.real, 1 - sinh, sign_of(y) * sinh
    return complex_of(sin * cosh, cos * sinh), complex_of(cos * cosh, -sin * sinh)


def exp(z: Array) -> Array:
    """exp(z), for a result that does not overflow. Its error is that of rounding z."""
    return stretched(turn_pi(z.imag * (1 / pi)), accurate.exp(z.real)) if is_complex(z) else accurate.exp(z)


def expm1(z: Array) -> Array:
    """exp(z) - 1."""
    if not is_complex(z):
        return exponentials.expm1(z)
    size, half = exponentials.scaled_exp(z.real), turn_anywhere(0.5 * z.imag)
    sin, cos = 2 * half.real * half.imag, (half.real - half.imag) * (half.real + half.imag)
    real = (size.expm1 * cos - 2 * half.imag * half.imag) * size.held_back
    return lax.complex(real, jnp.where(z.imag == 0, z.imag, size.exp * sin * size.held_back))
