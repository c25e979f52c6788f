"""The two series about a singular point of 2F1 or U, as one that is smooth in the difference d of their exponents.

With upper parameters a (one for U, two for 2F1), it is

    Gamma(d) F(a; 1 - d; t) / prod Gamma(a + d)  +  Gamma(-d) t^d F(a + d; 1 + d; t) / prod Gamma(a)

(DLMF 13.2.42, 15.10.21). With d = m + e, for a whole m >= 0 and |e| <= 1/2, term m + j of the first and term j of
the second have opposite poles at e = 0. They are carried as (P - Q) / e, and no difference is divided by a small e
(Michel and Stoitsov, Comput. Phys. Commun. 178, 2008). The secant of log Gamma is a Gauss-Legendre mean of digamma.
"""

import operator
from collections.abc import Sequence
from functools import reduce
from math import pi

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core import complex_plane as plane
from safefuncs._core.chain_rule import total
from safefuncs._core.exponentials import binary_exponent, power_of_two
from safefuncs._core.jet import Jet, Number, largest, row, stacked, where
from safefuncs._core.series import ByPrecision
from safefuncs._elementary.removable.exponential import exprel_nth
from safefuncs._elementary.sinc import sinc_nth
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._hypergeometric.estimates import Estimate, Weight, reciprocal_gammas, sine_over_pi
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._hypergeometric.series import geometric, ratio_bound, summed, with_drift
from safefuncs._methods.recurrences import jet_sum, recur_states

MOST_TERMS = 1 << 12
LOG_OF_ZERO = -1e9  # stands for log(t) at t = 0, where an infinity would turn the jets into NaN
_NODES = ByPrecision(7, 14)


def _log_gamma_secants(starts: Sequence[Jet], steps: Sequence[Jet], like: Array) -> list[Jet]:
    """(gammaln(start + step) - gammaln(start)) / step, where both ends are at least 1/4."""
    start, step = stacked(starts, like), stacked(steps, like)
    nodes, weights = np.polynomial.legendre.leggauss(_NODES(like) + sum(start.orders))

    def term(node: Number, weight: Number) -> Jet:
        return (start + step * node).apply(lambda k, z: gammaln_nth_positive(k + 1, z)) * weight

    means = jet_sum(term, list(zip((nodes + 1) / 2, weights / 2)), start.orders, start.value)
    return [row(means, i) for i in range(len(starts))]


def _product_secant(starts: Sequence[Jet], ends: Sequence[Jet], secants: Sequence[Jet]) -> Jet:
    """That of one or two factors. Of the two product rules, this takes the one whose terms are smaller."""
    if len(starts) == 1:
        return secants[0]
    rules = [(secants[i] * ends[1 - i], starts[i] * secants[1 - i]) for i in (0, 1)]
    first, second = (abs(left.value) + abs(right.value) for left, right in rules)
    return where(first <= second, total(rules[0]), total(rules[1]))


def _first_pair(
    starts: Sequence[Parameter], ends: Sequence[Weight], mirrored: Sequence[Array], e: Parameter, m: Array, log_t: Array
) -> tuple[Jet, Jet, Jet]:
    """(P - Q) / e and Q for j = 0, without the exponentials of `ends`; and the size of the parts of log(Q / P) / e."""
    step, like = e.jet, jnp.zeros_like(log_t.real + m + total([start.value for start in starts]))
    points = [where(mirror, 1.0 - start.jet, start.jet) for start, mirror in zip(starts, mirrored)]
    steps = [where(mirror, -step, step) for mirror in mirrored]
    *rising, first, second = _log_gamma_secants(
        [*points, step.constant(1.0 + m), step.constant(1.0)], [*steps, step, -step], like
    )
    rate = total(rising) - first - second + log_t
    size = total([abs(part) for part in (*rising, first, second)]) + plane.larger_part(log_t)
    sines = [where(mirror, sine_over_pi(start), 1.0) for start, mirror in zip(starts, mirrored)]
    half = step * 0.5
    shrink = half.apply(sinc_nth) * pi
    secants = [
        where(mirror, sine_over_pi(start + Parameter.of(half), 1) * shrink, 0.0)
        for start, mirror in zip(starts, mirrored)
    ]
    factors, before, exponent = [end.factor for end in ends], reduce(operator.mul, sines), rate * step
    later = before * exponent.exp()
    by_secant = -(before * rate * exponent.apply(exprel_nth)) + _product_secant(sines, factors, secants)
    directly = (-later + reduce(operator.mul, factors)) / step
    return where(exponent.value.real < -2 - sum(step.orders), directly, by_secant), later, size


