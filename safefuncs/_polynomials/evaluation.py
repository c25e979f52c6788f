"""SciPy's `eval_*` functions. A whole degree takes the recurrence (classical.py), and any other the hypergeometric
function that continues it (DLMF 18.5.7 to 18.5.12).
"""

from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Tower
from safefuncs._gamma.counting import binom
from safefuncs._hypergeometric.gauss import hyp2f1
from safefuncs._hypergeometric.kummer import hyp1f1
from safefuncs._polynomials import classical
from safefuncs._polynomials.classical import mirrored_degree
from safefuncs._polynomials.degrees import of_degree

_polynomial = of_degree(on_complex=True)


def _weighted(weight: Array, function: Array) -> Array:
    return times(jnp.broadcast_to(weight, function.shape).astype(function.dtype), function)


def _legendre(tower: Tower, n: Any, x: Any, n_max: int | None, distance: Array) -> Array:
    """`distance` is half of 1 less the unshifted argument."""
    return hyp2f1(-n, n + 1, 1, distance) if n_max is None else tower(mirrored_degree(n, 1), n_max, x)


def _first_kind(tower: Tower, n: Any, x: Any, n_max: int | None, distance: Array) -> Array:
    return hyp2f1(-n, n, 0.5, distance) if n_max is None else tower(abs(n), n_max, x)


def _second_kind(tower: Tower, n: Any, x: Any, n_max: int | None, distance: Array) -> Array:
    if n_max is None:
        return _weighted(n + 1, hyp2f1(-n, n + 2, 1.5, distance))
    result = tower(mirrored_degree(n, 2), n_max, x)
    return jnp.where(n < -1, -result, result)


def _jacobi_function(n: Any, alpha: Any, beta: Any, distance: Array) -> Array:
    return _weighted(binom(n + alpha, n), hyp2f1(-n, n + alpha + beta + 1, alpha + 1, distance))


def _half_distance(x: Any) -> Array:
    return 0.5 - 0.5 * x


