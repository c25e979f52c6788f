"""A continuous distribution, declared by its formulas for loc = 0 and scale = 1.

This adds the location and the scale, the values outside the support, the NaN outside the domain, and whichever methods
follow from the others.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from math import inf, isinf
from typing import Any

import jax.numpy as jnp
from jax import Array

from safefuncs._core.composites import Formula
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import JointTower, NestedTower, Orders, Tower, Wanted, forward_partial, raised
from safefuncs._densities.distribution import Condition, Distribution, Edge, Kernel, is_positive_finite, is_probability
from safefuncs._densities.methods import ContinuousMethods, publish
from safefuncs._densities.position import Position as Position
from safefuncs._densities.solving import OneTail, log_of_side, solved_quantile
from safefuncs._densities.special_tails import SpecialTail
from safefuncs._elementary.exponential import exp
from safefuncs._elementary.logarithm import log, log1p

Ends = tuple[Any, Any]

HALF_LINE = (0, inf)


@dataclass(frozen=True)
class Continuous:
    """Each formula is an expression in towers (`_core/composites.py`), and takes the shapes last.

    Attributes:
        doc: the density, the domain and an example.
        shapes: their names, with spaces between.
        valid: whether the shapes are in the domain. By default they must be positive and finite.
        support: its ends, or a function of the shapes that gives them.
        logpdf: the log density of z, as a formula of a `Position`.
        kernel: in its place, any partial of the log density in (y, *shapes, scale).
        edge: the density of z as a power of the distance to an end, where it has such a factor.
        pdf: the density of y, where the derivatives of exp(log) would cancel.
        cdf, sf, logcdf, logsf: formulas of a `Position`, or each a `SpecialTail`. Either pair follows from the other.
        one_tail: in place of the logs, the log of a tail that is not near 1, and whether that is the upper one.
        symmetric: the upper tail and `isf` mirror the lower ones.
        ppf, isf: formulas of a probability. Without them `one_tail` is solved for, from `start(*shapes)`.
        entropy: that of z.
        first_names, complex_in_jax: as for `publish`.
    """

    name: str
    doc: str
    entropy: Callable[..., Array | float]
    shapes: str = ""
    valid: Condition = lambda *shapes: reduce(operator.and_, map(is_positive_finite, shapes), True)  # type: ignore
    support: Ends | Callable[..., Ends] = (-inf, inf)
    logpdf: Formula | None = None
    kernel: Kernel | None = None
    edge: Callable[..., Edge] | None = None
    pdf: Formula | None = None
    cdf: Formula | None = None
    sf: Formula | None = None
    logcdf: Formula | None = None
    logsf: Formula | None = None
    one_tail: OneTail | None = None
    symmetric: bool = False
    ppf: Formula | None = None
    isf: Formula | None = None
    start: Callable[..., Array | float] = lambda *shapes: 0.0
    first_names: Mapping[str, str] = field(default_factory=dict)
    complex_in_jax: str = ""

    @cached_property
    def methods(self) -> ContinuousMethods:
        tails = [self._tail_tower(upper, in_logs) for in_logs in (0, 1) for upper in (0, 1)]
        quantiles = [Tower(partial(self._quantile_nth, upper)) for upper in (False, True)]
        towers = [self.law.log_density, self.law.density, *tails, *quantiles, Tower(self._entropy_nth)]
        return publish(
            ContinuousMethods, self.name, self.doc, self.shapes, towers, self.first_names, self.complex_in_jax
        )

    @cached_property
    def law(self) -> Distribution:
        def edge(*args: Array) -> Edge:
            assert self.edge
            distance, exponent, rest = self._applied(self.edge, *args)
            return distance, exponent, rest - log(args[-1])

        return Distribution(
            self.kernel or self._log_density_nth,
            valid=lambda *parameters: self.valid(*parameters[:-1]) & is_positive_finite(parameters[-1]),
            inside=lambda *args: ~operator.or_(*self._beyond(operator.lt, *args)),
            has_scale=True,
            edge=self.edge and edge,
            formula=self.pdf and partial(self._applied, self.pdf),
        )

    def _ends(self, *shapes: Array) -> Ends:
        return self.support(*shapes) if callable(self.support) else self.support

    def _applied(self, formula: Callable[..., Any], y: Array, *parameters: Array) -> Any:
        exact = self.support not in (HALF_LINE, (-inf, inf))
        return formula(Position(y, parameters[-1], exact), *parameters[:-1])

    def _beyond(self, less: Callable[[Any, Any], Array], y: Array, *parameters: Array) -> tuple[Array, Array]:
        """Whether y is below the support, and whether above."""
        at, (low, high) = Position(y, parameters[-1]), self._ends(*parameters[:-1])
        below = less(y, low) if isinstance(low, float) and isinf(low) else less(at.less(low), 0)
        return below, less(high, y) if isinstance(high, float) and isinf(high) else less(0, at.less(high))

    def _log_density_nth(self, orders: Orders, *args: Array) -> Array:
        def scaled(*args: Array) -> Array:
            assert self.logpdf
            return self._applied(self.logpdf, *args) - log(args[-1])

        result = forward_partial(scaled, orders, *args)
        return result if any(orders) else jnp.where(jnp.isinf(args[0]), -inf, result)

    def _declared(self, upper: int, in_logs: int) -> Formula | None:
        return ((self.cdf, self.sf), (self.logcdf, self.logsf))[in_logs][upper and not self.symmetric]

    def _given(self, upper: int, in_logs: int) -> Formula | None:
        if self.one_tail and in_logs:
            return partial(log_of_side, self.one_tail, bool(upper))
        formula = self._declared(upper, in_logs)
        return (lambda at, *shapes: formula(-at, *shapes)) if formula and upper and self.symmetric else formula

    def _tail(self, upper: int, in_logs: int, at: Position, *shapes: Array) -> Array:
        if formula := self._given(upper, in_logs):
            return formula(at, *shapes)
        if not in_logs:
            return exp(self._tail(upper, 1, at, *shapes))
        own, other = (self._tail(side, 0, at, *shapes) for side in (upper, 1 - upper))
        return jnp.where(own < other, log(own), log1p(-other))

    def _tail_tower(self, upper: int, in_logs: int) -> Tower:
        tail, sign = self._declared(upper, in_logs), -1 if upper and self.symmetric else 1
        if not isinstance(tail, SpecialTail):
            return self.law.tower(partial(self._tail_nth, upper, in_logs))

        def partials(wanted: Wanted, y: Array, *parameters: Array) -> list[Array]:
            found = self._applied(partial(tail.partials, wanted), sign * y, *parameters)
            ended = partial(self._with_ends, upper, in_logs, (y, *parameters))
            return [ended(orders, sign ** orders[0] * result) for orders, result in zip(wanted, found)]

        return self.law.joint_tower(partials, NestedTower if isinstance(tail.tower, NestedTower) else JointTower)

    def _tail_nth(self, upper: int, in_logs: int, orders: Orders, *args: Array) -> Array:
        has_better_slopes = self._given(upper, 0) and (self.kernel or sum(orders) == 1)
        if orders[0] and not (in_logs or has_better_slopes):
            return (-1) ** upper * self.law.density_nth(raised(orders, 0, -1), *args)
        result = forward_partial(partial(self._applied, partial(self._tail, upper, in_logs)), orders, *args)
        return self._with_ends(upper, in_logs, args, orders, result)

    def _with_ends(self, upper: int, in_logs: int, args: tuple[Array, ...], orders: Orders, result: Array) -> Array:
        """A tail's partial, with its limits at the ends of the support and beyond them."""
        if any(orders):
            is_flat = args[0] == (-inf if upper else inf) if in_logs else jnp.isinf(args[0])
            return jnp.where(self.law.inside(*args) & ~is_flat, result, 0)
        empty, full = self._beyond(operator.le, *args)[:: 1 - 2 * upper]
        return jnp.where(empty, -inf if in_logs else 0, jnp.where(full, 0 if in_logs else 1, result))

    def _quantile(self, upper: bool, q: Array, *shapes: Array) -> Array:
        if upper and self.symmetric:
            return -self._quantile(False, q, *shapes)
        if formula := self.isf if upper else self.ppf:
            return formula(q, *shapes)
        return self._solved(upper, q, *shapes)

    @cached_property
    def _solved(self) -> Formula:
        def log_density(z: Array, *shapes: Array) -> Array:
            return self.law.unshifted(z, *shapes, jnp.ones((), z.dtype))

        assert self.one_tail and not callable(self.support)
        return solved_quantile(self.one_tail, log_density, self.support, self.start)

    def _quantile_nth(self, upper: bool, orders: Orders, q: Array, *parameters: Array) -> Array:
        (*shapes, loc, scale), (*in_rest, in_loc, in_scale) = parameters, orders
        if in_loc or in_scale > 1:
            result = jnp.full_like(q, sum(orders) == 1)
        else:
            result = forward_partial(partial(self._quantile, upper), tuple(in_rest), q, *shapes)
            result = result if in_scale else times(result, scale)
        valid = self.law.valid(*shapes, scale) & is_probability(q) & ~jnp.isnan(loc)
        return jnp.where(valid, result if any(orders) else result + loc, jnp.nan)

    def _entropy_nth(self, orders: Orders, *parameters: Array) -> Array:
        *shapes, loc, scale = parameters
        result = forward_partial(lambda *args: self.entropy(*args[:-2]) + log(args[-1]), orders, *parameters)
        return jnp.where(self.law.valid(*shapes, scale) & ~jnp.isnan(loc), result, jnp.nan)
