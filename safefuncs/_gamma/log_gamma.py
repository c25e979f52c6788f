"""Values of log|Gamma(x)| and of its first derivative, psi(x).

    gammaln   x < 0        reflection (DLMF 5.5.3)
              x < 3/4      gammaln(1 + x) - log(x)
              x < 6        (x - 1) (x - 2) / R(x), so both zeros keep their relative accuracy
              otherwise    Stirling's series (DLMF 5.11.1)

    digamma   x < 0        reflection (DLMF 5.5.4)
              x < 6        (x - root) R(x) / x, with the root held in two floats
              otherwise    DLMF 5.11.2

R is a line plus a small rational P / Q. Q appears above and below the bar, so its rounding error cancels.
"""

from math import log, pi

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import minus_constant, unrepeated
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision, Rational, horner, split_horner
from safefuncs._gamma import log_gamma_tables as tables

HALF_LOG_TWO_PI = 0.5 * log(2 * pi)


def gammaln_positive(x: Array) -> Array:
    """gammaln(x) for x >= 0."""
    log_x = log_positive(x)
    result = _gammaln_less_pole(x, log_x - 1) + jnp.where(x < tables.SHIFT_BELOW, -log_x, 0)
    return jnp.where(x == 0, jnp.inf, unrepeated(result))


def gammaln_real(x: Array) -> Array:
    size, offset = abs(x), abs(x - jnp.rint(x))
    square = offset * offset
    # The reflection and the shift each bring a factor |x|, and where both apply they cancel.
    factor = jnp.where((x < 0) ^ (size < tables.SHIFT_BELOW), size, 1)
    # Only the sine's three nearest zeros go through the log, which then need not wait for a polynomial.
    pole = jnp.where(x < 0, factor * offset - factor * (offset * square), factor)
    other_zeros = square * split_horner(tables.LOG_SINC_REST(x).numerator, square)
    log_pole = log_positive(pole, jnp.where(x < 0, other_zeros, 0))
    regular = _gammaln_less_pole(size, log_positive(size, -1.0))
    return unrepeated(jnp.where(pole > 0, jnp.where(x < 0, -regular, regular) - log_pole, jnp.inf))


def _gammaln_less_pole(x: Array, log_less_one: Array) -> Array:
    """gammaln(1 + x) for x < 3/4, and gammaln(x) from there on."""
    shifted = x < tables.SHIFT_BELOW
    top, bottom = _line_plus_rational(tables.GAMMALN_LINE, tables.GAMMALN_CORRECTION, jnp.where(shifted, x + 1, x))
    small = jnp.where(x == 1, 0, (x - 1) * jnp.where(shifted, x, x - 2) * bottom / top)
    inverse = 1 / x
    rest = inverse * tables.STIRLING_REMAINDER(x)(inverse * inverse) + (HALF_LOG_TWO_PI - 0.5)
    return jnp.where(x < tables.STIRLING_FROM, small, (x - 0.5) * log_less_one + rest)


def digamma_positive(x: Array) -> Array:
    """digamma(x) for x >= 0."""
    top, bottom = _line_plus_rational(tables.DIGAMMA_LINE, tables.DIGAMMA_CORRECTION, x)
    small = minus_constant(x, *tables.DIGAMMA_ROOT) * top / (x * bottom)
    inverse = 1 / x
    large = log_positive(x) - inverse * (0.5 + inverse * tables.DIGAMMA_REMAINDER(x)(inverse * inverse))
    return jnp.where(x < tables.STIRLING_FROM, small, jnp.where(x < jnp.inf, large, x))


def digamma_real(x: Array) -> Array:
    mirrored = digamma_positive(jnp.where(x < 0, 1 - x, x))
    offset = x - jnp.rint(x)
    return mirrored - jnp.where(x < 0, jnp.where(offset == 0, jnp.nan, pi_cot_pi(offset)), 0)


def pi_cot_pi(offset: Array) -> Array:
    """pi cot(pi offset), for |offset| <= 1/2."""
    factor, square = tables.COT_FACTOR(offset), offset * offset
    zeros = (1 - 2 * offset) * (1 + 2 * offset)
    return zeros * horner(factor.numerator, square) / (offset * horner(factor.denominator, square))


def _line_plus_rational(line: tuple[float, float], fits: ByPrecision[Rational], x: Array) -> tuple[Array, Array]:
    """The numerator and the denominator of a line plus a rational."""
    bottom = split_horner(fits(x).denominator, x)
    return horner(line, x) * bottom + split_horner(fits(x).numerator, x), bottom
