"""J, Y and K of whole order, and the spherical Bessel functions (DLMF 10.47).

    one concrete order, a real argument    the recurrences of fixed_order/ladder.py, which are the faster up to a limit
    otherwise                              the kernels for real orders, whose cost does not depend on the order

The ladder of the modified spherical i_n climbs a solution that falls. It is used only where that loses little, and the
power series (DLMF 10.53.3) elsewhere.
"""

from fractions import Fraction
from functools import cache, partial
from math import factorial, perm, pi, prod
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.core import Tracer
from jax.typing import ArrayLike

from safefuncs._bessel.cylinder.kernel import Cylinder, Kind
from safefuncs._bessel.fixed_order.ladder import rising_nth
from safefuncs._bessel.fixed_order.ordinary import jn_nth, spherical_jn_nth
from safefuncs._bessel.fixed_order.second_kind import kn_nth, yn_nth
from safefuncs._bessel.real_order.second_kind import kv_nth
from safefuncs._core import accurate
from safefuncs._core.arguments import array_like, integer, is_boolean, static_flag
from safefuncs._core.complex_plane import as_complex, is_complex
from safefuncs._core.elementwise import elementwise
from safefuncs._core.series import Maclaurin
from safefuncs._core.tower import LongTower, Orders
from safefuncs._core.trigonometry import sin_cos_anywhere
from safefuncs._methods.split_exponentials import times_exp, times_exp_keeping_poles

_LONGEST_LADDER: dict[Kind, int] = {"J": 128, "Y": 128, "K": 32}
_LONGEST_SPHERICAL_LADDER: dict[Kind, int] = {"J": 10**6, "Y": 128, "I": 10, "K": 10}
_HALF = Fraction(1, 2)


@cache
def _i_series(n: int, k: int, scale: int) -> tuple[Maclaurin, int, Fraction]:
    """The k-th derivative of i_n: a series in (x / scale)^2 that starts at 1, times a power of x and a constant."""
    first = max(k - n + 1, 0) // 2

    def term(m: int) -> Fraction:
        return Fraction(perm(n + 2 * m, k), 2**m * factorial(m) * prod(range(2 * (n + m) + 1, 0, -2)))

    return Maclaurin(lambda m: term(first + m) * scale ** (2 * m) / term(first)), n + 2 * first - k, term(first)


def _cylindrical(kind: Kind, orders: Orders, n: int | Array, z: Array) -> Array:
    if isinstance(n, int) and abs(n) <= _LONGEST_LADDER[kind] and not is_complex(z):
        result = {"J": jn_nth, "Y": yn_nth, "K": kn_nth}[kind](abs(n), orders[1], z)
        return -result if n < 0 and n % 2 and kind != "K" else result
    kernel = partial(kv_nth, 0.0) if kind == "K" and not is_complex(z) else Cylinder(kind)
    return kernel(orders, _as_order(n, z), z)


def _as_order(n: int | Array, z: Array) -> Array:
    return jnp.asarray(float(n), z.real.dtype) if isinstance(n, int) else n


def _with_parity(result: Array, parity: int, x: Array) -> Array:
    return jnp.where(jnp.signbit(x), -result, result) if parity % 2 else result


def _spherical_yn_nth(n: int, k: int, x: Array) -> Array:
    size = abs(x)
    sin, cos = sin_cos_anywhere(size)
    result = rising_nth(_HALF, n, k, size, -cos / size, (-cos / size - sin) / size, modified=False)
    return _with_parity(jnp.where(size == jnp.inf, 0, result), n + k + 1, x)


def _spherical_in_nth(n: int, k: int, x: Array) -> Array:
    size, radius = abs(x), (n + k) * (n + k + 1) / 2 + 1.5
    decay = accurate.exp(-2 * size)
    sinh, cosh = 0.5 - 0.5 * decay, 0.5 + 0.5 * decay
    scaled = rising_nth(_HALF, n, k, size, sinh / size, (sinh / size - cosh) / size, modified=True)
    far = jnp.where(size > 1e4, jnp.inf, times_exp((-1) ** n * scaled, size))
    scale = 2 ** int(radius).bit_length() // 2
    series, power, constant = _i_series(n, k, scale)
    near = series((x * (1 / scale)) ** 2, (radius / scale) ** 2) * float(constant) * x**power
    return jnp.where(size < radius, near, _with_parity(far, n + k, x))


def _spherical_kn_nth(n: int, k: int, x: Array) -> Array:
    size = abs(x)
    first = (pi / 2) / size
    right = times_exp_keeping_poles(rising_nth(_HALF, n, k, size, first, first + first / size, modified=True), -size)
    left = (-1) ** k * (-pi * _spherical_in_nth(n, k, size) - (-1) ** n * right)  # DLMF 10.47.17
    return jnp.where(x < 0, jnp.where(size == jnp.inf, -((-1) ** k) * size, left), jnp.where(size == jnp.inf, 0, right))


