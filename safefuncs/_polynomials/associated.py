"""Associated Legendre functions of whole degree n and order m, as s^|m| times a Gegenbauer polynomial (DLMF 18.11.1).

    the sectoral function, n = |m|    a product of |m| factors, with a binary exponent, so that it cannot underflow
    higher degrees                    the recurrence of ladder.py, with the normalisation shared among its steps

s is sqrt(1 - z^2), or the sine of the polar angle. Derivatives are jets in z or in the angle itself, so those in the
angle are finite at the poles. Even powers of s are polynomials in z, and are formed without the root.
"""

from math import pi, sqrt
from typing import Literal, NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core import complex_plane as plane
from safefuncs._core.exponentials import power_of_two
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.trigonometry import sin_cos_anywhere, sine_nth
from safefuncs._methods.recurrences import recur_states
from safefuncs._polynomials.classical import folded
from safefuncs._polynomials.degrees import Degree, choose, is_odd
from safefuncs._polynomials.ladder import Family, Place, Rung, Scaled, climbed, every_degree

Norm = Literal["none", "line", "sphere"]

_AT_DEGREE_ZERO = {"none": 1.0, "line": sqrt(0.5), "sphere": sqrt(0.25 / pi)}


class Argument(NamedTuple):
    """The place of the cosine; s and s^2 in its units; and the sign that an odd positive order takes."""

    place: Place
    left: Array
    root: Jet
    square: Jet
    phase: Number


def of_cosine(k: int, z: Array, cut: Array | int) -> Argument:
    """With a cut of 2, s = sqrt(1 - z^2) and the Condon-Shortley phase; with 3, s = sqrt(z - 1) sqrt(z + 1)."""
    place, left = folded((k,), z)
    unit, sign = power_of_two(-place.growth), jnp.where(cut == 3, -1, jnp.ones_like(z.real))
    scaled = Jet.of((k,), z * unit, 1.0)
    square = (-(scaled * scaled)).with_value(((1 - z) * unit) * ((1 + z) * unit)) * sign
    if plane.is_complex(z):  # a sum with a real number would lose the sign of the zero
        ends = [
            plane.complex_of(part * unit, y * unit)
            for part, y in ((sign * (1 - z.real), -sign * z.imag), (1 + z.real, z.imag))
        ]
        root = plane.sqrt(ends[0]) * plane.sqrt(ends[1])
    else:
        root = jnp.sqrt(square.value) * jnp.where(left, sign, 1)
    return Argument(place, left, (square / square.value).with_value(jnp.ones_like(z)).sqrt() * root, square, -sign)


def of_angle(k: int, theta: Array) -> Argument:
    """s is |sin(theta)|, as in SciPy and JAX. At the floats 0 and pi, its derivatives are those from between them."""
    (sin, cos), angle = sin_cos_anywhere(theta), Jet.of((k,), theta, 1.0)
    left, near = cos < 0, abs(cos) > 0.5
    u = angle.apply(lambda j, _: sine_nth(j + 1, sin, cos) * jnp.where(left, -1, 1))
    u = u.with_value(jnp.where(near, -sin * sin / (1 + abs(cos)), u.value))
    root = angle.apply(
        lambda j, _: sine_nth(j, sin, cos) * jnp.where((sin < 0) & ~((theta > 0) & (theta <= pi)), -1, 1)
    )
    return Argument(Place(u, near), left, root, root * root, -1.0)


def _root(x: Number) -> Number:
    return sqrt(x) if isinstance(x, float) else jnp.sqrt(x)


def _family(m: Degree, norm: Norm) -> Family:
    size = abs(m)

    def rung(k: Number) -> Rung:
        share, odd = (k + 1) / (k + 1 + 2 * size), 2 * (k + size) + 1
        weight = choose(m < 0, share, 1.0) if norm == "none" else _root((odd + 2) / odd * share)
        return Rung(odd / (k + 1), k / (k + 1), 1 + 2 * size / (k + 1), weight=weight)

    return rung


