"""Jacobi's elliptic functions, for real u and m <= 1.

u is reduced by half periods, halved until the series of sc holds, and doubled back (DLMF 22.6.5 to 22.6.7)
derivatives in m    jets through those steps, which are analytic in m at 0 and at 1, as Landen's are not
derivatives in u    polynomials in sn, cn, dn and m (DLMF 22.13.1 to 22.13.3)
"""

import operator
from fractions import Fraction
from functools import partial, reduce
from math import factorial, log, pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.chain_rule import total
from safefuncs._core.double_word import minus_product
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.series import ByPrecision, Maclaurin
from safefuncs._core.tower import LongTower, Orders
from safefuncs._core.trigonometry import parity
from safefuncs._elliptic.complete import first_kind_nth
from safefuncs._methods.polynomials import Polynomial, derivatives, variables
from safefuncs._methods.recurrences import recur_jets

_HALVINGS, _HALVINGS_OF_JETS = ByPrecision(5, 8), ByPrecision(8, 12)
# The terms of sinh(v) / v beyond v^8. They count only at m = 1 or far below 0, where v can be 3.
_SINH_TAIL = Maclaurin(lambda n: Fraction(1, factorial(2 * n + 11)))
_S, _C, _D, _M = variables(4)
_IN_U = [derivatives(start, _C * _D, -1 * _S * _D, -1 * _M * _S * _C, 0) for start in (_S, _C, _D)]


def _within_a_quarter_period(u: Jet, p: Jet) -> tuple[Jet, Jet, Jet]:
    """sn, cn and dn, for p = 1 - m. Each level holds sc(v) / v, so that a tiny u does not underflow."""
    halvings = (_HALVINGS if len(u.support) == 1 else _HALVINGS_OF_JETS)(u.value)
    v = u * 0.5**halvings
    square, scaled = v * v, p * v * v
    a, b = square + scaled, square * scaled
    # The series follows from sc'' = (1 + p) sc + 2 p sc^3.
    higher = a * (a * a + b * 132.0) * (1 / 5040) + (a * a * (a * a + b * 1224.0) + b * b * 3024.0) * (1 / 362880)
    ratio = higher + a.value**5 * _SINH_TAIL(a.value, 8) + (a * a + b * 12.0) * (1 / 120) + a * (1 / 6) + 1.0

    def squares(ratio: Jet, share: Number) -> tuple[Jet, Jet, Jet]:
        t = ratio * u * share
        plain, weighted = t * t, p * t * t
        return plain, weighted, ((plain + 1.0) * (weighted + 1.0)).sqrt()

    def doubled(row: Number, ratio: Jet) -> list[Jet]:
        plain, weighted, root = squares(ratio, row[0])
        return [ratio * root / (1.0 - plain * weighted)]

    (ratio,) = recur_jets(doubled, [ratio], [(0.5**n,) for n in range(halvings, 1, -1)], u.value + p.value)
    plain, weighted, root = squares(ratio, 0.5)
    product = plain * weighted
    divisor = plain * 2.0 + product + 1.0
    sn, cn, dn = ratio * u * root / divisor, (1.0 - product) / divisor, (weighted * 2.0 + product + 1.0) / divisor
    return where(abs(cn.value) < 0.7, (1.0 - cn * cn).sqrt() * jnp.sign(u.value), sn), cn, dn


def _evaluated(form: Polynomial, *args: Jet) -> Jet:
    factors = [([arg for arg, n in zip(args, powers) for _ in range(n)], c) for powers, c in form.terms.items()]
    return total([reduce(operator.mul, each) * float(c) for each, c in factors])


@partial(LongTower, results=4)
def _ellipj(orders: Orders, u: Array, m: Array) -> tuple[Array, ...]:
    in_u, k = orders
    info, parameter = jnp.finfo(u.dtype), Jet.of((k,), m, 1.0)
    period = where(m < 1, parameter.apply(lambda j, _: 2 * first_kind_nth(j, 1 - m)), 0.0)
    turns = jnp.where(m < 1, jnp.rint(u / period.value), 0)
    rest = where(turns == 0, parameter.constant(u), (period * -turns).with_value(minus_product(u, turns, period.value)))
    reach = log(float(info.max)) - 1  # at m = 1, cn and dn have underflowed here
    beyond = abs(rest.value) > reach
    sn, cn, dn = _within_a_quarter_period(rest.with_value(jnp.clip(rest.value, -reach, reach)), 1.0 - parameter)
    sign = parity(turns)
    signed = sn * sign, cn * sign, dn, parameter
    if in_u:
        amplitude = _evaluated(_IN_U[2](in_u - 1), *signed).partial()
    elif k:
        amplitude = (cn.as_complex() + sn * 1j).log(0j).partial().imag
    else:
        amplitude = plane.phase(plane.complex_of(cn.value, sn.value)) + pi * turns
    results = [*(_evaluated(nth(in_u), *signed).partial() for nth in _IN_U), amplitude]
    lost = (abs(turns) * float(info.eps) > 1 / 128) | ~(m <= 1) | (beyond & (k > 0))
    return tuple(jnp.where(lost, jnp.nan, result) for result in results)


@elementwise(_ellipj, results=4, highest=8)
def ellipj(u: ArrayLike, m: ArrayLike) -> tuple[Array, Array, Array, Array]:
    """Jacobi's elliptic functions sn, cn and dn, and the amplitude, for real u and m <= 1.

    Unlike SciPy's, m may be negative. They are NaN for a u so large that the rounding of the period loses the phase.

    >>> sn, cn, dn, amplitude = ellipj(10.0, 0.5)
    >>> print(f"{sn:.4f} {cn:.4f} {dn:.4f} {amplitude:.4f}")
    0.8588 -0.5123 0.7945 8.3918
    """
    return _ellipj(u, m)
