"""The classical orthogonal polynomials of whole degree, as families for ladder.py (DLMF 18.9(i)).

    a static degree              through order 2 in x, the recurrence with no scaling, and again with it where that
                                 overflows. Chebyshev's values take the formulas for a doubled angle
    derivatives                  jets through the recurrence, in the parameters too. Beside an end, the higher ones in
                                 Jacobi's parameters take the series about it

Outside the range in which a family is orthogonal, the recurrence can be unstable. There its error is tracked, and the
result is NaN if half the digits are lost.
"""

from collections.abc import Callable
from dataclasses import dataclass

import jax.numpy as jnp
from jax import Array

from safefuncs._core import complex_plane as plane
from safefuncs._core.jet import Jet, Number, Operand, where
from safefuncs._core.series import ByPrecision
from safefuncs._core.skipping import when_needed
from safefuncs._core.tower import LongTower, Orders, Tower
from safefuncs._methods.recurrences import recur_jets
from safefuncs._polynomials.degrees import Degree, choose, is_odd
from safefuncs._polynomials.ladder import Family, Place, Rung, Scaled, climbed, keeps_digits, unscaled

_END_TERMS = ByPrecision(14, 24)
_HIGHEST_UNSCALED = 2  # each such order compiles the recurrence twice


def _fold(x: Array, shifted: bool) -> tuple[Array, Array, Array, Array]:
    """u, its slope and `near` for x, or 2 x - 1, in the right half-plane; and whether it was reflected to get there."""
    left = x.real < 0.5 * shifted
    sign = jnp.where(left, -1, jnp.ones_like(x.real))
    size = plane.stretched(2 * x - 1 if shifted else x, sign)
    gap = 2 * jnp.where(left, -x, x - 1) if shifted else size - 1
    near = size.real > 0.5
    return jnp.where(near, gap, size), sign * (1 + shifted), near, left


def folded(orders: Orders, x: Array) -> tuple[Place, Array]:
    u, slope, near, left = _fold(x, shifted=False)
    return Place.of(orders, u, slope, near), left


def rising(k: Number, excess: Jet, total: Jet) -> Jet:
    """total / (k + 1), where total = k + 1 + excess. It is exact if the excess or the total is 0."""
    small = abs(excess.value) < 0.5 * (k + 1)
    return (excess / (k + 1)).with_value(jnp.where(small, 1 + excess.value / (k + 1), total.value / (k + 1)))


def legendre(*_: object) -> Family:
    return lambda k: Rung((2 * k + 1) / (k + 1), k / (k + 1))


def chebyshev_t(*_: object) -> Family:
    return lambda k: Rung(2.0 - (k == 0), 1.0)


def chebyshev_u(near: Array, _: Array) -> Family:
    return lambda k: Rung(2.0, 1.0, offset=(near & (k == 0)).astype(jnp.float32))


def _by_doubling(n: int, x: Array, shifted: bool) -> tuple[Array, Array]:
    """T_n and U_(n-1), as the cosine and the sine over sin(t) of n t, one binary digit of n at a time."""
    sine_squared, x = (4 * x * (1 - x), 2 * x - 1) if shifted else ((1 - x) * (1 + x), x)
    first, second = x, jnp.ones_like(x)
    for digit in f"{n:b}"[1:]:
        # The smaller square keeps the pair on its circle.
        cos, sin = first * first, sine_squared * second * second
        first, second = jnp.where(cos < 0.5, 2 * cos - 1, 1 - 2 * sin), 2 * first * second
        if digit == "1":
            first, second = x * first - sine_squared * second, first + x * second
    return first, second


def gegenbauer(_: Array, __: Array, alpha: Jet) -> Family:
    twice = alpha * 2.0
    return lambda k: Rung((alpha + k) * (2 / (k + 1)), k / (k + 1), rising(k, twice - 1.0, twice + k))


def jacobi(near: Array, left: Array, alpha: Jet, beta: Jet, monic: bool = False) -> Family:
    alpha, beta = where(left, beta, alpha), where(left, alpha, beta)
    both = alpha + beta

    def rung(k: Number) -> Rung:
        t, first = both + 2 * k, k == 0
        # In the first step t and t + 1 cancel, and either may be 0.
        over_t = 1.0 / where(first, t.constant(1.0), t)
        common = where(first, t.constant(1.0), (t + 1.0) / (both + (k + 1)))
        skew = (alpha - beta) * where(first, t.constant(1.0), both * over_t)
        gain, unit = (t + 2.0) * common * (0.5 / (k + 1)), where(first, t.constant(1.0), both + (k + 1))
        carry = (beta + k) * (t + 2.0) * over_t / unit * (k / (k + 1))
        offset = where(near, t.constant(0.0), skew * common * (0.5 / (k + 1)))
        return Rung(gain, carry, rising(k, alpha, alpha + (k + 1)), offset, 0.5 / gain if monic else 1.0)

    return rung


def _beside_the_end(n: Degree, alpha: Jet, both: Jet, place: Place, like: Array) -> tuple[Array, Jet]:
    """Where P(x) / P(1) is a short series (DLMF 18.5.7), and that series.

    Its k-th derivative in beta is of the order of (x - 1)^k, which the recurrence would leave as a difference.
    """
    close = (
        place.near & (abs(place.u.value) < 1) & (abs(n * (n + both.value + 1) * place.u.value) < 4 * (alpha.value + 1))
    )

    def step(k: Number, rest: Jet) -> list[Jet]:
        return [rest * place.u * (both + (n + 1 + k)) / (alpha + (k + 1)) * ((n - k) / (2 * k + 2)) + 1.0]

    one, terms = Jet.linear(alpha.support, jnp.ones_like(place.u.value)), _END_TERMS(like) + sum(alpha.orders)
    return close, recur_jets(step, [one], range(terms, -1, -1), like, looped=True)[0]


