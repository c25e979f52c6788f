"""Mixed partials of the beta function for a, b and a + b above -1.

Near an axis B(a, b) is 1 / a + 1 / b plus a smooth function, so a mixed partial is far smaller than the
terms that the chain rule gives for it. With s = a + b those terms cancel by hand to

    d2B / da db = (s Z11(a) Z11(b) + Z12(a) + Z12(b)) Gamma(1 + a) Gamma(1 + b) / Gamma(1 + s)

where Zpq(x) is the sum over j >= 1 of (x + j)^-p (s + j)^-q. Up to sign it is a divided difference of
digamma, and it is summed like one: a fixed number of terms, then the asymptotic series (DLMF 5.11.2).
For a, b >= 0 every term is positive. Higher partials follow by Leibniz's rule.
"""

from fractions import Fraction
from functools import cache
from math import comb, perm

import jax.numpy as jnp
from jax import Array

from safefuncs._core.chain_rule import Partials, leibniz, relative_partials, total
from safefuncs._core.logarithms import log1p_finite
from safefuncs._core.series import Maclaurin, bernoulli
from safefuncs._core.tower import Orders
from safefuncs._gamma.differences import divided_difference, signed_gammaln_difference
from safefuncs._gamma.hurwitz import DIRECT_TERMS, TAIL_TERMS
from safefuncs._gamma.polygamma import gammaln_nth_positive


def mixed_partial_times_binomial(orders: Orders, a: Array, b: Array) -> Array:
    """A partial of B with both orders positive, times Gamma(1 + a + b) / (Gamma(1 + a) Gamma(1 + b))."""
    sums_a, sums_b = Sums(a, b), Sums(b, a)

    def log_gamma_ratio(lower: Orders) -> Array:
        i, j = lower
        if i and j:
            return -gammaln_nth_positive(i + j, 1 + a + b)
        return -signed_gammaln_difference(i, 1 + a, b) if i else -signed_gammaln_difference(j, 1 + b, a)

    def of_sum(lower: Orders) -> Array | float:
        return a + b if not any(lower) else float(sum(lower) == 1)

    @cache
    def bracket(lower: Orders) -> Array:
        first: Partials = cache(lambda part: leibniz(of_sum, lambda rest: sums_a.partial(1, rest), part))
        product = leibniz(first, lambda part: sums_b.partial(1, part[::-1]), lower)
        return product + sums_a.partial(2, lower) + sums_b.partial(2, lower[::-1])

    return leibniz(bracket, relative_partials(log_gamma_ratio), (orders[0] - 1, orders[1] - 1))


class Sums:
    """Zpq(x), the sum over j >= 1 of (x + j)^-p (x + m + j)^-q."""

    def __init__(self, x: Array, m: Array) -> None:
        self.x, self.m, self.first_far = x, m, x + (DIRECT_TERMS(x) + 1)
        self.near, self.far = 1 / self.first_far, 1 / (self.first_far + m)
        self.sum, self._by_parts = cache(self._sum), cache(self._partial_fractions)

    def partial(self, q: int, orders: Orders) -> Array:
        """A partial of Z1q in x and m."""
        i, j = orders
        terms = [
            float(comb(i, n) * perm(n) * perm(q - 1 + i - n + j, i - n + j)) * self.sum(1 + n, q + i - n + j)
            for n in range(i + 1)
        ]
        return (-1) ** (i + j) * total(terms)

    def _sum(self, p: int, q: int) -> Array:
        near, far, share = self.near, self.far, self.m * self.far
        series = far ** (p + q - 1) * _integral_series(p, q)(share, 0.5)
        integral = jnp.where(share < 0.5, series, self._by_parts(p, q))
        # The divided difference of x^-n is that of w^(n + p + q - 2) at the reciprocal nodes, times their product.
        digamma = [0.5] + [float(bernoulli(n) / n) for n in range(2, 2 * TAIL_TERMS(near) + 1)]
        powers = divided_difference([0.0] * (p + q - 1) + digamma, *[near] * p, *[far] * q)
        result = integral + near**p * far**q * powers
        for j in range(DIRECT_TERMS(near), 0, -1):
            result = result + (1 / (self.x + j)) ** p * (1 / (self.x + self.m + j)) ** q
        return result

    def _partial_fractions(self, p: int, q: int) -> Array:
        """The integral of the summand over the tail, for m not small."""
        if p == q == 1:
            return log1p_finite(self.m * self.near) / self.m
        if p == 0 or q == 0:
            return (self.near if p else self.far) ** (p + q - 1) / (p + q - 1)
        return (self._by_parts(p, q - 1) - self._by_parts(p - 1, q)) / self.m


@cache
def _integral_series(p: int, q: int) -> Maclaurin:
    """The same integral times y^(p + q - 1), in powers of m / y, where y is the upper of the tail's two starts."""
    return Maclaurin(lambda n: Fraction(comb(p - 1 + n, n), p + q - 1 + n))