def _spherical(kind: Kind, orders: Orders, n: int | Array, z: Array, derivative: bool) -> Array:
    if orders[0]:
        raise NotImplementedError(f"spherical_{kind.lower()}n: n is an integer, so there is no derivative in it")
    k = orders[1] + derivative
    if isinstance(n, int) and n + k * (kind in "IK") <= _LONGEST_SPHERICAL_LADDER[kind] and not is_complex(z):
        ladders = {"J": spherical_jn_nth, "Y": _spherical_yn_nth, "I": _spherical_in_nth, "K": _spherical_kn_nth}
        return ladders[kind](n, k, z)
    result = Cylinder(kind, spherical=True)((0, k), _as_order(n, z), as_complex(z) if kind in "IK" else z)
    return result if is_complex(z) else result.real


def _any_order(function: str, argument: str, value: Any) -> Any:
    """One concrete integer is static. Any other order is an array."""
    value = array_like(function, argument, value)
    if not isinstance(value, Tracer) and np.ndim(value) == 0 and np.asarray(value).dtype.kind in "iub":
        return int(value)
    return value if hasattr(value, "dtype") else jnp.asarray(value)


def _boolean_as_float32(function: str, arguments: dict[str, Any]) -> tuple[Any, ...]:
    """As in JAX, where the order takes no part in promotion."""
    z = arguments["z"]
    return arguments["n"], jnp.asarray(z, jnp.float32) if is_boolean(z) else z


_jn, _yn, _kn = (LongTower(partial(_cylindrical, kind)) for kind in _LONGEST_LADDER)
_spherical_jn, _spherical_yn, _spherical_in, _spherical_kn = (
    LongTower(partial(_spherical, kind)) for kind in _LONGEST_SPHERICAL_LADDER
)

_of_order = partial(elementwise, on_complex=True, real=["n"])
_of_whole_order = partial(_of_order, checks={"n": _any_order}, complete=_boolean_as_float32)
_spherical_function = partial(_of_order, checks={"n": integer(0, 2**24), "derivative": static_flag})


@_of_whole_order(_jn)
def jn(n: ArrayLike, z: ArrayLike) -> Array:
    """`jv` for a whole order, which may be an array or traced. One Python integer and a real z is the fastest.

    >>> print(f"{jn(3, 5.0):.5f} {jax.grad(jn, 1)(1, 0.0)}")
    0.36483 0.5
    """
    return _jn(n, z)


@_of_whole_order(_yn)
def yn(n: ArrayLike, z: ArrayLike) -> Array:
    """`yv` for a whole order, which may be an array or traced. Unlike SciPy's, it does not truncate any other.

    >>> print(f"{yn(3, 5.0):.5f}")
    0.14627
    """
    return _yn(n, z)


@_of_whole_order(_kn)
def kn(n: ArrayLike, z: ArrayLike) -> Array:
    """`kv` for a whole order, which may be an array or traced. Unlike SciPy's, it does not truncate any other.

    >>> print(f"{kn(3, 5.0):.4e}")
    8.2918e-03
    """
    return _kn(n, z)


@_spherical_function(_spherical_jn)
def spherical_jn(n: ArrayLike, z: ArrayLike, derivative: bool = False) -> Array:
    """The spherical Bessel function sqrt(pi / (2 z)) J_(n+1/2)(z), or its derivative, for real or complex z.

    The integer n >= 0 may be an array or traced, and then any other gives NaN. The function is smooth at 0, where it
    behaves as z^n / (2 n + 1)!!.

    >>> print(f"{spherical_jn(12, 1.0):.4e} {jax.grad(spherical_jn, 1)(1, 0.0):.5f}")
    1.2417e-13 0.33333
    """
    return _spherical_jn(n, z, derivative)


@_spherical_function(_spherical_yn)
def spherical_yn(n: ArrayLike, z: ArrayLike, derivative: bool = False) -> Array:
    """sqrt(pi / (2 z)) Y_(n+1/2)(z), or its derivative, with arguments as for `spherical_jn`. It has a pole at 0.

    >>> print(f"{spherical_yn(2, 3.0):.5f}")
    -0.26704
    """
    return _spherical_yn(n, z, derivative)


@_spherical_function(_spherical_in)
def spherical_in(n: ArrayLike, z: ArrayLike, derivative: bool = False) -> Array:
    """sqrt(pi / (2 z)) I_(n+1/2)(z), or its derivative, with arguments as for `spherical_jn`.

    >>> print(f"{spherical_in(2, 3.0):.5f}")
    1.09650
    """
    return _spherical_in(n, z, derivative)


@_spherical_function(_spherical_kn)
def spherical_kn(n: ArrayLike, z: ArrayLike, derivative: bool = False) -> Array:
    """sqrt(pi / (2 z)) K_(n+1/2)(z), or its derivative, with arguments as for `spherical_jn`. It has a pole at 0.

    >>> print(f"{spherical_kn(2, 3.0):.5f}")
    0.06083
    """
    return _spherical_kn(n, z, derivative)
