"""The zeta functions of Riemann and Hurwitz, for real s, on jets in s.

    s >= -1/2, or q is large    some terms, then the Euler-Maclaurin tail (DLMF 25.11.5; Johansson, 2015). Below s = 3/2
                                the two cancel, so there only as many terms are taken as the tail needs
    s < -1/2, q = 1             reflection (DLMF 25.4.2). Riemann's own kernel takes it from -1/8 for a value
    q < 0, whole s >= 2         the sum over all the poles, less that from 1 - q on

The rest, with s < -1/2 and a modest q, is NaN. A derivative in q raises s by 1 (DLMF 25.11.17).
"""

from functools import partial
from math import factorial, log, pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.double_word import split_constant, two_product
from safefuncs._core.elementwise import DECLARED, elementwise
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision, bernoulli
from safefuncs._core.skipping import when_needed
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import CostlyTower, LongTower, Orders
from safefuncs._core.trigonometry import sin_cos_pi, sine_nth
from safefuncs._gamma.gamma_function import gamma_in_factors
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._methods.recurrences import recur_jets
from safefuncs._methods.split_exponentials import times_exp

_DIRECT_TERMS, _TAIL_TERMS, _TAIL_FROM = ByPrecision(4, 8), ByPrecision(5, 12), ByPrecision(3, 6)
_REFLECTED_BELOW = -0.5
_HALF_LOG_TWO_PI = (0.9189385332046728, -3.8782941580672414e-17)
_SETTLED_FROM = 1e9  # in s


def _tail_from(s: Array) -> Array:
    return _TAIL_FROM(s) + jnp.maximum(_REFLECTED_BELOW - s, 0)


def _euler_maclaurin(s: Jet, q: Array, in_q: int = 0) -> Jet:
    """A derivative in q of the Hurwitz function, for q > 0."""
    s = s.with_value(jnp.minimum(s.value, _SETTLED_FROM))
    shorter, rising = s.constant(1.0), s.constant(1.0)
    for j in range(in_q):
        shorter, rising = rising, rising * -(s + j)
    s = s + in_q
    count = jnp.where(s.value < 1.5, jnp.clip(jnp.ceil(_tail_from(s.value) - q), 0), _DIRECT_TERMS(q))
    far = q + count
    inverse, series = 1 / far, Jet.zero(s.orders)

    def step(row: Number, total: Jet) -> list[Jet]:
        return [total * ((s + (row[0] - 1)) * inverse) * ((s + row[0]) * inverse) + row[1]]

    rows = [(2 * j, float(bernoulli(2 * j) / factorial(2 * j))) for j in range(_TAIL_TERMS(q), 0, -1)]
    (series,) = recur_jets(step, [series], rows, far)
    # The pole cancels against a factor of the rising product, if there is one.
    tail = (series * s * inverse + 0.5) * rising * inverse + (-shorter if in_q else 1.0 / (s - 1.0))
    exponent = s * -log_positive(far)
    total = (tail * exponent.relative_exp()).map(lambda term: times_exp(term * far, exponent.value))
    for j in reversed(range(_DIRECT_TERMS(q))):
        total = total + where(j < count, (s * -log_positive(q + j)).exp() * rising, 0.0)
    return total


def _from_the_right(s: Jet, mirror: Jet) -> Array:
    """The highest derivative of Riemann's function at s, from its jet at 1 - s."""
    pair, other = sin_cos_pi(0.5 * s.value), 1.0 - s
    sine = (s * (pi / 2)).apply(lambda k, _: sine_nth(k, *pair))
    exponent = other.apply(gammaln_nth_positive) - other * log(2 * pi)
    # The root of exp(exponent), which is Gamma(-s) (-s) (2 pi)^(s - 1), without the rounding of a large exponent.
    (factor, root), (head, tail) = gamma_in_factors(-s.value), split_constant(*_HALF_LOG_TWO_PI, s.value)
    high, low = two_product(s.value, jnp.full_like(root, head))
    half = root * accurate.exp(high) * (1 + (low + s.value * tail)) * jnp.sqrt(factor * s.value * (-0.5 / pi))
    half = jnp.where(jnp.isfinite(half) & (s.value < -0.5), half, accurate.exp(0.5 * exponent.value))
    result = times(times((mirror * sine * exponent.relative_exp(2.0)).partial(), half), half)
    return jnp.where(s.value == -jnp.inf, jnp.nan, result)


