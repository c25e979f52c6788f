"""stdtr and log_stdtr: the distribution function of Student's t (Abramowitz and Stegun 26.5.27).

With a = df / 2, x = df / (df + t^2) and y = 1 - x, both regions use the continued fraction of fraction.py:

    |t| below about 2     the mass between 0 and |t|, which is I_y(1/2, a) / 2
    otherwise             the mass beyond |t|, which is I_x(a, 1/2) / 2

For large df, the derivative in df is of order 1 / df^2, while those through a and through x are of order
1 / df and cancel. So this does not call betainc, and forms only quantities that have a limit as df grows.
For small df, the tail is 1/2 less something of order df, and its derivatives in df take the series of small_shape.py.
For large df, the high derivatives in t of the lower tail's log come from nearly_normal.py.
"""

from functools import cache, cached_property, partial
from math import pi

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, Support, powers_up_to, where
from safefuncs._core.logarithms import log1p, log_any, log_ratio
from safefuncs._core.series import ByPrecision
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import NestedTower, Orders, Wanted
from safefuncs._gamma.stirling import stirling_remainder_nth_from_half
from safefuncs._incomplete.beta.fraction import EDGE, fraction_rest
from safefuncs._incomplete.beta.nearly_normal import is_nearly_normal, log_tail_partial
from safefuncs._incomplete.beta.point import SMALL_OFFSET
from safefuncs._incomplete.beta.small_shape import in_series, series_sum
from safefuncs._methods.log1pmx import log1pmx_small
from safefuncs._methods.recurrences import hypergeometric_sum

_SMALL_DF = 0.5
FAR, _FAR_TERMS = 0.25, ByPrecision(13, 28)
# Each derivative of the log magnifies the error of 1/2 less the central mass, so the tail takes over sooner.
_LOG_REACH = ByPrecision((1.0, 0.75, 0.5), (1.0, 0.55, 0.375))


