"""Huber's loss and its smooth form.

With h = hypot(delta, r), the smooth one is delta (h - delta). That difference is formed as r^2 / (h + delta). From
order 2 on, the derivatives are polynomials in delta / h, r / h and 1 / h.
"""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.chain_rule import total
from safefuncs._core.elementwise import elementwise
from safefuncs._core.factors import times_each
from safefuncs._core.tower import Orders, Tower
from safefuncs._methods.polynomials import derivatives, variables

_C, _S, _U = variables(3)
_IN_DELTA, _IN_R = (_S**2 * _U, -1 * _S * _C * _U, -1 * _C * _U**2), (-1 * _C * _S * _U, _C**2 * _U, -1 * _S * _U**2)
_LOWEST_FORMS = {(0, 2): _C**3, (1, 1): _S**3, (3, 0): 3 * _S**4 * _U}


def _in_domain(result: Array, orders: Orders, delta: Array, r: Array) -> Array:
    return jnp.where(
        jnp.isnan(delta) | jnp.isnan(r), jnp.nan, jnp.where(delta < 0, 0 if any(orders) else jnp.inf, result)
    )


@Tower
def _huber(orders: Orders, delta: Array, r: Array) -> Array:
    size, sign = abs(r), jnp.sign(r)
    inner: dict[Orders, ArrayLike] = {(0, 0): 0.5 * r * r, (0, 1): r, (0, 2): 1.0}
    outer: dict[Orders, ArrayLike] = {
        (0, 0): delta * (size - 0.5 * delta),
        (0, 1): delta * sign,
        (1, 0): size - delta,
        (1, 1): sign,
        (2, 0): -1.0,
    }
    result = jnp.where(size <= delta, inner.get(orders, 0.0), outer.get(orders, 0.0))
    return _in_domain(result.astype(r.dtype), orders, delta, r)


@Tower
def _pseudo_huber(orders: Orders, delta: Array, r: Array) -> Array:
    unit = jnp.maximum(delta, abs(r))
    x, y = (jnp.where(abs(part) == unit, jnp.sign(part), part / unit) for part in (delta, r))
    length = jnp.sqrt(x * x + y * y)
    c, s = jnp.where(unit == 0, 1, x / length), jnp.where(unit == 0, 0, y / length)
    share = s / (1 + c)  # (h - delta) / r
    if orders == (0, 0):
        result = jnp.where(delta > abs(r), r * c * (r / (1 + c)), delta * (r * share))
        result = jnp.where(delta == 0, 0, result)
    elif orders == (0, 1):
        result = jnp.where(delta > abs(r), r * c, delta * s)
    elif orders == (1, 0):
        result = r * share * share * s
    elif orders == (2, 0):
        result = -((s * share) ** 2) * (2 + c)
    else:
        lowest = next(each for each in _LOWEST_FORMS if each[0] <= orders[0] and each[1] <= orders[1])
        form = derivatives(derivatives(_LOWEST_FORMS[lowest], *_IN_DELTA)(orders[0] - lowest[0]), *_IN_R)
        terms = form(orders[1] - lowest[1]).terms
        result = total([float(weight) * c**i * s**j for (i, j, _), weight in terms.items()])
        result = times_each(result, [1] * (sum(orders) - 2), 1 / (unit * length))
    return _in_domain(result, orders, delta, r)


@elementwise(_huber)
def huber(delta: ArrayLike, r: ArrayLike) -> Array:
    """Huber's loss: r^2 / 2 for |r| <= delta, and delta (|r| - delta / 2) beyond. It is inf for delta < 0.

    At |r| = delta the derivatives are those from inside.

    >>> print(huber(1.0, jnp.array([0.5, 3.0])))
    [0.125 2.5  ]
    """
    return _huber(delta, r)


@elementwise(_pseudo_huber, highest=16)
def pseudo_huber(delta: ArrayLike, r: ArrayLike) -> Array:
    """delta^2 (sqrt(1 + (r / delta)^2) - 1), without its cancellation at a small r. It is inf for delta < 0.

    >>> print(f"{pseudo_huber(1.0, 1e-6):.3e} {pseudo_huber(3.0, 4.0):.1f}")
    5.000e-13 6.0
    """
    return _pseudo_huber(delta, r)
