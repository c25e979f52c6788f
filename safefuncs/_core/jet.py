"""Truncated Taylor series in several variables, for carrying derivatives through a kernel.

Nested `jax.jvp` would do the same at a cost that doubles with each order, and its quotient rule squares the
denominator, which overflows for half of the floats. A term that is known to be zero is not stored, so a jet
with no derivatives is plain arithmetic.
"""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import chain, product
from math import comb, factorial, prod
from typing import Any

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import DTypeLike

from safefuncs._core import complex_plane
from safefuncs._core.chain_rule import total
from safefuncs._core.double_word import rounded
from safefuncs._core.series import horner
from safefuncs._core.tower import Orders, raised

Support = tuple[Orders, ...]  # the powers that are kept, lowest total first; with each, all those below it
Number = Any  # an array, or a Python float that is known while tracing
Operand = Any  # a jet or a number
Terms = Mapping[Orders, Number]


@cache
def powers_up_to(*wanted: Orders) -> Support:
    """The powers that these mixed partials depend on."""
    boxes = (product(*(range(order + 1) for order in orders)) for orders in wanted)
    return tuple(sorted(sorted(set(chain(*boxes))), key=sum))


class Jet:
    """Taylor coefficients by their powers.

    `depth` counts the operations behind them. XLA fuses a long chain only if it is the left operand.
    """

    def __init__(self, support: Support, terms: Terms, depth: int = 0) -> None:
        self.support, self.terms, self.depth = support, terms, depth

    @classmethod
    def zero(cls, orders: Orders) -> "Jet":
        return cls(powers_up_to(orders), {})

    @classmethod
    def of(cls, orders: Orders, value: Number, *slopes: Number | None) -> "Jet":
        """The linear function with this value and these slopes, for one mixed partial."""
        return cls.linear(powers_up_to(orders), value, *slopes)

    @classmethod
    def variable(cls, support: Support, axis: int, value: Array) -> "Jet":
        return cls.linear(support, value, *[None] * axis, 1.0)

    @classmethod
    def linear(cls, support: Support, value: Number, *slopes: Number | None) -> "Jet":
        given = {raised(support[0], axis): slope for axis, slope in enumerate(slopes) if slope is not None}
        return cls(support, {support[0]: value} | {power: given[power] for power in given if power in support})

    @classmethod
    def from_gradient(cls, value: Number, *slopes: "Jet") -> "Jet":
        """The jet with these derivatives in the first few variables. Where two give a term, the later wins."""
        support = slopes[0].support
        terms = {support[0]: value}
        for axis, slope in enumerate(slopes):
            for power, term in slope.terms.items():
                if (higher := raised(power, axis)) in support:
                    terms[higher] = _times(term, 1 / higher[axis])
        return cls(support, terms, max(slope.depth for slope in slopes))

    @property
    def orders(self) -> Orders:
        """The highest power that is kept, in a jet for one mixed partial."""
        return self.support[-1]

    @property
    def value(self) -> Number:
        return self[self.support[0]]

    def __getitem__(self, power: Orders) -> Number:
        return self.terms.get(power, 0.0)

    def term(self, power: Orders) -> Array:
        return self._like_value(self[power])

    def partial(self, orders: Orders | None = None) -> Array:
        """A partial derivative; by default, the highest."""
        orders = orders or self.orders
        return _times(self.term(orders), float(prod(map(factorial, orders))))

    def as_complex(self) -> "Jet":
        return self.with_value(complex_plane.as_complex(self.value))

    def with_value(self, value: Number) -> "Jet":
        return Jet(self.support, {**self.terms, self.support[0]: value}, self.depth)

    def offset(self) -> "Jet":
        """The jet less its value."""
        return self._next({power: term for power, term in self.terms.items() if any(power)})

    def constant_in(self, axis: int) -> "Jet":
        """The jet with one variable held constant."""
        return self._next({power: term for power, term in self.terms.items() if not power[axis]})

    def cut(self, orders: Orders) -> "Jet":
        return self.within(powers_up_to(orders))

    def within(self, support: Support) -> "Jet":
        return Jet(support, {power: self[power] for power in support if power in self.terms}, self.depth)

    def constant(self, value: Operand) -> "Jet":
        return value if isinstance(value, Jet) else Jet(self.support, {self.support[0]: self._like_value(value)})

    def map(self, function: Callable[[Array], Array]) -> "Jet":
        return self._next({power: function(self.term(power)) for power in self.terms})

    def stored(self, step: Number = None) -> "Jet":
        """The jet with its derivatives in memory. Or XLA would repeat, and compile, their work for each use.

        In a loop, given its `step`, what is made from the jet stays inside. XLA would move out and store each product.
        """
        arrays = {power: term for power, term in self.terms.items() if isinstance(term, Array)}
        if len(self.support) == 1:
            return self
        return Jet(self.support, {**self.terms, **lax.optimization_barrier((arrays, step))[0]})

    def _like_value(self, number: Number) -> Number:
        if not hasattr(self.value, "dtype") or complex_plane.is_complex(number):
            return number
        return jnp.asarray(number, self.value.dtype)

    def _next(self, terms: Terms) -> "Jet":
        return Jet(self.support, terms, self.depth + 1)

    def __add__(self, other: Operand) -> "Jet":
        if not isinstance(other, Jet):
            return self.with_value(self.value + other if self.support[0] in self.terms else other)
        if other.depth > self.depth:
            return other + self
        shared = {power: term + other.terms[power] for power, term in self.terms.items() if power in other.terms}
        return self._next({**self.terms, **other.terms, **shared})

    def __neg__(self) -> "Jet":
        return self._next({power: -term for power, term in self.terms.items()})

    def __abs__(self) -> "Jet":
        """The size of each term. A product of such jets bounds the terms of the product."""
        return self._next({power: complex_plane.larger_part(term) for power, term in self.terms.items()})

    def __sub__(self, other: Operand) -> "Jet":
        return self + -other

    def __rsub__(self, other: Operand) -> "Jet":
        return -self + other

    def __mul__(self, other: Operand) -> "Jet":
        if not isinstance(other, Jet):
            return self._next({power: _times(term, other) for power, term in self.terms.items()})
        if other.depth > self.depth:
            return other * self
        found = {n: [_times(c, d) for _, c, d in _pairs(self.terms, other.terms, n)] for n in self.support}
        return self._next({power: total(parts) for power, parts in found.items() if parts})

    def __truediv__(self, other: Operand) -> "Jet":
        divisor = other if isinstance(other, Jet) else self.constant(other)
        if complex_plane.is_complex(divisor.value):
            return self * divisor.inverse()
        terms: dict[Orders, Array] = {}
        for power in self.support:
            own = [self.terms[power]] if power in self.terms else []
            carried = [-_times(c, d) for _, c, d in _pairs(divisor.terms, terms, power)]
            parts = carried + own if divisor.depth > self.depth else own + carried
            if parts:
                terms[power] = rounded(total(parts) / divisor.value)
        return Jet(self.support, terms, max(self.depth, divisor.depth) + 1)

    def inverse(self, of_value: Callable[[Array], Array] = complex_plane.inverse) -> "Jet":
        """1 / self by one division, which is the cheaper way for a complex jet."""
        value = of_value(self.value)
        return (self.offset() * value)._recur(value, lambda k, n: -1.0)

    def reciprocal(self, numerator: Number = 1.0) -> "Jet":
        """numerator / self. XLA stores each quotient, so for a linear jet the terms are powers of one."""
        is_linear = len(self.terms) > 1 and max(map(sum, self.terms)) == 1
        is_one = isinstance(numerator, (int, float)) and numerator == 1
        if is_linear and is_one and not complex_plane.is_complex(self.value):
            return self.inverse(lambda value: rounded(1 / value))
        return self.constant(numerator) / self

    __radd__, __rmul__, __rtruediv__ = __add__, __mul__, reciprocal

    def substitute(self, value: Number, coefficient: Callable[[int], Number]) -> "Jet":
        """f of this jet, given the value of f and its Taylor coefficients there."""
        offset = self.offset()
        total, power, k = self.constant(value), offset, 1
        while power.terms:
            total, power, k = total + power * coefficient(k), power * offset, k + 1
        return total

    def apply(self, nth: Callable[[int, Array], Number]) -> "Jet":
        """f of this jet, for a kernel that gives the k-th derivative of f."""
        return self.substitute(nth(0, self.value), lambda k: _times(nth(k, self.value), 1 / factorial(k)))

    def apply_costly(self, nth: Callable[[int, Array], Array]) -> "Jet":
        """`apply`, for a long kernel. Its results are stored if mixed terms would each compile them again."""
        is_mixed = any(max(power) < sum(power) for power in self.support)
        return self.apply((lambda k, x: lax.optimization_barrier(nth(k, x))) if is_mixed else nth)

    def horner(self, coefficients: Sequence[Operand]) -> "Jet":
        """The polynomial in this jet with these coefficients, in ascending powers."""
        return reduce(lambda total, c: total * self + c, reversed(coefficients), Jet(self.support, {}))

    def relative_exp(self, value: Number = 1.0) -> "Jet":
        """value exp(self) / exp(self.value)."""
        return self._recur(self._like_value(value), lambda k, n: k / n)

    def sqrt(self) -> "Jet":
        root = rounded(complex_plane.sqrt(self.value))
        return (self.offset() / self.value)._recur(root, lambda k, n: 1.5 * k / n - 1)

    def exp(self) -> "Jet":
        return self.relative_exp(complex_plane.exp(self.value))

    def log(self, value: Number) -> "Jet":
        """The log, whose value the caller supplies."""
        relative = self.offset() / self.value
        terms: dict[Orders, Number] = {}
        for n in self.support[1:]:
            parts = [relative[n]] if n in relative.terms else []
            parts += [_times(_times(-sum(k) / sum(n), c), d) for k, c, d in _pairs(terms, relative.terms, n)]
            if parts:
                terms[n] = total(parts)
        return relative._next({self.support[0]: self._like_value(value), **terms})

    def _recur(self, value: Number, weight: Callable[[int, int], float]) -> "Jet":
        """The jet y with this value and y_n = the sum of weight(|k|, |n|) self_k y_(n - k), over k other than 0."""
        rest, terms = self.offset().terms, {self.support[0]: value}
        for n in self.support[1:]:
            if parts := [_times(_times(weight(sum(k), sum(n)), c), d) for k, c, d in _pairs(rest, terms, n)]:
                terms[n] = total(parts)
        return self._next(terms)


