"""betaincinv and betainccinv: the quantiles of the beta distribution (DLMF 8.17.2).

The unknown is the odds x / (1 - x), which keeps the digits of both x and 1 - x. The first guess is

    the root of the leading power      where that lies well inside either tail
    two shapes of at least 1           otherwise a normal deviate, damped on the side where the tail is light
    a shape below 1                    otherwise the root of the first convergent of the continued fraction

The steps that follow, and the derivatives, are those of `_methods/inversion.py`, in the variable of frame.py.
"""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.double_word import quotient, rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import expm1
from safefuncs._core.jet import Jet, powers_up_to, where
from safefuncs._core.logarithms import log1p
from safefuncs._core.series import ByPrecision
from safefuncs._core.strong_zero import times
from safefuncs._core.tabulating import tail_table
from safefuncs._core.tower import CostlyTower, Orders
from safefuncs._incomplete.beta.betainc import in_domain
from safefuncs._incomplete.beta.frame import Frame, at_odds
from safefuncs._incomplete.beta.point import Point, shape_steps
from safefuncs._incomplete.beta.tail import Tail
from safefuncs._methods import inversion
from safefuncs._methods.scaled_jet import per_unit
from safefuncs._normal.quantile import ndtri_nth

_STEPS = ByPrecision(4, 5)
_GAP_STEPS = 2
_VALUE = powers_up_to((0, 0, 0))


def _guess(a: Array, b: Array, p: Array) -> Array:
    """The odds, near enough for the steps that follow."""
    # Oriented so that the smaller shape s governs 0: `near` and `far` are the logs of the tails at 0 and at 1.
    s, large, zero = jnp.minimum(a, b), jnp.maximum(a, b), jnp.zeros((), p.dtype)
    near, far = inversion.log_targets(p, a <= b), inversion.log_targets(p, a > b)
    origin = Point.at(_VALUE, s, large, zero)
    small = s * origin.leading.log_base.value + log1p(s * origin.leading.correction.value) - log1p(origin.ratio.value)
    general = origin.exponent.value + accurate.log(origin.norm.value / (1 + origin.ratio.value))
    log_s_beta = -jnp.where(s < 1, small, general)
    log_large_beta = log_s_beta + (accurate.log(large) - accurate.log(s))
    from_near, from_far = (near + log_s_beta) / s, (far + log_large_beta) / large

    deviate = ndtri_nth(0, p) * jnp.where(a <= b, 1, -1) / rounded(jnp.sqrt(origin.size.value))
    skew = (1 - origin.ratio.value) / (1 + origin.ratio.value)
    bend = deviate * skew / 6
    shift = jnp.where(deviate > 0, log1p(deviate * (1 + 0.5 * deviate - bend)), deviate * (1 - bend))
    middle = origin.ratio.value * accurate.exp(shift - skew / (3 * origin.size.value))

    x = 1 / (large + 1)
    for _ in range(3):
        log_y = from_far + (accurate.log((large * x + 1) / (large + 1)) - s * accurate.log(x)) / large
        log_y = jnp.minimum(log_y, -0.3 / (large + 1))
        x = -expm1(log_y)
    guess = jnp.where(s < 1, x * accurate.exp(-log_y), middle)
    # The leading power is off by about (a + b) x / (a + 1) in the log of the odds.
    guess = jnp.where(from_far + accurate.log((s + large + 1) / (large + 1)) < -2, accurate.exp(-from_far), guess)
    guess = jnp.where(from_near + accurate.log((s + large + 1) / (s + 1)) < -2, accurate.exp(from_near), guess)
    return jnp.where(jnp.isnan(guess), a / b, jnp.where(a <= b, guess, 1 / guess))


def _newton(tail: Tail, p: Array) -> tuple[Array, Jet]:
    """Newton's step in the log of the odds, and the slope of the log of the tail."""
    slope = where(tail.is_lower, tail.hazard, -tail.hazard)
    return (inversion.log_targets(p, tail.is_lower) - tail.log_mass.value) / slope.value, slope


@jax.jit  # every derivative starts from the root, which is then traced once
def _odds(a: Array, b: Array, p: Array) -> Array:
    def equation(odds: Array) -> tuple[Array, Array]:
        tail = Tail(at_odds(_VALUE, a, b, odds))
        newton, slope = _newton(tail, p)
        return newton, tail.point.gap.value - slope.value

    odds = inversion.refine(equation, _guess(a, b, p), _STEPS(p))
    return jnp.where((p == 0) | (p == 1), inversion.clip_to_normal(p / (1 - p)), odds)


@jax.jit
def _gap(a: Array, b: Array, p: Array, odds: Array) -> Array:
    """a y - b x at the root. For large shapes, rounding the odds moves it by many of its own roundings."""

    def advance(_: int, gap: Array) -> Array:
        point = Frame(_VALUE, a, b, odds, gap)
        return gap - _newton(Tail(point), p)[0] * ((a + b) * point.x.value * point.y.value)

    return lax.fori_loop(0, _GAP_STEPS, advance, at_odds(_VALUE, a, b, odds).gap.value)


