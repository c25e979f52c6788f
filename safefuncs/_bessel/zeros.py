"""The positive zeros of J_n and of its derivative.

The first guess puts the phase of Debye's expansion (DLMF 10.19.6) at its place in the cycle, which is right to a few
percent of the spacing for every n. Halley's iteration finishes.
"""

from functools import partial
from math import pi

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._bessel.whole_order import jn
from safefuncs._core.arguments import static_integer
from safefuncs._core.compiling import always_jit
from safefuncs._core.jet import Number
from safefuncs._methods.recurrences import recur

_LARGEST_ORDER, _MOST_ZEROS = 10**5, 10**6
_PHASE_STEPS, _HALLEY_STEPS = 24, 4


@partial(always_jit, static_argnums=(0, 1, 2))
def _zeros(n: int, count: int, of_slope: bool) -> Array:
    target = (jnp.arange(count, dtype=float) + (0.25 if of_slope else 0.75)) * pi

    def towards_phase(_: Number, x: Array) -> Array:
        """Newton's step. The phase is convex, so from above it never overshoots."""
        root = jnp.sqrt((x - n) * (x + n))
        return x - (root - n * jnp.arctan2(root, float(n)) - target) * (x / root)

    def halley(_: Number, x: Array) -> Array:
        value, gap = jn(n, x), (n / x - 1) * (n / x + 1)
        slope = value * (n / x) - jn(n + 1, x)
        second = gap * value - slope / x
        third = gap * slope - 2 * value * (n / x) ** 2 / x + (slope / x - second) / x
        f, first, curvature = (slope, second, third) if of_slope else (value, slope, second)
        return x - f / (first - 0.5 * f * curvature / first)

    guess = recur(towards_phase, target + n * (pi / 2), range(_PHASE_STEPS), target, looped=True)
    return lax.fori_loop(0, _HALLEY_STEPS, halley, guess)


def _checked(function: str, n: int, nt: int) -> tuple[int, int]:
    order = static_integer(-_LARGEST_ORDER, _LARGEST_ORDER)(function, "n", n)
    return abs(order), static_integer(1, _MOST_ZEROS)(function, "nt", nt)


def jn_zeros(n: int, nt: int) -> Array:
    """The first nt positive zeros of J_n, in JAX's default floating type. Both arguments are static integers.

    >>> print(*(f"{x:.4f}" for x in jn_zeros(0, 3)))
    2.4048 5.5201 8.6537
    """
    return _zeros(*_checked("jn_zeros", n, nt), False)


def jnp_zeros(n: int, nt: int) -> Array:
    """The first nt positive zeros of the derivative of J_n, as for `jn_zeros`.

    >>> print(*(f"{x:.4f}" for x in jnp_zeros(1, 3)))
    1.8412 5.3314 8.5363
    """
    order, count = _checked("jnp_zeros", n, nt)
    return _zeros(order, count, True) if order else _zeros(1, count, False)
