"""I_v(x) in its plain, scaled and logarithmic forms.

    x < 2        (x / 2)^v 0F1(; v + 1; x^2 / 4) / Gamma(v + 1) (DLMF 10.25.2). Its derivatives cancel at larger
                 x, but the value does not, and takes this series up to the range of Debye's
    otherwise    the saddle-point form of amplitude.py
    v < 0        I_|v| - (2 / pi) sin(pi v) K_v (DLMF 10.27.2), except that the series serves down to v = -1/2
    x < 0        (-1)^v I_v(-x), for whole v
    complex x    cylinder/kernel.py

Debye's series is even in v, so near v = 0 it stands for (I_v + I_-v) / 2. The rest, -sin(pi v) K_v / pi, is far
below a rounding of the value, but it is the whole of the derivative in v at v = 0, so it is added.
"""

import operator
from dataclasses import dataclass, replace
from functools import partial
from math import pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.cylinder.kernel import Cylinder
from safefuncs._bessel.cylinder.ordinary import of_real_order
from safefuncs._bessel.cylinder.power import is_whole
from safefuncs._bessel.real_order.amplitude import FIRST_KIND, is_large
from safefuncs._bessel.real_order.expansion import (
    at_least_tiny,
    log_half,
    log_limit_at_infinity,
    magnitude,
    saddle_form,
)
from safefuncs._bessel.real_order.second_kind import second_kind
from safefuncs._bessel.real_order.series import LONG_SERIES, hyp0f1_tail
from safefuncs._core import accurate
from safefuncs._core.arguments import Promotion, array_like
from safefuncs._core.elementwise import DECLARED, elementwise
from safefuncs._core.jet import Jet, where
from safefuncs._core.logarithms import log1p
from safefuncs._core.series import ByPrecision
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import CostlyTower, Orders, TabulatedTower, by_dtype
from safefuncs._core.trigonometry import sin_cos_pi, sine_nth
from safefuncs._gamma.gamma_function import gammaln1p_nth
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._methods.phases import with_phase
from safefuncs._methods.scaled_jet import ScaledJet, per_unit

_SERIES_BELOW = 2.0
_OVERFLOWS_FROM = 1e4
_SHORT_SERIES = ByPrecision(7, 12)


@dataclass(frozen=True)
class _Point:
    """Where a derivative is wanted, with x >= 0, and how it is reached."""

    orders: Orders
    v: Array
    x: Array

    @classmethod
    def of(cls, orders: Orders, v: Array, x: Array) -> "_Point":
        return cls(orders, v if orders[0] else jnp.where(is_whole(v), abs(v), v), abs(x))

    @property
    def in_series(self) -> Array:
        near = self.x < _SERIES_BELOW
        return near if any(self.orders) else near | ~is_large(self.v, self.x)

    @property
    def is_reflected(self) -> Array:
        return (self.v <= -0.5) | ((self.v < 0) & ~self.in_series)

    @property
    def order(self) -> Jet:
        """The order of the I that is evaluated."""
        return where(self.is_reflected, magnitude(self.orders, self.v), Jet.of(self.orders, self.v, 1.0))

    def share_of_k(self) -> tuple[Array, Jet]:
        """Where a multiple of K_v is added, and that multiple."""
        halved = (abs(self.v) < 0.5) & is_large(self.v, self.x) & (self.orders[0] > 0)
        pair = sin_cos_pi(self.v)
        sine = Jet.of(self.orders, self.v, pi).apply(lambda k, _: sine_nth(k, *pair))
        return halved | self.is_reflected, sine * jnp.where(halved, -1 / pi, jnp.full_like(self.v, -2 / pi))

    def k(self, x: Jet) -> ScaledJet:
        return second_kind(magnitude(self.orders, self.v), x, keep_parity=False)

    def series_tail(self, x: Jet) -> Jet:
        """0F1(; order + 1; x^2 / 4) - 1."""
        length = _SHORT_SERIES(self.x) + sum(self.orders) // 2 if any(self.orders) else LONG_SERIES(self.x)
        b, z = self.order + 1.0, x * x * 0.25
        return z * hyp0f1_tail(b, z, length) / b

    def log_factorial(self) -> Jet:
        return self.order.apply(lambda k, v: gammaln_nth_positive(k, v + 1) if k else gammaln1p_nth(0, v))

    def or_saddle_form(self, series: ScaledJet, x: Jet) -> ScaledJet:
        return series.where(self.in_series, saddle_form(FIRST_KIND, self.order, x, quadrature=any(self.orders)))


