"""Derivative rules that never let autodiff see an approximation."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from itertools import chain, groupby
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core.blocks import Cost, in_blocks
from safefuncs._core.compiling import inlined
from safefuncs._core.rules import keep_rules, nonzero
from safefuncs._core.strong_zero import times
from safefuncs._core.tabulating import Kernel, Table, table_of

Orders = tuple[int, ...]
Wanted = tuple[Orders, ...]
Static = tuple[tuple[int, Any], ...]  # the arguments that are not arrays, with their positions


class Level(NamedTuple):
    bare: Callable[..., list[Any]]  # for a caller, which has a `jit` of its own
    call: Callable[..., list[Any]]  # for a rule, so that a high derivative transforms each level once
    kept: Callable[..., list[Any]]  # for a rule's own result, which whatever consumes it differentiates again


class Tower:
    """An elementwise function, given by a kernel that evaluates any of its partial derivatives.

    The kernel is called as `kernel(order, *args)`, and returns an array or a tuple of them. `order` is static: an
    int for a function of one argument, otherwise a tuple with a count for each argument. Arrays arrive in one
    precision but not broadcast, so work on a scalar parameter stays scalar. A real array stays real beside a
    complex one. Ints, strings and None are static.

    Each level is a `custom_jvp` whose rule calls the next, and is built when it is first needed.
    """

    def __init__(self, kernel: Callable[..., Any]) -> None:
        self.kernel = kernel
        self._level = cache(self._build_level)

    def __call__(self, *args: Any) -> Any:
        return self.partial((0,) * len(args), *args)

    def partial(self, orders: Orders, *args: Any) -> Any:
        """The derivative taken `orders[i]` times in argument i. It can be differentiated further."""
        return self.partials([orders], *args)[orders]

    def partials(self, wanted: Iterable[Orders], *args: Any) -> dict[Orders, Any]:
        """Several of them, from as few passes of the kernel as it can."""
        static = tuple((i, arg) for i, arg in enumerate(args) if _is_static(arg))
        arrays = [arg for arg in args if not _is_static(arg)]
        with jax.numpy_dtype_promotion("standard"):
            dtype = jnp.result_type(*arrays)
        arrays = [jnp.asarray(arg, dtype if jnp.iscomplexobj(arg) else _real_part(dtype)) for arg in arrays]
        passes = self._passes(tuple(sorted(wanted)))
        return dict(chain(*(zip(group, self._level(group, static).bare(*arrays)) for group in passes)))

    def _evaluate(self, wanted: Wanted, args: Sequence[Any]) -> Sequence[Any]:
        return [self.kernel(orders if len(args) > 1 else orders[0], *args) for orders in wanted]

    def _passes(self, wanted: Wanted) -> list[Wanted]:
        """The partials, in groups that one call of the kernel gives."""
        return [(orders,) for orders in wanted]

    def _values(self, wanted: Wanted, static: Static) -> Callable[..., list[Any]]:
        def value(*arrays: Array) -> list[Any]:
            with jax.numpy_dtype_promotion("standard"):  # a kernel multiplies real arrays by complex ones
                results = self._evaluate(wanted, interleaved(static, arrays))
            return jax.tree.map(lambda result: _broadcast(result, arrays), list(results))

        value.__name__ = getattr(self.kernel, "__name__", "level").strip("_")
        return jax.jit(value)

    def _build_level(self, wanted: Wanted, static: Static) -> Level:
        positions = [i for i in range(len(wanted[0])) if i not in dict(static)]

        def rule(arrays: Sequence[Array], tangents: Sequence[Any]) -> tuple[Any, Any]:
            moving = nonzero(tangents)
            rows = [[raised(orders, positions[i]) for orders in wanted] for i in moving]
            found = self._with_next(wanted, tuple(dict.fromkeys(chain(*rows))), static, arrays)
            result = [found[orders] for orders in wanted]

            def change(own: Array, *slopes: Array) -> Array:
                steps = (step if step.dtype == own.dtype else step.astype(own.dtype) for step in moving.values())
                return reduce(operator.add, map(times, steps, slopes)) if slopes else jnp.zeros_like(own)

            return result, jax.tree.map(change, result, *([found[orders] for orders in row] for row in rows))

        function = jax.custom_jvp(self._values(wanted, static))
        function.defjvp(rule, symbolic_zeros=True)
        return Level(function, jax.jit(function), jax.jit(keep_rules(function)))

    def _with_next(self, own: Wanted, higher: Wanted, static: Static, arrays: Sequence[Array]) -> dict[Orders, Any]:
        """A level's own partials, and some of the next."""
        found = dict(zip(own, self._level(own, static).kept(*arrays)))
        for group in self._passes(higher):
            found.update(zip(group, self._level(group, static).call(*arrays)))
        return found


class OwnSlope(Tower):
    """The tower of a function of one argument that is its own derivative. One level serves every order."""

    def _with_next(self, own: Wanted, higher: Wanted, static: Static, arrays: Sequence[Array]) -> dict[Orders, Any]:
        return dict.fromkeys((*own, *higher), *self._level(own, static).kept(*arrays))


class LongTower(Tower):
    """A tower whose kernel takes nanoseconds an element, and so repays being laid out for a CPU's vector code.

    The kernel returns one array, or a tuple of so many `results`. They are complex if any argument is.
    """

    def __init__(self, kernel: Callable[..., Any], results: int = 1) -> None:
        super().__init__(kernel)
        self._results = results

    def _cost(self, wanted: Wanted) -> Cost:
        return Cost.LONG

    def _table(self, wanted: Wanted, values: Kernel) -> Table | None:
        return None

    def _values(self, wanted: Wanted, static: Static) -> Callable[..., list[Any]]:
        values, n = super()._values(wanted, static), self._results
        cost, table = self._cost(wanted), self._table(wanted, values)

        def flat(*arrays: Array) -> list[Array]:
            return jax.tree.leaves(values(*arrays))

        def value(*arrays: Array) -> list[Any]:
            found = in_blocks(flat, n * len(wanted), cost, table, *arrays)
            return found if n == 1 else [tuple(found[i : i + n]) for i in range(0, len(found), n)]

        return value


