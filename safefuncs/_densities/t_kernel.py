"""Student's t log density, C(df) - (df + 1) log1p(z^2 / df) / 2 - log(scale), and its partial derivatives.

By the duplication formula (DLMF 5.5.5), C(df) = mu(df) - 2 mu(df / 2) - log(2 pi) / 2 for the Stirling
remainder mu, so no order of it cancels. The other partials, but for the slope in df, are polynomials over
a power of df + z^2. They are differentiated exactly when traced, so that terms cancel on paper, and then
evaluated from factors that stay finite for huge z and for infinite df.
"""

from fractions import Fraction
from functools import cache, reduce
from operator import add, mul

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.double_word import rounded
from safefuncs._core.logarithms import log_positive
from safefuncs._core.tower import Orders, raised
from safefuncs._densities.saddle import deviance, finite_log_ratio
from safefuncs._gamma.log_gamma import HALF_LOG_TWO_PI
from safefuncs._gamma.stirling import stirling_remainder_nth
from safefuncs._methods.polynomials import Polynomial, variables


def t_constant_nth(k: int, df: Array) -> Array:
    """A derivative of C(df) + log(2 pi) / 2."""
    constant = stirling_remainder_nth(k, df) - 2.0 ** (1 - k) * stirling_remainder_nth(k, 0.5 * df)
    return lax.optimization_barrier(constant) if k else constant  # or XLA repeats it for each observation and use


def t_nth(orders: Orders, y: Array, df: Array, scale: Array) -> Array:
    in_y, in_df, in_scale = orders
    z = y / scale
    if in_y or in_scale:
        return _evaluate(*_partial(orders), z, df) * rounded(1 / scale) ** (in_y + in_scale)
    constant = t_constant_nth(in_df, df)
    if in_df > 1:
        return constant + _evaluate(*_partial(orders), z, df)
    u = z * rounded(z / df)
    # Where u overflows, log1p(u) is twice the log of |z| / sqrt(df).
    huge = u == jnp.inf
    top, bottom = jnp.where(huge, abs(z), 1 + u), jnp.where(huge, jnp.sqrt(df), 1)
    if in_df:
        share = 1 / (1 + rounded(1 / u))
        gap = deviance(jnp.ones_like(u), share, top, bottom)  # log1p(u) - share
        slope = constant + 0.5 * (share / df - jnp.where(huge, 2 * gap + 1, gap))
        return jnp.where(jnp.isinf(z), -jnp.inf, slope)
    log_kernel = (df + 1) * jnp.where(huge, 1, jnp.full_like(u, 0.5)) * finite_log_ratio(top, bottom, top, u)
    log_kernel = jnp.where(u < jnp.finfo(u.dtype).eps, 0.5 * z * z + 0.5 * u, log_kernel)
    return jnp.where(jnp.isinf(z), -jnp.inf, (constant - HALF_LOG_TWO_PI) - log_kernel - log_positive(scale))


@cache
def _partial(orders: Orders) -> tuple[Polynomial, int]:
    """A partial at scale 1 without C(df), as its numerator and its power of df + z^2. The slope in df has neither."""
    (in_y, in_df, in_scale), (z, df) = orders, variables(2)
    first = {
        (1, 0, 0): (-1 * z * (df + 1), 1),
        (0, 0, 1): ((z**2 - 1) * df, 1),
        (0, 2, 0): (Fraction(1, 2) * z**4 * (df**-1 - df**-2) - z**2 * df**-1, 2),
    }
    if orders in first:
        return first[orders]
    axis = 1 if in_df else 2 if in_scale else 0
    top, power = _partial(raised(orders, axis, -1))
    slope = top.quotient_derivative(df + z**2, power, *[(1, 0), (0, 1), (-1 * z, 0)][axis])
    # Each derivative in y or in the scale has left a factor 1 / scale.
    return slope - (axis == 2) * (in_y + in_scale - 1) * top * (df + z**2), power + 1


def _evaluate(top: Polynomial, power: int, z: Array, df: Array) -> Array:
    u, inverse_z, inverse_df = z * rounded(z / df), rounded(1 / z), rounded(1 / df)
    # Each of these is named for its numerator, over df + z^2.
    of_df, of_square = rounded(1 / (1 + u)), rounded(1 / (1 + rounded(1 / u)))
    of_z_df = rounded(1 / (inverse_z + z / df))
    of_square_df = rounded(1 / (inverse_df + inverse_z * inverse_z))
    of_one, of_z = of_df * inverse_df, rounded(1 / (z + df / z))

    def monomial(i: int, j: int) -> Array:
        squares, odd = divmod(i, 2)
        spare = power - squares - odd
        factors: list[Array] = []
        if j > spare:
            factors, squares, j = ([of_z_df], squares, j - 1) if odd else ([of_square_df], squares - 1, j - 1)
        elif odd:
            factors = [of_z]
        factors += [of_square] * squares + [of_df] * j + [of_one] * (spare - max(j, 0)) + [inverse_df] * -j
        return reduce(mul, factors)

    return reduce(add, (float(c) * monomial(i, j) for (i, j), c in top.terms.items()))