class Student:
    """The distribution at t >= 0. Its `mass` is that beyond t where `in_tail`, and that from 0 to t elsewhere."""

    def __init__(self, df: Jet, t: Jet, reach: float = 1) -> None:
        self.df, self.t, self._reach = df, t, reach
        self._inner = inner = t.value <= jnp.sqrt(df.value)
        self._ratio = where(inner, t / df * t, df / t / t)
        self._major = major = 1 / (self._ratio + 1)
        minor = (-major).with_value(self._ratio.value * major.value)
        self.x = where(inner, major, minor).stored()
        self.y = (-self.x).with_value(jnp.where(inner, minor.value, major.value))
        self.ay = (where(inner, t * t, df) * major * 0.5).stored()
        self._inverse = 2 / (df + 2)  # 1 / (a + 1)
        self._share = (-self._inverse).with_value(1 / (1 + 2 / df.value))  # a / (a + 1)
        edge = reach * EDGE(t.value)
        self.in_tail = self.ay.value + (edge + 1) * self.y.value >= edge
        self._is_small = df.value < _SMALL_DF
        if len(df.terms) > 1:
            series = in_series(0.5 * df.value, jnp.full_like(df.value, 0.5), self.x.value)
            self.in_tail = lax.optimization_barrier(jnp.where(self._is_small, series, self.in_tail))

    @classmethod
    def at(cls, support: Support, df: Array, t: Array, reach: float = 1) -> "Student":
        return cls(Jet.variable(support, 0, df), Jet.variable(support, 1, t), reach)

    @cached_property
    def _fraction(self) -> Jet:
        tail, half_x = self.in_tail, 0.5 * self.x
        x, y = where(tail, self.x, self.y), jnp.where(tail, self.y.value, self.x.value)
        bx, gap = where(tail, half_x, self.ay), where(tail, self.ay - half_x, half_x - self.ay)
        return gap + 1 + (bx - x) * fraction_rest(where(tail, self._inverse, 2 / 3), x, y, bx, gap, self._reach)

    @cached_property
    def _amplitude(self) -> tuple[Array, Array]:
        """sqrt((a + 1) / (pi (df + t^2))), and t times that."""
        df, t = self.df.value, self.t.value
        root = jnp.sqrt(jnp.where(self._inner, 0.5 + 1 / df, 0.5 * df + 1) * self._major.value * (1 / pi))
        return jnp.where(self._inner, root, root / t), jnp.where(self._inner, root * t, root)

    @cached_property
    def _log_x(self) -> Array:
        x, t = self.x.value, self.t.value
        lost = x < jnp.finfo(x.dtype).tiny  # and then the square of sqrt(df) / t
        log = log_ratio(jnp.where(lost, jnp.sqrt(self.df.value), x), jnp.where(lost, t, 1))
        return jnp.where(lost, 2 * log, log)

    @cached_property
    def _power(self) -> Jet:
        """The log of x^a sqrt(a + 1) Gamma(a + 1/2) / Gamma(a + 1)."""
        df, y, inverse = self.df, self.y.constant_in(1), self._inverse
        a, log_x = 0.5 * df, self._log_x
        small, series = y.value < SMALL_OFFSET, log1pmx_small(-y.value, SMALL_OFFSET)
        power = jnp.where(small, times(a.value, series) - self.ay.value, a.value * log_x)
        power_slope = Jet.from_gradient(jnp.where(small, series, log_x + y.value), y / df * y)

        step = log1pmx_small(-0.5 * inverse.value, 0.5)
        gammas = times(a.value, step) + 0.5 * inverse.value
        pull = 0.25 * inverse / (df + 1)
        gammas_slope = Jet.from_gradient(step, pull * inverse) - 2 * pull

        mu = [shape.apply(stirling_remainder_nth_from_half) for shape in (a + 0.5, a + 1)]
        of_df = Jet.from_gradient(gammas, 0.5 * gammas_slope) + (mu[0] - mu[1])
        return (Jet.from_gradient(power, 0.5 * power_slope) + of_df.stored()).stored()

    @cached_property
    def _exponent(self) -> Jet:
        """`_power`, with the amplitude's slope in df added."""
        t = self.t.value
        reciprocal = self._major.constant_in(1) * where(self._inner, 1 / self.df, 1 / (t * t))  # 1 / (df + t^2)
        slope = (0.25 * self.y.constant_in(1) - 0.5 * reciprocal) * self._inverse
        return self._power + Jet.from_gradient(0.0, slope).offset()

    @cached_property
    def _shape(self) -> tuple[Jet, Jet]:
        """An exponent and a factor. The derivatives of `mass` are those of exp(exponent) factor."""
        factor = where(self.in_tail, self.t.constant(0.5), 1.5 * self._share) * self._amplitude[1]
        factor = factor / self._fraction.constant_in(1)
        if len(self.df.terms) == 1:
            return self._exponent, factor
        a, series = 0.5 * self.df, self._is_small & self.in_tail
        exponent = self._power + Jet.from_gradient(0.0, -0.25 * self._inverse).offset()  # without sqrt(a + 1)
        ratio = series_sum(a, a.constant(0.5), self.x.constant_in(1)) * a + 1
        return where(series, exponent, self._exponent), where(series, ratio * (factor.value / ratio.value), factor)

    @cached_property
    def mass(self) -> Jet:
        """A jet in df alone."""
        exponent, factor = self._shape
        return self._scaled((exponent.relative_exp() * factor).constant_in(1))

    @cached_property
    def log_mass(self) -> Jet:
        exponent, factor = self._shape
        return (exponent + factor.log(factor.value)).with_value(self._exponent.value + log_any(factor.value))

    @cached_property
    def density(self) -> Jet:
        df, t = self.df, self.t
        slope = where(self._inner, (1 / df + 1) * t * self.x, (df + 1) * self.y / t)
        along_t = Jet.from_gradient(t.value, t.constant(0), -slope)
        exponent = Jet(t.support, {**along_t.terms, **self._exponent.terms})
        return self._scaled(exponent.relative_exp() * self._share * self._amplitude[0])

    @cached_property
    def hazard(self) -> Jet:
        """t times the density, over `mass`."""
        return where(self.in_tail, 2 * self._share, 2 / 3) * self._fraction

    def _scaled(self, jet: Jet) -> Jet:
        power = accurate.exp(self._exponent.value)
        return jet.map(lambda term: times(term, power))

    def cumulative(self, negative: Array) -> Jet:
        """The distribution function at t, or at -t where `negative`, as a jet in df alone."""
        base = jnp.where(self.in_tail, (~negative).astype(self.t.value.dtype), 0.5)
        return where(self.in_tail == negative, self.mass, -self.mass) + base

    def log_cumulative(self, negative: Array) -> Jet:
        """Its log, which in the lower tail is `log_mass`."""
        cumulative, in_lower, (exponent, factor) = self.cumulative(negative), self.in_tail & negative, self._shape
        upper = log1p(jnp.where(self.in_tail, -self.mass.value, cumulative.value - 1))
        value = jnp.where(in_lower, self._exponent.value + log_any(factor.value), upper)
        return where(in_lower, factor, cumulative).log(value) + where(in_lower, exponent, 0.0).offset()


def far_series(df: Jet, x: Jet) -> Jet:
    """2F1(a + 1/2, 1; a + 1; x) - 1, for x < FAR. The tail's hazard is df over 1 plus this (DLMF 8.17.8)."""
    count = _FAR_TERMS(x.value) + 2 * sum(x.orders)
    return hypergeometric_sum(lambda n: (1 - 1 / (df + 2 * n)) * x, lambda n: 1.0, x.support, count, x.value)


