"""Hand-written derivative rules, for functions that mix elements and so cannot be towers."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, Generic, TypeVar, cast

import jax
from jax.core import Tracer
from jax.custom_derivatives import SymbolicZero
from jax.interpreters import ad

from safefuncs._core.compiling import F, open_primitives

R = TypeVar("R")


class Ruled(Generic[R]):
    """A function whose body autodiff never enters. Its first `static` arguments are not arrays.

    `rule` takes its derivative, as `change(*static, result, args, tangents)`. That is differentiated in its turn,
    so it should be made of towers, `times` and ruled functions.
    """

    def __init__(self, value: Callable[..., R], static: int = 0) -> None:
        self._function, self._static = jax.custom_jvp(value, nondiff_argnums=tuple(range(static))), static

    def __call__(self, *args: Any) -> R:
        return keep_rules(partial(self._function, *args[: self._static]))(*args[self._static :])

    def rule(self, change: F, symbolic_zeros: bool = False) -> F:
        def jvp(*given: Any) -> tuple[R, R]:
            *static, args, tangents = given
            result = self(*static, *args)
            return result, change(*static, result, args, tangents)

        self._function.defjvp(jvp, symbolic_zeros=symbolic_zeros)
        return change

    def joint_rule(self, jvp: F) -> F:
        """A `rule` that finds the result too, as `jvp(*static, args, tangents)`."""
        self._function.defjvp(jvp)
        return jvp

    def sparse_rule(self, change: F) -> F:
        """A `rule` whose tangents may be symbolic zeros, which `nonzero` leaves out."""
        return self.rule(change, symbolic_zeros=True)


def keep_rules(function: F) -> F:
    """Protect the `custom_jvp` rules inside a function of arrays.

    JAX 0.10 drops them when a reverse derivative through `scan` is differentiated again, unless they
    sit inside a checkpoint.
    """
    return function if jax.__version_info__ >= (0, 12, 1) else recomputed(function)


def recomputed(function: F) -> F:
    """A function of arrays that saves only its arguments for a backward pass."""

    @wraps(function)
    def protected(*args: Any) -> Any:
        if not any(isinstance(leaf, Tracer) for leaf in jax.tree.leaves(args)):
            return function(*args)  # an eager checkpoint would spoil the error of `debug_nans`
        with open_primitives():
            return jax.checkpoint(function, prevent_cse=False)(*args)

    return cast(F, protected)


def nonzero(tangents: Sequence[Any]) -> dict[int, Any]:
    """The tangents that are not known to be zero, by position."""
    return {i: tangent for i, tangent in enumerate(tangents) if not isinstance(tangent, (SymbolicZero, ad.Zero))}


def of_moving(function: Callable[..., R], args: Sequence[Any]) -> Callable[[dict[int, Any]], R]:
    """The function of some arguments, given by position. The others stay as in `args`."""
    return lambda moving: function(*(moving.get(i, arg) for i, arg in enumerate(args)))


def jvp_in(function: Callable[..., R], args: Sequence[Any], tangents: dict[int, Any]) -> tuple[R, R]:
    """`jax.jvp` in the arguments that have a tangent."""
    return jax.jvp(of_moving(function, args), ({i: args[i] for i in tangents},), (tangents,))
