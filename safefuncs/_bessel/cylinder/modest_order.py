"""J_v(x), Y_v(x) and their slopes in x, in real arithmetic, for 0 <= v <= 21/2. It is a fast path of kernel.py.

With v = n + mu and |mu| <= 1/2:

    J, x < max(4, v)    the power series (DLMF 10.2.2)
    Y, x < 4            orders mu and mu + 1 by Temme's series (J. Comput. Phys. 21, 1976), then upwards
    otherwise           those orders by Hankel's form (DLMF 10.17.3) with fitted amplitudes, then upwards (DLMF 10.6.1)

Whatever depends on the order alone is kept apart from x, so that for a scalar order it is computed once.
"""

from math import log, pi, sqrt

import jax
import jax.numpy as jnp
from jax import Array

from safefuncs._bessel.cylinder import modest_order_tables as tables
from safefuncs._bessel.cylinder.power import half_power
from safefuncs._core import accurate
from safefuncs._core.double_word import Pair, rounded
from safefuncs._core.exponentials import expm1
from safefuncs._core.jet import Jet, Number
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision, horner
from safefuncs._core.skipping import is_long
from safefuncs._core.trigonometry import sin_cos, sin_cos_pi
from safefuncs._gamma.gamma_function import gammaln1p_nth
from safefuncs._methods.reciprocal_gamma import EVEN_PART, ODD_PART
from safefuncs._methods.recurrences import recur

_HIGHEST = 10
_LEAST_X = 2.0**-7  # order 12 is in range from here on
_J_TERMS, _Y_TERMS = ByPrecision(15, 23), ByPrecision(11, 17)


def covers(second_kind: bool, k: int, v: Array, x: Array) -> Array:
    least = _LEAST_X if k or second_kind else 0
    return (v >= 0) & (v <= _HIGHEST + 0.5) & (x >= least) & (x < 1 / float(jnp.finfo(x.dtype).eps))


def _hankel(second_kind: bool, mu: Array, x: Array) -> Pair:
    inverse = 1 / x
    u, size = 2 * tables.FROM**2 * (inverse * inverse) - 1, sqrt(2 / pi) / rounded(jnp.sqrt(x))
    (sin_x, cos_x), (sin_lag, cos_lag) = sin_cos(x), sin_cos_pi(0.5 * mu + (0.75 if second_kind else 0.25))
    sin, cos = sin_x * cos_lag - cos_x * sin_lag, cos_x * cos_lag + sin_x * sin_lag

    def wave(order: Array, sin: Array, cos: Array) -> Array:
        s = order * order * (8 / 9) - 1
        p, q = (horner([horner(row, s) for row in table(x)], u) for table in (tables.IN_PHASE, tables.IN_QUADRATURE))
        return size * (p * cos - q * inverse * sin)

    return wave(mu, sin, cos), wave(mu + 1, -cos, sin)


def _temme(mu: Array, x: Array) -> Pair:
    """Y of order mu and mu + 1."""
    even, odd, length = EVEN_PART(mu, 0.5), ODD_PART(mu, 0.5), log(2) - log_positive(x)
    angle, sine = mu * length, sin_cos_pi(0.5 * mu)[0]
    rising, change = accurate.exp(angle), expm1(-2 * angle)
    sinh_over_mu = jnp.where(abs(angle) < 1e-10, length, -0.5 * rising * change / mu)
    f = (even * sinh_over_mu - odd * rising * (1 + 0.5 * change)) * (2 / (even * even - (mu * odd) ** 2))
    p, q = rising * (1 / (even + mu * odd)), (1 / (even - mu * odd)) / rising
    weight, step = jnp.where(mu == 0, 0, 2 * sine * sine / mu), -0.25 * x * x

    def add(k: Number, state: tuple[Array, ...]) -> tuple[Array, ...]:
        f, p, q, lower, upper = state
        factor = step * (1 / (k * (k - mu) * (k + mu)))
        f, p, q = (k * f + p + q) * factor, p * ((k + mu) * factor), q * ((k - mu) * factor)
        g = f + weight * q
        return f, p, q, lower + g, upper + (p - k * g)

    start: tuple[Array, ...] = (f, p, q, f + weight * q, p)
    # Beside a scalar order no step has a quotient to store, and JAX 0.12 starts the chain again for each term.
    looped = mu.size == 1 and is_long(x) and jax.__version_info__ >= (0, 12, 1)
    *_, lower, upper = recur(add, start, range(1, _Y_TERMS(x) + 1), x, looped)
    return lower * (-1 / pi), upper * (-2 / pi) / x


def _series(k: int, v: Array, x: Array) -> Array:
    """J, or its slope."""
    step, total = -0.25 * x * x, jnp.zeros_like(x)
    for m in range(_J_TERMS(x), 0, -1):
        total = (total + (v + 2 * m if k else 1)) * (step * (1 / (m * (v + m))))
    power = half_power(Jet.of((0, 0), v), Jet.of((0, 0), x))
    size = power.scale * accurate.exp(-gammaln1p_nth(0, v)) * accurate.exp(power.exponent.value)
    return (total + v) * size / x if k else jnp.where(x == 0, (v == 0).astype(x.dtype), (total + 1) * size)


def nth(second_kind: bool, k: int, v: Array, x: Array) -> Array:
    """For k = 0 or 1."""
    n = jnp.rint(v)
    mu, twice_inverse = v - n, 2 / x
    pair = _hankel(second_kind, mu, x)
    if second_kind:
        pair = tuple(jnp.where(x < tables.FROM, *both) for both in zip(_temme(mu, x), pair))  # type: ignore[assignment]

    def climb(j: Number, pair: Pair) -> Pair:
        return jnp.where(j <= n, pair[1], pair[0]), jnp.where(
            j <= n, (mu + j) * twice_inverse * pair[1] - pair[0], pair[1]
        )

    value, above = recur(climb, pair, range(1, _HIGHEST + 1), x)
    result = 0.5 * v * twice_inverse * value - above if k else value
    return result if second_kind else jnp.where(x < jnp.maximum(v, tables.FROM), _series(k, v, x), result)