def _riemann_nth(start: int, k: int, s: Array) -> Array:
    """The sum from `start`, which is 1 or 2."""
    # Derivatives of the reflection cancel beside s = 0, where a pole meets a zero, so they start further out.
    order, reflected = Jet.of((k,), s, 1.0), s < -min(0.125 + k / 7, 2.5)
    direct = _euler_maclaurin(where(reflected, 1.0 - order, order), jnp.asarray(start, s.dtype))
    left = when_needed(reflected, lambda: _from_the_right(order, direct + (start - 1.0)) - (start - 1.0) * (k == 0))
    return jnp.where(reflected, left, jnp.where(s == 1, (-1) ** k * jnp.inf, direct.partial()))


_riemann, _zetac = LongTower(partial(_riemann_nth, 1)), LongTower(partial(_riemann_nth, 2))


def _from_the_left(s: Array, q: Array, in_q: int) -> Array:
    """A derivative in q, for q < 0 and a whole s."""
    s, q = jnp.broadcast_arrays(s, q)
    starts = jnp.stack([q - jnp.floor(q), jnp.ceil(q) - q, 1 - q])
    right, left, beyond = _euler_maclaurin(Jet.of((0,), s[None]), starts, in_q).value
    half = 0.5 * (s + in_q)
    return right + jnp.where(half == jnp.floor(half), left - beyond, beyond - left)


@partial(CostlyTower, shapes=2)
def _hurwitz(orders: Orders, s: Array, q: Array) -> Array:
    in_s, in_q = orders
    cancels = (s + in_q < _REFLECTED_BELOW) & (q < _tail_from(s + in_q))
    order, reflected = Jet.of((in_s,), s, 1.0), cancels & (q == 1) & (in_q == 0)
    direct = _euler_maclaurin(where(reflected, 1.0 - order, order), q, in_q)
    result = jnp.where(cancels, jnp.nan, direct.partial())
    if not in_q:
        result = jnp.where(reflected, when_needed(reflected, lambda: _from_the_right(order, direct)), result)
        result = jnp.where(s == 1, (-1) ** in_s * jnp.inf, result)
    left = (q <= 0) & (s >= 2) & (s == jnp.floor(s)) & (in_s == 0)
    by_reflection = when_needed(left, lambda: _from_the_left(s, q, in_q))
    at_a_pole = (q == jnp.floor(q)) & (s > 0) & (in_s == 0) & ((q == 0) | (in_q == 0))
    result = jnp.where(
        q > 0, result, jnp.where(at_a_pole, (-1) ** in_q * jnp.inf, jnp.where(left, by_reflection, jnp.nan))
    )
    return jnp.where(q == jnp.inf, jnp.where(s + in_q > 1, jnp.zeros_like(s), jnp.nan), result)


@elementwise(_riemann, highest=16, name="zeta")
def _riemann_zeta(x: ArrayLike) -> Array:
    return _riemann(x)


@elementwise(_hurwitz, highest=16, name="zeta")
def _hurwitz_zeta(x: ArrayLike, q: ArrayLike = 1.0) -> Array:
    return _hurwitz(x, q)


def zeta(x: ArrayLike, q: ArrayLike | None = None) -> Array:
    """The sum of (k + q)^-x over k >= 0, and its continuation in real x. Without q it is Riemann's zeta function.

    It is differentiable in both arguments, and inf at x = 1. Riemann's holds on the whole line. For any other q it is
    NaN where x < -1/2 and q < 5.5 - x (2.5 - x in float32). q < 0 needs a whole x >= 2.

    >>> print(f"{zeta(0.5, 1.0):.4f} {jax.grad(zeta)(0.0):.4f} {zeta(-1.0):.5f}")
    -1.4604 -0.9189 -0.08333
    """
    return _riemann_zeta(x) if q is None else _hurwitz_zeta(x, q)


DECLARED[zeta] = DECLARED[_hurwitz_zeta]


@elementwise(_zetac, highest=16)
def zetac(x: ArrayLike) -> Array:
    """zeta(x) - 1, on the whole real line, with a small relative error however large x is.

    >>> print(f"{zetac(50.0):.4e}")
    8.8818e-16
    """
    return _zetac(x)
