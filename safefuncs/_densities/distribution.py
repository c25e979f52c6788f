"""What the elementwise distributions share: the shift by loc, the masks, and the density from its log."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import log

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.double_word import quotient
from safefuncs._core.jet import Jet, powers_up_to
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower, forward_partial, raised
from safefuncs._densities.power_tails import Remainder
from safefuncs._densities.saddle import log_nth
from safefuncs._elementary.exponential import exp
from safefuncs._elementary.powers import power

Kernel = Callable[..., Array]  # (orders, y, *parameters), where y = x - loc
Condition = Callable[..., Array]
Edge = tuple[Array, Array, Array]  # distance, exponent, rest: the density is distance^exponent exp(rest)

_LARGEST_EDGE_EXPONENT = 16  # a power above this makes only derivatives of still higher order cancel

_unsigned = Tower(lambda k, x: jnp.full_like(x, k == 1) if k else abs(x))  # for x >= 0: turns -0 into +0, with slope 1


@dataclass(frozen=True)
class Distribution:
    """A family of distributions, by the partial derivatives of its log density.

    The towers take the public arguments, (x, *shapes, loc) and perhaps a scale. The attributes take the
    same without loc, and with y = x - loc in place of x.

    Attributes:
        log_nth: the kernel of the log density. It is only used where `valid` and `inside` hold.
        valid: whether the parameters, without y, are in the domain. Elsewhere every result is NaN.
        inside: whether y is in the closed support. Elsewhere the density is 0, and so are all derivatives.
        has_scale: whether a scale follows loc.
        edge: the density as a power of the distance to the nearest edge, where it has such a factor.
            It is differentiated, so it must be made of towers.
        bounded: whether the support has an end away from loc, which y / scale must hit exactly.
    """

    log_nth: Kernel
    valid: Condition
    inside: Condition
    has_scale: bool
    edge: Callable[..., Edge] | None = None
    bounded: bool = False

    @cached_property
    def log_density(self) -> Tower:
        return self.tower(self._log_density_nth)

    @cached_property
    def density(self) -> Tower:
        return self.tower(self._density_nth)

    def tower(self, kernel: Kernel) -> Tower:
        """The tower in the public arguments of any function of this family."""

        def shifted(orders: Orders, *args: Array) -> Array:
            at = len(args) - 1 - self.has_scale
            y, parameters = args[0] - args[at], (*args[1:at], *args[at + 1 :])
            result = kernel((orders[0] + orders[at], *orders[1:at], *orders[at + 1 :]), y, *parameters)
            return jnp.where(self.valid(*parameters) & ~jnp.isnan(y), -result if orders[at] % 2 else result, jnp.nan)

        return Tower(shifted)

    def of_standardized(
        self,
        function: Callable[..., Array],
        outside: tuple[float, float] | None = None,
        remainder: Remainder | None = None,
    ) -> Tower:
        """The tower of function((x - loc) / scale, *shapes), for a function that is made of towers.

        `outside` gives the values below and above a support that starts at loc, where `function` is not used.
        A log tail has a `remainder` in power_tails.py.
        """

        def scaled(y: Array, *parameters: Array) -> Array:
            result = function(_standardized(y, parameters[-1], self.bounded), *parameters[:-1])
            if outside is None:
                return result
            below, above = (jnp.full_like(result, value) for value in outside)
            return jnp.where(self.inside(y, *parameters), result, jnp.where(y < 0, below, above))

        def nth(orders: Orders, *args: Array) -> Array:
            result = forward_partial(scaled, orders, *args)
            if remainder is None or not (orders[0] and orders[-1]):
                return result
            support = powers_up_to(raised(orders, 0, -1))
            y, *shapes, scale = (Jet.variable(support, i, arg) for i, arg in enumerate(args))
            holds, slope = remainder(y / scale, *shapes)
            mixed = (slope / scale).partial()
            return jnp.where(holds & self.inside(*args) & jnp.isfinite(mixed), mixed, result)

        return self.tower(nth)

    def tail(
        self, function: Callable[..., Array], below: float, above: float = jnp.nan, remainder: Remainder | None = None
    ) -> Tower:
        """`of_standardized` for a function that takes the shapes first, as the incomplete functions do."""
        return self.of_standardized(lambda z, *shapes: function(*shapes, z), (below, above), remainder)

    def quantile(self, function: Callable[..., Array]) -> Tower:
        """The tower of loc + scale function(q, *shapes), for a function that is made of towers."""

        def nth(orders: Orders, q: Array, *parameters: Array) -> Array:
            (*shapes, loc, scale), (*in_rest, in_loc, in_scale) = parameters, orders
            if in_loc or in_scale > 1:
                result = jnp.full_like(q, sum(orders) == 1)
            else:
                result = forward_partial(function, tuple(in_rest), q, *shapes) * (1 if in_scale else scale)
            valid = self.valid(*shapes, scale) & is_probability(q) & ~jnp.isnan(loc)
            return jnp.where(valid, result if any(orders) else result + loc, jnp.nan)

        return Tower(nth)

    @cached_property
    def unshifted(self) -> Tower:
        """The log density as a tower in (y, *parameters), with no check of the parameters."""
        return Tower(self._log_density_nth)

    def _log_density_nth(self, orders: Orders, *args: Array) -> Array:
        return jnp.where(self.inside(*args), self.log_nth(orders, *args), 0 if any(orders) else -jnp.inf)

    def _density_nth(self, orders: Orders, *args: Array) -> Array:
        if not any(orders):
            return accurate.exp(self._log_density_nth(orders, *args))
        return jnp.where(self.inside(*args), forward_partial(self._smooth_density, orders, *args), 0)

    def _smooth_density(self, *args: Array) -> Array:
        general = exp(self.unshifted(*args))
        if self.edge is None:
            return general
        distance, exponent, rest = self.edge(*args)
        in_range = abs(rest) < 0.5 * log(float(jnp.finfo(rest.dtype).max))
        cancels = (distance < 0.25) & (exponent >= 1) & (exponent < _LARGEST_EDGE_EXPONENT)
        near = (distance == 0) | (cancels & in_range)
        return jnp.where(near, times(power(_unsigned(distance), exponent), exp(rest)), general)


@Tower
def _standardized(orders: Orders, y: Array, scale: Array, exact: bool) -> Array:
    in_y, in_scale, _ = orders
    if exact and not any(orders):
        return quotient(y, scale)
    if in_y > 1:
        return jnp.zeros_like(y)
    ratio = (1 if in_y else y) / scale
    return -log_nth(in_scale, scale, in_scale * ratio) if in_scale else ratio


def nan_where(invalid: Array, x: Array) -> Array:
    """NaN where `invalid` holds and 0 elsewhere, and so are its derivatives in x."""
    return _nan_where(invalid.astype(x.dtype), x)


@Tower
def _nan_where(_: Orders, invalid: Array, x: Array) -> Array:
    return jnp.where(invalid != 0, jnp.nan, jnp.zeros_like(x))


def is_count(k: Array) -> Array:
    return (k >= 0) & (k == jnp.floor(k)) & (k < jnp.inf)


def is_probability(p: Array) -> Array:
    return (p >= 0) & (p <= 1)


def is_positive_finite(x: Array) -> Array:
    return (x > 0) & (x < jnp.inf)
