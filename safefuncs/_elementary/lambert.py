"""Lambert's W on any branch, and Wright's omega, which is W(exp(z)) (DLMF 4.13).

    real W                   lambert_real.py
    beside the branch point  the same series, in a complex p
    otherwise                Halley's iteration for w = exp(L - w), with L = log(z) + 2 pi i k. It starts from that
                             series, from Winitzki's form on the principal branch, or from L - log(L)

The lower half-plane is the mirror image of the upper, on branch -k. A derivative of omega is a polynomial in
1 / (1 + omega) and omega / (1 + omega).
"""

from collections.abc import Callable
from math import e, pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate, complex_plane as plane
from safefuncs._core.arguments import integer
from safefuncs._core.chain_rule import total
from safefuncs._core.double_word import Pair, minus_constant
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Number
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import LongTower, Orders, Tower
from safefuncs._elementary import lambert_real as real
from safefuncs._methods.polynomials import derivatives, variables
from safefuncs._methods.recurrences import recur
from safefuncs._methods.split_exponentials import times_exp

_HALLEY_STEPS = ByPrecision(3, 4)
_GUESS_IS_EXACT = ByPrecision(1e3, 1e6)  # in |L|
_PI_REST = 1.2246467991473532e-16
_A, _B = variables(2)
_omega_form = derivatives(_B, -1 * _A**2 * _B, _A**2 * _B)


def _solve(branch: Number, z: Array, gap: Array, whole_log: Array, decayed: Callable[[Array], Array]) -> Pair:
    """W and 1 + W for Im z >= 0, from gap = e z + 1, L, and z exp(-w) as a function of w."""
    p = plane.stretched(plane.sqrt(plane.stretched(gap, 2.0)), jnp.where(branch == 0, 1, -jnp.ones_like(z.real)))
    v, touches = p * real.BRANCH_SERIES(p, real.SERIES_REACH), (branch == 0) | (branch == -1)
    modest = (branch == 0) & (plane.larger_part(z) < 8)
    # One logarithm serves both guesses: Winitzki's starts from log(1 + z), and the other from L.
    first = jnp.where(modest, plane.log1p(z), whole_log)
    second = plane.log(jnp.where(modest, 1 + first, first))
    share = second * plane.inverse(jnp.where(modest, 2 + first, first))
    guess = jnp.where(modest, first * (1 - share), first - second + share)
    near = jnp.where(branch == 0, plane.squared_modulus(z + 0.7) < 0.45, plane.squared_modulus(z + 0.45) < 0.12)
    guess = jnp.where(touches & near, p * plane.moderate_inverse(1 + p * (1 / 3)) - 1, guess)

    def halley(_: Number, w: Array) -> Array:
        other = decayed(w)
        slope = plane.moderate_inverse(1 + other)
        newton = (w - other) * slope
        return w - newton * plane.moderate_inverse(1 + 0.5 * newton * other * slope)

    w = recur(halley, guess, range(_HALLEY_STEPS(z)), z)
    w = jnp.where(~modest & (plane.larger_part(whole_log) > _GUESS_IS_EXACT(z)), guess, w)
    beside = touches & (plane.squared_modulus(p) < real.SERIES_REACH**2)
    return jnp.where(beside, v - 1, w), jnp.where(beside, v, 1 + w)


def _complex_nth(n: int, z: Array, k: Number) -> Array:
    side = plane.sign_of(z.imag)
    z, branch = plane.mirrored(z, side), side * k
    logarithm = plane.log(z)
    whole_log = plane.complex_of(logarithm.real, logarithm.imag + 2 * pi * branch)
    gap = plane.complex_of(e * minus_constant(z.real, *real.BRANCH_POINT), e * z.imag)
    w, v = _solve(branch, z, gap, whole_log, lambda w: times_exp(z, -w.real) * plane.turn_pi(w.imag * (-1 / pi)))
    is_real = (z.imag == 0) & (gap.real >= 0) & ((branch == 0) | ((branch == -1) & (z.real < 0)))
    w = jnp.where(is_real, w.real, w)
    w = jnp.where(jnp.isinf(z), whole_log, jnp.where(z == 0, jnp.where(branch == 0, z, -jnp.inf), w))
    if n:
        slope = jnp.where(w.real < -1, real.lower_nth(n, z, w, v), real.upper_nth(n, z, w, v))
        w = jnp.where(jnp.isinf(z), 0, slope)
    return plane.mirrored(jnp.where(k == jnp.floor(k), w, jnp.nan), side)


