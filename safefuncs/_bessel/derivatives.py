"""SciPy's names for the n-th derivatives of the Bessel functions in z. Each is one level of that function's tower."""

from functools import partial

from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.cylinder.ordinary import HANKEL1, HANKEL2, JV, YV, of_real_order
from safefuncs._bessel.real_order.first_kind import IV
from safefuncs._bessel.real_order.second_kind import KV
from safefuncs._core.arguments import static_integer

_nth_derivative = partial(of_real_order, checks={"n": static_integer(0, 16)}, highest=8)


@_nth_derivative()
def jvp(v: ArrayLike, z: ArrayLike, n: int = 1) -> Array:
    """The n-th derivative of `jv` in z, for a static n from 0 to 16.

    >>> print(f"{jvp(1.5, 4.0):.4f}")
    -0.3714
    """
    return JV.partial((0, n), v, z)


@_nth_derivative()
def yvp(v: ArrayLike, z: ArrayLike, n: int = 1) -> Array:
    """The n-th derivative of `yv` in z, for a static n from 0 to 16.

    >>> print(f"{yvp(1.5, 4.0):.4f}")
    0.1231
    """
    return YV.partial((0, n), v, z)


@_nth_derivative()
def ivp(v: ArrayLike, z: ArrayLike, n: int = 1) -> Array:
    """The n-th derivative of `iv` in z, for a static n from 0 to 16.

    >>> print(f"{ivp(1.5, 4.0):.4f}")
    7.8224
    """
    return IV.partial((0, n), v, z)


@_nth_derivative()
def kvp(v: ArrayLike, z: ArrayLike, n: int = 1) -> Array:
    """The n-th derivative of `kv` in z, for a static n from 0 to 16.

    >>> print(f"{kvp(1.5, 4.0):.4f}")
    -0.0169
    """
    return KV.partial((0, n), v, z)


@_nth_derivative(always_complex=True)
def h1vp(v: ArrayLike, z: ArrayLike, n: int = 1) -> Array:
    """The n-th derivative of `hankel1` in z, for a static n from 0 to 16.

    >>> print(f"{h1vp(1.5, 4.0):.4f}")
    -0.3714+0.1231j
    """
    return HANKEL1.partial((0, n), v, z)


@_nth_derivative(always_complex=True)
def h2vp(v: ArrayLike, z: ArrayLike, n: int = 1) -> Array:
    """The n-th derivative of `hankel2` in z, for a static n from 0 to 16.

    >>> print(f"{h2vp(1.5, 4.0):.4f}")
    -0.3714-0.1231j
    """
    return HANKEL2.partial((0, n), v, z)
