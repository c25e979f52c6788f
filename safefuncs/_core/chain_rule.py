"""The product and chain rules at any order, for use inside kernels."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from math import comb, prod
from operator import sub
from typing import Any

from jax import Array

from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, raised

Partials = Callable[[Orders], Array | float]  # a function's partial derivatives, by their orders


def leibniz(f: Partials, g: Partials, orders: Orders) -> Array:
    """A partial derivative of f g."""
    lefts = product(*(range(order + 1) for order in orders))
    return total([float(prod(map(comb, orders, k))) * f(k) * g(tuple(map(sub, orders, k))) for k in lefts])


def relative_partials(of_log: Partials) -> Partials:
    """The partials of f, each divided by f, from those of log f. These are the complete Bell polynomials."""
    of_log = cache(of_log)

    @cache
    def relative(orders: Orders) -> Array | float:
        if not any(orders):
            return 1.0
        first = next(i for i, order in enumerate(orders) if order)
        return leibniz(lambda lower: of_log(raised(lower, first)), relative, raised(orders, first, -1))

    return relative


def bell_polynomials(inner: Sequence[Array]) -> list[Array]:
    """B(n, m) for m = 1, ..., n, of the first n derivatives of g.

    The n-th derivative of f(g) is the sum of f^(m) B(n, m) (Faa di Bruno, DLMF 1.4.13).
    """
    column = list(inner)  # column[i] is B(i + m, m)
    found = [column[-1]]
    for m in range(2, len(inner) + 1):
        column = [
            total([float(comb(i + m - 1, j)) * times(inner[j], column[i - j]) for j in range(i + 1)])
            for i in range(len(column) - 1)
        ]
        found.append(column[-1])
    return found


def total(terms: Sequence[Any]) -> Any:
    return sum(terms[1:], terms[0])