def _far_hazard(student: Student) -> Jet:
    """`hazard` for x < FAR. Its leading term in 1 / t^2 is nearly a parabola in df, which is split off."""
    df, t, x = student.df, student.t, student.x
    later = far_series(df + 2, x) + 1
    first = (1 - 1 / (df + 2)) * x
    ratio = df / t
    leading = where(df.value > 2, (ratio * ratio - (df + 4 / (df + 2) - 2) / t / t) * student.y, df * first)
    return df - leading * later / (first * later + 1)


def _mirrored(derivative: Array, k: int, t: Array) -> Array:
    """From the k-th derivative of a function of |t| to that in t."""
    return jnp.where(t < 0, -derivative, derivative) if k % 2 else derivative


def _checked(result: Array, orders: Orders, df: Array, t: Array) -> Array:
    if orders[0]:
        result = jnp.where(df == jnp.inf, 0, result)
    return jnp.where((df > 0) & (t == t), result, jnp.nan)


def normal_df(df: Array) -> Array:
    """df, raised if need be so that its half does not underflow."""
    return jnp.where(df > 0, jnp.maximum(df, 4 * float(jnp.finfo(df.dtype).tiny)), df)


def _saturated(t: Array, df: Array) -> Array:
    """|t|, held where t^2 is finite if df is not. The normal tail has long vanished there."""
    return jnp.where(df == jnp.inf, jnp.minimum(abs(t), 0.9 * float(jnp.finfo(t.dtype).max) ** 0.5), abs(t))


def _below(orders: Orders) -> Orders:
    """Those of the density, or of the hazard, if any is in t."""
    return orders[0], max(orders[1] - 1, 0)


def _student_for(wanted: Wanted, df: Array, t: Array, reach: float = 1) -> Student:
    return Student.at(powers_up_to(*map(_below, wanted)), normal_df(df), _saturated(t, df), reach)


@partial(NestedTower, shapes=1)
def _stdtr(wanted: Wanted, df: Array, t: Array) -> list[Array]:
    student = _student_for(wanted, df, t)

    def nth(orders: Orders) -> Array:
        if orders[1]:
            return _mirrored(student.density.partial(_below(orders)), orders[1] - 1, t)
        return student.cumulative(t < 0).partial(orders)

    return [_checked(nth(orders), orders, df, t) for orders in wanted]


@partial(NestedTower, shapes=1)
def _log_stdtr(wanted: Wanted, df: Array, t: Array) -> list[Array]:
    student = _student_for(wanted, df, t, _LOG_REACH(t)[min(max(map(sum, wanted)), 2)])
    in_lower = student.in_tail & (t < 0)

    @cache
    def jet(of_slope: bool, curved_in_df: bool) -> Jet:
        if of_slope:
            f = student.density
            swept = Jet.from_gradient(t, f.constant(0), where(t < 0, -f, f))
            hazard = student.hazard
            if curved_in_df:  # in this form its small curvature in df does not cancel
                hazard = where(student.x.value < FAR, _far_hazard(student), hazard)
            mass = Jet(f.support, {**swept.terms, **student.cumulative(t < 0).terms})
            found, normal = where(in_lower, hazard, f) / where(in_lower, student.t, mass), student.t.with_value(abs(t))
        else:
            found, normal = student.log_cumulative(t < 0), student.t.constant(-0.5 * t * t)
        return where(in_lower & (student.t.value < abs(t)), normal, found)

    def nth(i: int, k: int) -> Array:
        result = jet(k > 0, k > 0 and i > 1).partial(_below((i, k)))
        if k > 2 and not i:
            result = jnp.where((t < 0) & is_nearly_normal(df, t), -log_tail_partial(k, df, -t), result)
        return _mirrored(result, max(k - 1, 0), t)

    return [_checked(nth(*orders), orders, df, t) for orders in wanted]


@elementwise(_stdtr, highest=16)
def stdtr(df: ArrayLike, t: ArrayLike) -> Array:
    """The distribution function of Student's t with df > 0 degrees of freedom, differentiable in both.

    df need not be an integer, and df = inf gives the normal distribution. The upper tail is stdtr(df, -t).

    >>> print(f"{stdtr(4.0, -2.0):.5f} {jax.grad(stdtr)(4.0, -2.0):.5f}")
    0.05806 -0.00881
    """
    return _stdtr(df, t)


@elementwise(_log_stdtr, highest=16)
def log_stdtr(df: ArrayLike, t: ArrayLike) -> Array:
    """log(stdtr(df, t)), which stays finite far into the lower tail and keeps its digits in the upper one.

    >>> print(f"{log_stdtr(100.0, -1e6):.1f}")
    -1154.5
    """
    return _log_stdtr(df, t)