def _leading_terms(
    uppers: Sequence[Parameter], d: Parameter, m: Array, t: Array, active: Array
) -> tuple[Estimate, Jet, Array]:
    """The first m terms over Gamma(1 + d), and the product that the pairs continue from, with its exponent."""
    like = jnp.zeros_like(active, m.dtype)

    def step(k: Array, state: tuple[Estimate, Jet, Array, Array]) -> tuple[Estimate, Jet, Array, Array]:
        before, product, exponent, live = state
        term = where(live, product / d.at(-k), 0.0)
        following = term * reduce(operator.mul, [upper.at(k) for upper in uppers]) * (t * (-1 / (k + 1)))
        shift, top = (
            binary_exponent(largest(following)),
            jnp.where(live, jnp.maximum(before.exponent, exponent), before.exponent),
        )
        old, new = before.scaled(power_of_two(before.exponent - top), 0 * top), term * power_of_two(exponent - top)
        after = Estimate(old.value + new, old.slope + new * k, old.error + abs(new) * (1 + 0.5 * jnp.sqrt(k)), top)
        return after, where(live, following * power_of_two(-shift), product), exponent + shift, live & (k + 1 < m)

    one = Jet.linear(d.jet.support, jnp.ones_like(t))
    start = Estimate(one * 0.0, one * 0.0, abs(one * 0.0), like), one, like, active & (m > 0)
    return recur_states(step, start, MOST_TERMS, like, lambda state: state[3])[:3]


def paired(
    uppers: Sequence[Parameter], d: Parameter, t: Array, log_t: Array, active: Array, over: Sequence[Parameter] = ()
) -> Estimate:
    """The sum above, times Gamma of each of `over`, for d >= -1/2. Its slope is in log(t)."""
    m = jnp.maximum(jnp.rint(d.value), 0)
    e, starts, count = d - m, [upper + m for upper in uppers], len(uppers)
    mirrored = [start.value + 0.5 * e.value < 0.5 for start in starts]
    others = [d + 1.0, *over]
    weights = reciprocal_gammas(
        [*(upper + d for upper in uppers), *others], [*mirrored, *(other.value < 0.5 for other in others)]
    )
    ends = weights[:count]
    leading, product, exponent = _leading_terms(uppers, d, m, t, active)
    pair, later, size = _first_pair(starts, ends, mirrored, e, m, log_t)

    def step(j: Array, carried: Sequence[Jet]) -> tuple[Jet, Jet, Jet, Sequence[Jet]]:
        pair, later = carried
        u, v = j + 1, m + (j + 1)
        tops, moved = [start.at(j) for start in starts], [(upper + d).at(j) for upper in uppers]
        plain, down, up = reduce(operator.mul, tops), 1.0 / (u - e.jet), 1.0 / (e.jet + v)
        secant = tops[0] + moved[1] if count == 2 else 1.0
        ratio = plain * down / v
        gap = (ratio * (u + v) - secant) * up * (1 / u)  # the ratio of P less that of Q, over e
        following = [(pair * ratio + later * gap) * t, later * (reduce(operator.mul, moved) * up * (1 / u)) * t]
        return pair, pair * (m + j) - later, abs(pair) + abs(later) * size * 0.5, following

    def rest(j: Array) -> Array:
        bounds = (ratio_bound([start.value + shift for start in starts], 0.5 + m, abs(t), j) for shift in (-0.5, 0.5))
        return geometric(jnp.maximum(*bounds) * ((j + 1) / (j + 0.5))) * (1 + size.value * (t != 0))

    pairs = summed(step, [pair * product, later * product], rest, active, MOST_TERMS)
    pairs = pairs._replace(error=pairs.error + abs(pairs.value) * jnp.sqrt(m), exponent=pairs.exponent + exponent)
    zeros = reduce(operator.mul, [Weight.of(end.factor) for end in ends])
    smooth = reduce(operator.mul, [Weight(e.jet.constant(1.0), end.exponent, end.size) for end in ends])
    both = with_drift(leading.times(zeros).plus(pairs))
    return both.valid(m < MOST_TERMS).times(smooth * reduce(operator.mul, weights[count:]).inverse())