def _alternating(n: Array) -> Array:
    """(-1)^n, for whole n."""
    return jnp.where(is_whole(0.5 * n), 1, -jnp.ones_like(n))


def iv_nth(x_multiple: float, orders: Orders, v: Array, x: Array) -> Array:
    a, b = orders
    point = _Point.of(orders, v, x)
    order = point.order
    # A whole power of x stays a polynomial, so that the derivatives which it lacks are exactly 0.
    polynomial = is_whole(point.v) & (point.v <= b) & point.in_series & (a == 0)
    positive = at_least_tiny(point.x)
    step = jnp.where(polynomial, 1, jnp.minimum(positive, 1))
    argument = Jet.of(orders, jnp.where(polynomial, point.x, positive), None, step)
    factor = point.series_tail(argument) + 1.0
    log_power = where(polynomial, Jet.of(orders, 0.0), order * log_half(argument))
    for n in range(b * (a == 0)):
        factor = where(polynomial & (point.v > n), factor * argument * 0.5, factor)
    series = ScaledJet(1.0, factor, log_power - point.log_factorial(), 0.0)
    steps = [(step, b)]
    regular = point.or_saddle_form(series, argument).times_exp(x_multiple).partial(argument, steps)
    (added, share), k = point.share_of_k(), point.k(argument)
    singular = replace(k, factor=k.factor * share).times_exp(x_multiple).partial(argument, steps)
    result = jnp.where(added, regular + singular, regular)
    result = jnp.where((point.x == 0) & ~polynomial, _limit_at_zero(orders, point.v), result)
    kink = (x == 0) & polynomial & ~is_whole(0.5 * (point.v + b))  # the two sides have opposite signs
    result = jnp.where(kink | jnp.isinf(v) | jnp.isinf(x), 0, result)
    if not x_multiple:  # where I overflows, a power of 1 / x that multiplies it may underflow
        overflows = (result == 0) & (point.x > jnp.maximum(abs(v), _OVERFLOWS_FROM))
        result = jnp.where(overflows, _limit_at_infinity(a, v), result)
    return _within_domain(jnp.where(x < 0, (-1) ** b * _alternating(v) * result, result), a, v, x)


def _limit_at_zero(orders: Orders, v: Array) -> Array:
    """The limit of the leading term: the a-th derivative in v of x^(v - b) / Gamma(v - b + 1)."""
    a, b = orders
    below = jnp.maximum(b - 1 - v, 0)
    at_pole = is_whole(v) & (v < b)  # where one derivative goes to the reciprocal gamma function, not to log x
    sign = _alternating(jnp.ceil(below)) * jnp.where(at_pole, -((-1) ** a), jnp.full_like(v, (-1) ** a))
    return jnp.where(v > b, 0, sign * jnp.inf)


