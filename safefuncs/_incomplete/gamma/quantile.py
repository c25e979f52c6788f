"""The inverses of P and Q in x.

value           the steps of `refine` on the log of the direct tail. They start from Wilson and Hilferty's cube
                (PNAS 17, 1931), or from the leading term in either tail (DLMF 8.7.1, 8.11.2). For a large shape
                the unknown is the gap x - a, which has digits that x cannot hold
in a            the tail's jet is solved for the path along which the probability is fixed
in y            dx/dy = x / (T h), for the direct tail T and its hazard h. Each further derivative brings a
                polynomial in x and x - a, and these are evaluated on that path
"""

from functools import partial
from math import log, prod

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, powers_up_to
from safefuncs._core.logarithms import log1p, log_positive, log_ratio
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders, TabulatedTower
from safefuncs._gamma.log_gamma import gammaln_positive
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._incomplete.gamma.point import Point, along, at_fixed_deviation, log_scaled, point_at
from safefuncs._incomplete.gamma.tail import Tail, direct_tail
from safefuncs._methods.inversion import refine
from safefuncs._methods.polynomials import derivatives, variables
from safefuncs._methods.reciprocal_gamma import reciprocal_gamma_secant
from safefuncs._normal.quantile import ndtri_nth

_STEPS = ByPrecision(2, 3)  # two leave an error of about 1e-10
_NO_DERIVATIVES = powers_up_to((0, 0))
_U, _X, _W = variables(3)  # x - a + 1, x and 1 / (x density)
_form_in_p = derivatives(_X, _X * _W, _X * _W, (_U - 1) * _W**2)


def _first_guess(upper: bool, a: Array, y: Array) -> tuple[Array, Array, Array]:
    """x and x - a, and the log of a lower bound that is exact where x underflows."""
    logs = log_positive(y), log1p(-y)
    log_q, log_p = logs if upper else logs[::-1]
    secant = reciprocal_gamma_secant(Jet(_NO_DERIVATIVES, {(0, 0): a})).value
    log_factorial = jnp.where(a <= 1, -log1p(a * secant), gammaln_positive(a + 1))
    log_bound = (log_p + log_factorial) / a
    bound = accurate.exp(log_bound)
    bound = jnp.where(bound < 0.5 * (a + 1), bound * (1 + bound / (a + 1)), 0)

    deviation = -ndtri_nth(0, y) if upper else ndtri_nth(0, y)
    shift = deviation / (3 * jnp.sqrt(a)) - 1 / (9 * a)
    cube_gap = a * shift * (3 + shift * (3 + shift))

    depth = log_positive(a) - log_factorial - log_q
    far = depth + (a - 1) * log_positive(depth + 1)
    by_cube = (a > 1) & (cube_gap > -0.6 * a) & (a + cube_gap > bound)
    x = jnp.where(bound > 0, bound, accurate.exp(log_bound))
    x = jnp.where((a <= 1) & (depth > 0.5), jnp.maximum(far, x), x)  # both fall short
    return jnp.where(by_cube, a + cube_gap, x), jnp.where(by_cube, cube_gap, x - a), log_bound


def _target(upper: bool, tail: Tail, y: Array) -> Array:
    return jnp.where(tail.upper == upper, y, 1 - y)


@partial(jax.jit, static_argnums=0)  # every derivative starts from the root, which is then traced once
def _solve(upper: bool, a: Array, y: Array) -> tuple[Array, Array, Array]:
    """x, x - a and `log_scaled`, for a finite a > 0 and 0 < y < 1."""
    tiny = float(jnp.finfo(y.dtype).tiny)
    # The unknown is x - a where that is sure to be small beside a, and otherwise x.
    anchor = jnp.where(a > -16 * log_positive(jnp.minimum(y, 1 - y)), a, 0)

    def located(unknown: Array) -> tuple[Array, Array]:
        return jnp.maximum(anchor + unknown, tiny), rounded(anchor - a) + unknown

    def equation(unknown: Array) -> tuple[Array, Array]:
        x, gap = located(unknown)
        # Tying a to the unknown keeps XLA from hoisting dozens of coefficients, each into an array of its own.
        shape = jnp.where(jnp.isnan(unknown), unknown, a)
        tail = direct_tail(point_at(_NO_DERIVATIVES, shape, x, gap, log_scaled(a, x), (1.0, 1.0)))
        residual = tail.exponent.value + log_ratio(tail.factor.value, _target(upper, tail, y) / tail.weight.value)
        slope = jnp.where(tail.upper, -tail.hazard.value, tail.hazard.value)
        return -residual / slope, -(gap + slope)

    x, gap, log_bound = _first_guess(upper, a, y)
    x, gap = located(refine(equation, jnp.where(anchor > 0, gap, x), _STEPS(y), anchor))
    vanishes = log_bound < log(4 * tiny)
    x, gap = jnp.where(vanishes, accurate.exp(log_bound), x), jnp.where(vanishes, -a, gap)
    return x, gap, jnp.where(vanishes, log_bound, log_scaled(a, x))


def level_curve(order: int, a: Array, x: Array, gap: Array, log: Array) -> Point:
    """The jets in a, in units of a, along the curve on which the tail is constant. Each pass finds one more order."""
    support = tuple(power for power in powers_up_to((order, order)) if sum(power) <= order)
    point = point_at(support, a, x, gap, log, (a, None))
    if order == 0:
        return point
    point = at_fixed_deviation(point)
    terms: dict[Orders, Array] = {(0, 0): jnp.zeros_like(x)}
    for m in range(1, order + 1):
        tail = direct_tail(along(point, Jet(powers_up_to((m, 0)), terms)), looped=True)
        drift = ((tail.factor * tail.weight).log(x) + tail.exponent).term((m, 0))
        slope = jnp.where(tail.upper, tail.hazard.value, -tail.hazard.value) * point.relative_x.term((0, 1))
        terms = {**terms, (m, 0): drift / slope}
    return along(point, Jet(powers_up_to((order, 0)), terms))