@Tower
def _lambertw(orders: Orders, z: Array, k: int | Array) -> Array:
    n, in_k = orders
    if in_k:
        raise NotImplementedError("lambertw: k is an integer, so there is no derivative in it")
    if jnp.iscomplexobj(z):
        return _complex_nth(n, z, float(k) if isinstance(k, int) else k)
    if not isinstance(k, int):
        upper, lower = (real.real_branch_nth(branch, n, z) for branch in (0, -1))
        return jnp.where(k == 0, upper, jnp.where(k == -1, lower, jnp.nan))
    if k not in (0, -1):
        raise ValueError(f"lambertw: k must be 0 or -1, the real branches, not {k}; for any other, pass a complex z")
    return real.real_branch_nth(k, n, z)


def _real_omega(x: Array) -> Array:
    power = accurate.exp(jnp.minimum(x, 20))
    softplus = jnp.where(x > 20, x, log_positive(1 + power))
    w = jnp.where(x < -4, power, softplus * (1 - log_positive(1 + softplus) / (2 + softplus)))
    for _ in range(2):
        residual = jnp.where(x < 0, 0, x) + log_positive(jnp.where(x < 0, power, 1) / w) - w
        step = residual / (1 + w)  # Fritsch's, as in lambert_real.py
        w = w + w * (step * (1 + 0.5 * step / (1 + w + (2 / 3) * residual - step)))
    return jnp.where(x < -40, power, jnp.where(x > 1e20, x, w))


def _complex_omega(z: Array) -> Pair:
    """omega and 1 + omega, for Im z >= 0. The float nearest pi counts as below the cut, which it is in float64."""
    below = z.imag <= pi
    branch = jnp.where(below, 0, jnp.maximum(jnp.ceil((z.imag - pi) / (2 * pi)), 1))
    height = minus_constant(z.imag, pi, _PI_REST)
    gap = -plane.expm1(plane.complex_of(jnp.minimum(z.real, 20) + 1, height))
    power = plane.exp(plane.complex_of(jnp.minimum(z.real, 20), z.imag))
    # Just above the cut, exp(z) is in the lower half-plane on branch 1, which is the mirror image of branch -1.
    side = jnp.where(~below & (z.imag < 2 * pi), -1, jnp.ones_like(z.real))
    gap, power = (plane.complex_of(each.real, abs(each.imag)) for each in (gap, power))
    whole_log = plane.mirrored(z, side)
    w, v = _solve(side * branch, power, gap, whole_log, lambda w: plane.exp(whole_log - w))
    w = jnp.where(below & (z.real < -40), power, jnp.where(jnp.isinf(z), whole_log, w))
    return plane.mirrored(w, side), plane.mirrored(v, side)


@LongTower
def _wrightomega(k: int, z: Array) -> Array:
    if jnp.iscomplexobj(z):
        side = plane.sign_of(z.imag)
        w, v = (plane.mirrored(each, side) for each in _complex_omega(plane.mirrored(z, side)))
    else:
        w = _real_omega(z)
        v = 1 + w
    if k == 0:
        return w
    a = jnp.where(jnp.isinf(w), 0, plane.inverse(v))
    b = jnp.where(jnp.isinf(w), 1, w * a)
    return total([float(c) * a**i * b**j for (i, j), c in _omega_form(k - 1).terms.items()])


@elementwise(_lambertw, checks={"k": integer(-(10**9), 10**9)}, on_complex=True, real=["k"])
def lambertw(z: ArrayLike, k: ArrayLike = 0) -> Array:
    """Lambert's W: the solution w of w exp(w) = z on branch k. Unlike SciPy's, it is real for a real z.

    A complex z takes any branch, and on a cut the sign of its imaginary zero picks the side. For a real z, branch 0 has
    w >= -1, for z >= -1/e, and branch -1 has w <= -1, for -1/e <= z <= 0. Elsewhere the result is NaN. The float
    nearest -1/e counts as the branch point, where w = -1 and the derivatives are infinite. k may be an array or traced.

    >>> print(f"{lambertw(1.0):.5f} {lambertw(-0.1, -1):.5f} {jax.grad(lambertw)(0.0)} {lambertw(1 + 0j, 2):.4f}")
    0.56714 -3.57715 1.0 -2.4016+10.7763j
    """
    return _lambertw(z, k)


@elementwise(_wrightomega, on_complex=True, highest=16)
def wrightomega(z: ArrayLike) -> Array:
    """Wright's omega: the solution w of w + log(w) = z, for real or complex z. For real z it is W(exp(z)).

    >>> print(f"{wrightomega(1000.0):.3f} {jax.grad(wrightomega)(1.0):.3f}")
    993.099 0.500
    """
    return _wrightomega(z)
