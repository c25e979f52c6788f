"""The complete integrals K and E, and the arithmetic-geometric mean. All are functions of p = 1 - m.

    values, p <= 1    P(p) - log(p) Q(p), with fitted polynomials
    values, p > 1     the same at 1 / p (DLMF 19.7.2)
    slopes            likewise, as the integrals of cos^2 / (2 p Delta) and -sin^2 / (2 Delta) (DLMF 19.4.1, 19.4.2)
    higher orders     Gauss's mean (DLMF 19.8.5) on jets that count in steps of p. For E, the weights of cos^2 and
                      sin^2 follow the means (Bulirsch, Numer. Math. 7, 1965)

No step divides by m, so m = 0 is an ordinary point.
"""

from math import pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, Number
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision, horner
from safefuncs._core.tower import Orders, Tower
from safefuncs._elliptic import complete_tables as tables
from safefuncs._elliptic.duplication import Roots
from safefuncs._methods.recurrences import recur_jets
from safefuncs._methods.scaled_jet import per_unit

_Table = ByPrecision[tuple[tuple[float, ...], tuple[float, ...]]]

_MEANS = ByPrecision(9, 13)  # enough for the ratio of any two floats


def _next_means(_: Number, a: Jet, g: Jet, *weights: Jet) -> list[Jet]:
    means = [(a + g) * 0.5, (a * g).sqrt()]
    if not weights:
        return means
    of_cos, of_sin = weights
    return [*means, (of_cos + of_sin) * 0.5, (of_cos * g + of_sin * a) / (a + g)]


def _fitted(table: _Table, p: Array, at_one: float = pi / 2) -> Array:
    (regular, singular), small = table(p), jnp.minimum(p, 1 / p)
    return jnp.where(p == 1, at_one, horner(regular, small) + abs(log_positive(p)) * horner(singular, small))


def _weighted(own: _Table, other: _Table, p: Array) -> Array:
    """The integral of cos^2 / Delta or of sin^2 / Delta. They change places at 1 / p."""
    return jnp.where(p > 1, _fitted(other, p) / rounded(jnp.sqrt(p)), _fitted(own, p, pi / 4))


def _by_means(k: int, p: Array, weighted: bool) -> Array:
    """The k-th derivative in m of the integral of 1 / Delta, or of sin^2 / Delta."""
    one = Jet.of((k,), jnp.ones_like(p))
    start = [one, Jet.of((k,), p, -p).sqrt(), *[one * 0.0, one] * weighted]
    a, _, *weights = recur_jets(_next_means, start, range(_MEANS(p)), p, looped=True)
    return per_unit(((weights[0] if weighted else one) / a).partial() * (pi / 2), [(p, k)])


def first_kind_nth(k: int, p: Array) -> Array:
    """The k-th derivative of K in m."""
    if k > 1:
        inside = _by_means(k, p, weighted=False)
    elif k:
        inside = 0.5 * _weighted(tables.OF_COS, tables.OF_SIN, p) / p
    else:
        inside = _fitted(tables.FIRST, p) / rounded(jnp.sqrt(jnp.maximum(p, 1)))
    return jnp.where(p > 0, jnp.where(p == jnp.inf, 0, inside), jnp.where(p == 0, jnp.inf, jnp.nan * p))


def second_kind_nth(k: int, p: Array) -> Array:
    """The k-th derivative of E in m."""
    if k:
        of_sin = _by_means(k - 1, p, weighted=True) if k > 1 else _weighted(tables.OF_SIN, tables.OF_COS, p)
        inside = jnp.where(p == jnp.inf, 0, -0.5 * of_sin)
    else:
        inside = jnp.where(p == jnp.inf, p, _fitted(tables.SECOND, p) * jnp.sqrt(jnp.maximum(p, 1)))
    return jnp.where(p > 0, inside, jnp.where(p == 0, -jnp.inf if k else 1, jnp.nan * p))


@Tower
def _ellipk(k: int, m: Array) -> Array:
    return first_kind_nth(k, 1 - m)


@Tower
def _ellipkm1(k: int, p: Array) -> Array:
    return (-1) ** k * first_kind_nth(k, p)


@Tower
def _ellipe(k: int, m: Array) -> Array:
    return second_kind_nth(k, 1 - m)


@Tower
def _agm(orders: Orders, a: Array, b: Array) -> Array:
    sign = jnp.where((a < 0) | (b < 0), -1, jnp.ones_like(a))
    roots = Roots(orders, sign * a, sign * b)
    x, y = roots.jets
    mean = recur_jets(_next_means, [(x * x + y * y) * 0.5, x * y], range(_MEANS(a)), a + b)[0]
    result = roots.partial(mean, 2) * sign ** (sum(orders) + 1)
    result = jnp.where(jnp.isinf(a + b) & (a * sign > 0) & (b * sign > 0), jnp.nan if any(orders) else a + b, result)
    # Beside 0 the mean falls as 1 / log, so it is steeper than any root.
    steep = ((a == 0) & (orders[0] > 0)) | ((b == 0) & (orders[1] > 0))
    at_zero = jnp.where(steep, jnp.inf if sum(orders) == 1 else jnp.nan, 0 * (a + b))
    return jnp.where((a == 0) | (b == 0), at_zero, result if any(orders) else jnp.where(a == b, a, result))


@elementwise(_ellipk, highest=32)
def ellipk(m: ArrayLike) -> Array:
    """The complete elliptic integral of the first kind, K(m), for the parameter m = k^2 <= 1.

    >>> print(f"{ellipk(0.5):.5f} {jax.grad(ellipk)(0.0):.5f} {ellipk(1.0)}")
    1.85407 0.39270 inf
    """
    return _ellipk(m)


@elementwise(_ellipkm1, highest=32)
def ellipkm1(p: ArrayLike) -> Array:
    """K(1 - p), for p >= 0. It keeps its digits where 1 - p would round to 1.

    >>> print(f"{ellipkm1(1e-20):.4f}")
    24.4121
    """
    return _ellipkm1(p)


@elementwise(_ellipe, highest=32)
def ellipe(m: ArrayLike) -> Array:
    """The complete elliptic integral of the second kind, E(m), for m <= 1. Its slope at 1 is -inf.

    >>> print(f"{ellipe(0.5):.5f} {jax.grad(ellipe)(0.0):.5f} {ellipe(1.0)}")
    1.35064 -0.39270 1.0
    """
    return _ellipe(m)


@elementwise(_agm, highest=16)
def agm(a: ArrayLike, b: ArrayLike) -> Array:
    """The arithmetic-geometric mean of two numbers of one sign. It is NaN if their signs differ.

    >>> print(f"{agm(24.0, 6.0):.4f} {jax.grad(agm)(1.0, 1.0):.4f}")
    13.4582 0.5000
    """
    return _agm(a, b)
