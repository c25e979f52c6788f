"""The bivariate normal distribution function, with a small relative error in its tails.

In independent coordinates the event is a wedge. Its two edges cut the plane into four, and exactly one of those
points away from the origin along both edges. That one's mass is exp(-r^2 / 2), for the distance r to the vertex,
times an integral of the Mills ratio with a positive integrand. It is halved, so that each part is acute.

    the event points away            that mass
    one edge points back             a normal tail less that mass, which is the smaller part of it
    both point back                  a normal interval plus that mass

The derivatives of `ndtr2` are in closed form (Plackett, Biometrika 41, 1954). Those of its log are taken under the
integral sign, since the closed forms cancel in a far tail.
"""

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core.composites import composite, from_slopes, nan_where, negated_where, no_slope_where, with_value
from safefuncs._core.elementwise import elementwise
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import LongTower, Tower
from safefuncs._elementary.exponential import exp
from safefuncs._elementary.logarithm import log, log1p
from safefuncs._elementary.roots import reciprocal, sqrt
from safefuncs._gamma.log_gamma import HALF_LOG_TWO_PI
from safefuncs._methods.quadrature import gaussian_reach, mean_on_unit_interval
from safefuncs._normal.distribution import log_ndtr, log_ndtr_nth, ndtr, ndtr_nth
from safefuncs._normal.gaussian import mills_moment
from safefuncs._normal.interval import log_ndtr_diff

mills_ratio = Tower(lambda k, t: (-1) ** k * mills_moment(k, jnp.maximum(t, 0)))  # for t >= 0
normal_density = Tower(lambda k, x: ndtr_nth(k + 1, x))
normal_hazard = Tower(lambda k, x: (-1) ** k * log_ndtr_nth(k + 1, -x))


def log_wedges(shared: Array, others: list[Array], cosine: Array, sine: Array) -> Array:
    """The log of the mass of some acute wedges of one angle that share an edge, over sqrt(2 pi) times their density
    at the vertex. Each edge is given by the component along it of the vertex, which is at least 0."""
    reach, unit = gaussian_reach(shared), lax.stop_gradient(1 + sum(others) / len(others))

    def integrand(node: Array) -> Array:
        t = reach * node
        return exp(-t * (shared + 0.5 * t)) * (unit * sum(mills_ratio(other + cosine * t) for other in others))

    integral = mean_on_unit_interval(integrand, shared + unit + cosine)
    return jnp.where(unit * shared < jnp.inf, log(integral) + log(sine) + log(reach / unit), -jnp.inf) - HALF_LOG_TWO_PI


def _cross_sine(rho: Array) -> Array:
    return sqrt(with_value(1 - rho * rho, (1 - rho) * (1 + rho)))


def _domain(h: Array, k: Array, rho: Array) -> Array:
    return nan_where(~(abs(rho) <= 1) | jnp.isnan(h) | jnp.isnan(k), h + k + rho)


def _log_mass(h: Array, k: Array, rho: Array) -> Array:
    h, k = jnp.where(h <= k, h, k), jnp.where(h <= k, k, h)
    sine = _cross_sine(rho)
    first, second = (rho * h - k) / sine, (rho * k - h) / sine  # first <= second
    is_flat = (sine == 0) | jnp.isinf(h) | jnp.isinf(k)  # there is no vertex
    one_back = jnp.where(is_flat, (rho > -1) | (k > -h), first < 0)
    both_back = one_back & jnp.where(is_flat, rho == -1, second < 0)

    cosine = negated_where(one_back == both_back, rho)
    edges = [negated_where(one_back, first), negated_where(both_back, second)]
    half_cosine, half_sine = sqrt(0.5 + 0.5 * cosine), sqrt(0.5 - 0.5 * cosine)
    outward = log_wedges(0.5 * (edges[0] + edges[1]) / half_cosine, edges, half_cosine, half_sine) - 0.5 * first * first
    outward = jnp.where(is_flat, -jnp.inf, outward)  # the log of that wedge's mass over the normal density at h

    margin = log_ndtr(h)
    share = times(exp(outward), normal_hazard(-h))
    change = jnp.where(both_back, share - exp(log_ndtr(-k) - margin), -share)
    is_narrow = both_back & (change < -0.5)
    narrow = with_value(1 + change, share + exp(log_ndtr_diff(-k, h) - margin))
    back = margin + jnp.where(is_narrow, log(narrow), log1p(change))
    result = jnp.where(one_back & (margin > -jnp.inf), back, outward - (0.5 * h * h + HALF_LOG_TWO_PI))
    is_kink = (sine == 0) & (k == rho * h) & jnp.isfinite(h)
    return result + no_slope_where(is_kink | (result == -jnp.inf), h + k + rho) + _domain(h, k, rho)


def _conditional(h: Array, k: Array, rho: Array) -> Array:
    return (k - times(rho, h)) / _cross_sine(rho)


def _slope(h: Array, k: Array, rho: Array) -> Array:
    return times(normal_density(h), ndtr(_conditional(h, k, rho))) + _domain(h, k, rho)


def _density(h: Array, k: Array, rho: Array) -> Array:
    height = times(normal_density(h), normal_density(_conditional(h, k, rho)))
    return times(height, reciprocal(_cross_sine(rho))) + _domain(h, k, rho)


_log_ndtr2 = LongTower(composite(_log_mass).kernel)
_ndtr2 = from_slopes(lambda *args: exp(_log_ndtr2(*args)), _slope, lambda h, k, rho: _slope(k, h, rho), _density)


@elementwise(_ndtr2, highest=8)
def ndtr2(h: ArrayLike, k: ArrayLike, rho: ArrayLike) -> Array:
    """The probability that X <= h and Y <= k, for standard normal X and Y with correlation -1 <= rho <= 1.

    Its relative error stays small in the tails. h and k may be infinite.

    >>> print(f"{ndtr2(0.0, 0.0, 0.5):.5f} {ndtr2(-5.0, -5.0, -0.5):.3e}")
    0.33333 3.433e-25
    """
    return _ndtr2(h, k, rho)


@elementwise(_log_ndtr2, highest=8)
def log_ndtr2(h: ArrayLike, k: ArrayLike, rho: ArrayLike) -> Array:
    """log(ndtr2(h, k, rho)), which stays finite where that underflows and keeps its digits where that is near 1.

    Where it is -inf, its derivatives are NaN.

    >>> print(f"{log_ndtr2(-30.0, -40.0, 0.5):.2f}")
    -874.46
    """
    return _log_ndtr2(h, k, rho)
