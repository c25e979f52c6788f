"""Gamma(a + m) / Gamma(a) on the whole real line, split into a periodic factor and a smooth one.

By the reflection formula (DLMF 5.5.3), Gamma(x) is 1 / (rho(x) Gamma(1 - x)) with rho(x) = sin(pi x) / pi.
Each end of the step is reflected or not, so that every zero and pole lies in a rho and what remains has
positive arguments:

    lower end >= 1/4     neither
    upper end < 1/2      both, and the smooth factor is again a ratio with the step |m|
    otherwise            the lower only. The step is over 1/4, so plain differences keep their digits

All of that is selected elementwise, so a long array of moderate positive arguments takes a kernel without it.
"""

from collections.abc import Callable
from functools import cached_property, partial, wraps
from math import pi

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import rounded, two_sum
from safefuncs._core.logarithms import log1p, log_any
from safefuncs._core.series import horner
from safefuncs._core.skipping import WORTH_COMPILING, by_shortcut
from safefuncs._core.tower import Orders
from safefuncs._core.trigonometry import parity, sin_cos_pi, sine_nth
from safefuncs._gamma.differences import divided_difference, gammaln_difference
from safefuncs._gamma.hurwitz import cot_derivative
from safefuncs._gamma.polygamma import gammaln_nth_positive

Kernel = Callable[[Orders, Array, Array], Array]

LOW_ORDERS: set[Orders] = {(i, j) for i in range(3) for j in range(3 - i)}
_MODERATE = 2.0**20


def sparing_reflection(general: Kernel, positive: Kernel, served: set[Orders], is_step: bool = False) -> Kernel:
    """`general`, with a shortcut for the `served` partials. If the second argument `is_step`, it may be 0."""

    @wraps(general)
    def kernel(orders: Orders, a: Array, b: Array) -> Array:
        if orders not in served:
            return general(orders, a, b)
        fits = (a > 1 / _MODERATE) & (a < _MODERATE) & (b >= (0 if is_step else 1 / _MODERATE)) & (b < _MODERATE)
        return by_shortcut(fits, partial(positive, orders, a, b), partial(general, orders, a, b), WORTH_COMPILING)

    return kernel


def sin_cos_pi_of_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """sin and cos of pi (a + b), without rounding the sum."""
    total, error = two_sum(a, b)
    nearest = jnp.rint(total)
    sign = parity(nearest)
    sin, cos = sin_cos_pi(rounded(total - nearest) + error)
    return sign * sin, sign * cos


def rho_nth(k: int, sin: Array, cos: Array) -> Array:
    """The k-th derivative of sin(pi x) / pi."""
    return sine_nth(k, sin, cos) * pi ** (k - 1)


class End:
    """One end of a step: Gamma(x) as smooth(x) / rho(x), where rho is 1 unless the end is reflected."""

    def __init__(self, x: Array, reflected: Array, sin_cos: tuple[Array, Array]) -> None:
        self.x, self.reflected = x, reflected
        self.sin, self.cos = sin_cos

    @cached_property
    def pi_cot(self) -> Array:
        # At a pole the sign of a zero sine is arbitrary; 0 is approached from above.
        return jnp.where(self.sin == 0, jnp.inf, pi * self.cos / self.sin)

    def log_smooth(self, k: int) -> Array:
        value = gammaln_nth_positive(k, jnp.where(self.reflected, 1 - self.x, self.x))
        return value if k % 2 else jnp.where(self.reflected, -value, value)

    def rho(self, k: int) -> Array:
        return jnp.where(self.reflected, rho_nth(k, self.sin, self.cos), float(k == 0))

    def log_rho(self, k: int) -> Array:
        """The k-th derivative of log|rho|, for k > 0. It is NaN where the two sides of a pole differ."""
        value = self.pi_cot
        if k > 1:
            value = horner(cot_derivative(k - 1), value * value) * (value if k % 2 else -1)
        if k % 2:
            value = jnp.where((self.sin == 0) & (self.x < 0), jnp.nan, value)
        return jnp.where(self.reflected, value, 0)

    def log_gamma(self, k: int) -> Array:
        return self.log_smooth(k) - self.log_rho(k)


class Step:
    """The ratio Gamma(a + m) / Gamma(a). Derivatives are in a, with m fixed."""

    def __init__(self, a: Array, m: Array) -> None:
        b = a + m
        self.m, self.low, self.high = m, jnp.minimum(a, b), jnp.maximum(a, b)
        any_reflected = self.low < 0.25
        self.both = any_reflected & (self.high < 0.5)
        self.straddles = any_reflected & ~self.both
        self.start = End(a, any_reflected & (a < 0.5), sin_cos_pi(a))
        self.end = End(b, any_reflected & (b < 0.5), sin_cos_pi_of_sum(a, m))
        self.sin_m, self.cos_m = sin_cos_pi(m)
        self.whole = self.both & (self.sin_m == 0)  # the two sines cancel exactly, even at the poles
        self._close = self.both & (2 * abs(self.sin_m) <= abs(self.start.sin))

    def log_smooth(self, k: int) -> Array:
        difference = gammaln_difference(k, jnp.where(self.both, 1 - self.high, self.low), abs(self.m))
        negated = (self.m < 0) ^ self.both if k % 2 else self.m < 0
        plain = self.end.log_smooth(k) - self.start.log_smooth(k)
        return jnp.where(self.straddles, plain, jnp.where(negated, -difference, difference))

    def periodic(self) -> Array:
        """rho(a) / rho(a + m), which is +inf at a pole."""
        ratio = jnp.where(self.end.reflected & (self.end.sin == 0), jnp.inf, self.start.rho(0) / self.end.rho(0))
        vanishes = self.start.reflected & (self.start.sin == 0) & jnp.isinf(self.m)
        return jnp.where(self.whole, self.cos_m, jnp.where(vanishes, 0, ratio))

    def log_periodic(self, k: int) -> Array:
        if k == 0:
            return self._log_periodic_value()
        start, end = self.start.pi_cot, self.end.pi_cot
        slope = divided_difference(_log_rho_polynomial(k), start, end)
        close = slope * (rounded(pi * self.sin_m / self.start.sin) / self.end.sin)
        first, second = self.start.log_rho(k), self.end.log_rho(k)
        result = jnp.where(self._close | (jnp.isinf(first) & jnp.isinf(second)), close, first - second)
        return jnp.where(self.whole, 0, result)

    def log_ratio(self, k: int) -> Array:
        periodic = self.log_periodic(k)
        return jnp.where(jnp.isinf(periodic), periodic, self.log_smooth(k) + periodic)

    def _log_periodic_value(self) -> Array:
        # |rho(a) / rho(b)| = |cos(pi m)| (1 - tan(pi m) cot(pi b)), less 1 without cancellation.
        turn = jnp.where(self.cos_m < 0, -self.sin_m, self.sin_m)
        ratio_less_one = -turn * (turn / (1 + abs(self.cos_m))) - turn / self.end.sin * self.end.cos
        ratio_less_one = jnp.where(self._close & ~self.whole, ratio_less_one, 0)
        return jnp.where(self._close, log1p(ratio_less_one), log_any(abs(self.periodic())))


def _log_rho_polynomial(k: int) -> list[float]:
    """The k-th derivative of log|rho| in powers of pi cot(pi x)."""
    if k == 1:
        return [0.0, 1.0]
    coefficients = [0.0] * (k + 1)
    coefficients[k % 2 :: 2] = [c if k % 2 else -c for c in cot_derivative(k - 1)]
    return coefficients