def where(condition: Array | bool, chosen: Jet, otherwise: Operand) -> Jet:
    other = chosen.constant(otherwise)
    dtype = jnp.result_type(*chosen.terms.values(), *other.terms.values())
    powers = [power for power in chosen.support if power in chosen.terms or power in other.terms]
    terms = {power: select(condition, chosen[power], other[power], dtype) for power in powers}
    return Jet(chosen.support, terms, max(chosen.depth, other.depth))


def select(condition: Array | bool, chosen: Number, otherwise: Number, dtype: DTypeLike) -> Number:
    """`jnp.where`, which leaves two equal Python floats as they are."""
    if isinstance(chosen, float) and isinstance(otherwise, float) and chosen == otherwise:
        return chosen
    return jnp.where(condition, chosen if complex_plane.is_complex(chosen) else jnp.asarray(chosen, dtype), otherwise)


def largest(*jets: Jet) -> Array:
    """The size of the largest term."""
    return reduce(jnp.maximum, [term for jet in jets for term in abs(jet).terms.values()])


def stacked(jets: Sequence[Jet], like: Array) -> Jet:
    """The jets along a new first axis, so that one copy of a costly kernel serves them all."""
    powers = [power for power in jets[0].support if any(power in jet.terms for jet in jets)]
    zero = jnp.zeros_like(like)
    return Jet(jets[0].support, {power: jnp.stack([jet[power] + zero for jet in jets]) for power in powers})


def row(jet: Jet, index: int) -> Jet:
    """One of some `stacked` jets."""
    return Jet(jet.support, {power: term[index] if jnp.ndim(term) else term for power, term in jet.terms.items()})


def polynomial(coefficients: Sequence[Operand], x: Jet) -> Jet:
    """The polynomial with these coefficients, in ascending powers."""
    if any(isinstance(c, Jet) for c in coefficients):
        return x.horner(coefficients)

    def taylor(k: int) -> Array:
        return horner([c * comb(n, k) for n, c in enumerate(coefficients)][k:] or [0.0], x.value)

    return x.substitute(taylor(0), taylor)


def _times(left: Number, right: Number) -> Number:
    if isinstance(left, float) and left == 1:
        return right
    return left if isinstance(right, float) and right == 1 else left * right


def _pairs(left: Terms, right: Terms, power: Orders) -> Iterator[tuple[Orders, Number, Number]]:
    """Each power of `left` that `right` can complete to `power`, highest first, with the two coefficients."""
    for first in sorted(left, key=sum, reverse=True):
        if (rest := tuple(map(operator.sub, power, first))) in right:
            yield first, left[first], right[rest]