def _limit_at_infinity(a: int, v: Array) -> Array:
    """The limit of a derivative of exp(x - v^2 / (2 x))."""
    infinity = jnp.full_like(v, (-1) ** ((a + 1) // 2) * jnp.inf)
    return times(jnp.sign(v), infinity) if a % 2 else infinity


def _within_domain(result: Array, a: int, v: Array, x: Array) -> Array:
    real = (x >= 0) | ((x < 0) & is_whole(v) & jnp.isfinite(v) & (a == 0))
    return jnp.where(real & (v > -jnp.inf) & ~(jnp.isinf(v) & jnp.isinf(x)), result, jnp.nan)


IV, _ive = TabulatedTower(by_dtype(partial(iv_nth, 0.0), Cylinder("I"))), TabulatedTower(partial(iv_nth, -1.0))
_damped = CostlyTower(Cylinder("I", scaled=True))


def _log_power(v: Jet, x: Array, step: Array) -> Jet:
    """v log(x / 2) for x >= 0, in which v = 0 wins over the pole."""
    a, b = v.orders
    logarithm = jnp.where(x == 0, -jnp.inf, log_half(Jet.of((0, 0), x)).value)
    terms: dict[Orders, Array] = {}
    for i in range(min(a, 1) + 1):
        terms[i, 0], power = times(v[i, 0], logarithm), -v[i, 0]
        for j in range(1, b + 1):
            power = times(power, -step / x)
            terms[i, j] = power * (1 / j)
    return Jet(v.support, terms)


@TabulatedTower
def _log_iv(orders: Orders, v: Array, x: Array) -> Array:
    a, b = orders
    point = _Point.of(orders, v, x)
    size = jnp.where(point.is_reflected, at_least_tiny(point.x), point.x)
    step = jnp.where(point.is_reflected, jnp.minimum(size, 1), 1)
    argument = Jet.of(orders, size, None, step)
    tail = point.series_tail(argument)
    exponent = _log_power(point.order, size, step) - point.log_factorial() + (tail + 1.0).log(log1p(tail.value))
    regular = point.or_saddle_form(ScaledJet(1.0, Jet.of(orders, 1.0), exponent, 0.0), argument).log(argument)
    added, share = point.share_of_k()
    mixed = _log_sum(regular, share, point.k(argument).log(argument))
    # At a whole order the derivatives in v are powers of K / I, and overflow with it.
    overflows = (a > 0) & is_whole(v) & (~jnp.isfinite(mixed) | (x == 0))
    mixed = jnp.where(overflows, -((-1) ** b) * _alternating(a * v) * jnp.inf, per_unit(mixed, [(step, b)]))
    if a < 2:
        mixed = jnp.where(x == 0, times(mixed, jnp.inf), mixed)
    result = jnp.where(added, mixed, regular.partial())
    result = jnp.where(jnp.isinf(v) | jnp.isinf(x), log_limit_at_infinity(orders, point.x), result)
    result = jnp.where(x < 0, jnp.where(is_whole(0.5 * v), (-1) ** b * result, jnp.nan), result)
    return _within_domain(result, a, v, x)


def _log_sum(regular: Jet, share: Jet, singular: Jet) -> Array:
    """The highest derivative of log(exp(regular) + share exp(singular)), or NaN if the sum is negative."""
    gap = singular - regular
    swapped = times(abs(share.value), accurate.exp(gap.value)) > 1
    gap = where(swapped, -gap, gap)
    shape, size = gap.relative_exp(), accurate.exp(gap.value)
    total = where(swapped, share + shape * size, (share * shape).map(partial(times, size)) + 1.0)
    result = (where(swapped, singular, regular) + total.log(accurate.log(total.value))).partial()
    return jnp.where(total.value < 0, jnp.nan, result)


@of_real_order(IV, name="iv")
def _iv_of_arrays(v: ArrayLike, z: ArrayLike) -> Array:
    return IV(v, z)


def iv(v: ArrayLike, z: ArrayLike) -> Array:
    """The modified Bessel function of the first kind, I_v(z), for any real order v and real or complex z.

    It is differentiable in both arguments, and v may be traced. As in SciPy, a real z < 0 needs a whole v and is NaN
    otherwise; there is no derivative in v there. At z = 0 values and derivatives are their limits.

    >>> print(f"{iv(1.5, 4.0):.4f} {jax.grad(iv)(1.5, 4.0):.4f}")
    8.1726 -3.4327
    """
    try:
        order = operator.index(v)  # type: ignore[arg-type]
    except TypeError:
        return _iv_of_arrays(v, z)
    # As in JAX, a static integer order has no say in the result's type.
    z = array_like("iv", "z", z)
    promotion = Promotion.of(z)
    return _iv_of_arrays(float(order), z if promotion.weak else jnp.asarray(z, promotion.dtype))


DECLARED[iv] = DECLARED[_iv_of_arrays]


@of_real_order(name="ive")
def _complex_ive(v: Array, z: Array) -> Array:
    return with_phase(_damped(v, z), jnp.where(z.real < 0, -z.imag, z.imag))


@of_real_order(_ive, on_complex=_complex_ive)
def ive(v: ArrayLike, z: ArrayLike) -> Array:
    """exp(-|Re z|) I_v(z), for any real order v. It falls as 1 / sqrt(2 pi z) where I_v(z) overflows.

    A real z < 0 needs a whole v and is NaN otherwise. At z = 0 derivatives are their limits, and 0 where a whole v has
    a kink, as for `i0e`.

    >>> print(f"{ive(2.5, 1e6):.4e}")
    3.9894e-04
    """
    return _ive(v, z)


@elementwise(_log_iv, highest=16)
def log_iv(v: ArrayLike, z: ArrayLike) -> Array:
    """log I_v(z), for any real order v. It is finite wherever I_v(z) would overflow or underflow.

    It is NaN where I_v(z) is negative or not real, which happens only for v < -1 or z < 0.

    >>> print(f"{log_iv(383.0, 10.0):.2f} {log_iv(0.0, 1000.0):.2f}")
    -1282.51 995.63
    """
    return _log_iv(v, z)