def _sectoral(argument: Argument, m: Degree, most: int, norm: Norm) -> Scaled:
    size, like = abs(m), jnp.zeros_like(argument.square.value.real + m)

    def factor(i: Number) -> Number:
        return choose(m < 0, 1 / (2 * i + like), 2 * i - 1) if norm == "none" else _root(1 + 1 / (2 * i))

    def two_more(j: Number, state: Scaled) -> Scaled:
        following = state.value * argument.square * (factor(2 * j + 1) * factor(2 * j + 2))
        return state._replace(value=where(2 * j + 2 <= size, following, state.value)).normalised()

    state = Scaled.first(argument.square.constant(jnp.full_like(argument.square.value, _AT_DEGREE_ZERO[norm])))
    pairs = (size if isinstance(m, int) else most) // 2
    state = recur_states(two_more, state, pairs, like) if pairs > 1 else two_more(0.0, state) if pairs else state
    if is_odd(size) is not False:
        last = state.value * argument.root * (factor(1.0 * size) * choose(m > 0, argument.phase + like, 1.0))
        state = state._replace(value=where(is_odd(size), last, state.value))
    return state._replace(exponent=state.exponent + size * argument.place.growth)


def _finished(result: Array, argument: Argument, n: Degree, m: Degree) -> Array:
    result = jnp.where(argument.left & is_odd(n - abs(m)), -result, result)
    return jnp.where(jnp.isnan(argument.square.value), jnp.nan, jnp.where(abs(m) > n, 0, result))


def at_the_ends(result: Array, k: int, z: Array, n: Degree, m: Degree, cut: Array | int) -> Array:
    """At z = 1 and -1, an odd order behaves as a half-whole power: a derivative is 0 or infinite."""
    if is_odd(m) is False:
        return result
    left, outside = z.real < 0, jnp.asarray(cut == 3)
    falls, phase = (outside == left) & is_odd(k), (m > 0) & ~outside
    negative = is_odd(k - 1 - abs(m) // 2) ^ falls ^ phase ^ (left & (is_odd(n - abs(m)) ^ outside))
    at_end = ((z == 1) | (z == -1)) & is_odd(m) & (abs(m) <= n)
    steep = jnp.full_like(result, jnp.nan if plane.is_complex(z) else jnp.inf)
    return jnp.where(at_end, jnp.where(2 * k < abs(m), 0, jnp.where(negative, -steep, steep)), result)


def one_function(argument: Argument, n: Degree, m: Degree, n_max: int, norm: Norm) -> Array:
    """The highest derivative in the argument's jets. It is 0 for |m| > n."""
    place, like = argument.place, jnp.zeros_like(argument.square.value.real + n + m)
    if (abs(m) > n) is True:
        return _finished(jnp.zeros_like(argument.square.value), argument, n, m)
    state = climbed(_family(m, norm), place, _sectoral(argument, m, n_max, norm), n - abs(m), n_max, like)
    result = _finished(state.partial(place, n - abs(m)), argument, n, m)
    return jnp.where((n % 1 == 0) & (m % 1 == 0) & (n <= n_max), result, jnp.nan)


def table_axes(n: int, m: int, x: Array) -> tuple[Array, Array]:
    """The degrees 0 to n and the orders 0, ..., m, -m, ..., -1, as the two axes before those of x."""
    dtype, rest = x.real.dtype, (1,) * x.ndim
    orders = jnp.concatenate([jnp.arange(m + 1, dtype=dtype), jnp.arange(-m, 0, dtype=dtype)])
    return jnp.arange(n + 1, dtype=dtype).reshape(-1, 1, *rest), orders.reshape(1, -1, *rest)


def every_function(argument: Argument, n: int, m: int, norm: Norm) -> Array:
    """The same for all of `table_axes`. The argument has a first axis of length 1, for the orders."""
    degrees, orders = table_axes(n, m, argument.square.value[0])
    like, start = jnp.zeros_like(argument.square.value.real + orders[0]), _sectoral(argument, orders[0], m, norm)
    table = every_degree(_family(orders[0], norm), argument.place, start, abs(orders[0]), n, like)
    lifted = argument._replace(
        left=argument.left[None], square=argument.square.map(lambda term: term[None] if term.ndim else term)
    )
    return _finished(table, lifted, degrees, orders)
