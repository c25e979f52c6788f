"""Calls of safefuncs' own functions, as their definitions and not as their kernels.

A kernel's polynomials are only as long as its dtype needs, so more digits do not make it more right. While
a function is traced for mpmath, each elementwise function of ours therefore leaves one `definition`
primitive. It carries the function, its static arguments and the derivative orders, and stays right under
`vmap` and autodiff, which the name of a `jit` would not.
"""

import operator
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.extend.core import Primitive
from jax.interpreters import ad, batching

from safefuncs._core.elementwise import STAND_IN, Elementwise
from safefuncs._core.rules import nonzero
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Static, interleaved, raised
from safefuncs._definitions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs._transforms.precise.operations import Real
from safefuncs._transforms.walker import is_array

_FEWEST_BITS = 320  # a definition may cancel, but our function does not, even where float32 is being simulated

definition_p = Primitive("definition")


class NoPreciseForm(NotImplementedError):
    """An operation cannot be run in mpmath."""


@dataclass(frozen=True)
class Call:
    """A partial derivative of one of our functions. The arguments not in `static` are the operands."""

    declared: Elementwise
    static: Static
    orders: Orders  # one for each operand
    result: int = 0  # which of the function's results

    def __call__(self, *operands: Real) -> Real:
        if any(self.orders):
            return mp.diff(replace(self, orders=(0,) * len(operands)), operands, self.orders)
        with mp.workprec(max(mp.prec, _FEWEST_BITS)):
            if self.declared.definition:
                value = self._chosen(self.declared.definition(*interleaved(self.static, operands)))
            else:
                value = self._within_domain(operands)
        return +value

    def _chosen(self, results: Any) -> Any:
        return results[self.result] if self.declared.results > 1 else results

    def _formula(self, operands: Sequence[Real], nudge: Real) -> Any:
        """The definition, with its real arguments shifted. A shift of loc would undo that of x."""
        if self.declared.name not in DEFINITIONS:
            raise NoPreciseForm(f"safefuncs.{self.declared.name} has no high-precision form")
        args = [
            (int(x) if mp.isint(x) else x)
            if name in self.declared.parameters
            else mp.convert(x) + (0 if name in ("loc", "scale") else nudge)
            for name, x in zip(self.declared.names, interleaved(self.static, operands))
        ]
        return self._chosen(DEFINITIONS[self.declared.name](*args))

    def _within_domain(self, operands: Sequence[Real]) -> Real:
        """A definition is a bare formula. Its domain, and its infinities, are those of the function itself."""
        below, above = self._in_float64(operands)
        if np.isnan(below) and np.isnan(above):
            return mp.nan
        if not all(map(mp.isfinite, operands)):
            return self._beside_infinity(operands, below)
        try:
            value = self._formula(operands, 0)
        except (ZeroDivisionError, ValueError):
            value = mp.nan
        if mp.isnan(value) and np.isfinite(below):  # the formula is 0 / 0 exactly here
            nudge = mp.ldexp(1, -mp.prec - 16)
            with mp.workprec(8 * mp.prec):
                value = self._formula(operands, nudge)
        if mp.isnan(value):
            return mp.mpf(below)
        # A logarithm may be complex inside the domain, as that of gamma is, but at its edge that means outside.
        return mp.nan if mp.im(value) and np.isnan(below + above) else mp.re(value)

    def _beside_infinity(self, operands: Sequence[Real], rough: float) -> Real:
        """The limit at an infinite operand. float64's would be flat in the others, so it serves only if constant."""
        if rough in (0, 1, -1) or not np.isfinite(rough) or not any(map(mp.isfinite, operands)):
            return mp.mpf(rough)
        with suppress(ArithmeticError, ValueError):
            if mp.almosteq(value := mp.re(self._formula(operands, 0)), rough, 1e-9):
                return value
        raise NoPreciseForm(f"safefuncs.{self.declared.name} has no high-precision form at an infinite argument")

    def _in_float64(self, operands: Sequence[Real]) -> list[float]:
        """The function at the floats next below the operands, and at those next above."""
        with jax.core.eval_context(), jax.enable_x64(True), jax.debug_nans(False), STAND_IN(None):
            args = interleaved(self.static, [np.array(_neighbours(operand)) for operand in operands])
            bound = self.declared.signature.bind_partial()
            bound.arguments.update(zip(self.declared.names, args))
            return np.asarray(self._chosen(self.declared.call(None, bound.args, bound.kwargs))).tolist()


def _neighbours(x: Real) -> tuple[float, float]:
    near, tiny = float(x), float(np.finfo(float).tiny)
    if 0 < abs(x) < tiny:  # XLA flushes these
        return (tiny, tiny) if x > 0 else (-tiny, -tiny)
    if near == x or mp.isnan(x):
        return near, near
    return (near, np.nextafter(near, np.inf)) if near < x else (np.nextafter(near, -np.inf), near)


def stand_in(declared: Elementwise, orders: Orders | None, *args: Any) -> Any:
    static = tuple((i, arg) for i, arg in enumerate(args) if not is_array(arg))
    counts = tuple(orders[i] if orders else 0 for i, arg in enumerate(args) if is_array(arg))
    operands = jnp.broadcast_arrays(*filter(is_array, args))
    results = [definition_p.bind(*operands, call=Call(declared, static, counts, i)) for i in range(declared.results)]
    return tuple(results) if declared.results > 1 else results[0]


def _jvp(primals: Sequence[Array], tangents: Sequence[Any], *, call: Call) -> tuple[Array, Array]:
    def slope(position: int) -> Array:
        return definition_p.bind(*primals, call=replace(call, orders=raised(call.orders, position)))

    terms = [times(tangent, slope(i)) for i, tangent in nonzero(tangents).items()]
    return definition_p.bind(*primals, call=call), reduce(operator.add, terms)


def _batch(args: Sequence[Array], axes: Sequence[int | None], *, call: Call) -> tuple[Array, int]:
    leading = (v[None] if axis is None else jnp.moveaxis(v, axis, 0) for v, axis in zip(args, axes))
    return definition_p.bind(*jnp.broadcast_arrays(*leading), call=call), 0


definition_p.def_abstract_eval(lambda *operands, call: operands[0].update(weak_type=False))
ad.primitive_jvps[definition_p] = _jvp
batching.primitive_batchers[definition_p] = _batch