class CostlyTower(LongTower):
    """A tower whose kernel holds many arrays at once, and so takes a long one in blocks.

    With `shapes`, only the derivatives in that many leading arguments are costly, and the other levels stay whole, to
    fuse with their neighbours. With 0 the kernel is light, and is not moved into rows either. A `table` can give the
    value alone.
    """

    def __init__(self, kernel: Callable[..., Any], shapes: int | None = None, table: Table | None = None) -> None:
        super().__init__(kernel)
        self._shapes, self._value_table = shapes, table

    def _cost(self, wanted: Wanted) -> Cost:
        if self._shapes is None or any(any(orders[: self._shapes]) for orders in wanted):
            return Cost.COSTLY
        return Cost.LONG if self._shapes else Cost.LIGHT

    def _table(self, wanted: Wanted, values: Kernel) -> Table | None:
        return None if any(map(any, wanted)) else self._value_table


class TabulatedTower(CostlyTower):
    """A costly tower that a CPU reads from a table, if the last argument is long and the others are scalars.

    No partial may have a spike in the last argument, whatever the others are, or it could hide between two nodes.
    With `mirrored`, that argument is a probability.
    """

    def __init__(self, kernel: Callable[..., Any], mirrored: bool = False) -> None:
        super().__init__(kernel)
        self._mirrored = mirrored

    def _table(self, wanted: Wanted, values: Kernel) -> Table:
        return table_of(values, self._mirrored)


class JointTower(CostlyTower):
    """A tower whose kernel gives several partials from one pass, as a jet does.

    The kernel is called as `kernel(wanted, *args)`, where `wanted` is a tuple of orders with one total, and returns
    a result for each. Each order then takes one call, however many arguments there are.
    """

    def _evaluate(self, wanted: Wanted, args: Sequence[Any]) -> Sequence[Any]:
        return self.kernel(wanted, *args)

    def _passes(self, wanted: Wanted) -> list[Wanted]:
        return [tuple(group) for _, group in groupby(sorted(sorted(wanted), key=sum), sum)]


class NestedTower(JointTower):
    """A joint tower whose kernel takes partials of several totals at once.

    A rule then takes its own level from the next one's pass, so a program compiles one pass for all its derivatives.
    """

    def _passes(self, wanted: Wanted) -> list[Wanted]:
        return [tuple(sorted(wanted))]

    def _values(self, wanted: Wanted, static: Static) -> Callable[..., list[Any]]:
        if any(wanted[0]) or len(wanted) == 1:
            return super()._values(wanted, static)
        # The value has a pass of its own, so that it does not change, and costs nothing if it is dropped.
        value, derivatives = super()._values(wanted[:1], static), super()._values(wanted[1:], static)
        return lambda *arrays: [*value(*arrays), *derivatives(*arrays)]

    def _with_next(self, own: Wanted, higher: Wanted, static: Static, arrays: Sequence[Array]) -> dict[Orders, Any]:
        both = tuple(sorted({*own, *higher}))
        return dict(zip(both, self._level(both, static).kept(*arrays)))


def by_dtype(real: Callable[..., Any], in_the_plane: Callable[..., Any]) -> Callable[..., Any]:
    """One kernel from two, chosen by whether the last argument is complex."""

    def kernel(orders: Any, *args: Any) -> Any:
        return (in_the_plane if jnp.iscomplexobj(args[-1]) else real)(orders, *args)

    kernel.__name__ = getattr(real, "__name__", "level")
    return kernel


def raised(orders: Orders, position: int, by: int = 1) -> Orders:
    """The orders, with so many more derivatives in that argument."""
    return tuple(order + by * (i == position) for i, order in enumerate(orders))


def interleaved(static: Static, arrays: Sequence[Any]) -> list[Any]:
    """All the arguments, in order."""
    args = list(arrays)
    for i, arg in static:
        args.insert(i, arg)
    return args


def forward_partial(function: Callable[..., Array], orders: Orders, *args: Any) -> Array:
    """A partial derivative of an elementwise function, by nested forward mode."""
    for position, order in enumerate(orders):
        for _ in range(order):
            function = partial(_forward_slope, function, position)
    return function(*args)


def _forward_slope(function: Callable[..., Array], position: int, *args: Any) -> Array:
    def along(x: Array) -> Array:
        return function(*args[:position], x, *args[position + 1 :])

    return jax.jvp(along, (args[position],), (jnp.ones_like(args[position]),))[1]


def _real_part(dtype: np.dtype) -> np.dtype:
    return jnp.finfo(dtype).dtype if jnp.issubdtype(dtype, jnp.complexfloating) else dtype


def _is_static(arg: Any) -> bool:
    return arg is None or type(arg) in (int, bool, str)


@inlined
def _broadcast(result: Array, args: Sequence[Array]) -> Array:
    """Give a result that ignores some argument the shape and sharding of the rest, and their mapped axes too.

    Under `vmap`, JAX needs a `custom_jvp`'s result to be mapped wherever its tangent is. XLA drops the selects.
    """
    if len(args) == 1 and jax.typeof(result) == jax.typeof(args[0]) and not jax.typeof(result).weak_type:
        return lax.select_n(True, args[0], result)  # the common case, which this traces several times faster
    for arg in args:
        result = jnp.where(False, arg.real.astype(result.dtype), result)
    return jnp.asarray(result, result.dtype)
