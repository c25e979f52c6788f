"""Power series and a continued fraction, for moderate arguments. All have a fixed length.

The series of K_u in q = x^2 / 4 is a difference of two series with poles at whole u (DLMF 10.27.4). With
u = n + mu and |mu| <= 1/2, each term from the n-th on is paired with the one whose pole it cancels, and the pair
is carried as a whole. This extends to every n the method of Temme (J. Comput. Phys. 19, 1975), and its
coefficients are analytic in mu, so whole and half-whole orders are ordinary points.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import factorial

import jax.numpy as jnp

from safefuncs._core import accurate, complex_plane
from safefuncs._core.exponentials import EXPREL_SERIES
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.series import ByPrecision, Maclaurin
from safefuncs._methods import reciprocal_gamma
from safefuncs._methods.continued_fractions import continued_fraction
from safefuncs._methods.recurrences import hypergeometric_sum, recur_jets

LONG_SERIES = ByPrecision(21, 39)  # terms or levels that reach the range of the Debye series

_CLOSED_FORM_FROM = 1.5  # in |mu log q|, for the quotients that are 0 / 0 at mu = 0

_SINHC = Maclaurin(lambda m: Fraction(1 - m % 2, factorial(m + 1)))


def hyp0f1_tail(b: Jet, z: Jet, length: int) -> Jet:
    """(0F1(; b; z) - 1) b / z, which is regular at b = 0."""
    like = b.value * z.value
    return hypergeometric_sum(lambda k: z * (1 / (k + 1)) / (b + k), lambda k: 1.0, b.support, length, like) + 1.0


def gauss_fraction(b: Jet, slope: Jet, numerator: Jet, length: int) -> Jet:
    """1 / (b slope + numerator / ((b + 1) slope + numerator / ...)), from its far end (DLMF 10.33.1)."""
    levels, like = range(length, 0, -1), b.value * slope.value * numerator.value
    rest = continued_fraction(lambda k: numerator, lambda k: (b + k) * slope, Jet.zero(b.orders), levels, like)
    return 1 / (rest + b * slope)


def paired_series(u: Jet, q: Jet, log_q: Jet, quotient: Callable[[Number], Jet], length: int) -> tuple[Jet, Jet]:
    """2 q^(u/2) K_u(2 sqrt(q)) over Gamma(u), or over Gamma(1 + u) if u rounds to 0; and u times that.

    `quotient(k)` is q / (k - u). The second result is only for u that rounds to 0, and its derivatives in u do
    not cancel as those of the product would.
    """
    n = jnp.rint(u.value)
    mu = u - n
    even, odd = _gamma_parts(mu)
    divisor = (even + mu * odd * -1.0).reciprocal()  # Gamma(1 - mu)
    gammas = (even + mu * odd) * divisor
    power = (mu * log_q).relative_exp(accurate.exp(mu.value * log_q.value))
    # `ratio_secant` is (the ratio of the two terms of a pair - 1) / mu.
    first = gammas * _over_order(EXPREL_SERIES, power - 1.0, mu, log_q) + odd * divisor * 2.0

    def step(k: Number, term: Jet, ratio_secant: Jet, total: Jet) -> list[Jet]:
        beyond = jnp.where(k > n, 1 / (k - n), 0)
        term = term * where(k == n, q, quotient(k)) * (1 / k)
        ratio_secant = (ratio_secant * (mu * (-k * beyond) + k) - (1 + k * beyond)) / (mu + k)
        return [term, ratio_secant, total + where(k < n, term, term * ratio_secant)]

    one, zero = Jet.of(u.orders, 1.0), Jet.of(u.orders, 0.0)
    rest = recur_jets(step, [one, first, zero], range(1, length + 1), first.value, looped=True)[2]
    leading = -(power * gammas).with_value(mu.value * first.value)
    return where(n == 0, -(first + rest), rest + 1.0), leading - mu * rest


def even_series(mu: Jet, q: Jet, log_half_x: Jet, length: int, and_next: bool = False) -> Sequence[Jet]:
    """K_mu(2 sqrt(q)) for |mu| <= 1/2, by Temme's recurrences, in a form that is even in mu at every step.

    `and_next` adds sqrt(q) K_(mu + 1). The argument may be complex.
    """
    even, odd = _gamma_parts(mu)
    square, angle = mu * mu, mu * log_half_x
    rising = complex_plane.exp(angle.value)
    falling = complex_plane.inverse(rising)
    sinh_value = jnp.where(
        abs(angle.value) < _CLOSED_FORM_FROM,
        angle.value * _SINHC(angle.value, _CLOSED_FORM_FROM),
        0.5 * (rising - falling),
    )
    pair = (0.5 * (rising + falling), sinh_value)
    cosh, sinh = angle.apply(lambda k, _: pair[k % 2]), angle.apply(lambda k, _: pair[1 - k % 2])
    gammas = (even * even - square * odd * odd).reciprocal()
    first = -gammas * (odd * cosh + even * _over_order(_SINHC, sinh, mu, log_half_x))
    partner = gammas * (even * cosh + mu * odd * sinh)

    def step(k: Number, term: Jet, partner: Jet, total: Jet, *upper: Jet) -> list[Jet]:
        factor = q * (-1 / k) / (square - k * k)
        following = (term * k + partner) * factor
        state = [following, (partner * k + square * term) * factor, total + following]
        if and_next:
            power = upper[0] * (factor * (mu + k))
            state += [power, upper[1] + power - following * k]
        return state

    start = [first, partner, first]
    if and_next:
        start += [(-angle).relative_exp(0.5 * falling) / (even + mu * odd)] * 2
    return recur_jets(step, start, range(1, length + 1), first.value, looped=True)[2::2]


def _gamma_parts(mu: Jet) -> tuple[Jet, Jet]:
    """1 / Gamma(1 + mu) = even + mu odd."""
    return _summed(reciprocal_gamma.EVEN_PART, mu, 0.5), _summed(reciprocal_gamma.ODD_PART, mu, 0.5)


def _summed(series: Maclaurin, y: Jet, radius: float) -> Jet:
    return y.apply(lambda k, value: series(value, radius, k))


def _over_order(series: Maclaurin, numerator: Jet, mu: Jet, log_q: Jet) -> Jet:
    """f(mu log q) / mu, where `numerator` is f(mu log q) and `series` is that of f(y) / y."""
    y = mu * log_q
    return where(abs(y.value) < _CLOSED_FORM_FROM, log_q * _summed(series, y, _CLOSED_FORM_FROM), numerator / mu)