def _relative_in_y(order: int, curve: Point, hazard: Jet, u: Array) -> Jet:
    """The derivative of that order in P along the curve, in units of x / (hazard T^order)."""
    change, inverse = 1 / (hazard / hazard.value), 1 / hazard
    # These ratios are of like size, so that no power overflows.
    ratios = (curve.deviation / curve.root).with_value(u) * inverse, curve.x * inverse * inverse
    total = curve.a.constant(0.0)
    for (of_u, of_x, _), c in (_form_in_p(order) * _X**-1).terms.items():
        factors = [ratios[0]] * of_u + [ratios[1]] * of_x + [inverse] * (order - 1 - of_u - 2 * of_x)
        total = total + prod(factors, start=change * float(c))
    return curve.relative_x * total


def partial_at_root(upper: bool, orders: Orders, a: Array, y: Array, x: Array, gap: Array, log: Array) -> Array:
    """A partial derivative in a and P."""
    in_a, in_p = orders
    curve = level_curve(in_a, a, x, gap, log)
    relative, divisors, hazard = curve.relative_x, [a] * in_a, jnp.ones_like(a)
    if in_p:
        tail = direct_tail(curve, looped=in_a > 0)
        relative = _relative_in_y(in_p, curve, tail.hazard, jnp.where(x < 0.5 * a, x - rounded(a - 1), gap + 1))
        tails, hazard = [_target(upper, tail, y)] * in_p, tail.hazard.value
        divisors = tails[1:] + divisors + tails[:1] if in_p > 1 else tails + divisors
    # Where x underflows, its log takes the divisors.
    size = jnp.where(x == 0, accurate.exp(log - sum(map(log_positive, divisors))), x) / hazard
    divisors = [jnp.where(x == 0, 1, divisor) for divisor in divisors]
    # In this order nothing leaves the range before the result does.
    found = rounded(rounded(size) / divisors[0]) * relative.partial((in_a, 0))
    for divisor in divisors[1:]:
        found = rounded(found / divisor)
    return jnp.where(size == 0, 0, found)


def _at_zero(orders: Orders, a: Array) -> Array:
    """The limit of a derivative in a and P as P falls to 0, where x = (P Gamma(1 + a))^(1 / a) to leading order."""
    in_a, in_p = orders
    if not in_p:
        return jnp.zeros_like(a)
    factors = [1 - i * a for i in range(1, in_p)]
    infinite = prod([jnp.where(f > 0, jnp.ones_like(a), -1) for f in factors], start=jnp.full_like(a, jnp.inf))
    if in_a:
        return jnp.where(in_p * a < 1, 0, infinite)
    finite = prod(range(1, in_p + 1), start=1.0) * accurate.exp(in_p * gammaln_positive(1 + a))
    analytic = jnp.where(a == 1, prod(range(1, in_p), start=1.0), jnp.where(in_p * a == 1, finite, jnp.nan))
    whole = prod([*factors, 1 - in_p * a]) == 0  # 1 / a is an integer that the order has reached
    return jnp.where(in_p * a < 1, 0, jnp.where(whole, analytic, infinite))


def _at_infinity(orders: Orders, a: Array) -> Array:
    """The same as Q falls to 0, where x = L + (a - 1) log(x) - gammaln(a) to leading order, with L = -log(Q)."""
    in_a, in_p = orders
    if in_a < 2:
        return jnp.full_like(a, jnp.inf)
    if not in_p:
        return -gammaln_nth_positive(in_a, a)
    if in_a == 2:
        return jnp.full_like(a, -jnp.inf)
    return jnp.inf * ((a - 1) * gammaln_nth_positive(in_a, a) + in_a * gammaln_nth_positive(in_a - 1, a))


def quantile_partial(upper: bool, orders: Orders, a: Array, y: Array) -> Array:
    """A partial derivative of the inverse of Q if `upper`, else of P."""
    x, gap, log = _solve(upper, a, y)
    result = partial_at_root(upper, orders, a, y, x, gap, log) if any(orders) else x
    result = jnp.where(y == int(upper), _at_zero(orders, a), result)
    result = jnp.where(y == int(not upper), _at_infinity(orders, a), result)
    inside = (a > 0) & (a < jnp.inf) & (y >= 0) & (y <= 1)
    if not any(orders):
        inside = inside | ((a >= 0) & ((y == 0) | (y == 1)))
    return jnp.where(inside, -result if upper and orders[1] % 2 else result, jnp.nan)


_gammaincinv, _gammainccinv = (
    TabulatedTower(partial(quantile_partial, upper), mirrored=True) for upper in (False, True)
)


@elementwise(_gammaincinv, highest=16)
def gammaincinv(a: ArrayLike, y: ArrayLike) -> Array:
    """The x at which gammainc(a, x) = y, for a finite a > 0. It is 0 at y = 0, inf at y = 1 and NaN outside [0, 1].

    >>> print(f"{jax.grad(gammaincinv)(3.0, 0.5):.4f}")
    0.9973
    """
    return _gammaincinv(a, y)


@elementwise(_gammainccinv, highest=16)
def gammainccinv(a: ArrayLike, y: ArrayLike) -> Array:
    """The x at which gammaincc(a, x) = y, for a finite a > 0. It is inf at y = 0, 0 at y = 1 and NaN outside [0, 1].

    >>> print(f"{gammainccinv(3.0, 1e-30):.2f}")
    77.10
    """
    return _gammainccinv(a, y)