@_polynomial
def eval_legendre(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Legendre polynomial P_n(x), for real or complex x.

    In every `eval_*` function the degree may be an array. A traced integer degree needs the static bound `n_max`, and
    beyond it the result is NaN. A degree that is not whole gives the hypergeometric function, as in SciPy.

    >>> print(f"{eval_legendre(5, 0.3):.5f} {jax.grad(eval_legendre, 1)(100, 1.0):.1f}")
    0.34539 5050.0
    """
    return _legendre(classical.LEGENDRE, n, x, n_max, _half_distance(x))


@_polynomial
def eval_sh_legendre(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The shifted Legendre polynomial P_n(2 x - 1). It keeps its digits at a small x.

    >>> print(f"{eval_sh_legendre(2, 0.25):.4f}")
    -0.1250
    """
    return _legendre(classical.SHIFTED_LEGENDRE, n, x, n_max, 1 - jnp.asarray(x))


@_polynomial
def eval_chebyt(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Chebyshev polynomial of the first kind, with T_n(cos t) = cos(n t).

    >>> print(f"{eval_chebyt(3, 0.3):.4f} {jax.grad(eval_chebyt, 1)(50, 1.0):.1f}")
    -0.7920 2500.0
    """
    return _first_kind(classical.CHEBYSHEV_T, n, x, n_max, _half_distance(x))


@_polynomial
def eval_sh_chebyt(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The shifted Chebyshev polynomial T_n(2 x - 1).

    >>> print(f"{eval_sh_chebyt(2, 0.25):.4f}")
    -0.5000
    """
    return _first_kind(classical.SHIFTED_CHEBYSHEV_T, n, x, n_max, 1 - jnp.asarray(x))


@_polynomial
def eval_chebyc(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Chebyshev polynomial on [-2, 2], C_n(x) = 2 T_n(x / 2).

    >>> print(f"{eval_chebyc(2, 0.3):.4f}")
    -1.9100
    """
    return 2 * _first_kind(classical.CHEBYSHEV_T, n, 0.5 * x, n_max, _half_distance(0.5 * x))


@_polynomial
def eval_chebyu(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Chebyshev polynomial of the second kind, with U_n(cos t) = sin((n + 1) t) / sin(t).

    >>> print(f"{eval_chebyu(50, 1.0):.1f}")
    51.0
    """
    return _second_kind(classical.CHEBYSHEV_U, n, x, n_max, _half_distance(x))


@_polynomial
def eval_sh_chebyu(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The shifted Chebyshev polynomial U_n(2 x - 1).

    >>> print(f"{eval_sh_chebyu(2, 0.125):.4f}")
    1.2500
    """
    return _second_kind(classical.SHIFTED_CHEBYSHEV_U, n, x, n_max, 1 - jnp.asarray(x))


@_polynomial
def eval_chebys(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Chebyshev polynomial on [-2, 2], S_n(x) = U_n(x / 2).

    >>> print(f"{eval_chebys(2, 0.3):.4f}")
    -0.9100
    """
    return _second_kind(classical.CHEBYSHEV_U, n, 0.5 * x, n_max, _half_distance(0.5 * x))


@of_degree(real=("alpha",), on_complex=True)
def eval_gegenbauer(n: ArrayLike, alpha: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Gegenbauer polynomial C_n^(alpha)(x), which can be differentiated in alpha. At alpha = 0 it is 0 for n > 0.

    >>> print(f"{eval_gegenbauer(3, 1.0, 0.3):.4f} {jax.grad(eval_gegenbauer, 1)(3, 0.0, 0.3):.4f}")
    -0.9840 -0.5280
    """
    if n_max is not None:
        return classical.GEGENBAUER(n, n_max, alpha, x)
    return _weighted(binom(n + 2 * alpha - 1, n), hyp2f1(-1 * n, n + 2 * alpha, alpha + 0.5, _half_distance(x)))


@of_degree(real=("alpha", "beta"), on_complex=True)
def eval_jacobi(n: ArrayLike, alpha: ArrayLike, beta: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Jacobi polynomial P_n^(alpha, beta)(x), which can be differentiated in alpha and beta.

    It is NaN where alpha + beta is -2, -3, ... and the recurrence divides by 0.

    >>> print(f"{eval_jacobi(2, 1.0, 2.0, 1.0):.4f} {jax.grad(eval_jacobi, 1)(2, 1.0, 2.0, 1.0):.4f}")
    3.0000 2.5000
    """
    if n_max is not None:
        return classical.JACOBI(n, n_max, alpha, beta, x)
    return _jacobi_function(n, alpha, beta, _half_distance(x))


@of_degree(real=("p", "q"), on_complex=True)
def eval_sh_jacobi(n: ArrayLike, p: ArrayLike, q: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The monic shifted Jacobi polynomial, P_n^(p - q, q - 1)(2 x - 1) / binom(2 n + p - 1, n).

    >>> print(f"{eval_sh_jacobi(2, 3.0, 1.0, 0.3):.5f}")
    -0.04333
    """
    if n_max is not None:
        return classical.SHIFTED_JACOBI(n, n_max, p, q, x)
    return _weighted(1 / binom(2 * n + p - 1, n), _jacobi_function(n, jnp.subtract(p, q), q - 1, 1 - jnp.asarray(x)))


@_polynomial
def eval_laguerre(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The Laguerre polynomial L_n(x). A degree that is not whole needs a real x.

    >>> print(f"{eval_laguerre(2, 1.0):.4f}")
    -0.5000
    """
    return hyp1f1(-1 * n, 1, x) if n_max is None else classical.LAGUERRE(n, n_max, x)


@of_degree(real=("alpha",), on_complex=True)
def eval_genlaguerre(n: ArrayLike, alpha: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The generalised Laguerre polynomial L_n^(alpha)(x), which can be differentiated in alpha.

    Unlike SciPy's, it takes alpha <= -1 too. A degree that is not whole needs a real x.

    >>> print(f"{eval_genlaguerre(2, 1.0, 0.5):.4f} {eval_genlaguerre(2, -2.0, 0.5):.4f}")
    1.6250 0.1250
    """
    if n_max is not None:
        return classical.GENERALISED_LAGUERRE(n, n_max, alpha, x)
    return _weighted(binom(n + alpha, n), hyp1f1(-1 * n, alpha + 1, x))


def _hermite(tower: Tower, n: Any, x: Any, n_max: int | None) -> Array:
    return jnp.where(n < 0, jnp.nan, tower(n, n_max, x))


@of_degree(fractional=False, on_complex=True)
def eval_hermite(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The physicists' Hermite polynomial H_n(x). It is NaN unless n is whole and at least 0.

    >>> print(f"{eval_hermite(3, 0.5):.1f} {eval_hermite(200, 0.0)}")
    -5.0 inf
    """
    return _hermite(classical.HERMITE, n, x, n_max)


@of_degree(fractional=False, on_complex=True)
def eval_hermitenorm(n: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The probabilists' Hermite polynomial He_n(x). It is NaN unless n is whole and at least 0.

    >>> print(f"{eval_hermitenorm(3, 0.5):.3f}")
    -1.375
    """
    return _hermite(classical.NORMAL_HERMITE, n, x, n_max)