def shifted_jacobi(near: Array, left: Array, p: Jet, q: Jet) -> Family:
    return jacobi(near, left, p - q, q - 1.0, monic=True)


def laguerre(_: object, __: object, alpha: Jet | None = None) -> Family:
    def rung(k: Number) -> Rung:
        ratio: Operand = 1.0 if alpha is None else rising(k, alpha, alpha + (k + 1))
        return Rung(-1 / (k + 1), k / (k + 1), ratio)

    return rung


def hermite(*_: object) -> Family:
    return lambda k: Rung(2.0, 2 * k)


def normal_hermite(*_: object) -> Family:
    return lambda k: Rung(1.0, k)


_DOUBLED = chebyshev_t, chebyshev_u


@dataclass(frozen=True)
class Classical:
    """The kernel of (n, n_max, parameters..., x), which is 0 for n < 0.

    Attributes:
        family: takes `near`, whether x was reflected, and the jets of the parameters.
        form: for a family on an infinite interval, `near` for every x.
        is_unusual: where the parameters are outside the range of orthogonality.
    """

    family: Callable[..., Family]
    shifted: bool = False
    form: bool | None = None
    is_unusual: Callable[..., Array] | None = None

    @property
    def __name__(self) -> str:
        return self.family.__name__

    def __call__(self, orders: Orders, n: Degree, n_max: int, *args: Array) -> Array:
        in_degree, orders = orders[0], orders[2:]
        like = jnp.zeros_like(sum(arg.real for arg in args) + n)
        if (
            self.family in _DOUBLED
            and isinstance(n, int)
            and 0 < n <= n_max
            and not any(orders)
            and not plane.is_complex(args[0])
        ):
            kind = _DOUBLED.index(self.family)
            return _by_doubling(n + kind, args[0], self.shifted)[kind]
        family, u, slope, near, left = self._at(orders, args)

        def in_range() -> Array:
            place, start = Place.of(orders, u, slope, near), Scaled.first(Jet.of(orders, jnp.ones_like(u)))
            if self.family not in (jacobi, shifted_jacobi) or sum(orders[:2]) < 2:
                return climbed(family, place, start, n, n_max, like).partial(place, n)
            first, second = (Jet.of(orders, args[axis], *[None] * axis, 1.0) for axis in (0, 1))
            alpha, beta = (first, second) if self.family is jacobi else (first - second, second - 1.0)
            close, share = _beside_the_end(n, where(left, beta, alpha), alpha + beta, place, like)
            state = climbed(family, place._replace(u=where(close, place.u * 0.0, place.u)), start, n, n_max, like)
            return state._replace(value=where(close, state.value * share, state.value)).partial(place, n)

        is_low = not any(orders[:-1]) and orders[-1] <= _HIGHEST_UNSCALED
        if isinstance(n, int) and is_low and not plane.is_complex(u) and self.family is not shifted_jacobi:
            result = unscaled(family, Jet.of(orders, u, *[None] * (len(orders) - 1), slope), near, n, like)
            result = jnp.where(jnp.isfinite(result), result, when_needed(~jnp.isfinite(result), in_range))
        else:
            result = in_range()
        result = jnp.where(n < 0, 0, jnp.where(left & is_odd(n), -result, result))
        sound = ~jnp.isnan(sum(args)) & (n % 1 == 0) & (n <= n_max) & (in_degree == 0)
        if self.is_unusual:
            unusual = self.is_unusual(*args[:-1]) & (like == 0)
            plain = (0,) * len(orders)
            family, place = self._at(plain, args)[0], Place.of(plain, u, slope, near)
            sound &= ~unusual | when_needed(unusual, lambda: keeps_digits(family, place, n, n_max, like))
        return jnp.where(sound, result, jnp.nan)

    def _at(self, orders: Orders, args: tuple[Array, ...]) -> tuple[Family, Array, Number, Array | bool, Array | bool]:
        *parameters, x = args
        u, slope, near, left = _fold(x, self.shifted) if self.form is None else (x, 1.0, self.form, False)
        jets = [Jet.of(orders, value, *[None] * axis, 1.0) for axis, value in enumerate(parameters)]
        return self.family(near, left, *jets), u, slope, near, left


def _both_ways(family: Callable[..., Family]) -> tuple[Tower, Tower]:
    return LongTower(Classical(family)), LongTower(Classical(family, shifted=True))


LEGENDRE, SHIFTED_LEGENDRE = _both_ways(legendre)
CHEBYSHEV_T, SHIFTED_CHEBYSHEV_T = _both_ways(chebyshev_t)
CHEBYSHEV_U, SHIFTED_CHEBYSHEV_U = _both_ways(chebyshev_u)
GEGENBAUER = LongTower(Classical(gegenbauer, is_unusual=lambda alpha: alpha <= -0.5))
JACOBI = LongTower(Classical(jacobi, is_unusual=lambda alpha, beta: jnp.minimum(alpha, beta) <= -1))
SHIFTED_JACOBI = LongTower(Classical(shifted_jacobi, shifted=True, is_unusual=lambda p, q: (q <= 0) | (p - q <= -1)))
LAGUERRE = LongTower(Classical(laguerre, form=True))
GENERALISED_LAGUERRE = LongTower(Classical(laguerre, form=True, is_unusual=lambda alpha: alpha <= -1))
HERMITE, NORMAL_HERMITE = LongTower(Classical(hermite, form=False)), LongTower(Classical(normal_hermite, form=False))


def mirrored_degree(n: Degree, offset: int) -> Degree:
    """The degree, at least -1, that gives the same polynomial up to sign as n does by n -> -n - offset."""
    return choose(n < 0, -n - offset, n)