def _derivative(orders: Orders, a: Array, b: Array, p: Array, odds: Array) -> Array:
    k, steps = orders[2], shape_steps(sum(orders[:2]), a, b, odds / (1 + odds))
    point = Frame(inversion.equation_support(orders), a, b, odds, _gap(a, b, p, odds), steps)
    tail = Tail(point)
    lower, (newton, slope) = tail.is_lower, _newton(tail, p)
    slope = slope * point.log_odds_slope()
    outside = (odds <= inversion.clip_to_normal(0 * odds)) | (odds >= inversion.clip_to_normal(odds + jnp.inf))
    rest = inversion.beyond_range(outside, newton)
    nearer = jnp.minimum(p, 1 - p)
    relative_step = jnp.where(lower == (p <= 0.5), 1, nearer / (1 - nearer))
    target = inversion.log_change(orders, jnp.where(lower, relative_step, -relative_step))
    change = inversion.root_change(tail.log_mass + slope.constant_in(2) * rest, slope, target)
    x, y = point.x.value, point.y.value
    term = per_unit(point.relative_change(change).partial(orders), list(zip(steps, orders)))
    # Beyond the floats x, or 1 - x, is a power of the tail, and the division by the tail joins that power.
    shape, log_nearer = jnp.where(lower, a, b), accurate.log(nearer)
    power = quotient(jnp.ones_like(shape), shape)
    exponent = jnp.where(lower == (p <= 0.5), times(power - k, log_nearer), -jnp.inf)
    log_scale = accurate.log(x * y) - tail.log_mass.value / shape + exponent
    # At an end, a derivative in the shape that governs it brings a factor log(tail), so no limit is finite but 0.
    has_log = jnp.where(lower, orders[0] > 0, orders[1] > 0)
    log_scale = jnp.where(has_log & (nearer == 0) & (exponent == 0), jnp.inf, log_scale)
    result = inversion.divide_by_tail_power(term, x * y, k, nearer, log_scale, outside)
    if k < 2:
        return result
    # Where that power is whole and below k, its derivative vanishes and later terms give the limit.
    is_whole = (nearer == 0) & ~has_log & (power < k) & (power == jnp.rint(power))
    return jnp.where(is_whole, jnp.where(shape == 1, _unit_shape_end(orders, a, b, lower), jnp.nan), result)


def _unit_shape_end(orders: Orders, a: Array, b: Array, lower: Array) -> Array:
    """A partial of 1 - (1 - p)^(1 / b) at p = 0 where `lower`, and of p^(1 / a) at p = 1 elsewhere."""
    sign, support = jnp.where(lower, -1, jnp.ones_like(a)), powers_up_to(orders)
    other = where(lower, Jet.variable(support, 1, b), Jet.variable(support, 0, a))
    return sign * (inversion.log_change(orders, sign) / other).relative_exp().partial(orders)


def _quantile_nth(complement: bool, orders: Orders, a: Array, b: Array, p: Array) -> Array:
    """A partial of the quantile x, or of 1 - x."""
    return _from_odds(complement, orders, a, b, p, _odds(a, b, p))


def _from_nearer_end(a: Array, b: Array, p: Array) -> Array:
    """The quantile x, or -(1 - x) if that is the smaller."""
    odds = _odds(a, b, p)
    x, y = (abs(_from_odds(complement, _VALUE[0], a, b, p, odds)) for complement in (False, True))
    return jnp.where(x <= y, x, -y)


def _from_odds(complement: bool, orders: Orders, a: Array, b: Array, p: Array, odds: Array) -> Array:
    at_zero, at_one = (a == 0) | (b == jnp.inf), (b == 0) | (a == jnp.inf)
    if any(orders):
        pinned = ((p == 0) | (p == 1)) & (orders[2] == 0)
        result = jnp.where(at_zero | at_one | pinned, 0, _derivative(orders, a, b, p, odds))
        result = -result if complement else result
    else:
        least = inversion.clip_to_normal(0 * odds)
        if complement:
            odds, at_zero, at_one = 1 / odds, at_one, at_zero
        x = jnp.where(odds > 1, 1 - 1 / (1 + odds), odds / (1 + odds))
        result = jnp.where(at_one, 1, jnp.where(at_zero | (odds <= least), 0, x))
        result = jnp.where((p == 0) | (p == 1), 1 - p if complement else p, result)
    return jnp.where(in_domain(a, b, p), result, jnp.nan)


def _upper_quantile_nth(orders: Orders, a: Array, b: Array, q: Array) -> Array:
    return _quantile_nth(True, (orders[1], orders[0], orders[2]), b, a, q)


_table = partial(tail_table, mirrored=True, costly=True)
_betaincinv = CostlyTower(partial(_quantile_nth, False), table=_table(_from_nearer_end, upper=False))
_betainccinv = CostlyTower(_upper_quantile_nth, table=_table(lambda a, b, q: _from_nearer_end(b, a, q), upper=True))


@elementwise(_betaincinv, highest=16)
def betaincinv(a: ArrayLike, b: ArrayLike, y: ArrayLike) -> Array:
    """The x in [0, 1] with betainc(a, b, x) = y, differentiable in all three arguments.

    The domain is that of `betainc`. It is 0 at y = 0 and 1 at y = 1.

    >>> print(f"{betaincinv(2.5, 4.0, 0.9):.5f} {jax.grad(betaincinv)(2.5, 4.0, 0.9):.5f}")
    0.63018 0.08172
    """
    return _betaincinv(a, b, y)


@elementwise(_betainccinv, highest=16)
def betainccinv(a: ArrayLike, b: ArrayLike, y: ArrayLike) -> Array:
    """The x in [0, 1] with betaincc(a, b, x) = y, which keeps its digits however small x or y is.

    The domain is that of `betainc`. It is 1 at y = 0 and 0 at y = 1.

    >>> print(f"{betainccinv(2.0, 1e9, 1e-20):.3e}")
    4.998e-08
    """
    return _betainccinv(a, b, y)
