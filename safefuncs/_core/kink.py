"""What a length r = |x| adds to its derivatives where it is 0, and its gradient is 0 by convention.

The gradient of g(r) is c x / r, with c = g'(r). Along the ray x = t dx, r grows by |dx| and x / r stays at
dx / |dx|. So forward mode over reverse mode is exact at the kink, for any smooth g(|x|), given two terms:

    the rise   a length that is differentiated a second time has the tangent |dx|
    the turn   the gradient has the tangent dc dx / |dx|

Neither is linear in dx, so both transpose to 0, and other nestings keep the conventional zero. A transposed
rule can be given a derivative only by a primitive: `kink`, which adds 0 to the tangent of r. Its transpose
passes on an infinite c, which the conventional zero would erase. A NaN c is still erased, because JAX's own
`where(r > 0, 1 / r, 0)` makes one.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from safefuncs._core.batching import aligned, batch_first
from safefuncs._core.compiling import inlined
from safefuncs._core.rules import jvp_in, keep_rules, nonzero
from safefuncs._core.strong_zero import product_type, times

Axes = tuple[Any, ...]  # positions, or the names of mapped axes
Parts = tuple[Array, ...]
Length = Callable[..., Array]  # of some axes, which it keeps, and the parts

# While a tool sets this, each derivative that a kink reads as 0 leaves an `unread` in the jaxpr. Its kind is
#     "lost"      the term is missing, unless its operand is masked
#     "mended"    the rise and the turn stand in for the term, unless it is transposed or differentiated
#     "jump"      its operand is the jump in the gradient, c dx / |dx|. These add up to 0 if the function is smooth
WATCHED = jax.make_user_context(False)

kink_p = Primitive("kink")
unread_p = Primitive("unread")
forward_only_p = Primitive("forward_only")


def with_kink(r: Array, parts: Parts, axes: Axes, length: Length | None, *projected: Array) -> Array:
    """r, the size of `parts` along `axes`, with the terms that it needs where it is 0.

    Args:
        length: the function that gave r, if it is Euclidean. Other sizes only pass on an infinite cotangent.
        projected: an orthogonal projection of each part, if r is the length of that instead.
    """
    return _kinked(axes, length, False, r, parts, projected or parts)


@partial(jax.custom_jvp, nondiff_argnums=(0, 1, 2))
def _kinked(axes: Axes, length: Length | None, again: bool, r: Array, parts: Parts, seen: Parts) -> Array:
    return r


@_kinked.defjvp
@inlined
def _kinked_rule(
    axes: Axes, length: Length | None, again: bool, args: Sequence[Any], tangents: Sequence[Any]
) -> tuple[Array, Array]:
    r = keep_rules(partial(_kinked, axes, length, True))(*args)
    dr, dparts, dseen = tangents
    if again and length:
        dr = dr + _rise(length, axes, r, dseen)
    for dx, x in zip(dparts, args[2]):
        # The primitive has a mask of its own, which is far faster to transform, but it does not broadcast.
        is_whole = jax.typeof(r).sharding.mesh.empty and dx.shape == jnp.broadcast_shapes(dx.shape, r.shape)
        t = dx if is_whole and not WATCHED.value else _at_kink(dx, r)
        zeros = kink_p.bind(t, x, r, transposed=False, euclidean=bool(length))
        dr = dr + jnp.sum(zeros, axes, keepdims=True)
    # Without the barrier, XLA would work out the cotangent of r again for each element along the axes.
    return r, lax.optimization_barrier(dr) if axes else dr


@inlined
def _at_kink(t: Array, r: Array) -> Array:
    """t where r is 0. It also broadcasts t, over array and mesh axes, so that the primitives never have to."""
    return jnp.where(r == 0, t, 0)


def _rise(length: Length, axes: Axes, r: Array, dparts: Parts) -> Array:
    names: Axes = tuple(axis for axis in axes if isinstance(axis, str))
    places = tuple(axis - r.ndim for axis in axes if axis not in names)  # from the end, where `vmap` adds none

    def at_kink(r: Array, *dparts: Array) -> Array:
        return _at_kink(length(tuple(place + dparts[0].ndim for place in places), *dparts), r)

    own = _forward_only(at_kink, r, *dparts, reduces=places)
    if not names:
        return own
    scale = jnp.sum(own, names)  # a primitive cannot see a mapped axis, so the sums over it stay outside
    squares = jnp.sum(_forward_only(lambda r, a, b: _ratio(r, a, b) ** 2, r, own, scale), names)
    return _forward_only(lambda r, a, b: a * jnp.sqrt(jnp.where(b == 0, 1, b)), r, scale, squares)


def _ratio(r: Array, a: Array, b: Array) -> Array:
    """a / b where r is 0 and b is not, and otherwise 0, as are its derivatives."""
    defined = (r == 0) & (b != 0)
    return jnp.where(defined, a, 0) / jnp.where(defined, b, 1)


@inlined
def _turn(r: Array, dc: Array, dx: Array, dr: Array) -> Array:
    return times(_ratio(r, jnp.where(jnp.isnan(dc), 0, dc), dr), dx)


@inlined
def _kink(t: Array, x: Array, r: Array, *, transposed: bool, euclidean: bool) -> Array:
    zeros = lax.full_like(t, 0)
    return lax.select(_is_steep(t, r), t, zeros) if transposed else zeros


def _is_steep(t: Array, r: Array) -> Array:
    return jnp.isinf(t) & (r == 0)


@inlined
def _kink_jvp(args: Sequence[Array], tangents: Sequence[Any], **params: bool) -> tuple[Array, Array]:
    (t, x, r), (dt, dx, dr) = args, map(ad.instantiate_zeros, tangents)
    moves = not isinstance(tangents[2], ad.Zero)
    turns = moves and params["transposed"] and params["euclidean"]
    change = _forward_only(_turn, r, dt, dx, dr) if turns else kink_p.bind(dt, x, r, **params)
    if moves and params["transposed"]:  # an infinite gradient has no finite derivative
        change = change + times(dx, lax.select(_is_steep(t, r), lax.full_like(t, jnp.nan), lax.full_like(t, 0)))
    if moves and WATCHED.value:
        change = change + unread_p.bind(times(t, dr), r, kind="mended" if turns else "lost")
    if turns and WATCHED.value:
        change = change + unread_p.bind(_forward_only(_turn, r, t, dx, dr), r, kind="jump")
    return kink_p.bind(*args, **params), change


def _kink_transpose(cotangent: Any, t: Any, x: Array, r: Array, *, transposed: bool, euclidean: bool) -> list[Any]:
    if isinstance(cotangent, ad.Zero):
        return [None] * 3
    return [kink_p.bind(cotangent, x, r, transposed=not transposed, euclidean=euclidean), None, None]


def _unread_jvp(args: Sequence[Array], tangents: Sequence[Any], *, kind: str) -> tuple[Array, Array]:
    (t, r), (dt, dr) = args, tangents
    change = unread_p.bind(ad.instantiate_zeros(dt), r, kind=kind) if kind == "lost" else jnp.zeros_like(t)
    if kind != "jump" and not isinstance(dr, ad.Zero):
        change = change + unread_p.bind(times(t, dr), r, kind="lost")
    return unread_p.bind(t, r, kind=kind), change


def _unread_transpose(cotangent: Any, t: Any, r: Array, *, kind: str) -> list[Any]:
    is_silent = kind == "jump" or isinstance(cotangent, ad.Zero)
    return [None if is_silent else unread_p.bind(cotangent, r, kind="lost"), None]


def _batch_like_first(primitive: Primitive, args: Sequence[Array], axes: Sequence[Any], **params: Any) -> Any:
    """For a primitive whose result has the type of its first operand, and whose last operand is r."""
    rank = args[0].ndim - (axes[0] is not None)
    t, *rest = (batch_first(v, axis, rank) for v, axis in zip(args, axes))
    if axes[0] is None:
        t = _at_kink(t, rest[-1]) + sum(jnp.zeros_like(v) for v in rest)
    return primitive.bind(t, *rest, **params), 0


def _forward_only(function: Callable[..., Array], r: Array, *tangents: Array, reduces: Axes = ()) -> Array:
    """A function that is 0 unless r is, and is not linear. It can be differentiated further, and transposes to 0.

    It broadcasts its arguments, and keeps the axes that it `reduces`.
    """
    return forward_only_p.bind(r, *tangents, function=function, reduces=reduces)


def _forward_only_type(*types: Any, function: Callable[..., Array], reduces: Axes) -> Any:
    if not all(each.sharding.mesh.empty for each in types):
        return jax.make_jaxpr(function)(*types).out_avals[0]
    whole = reduce(product_type, types)  # far faster than tracing
    return whole.update(shape=tuple(1 if axis in reduces else n for axis, n in enumerate(whole.shape, -whole.ndim)))


def _forward_only_jvp(args: Sequence[Array], tangents: Sequence[Any], **params: Any) -> tuple[Array, Array]:
    return forward_only_p.bind(*args, **params), jvp_in(params["function"], args, nonzero(tangents))[1]


def _define(primitive: Primitive, evaluate: Any, result_type: Any, jvp: Any, transpose: Any, batch: Any = None) -> None:
    primitive.def_impl(evaluate)
    primitive.def_abstract_eval(result_type)
    mlir.register_lowering(primitive, mlir.lower_fun(evaluate, multiple_results=False))
    ad.primitive_jvps[primitive] = jvp
    ad.primitive_transposes[primitive] = transpose
    batching.primitive_batchers[primitive] = batch or partial(_batch_like_first, primitive)


_define(kink_p, _kink, lambda t, *_, **params: t, _kink_jvp, _kink_transpose)
_define(unread_p, lambda t, r, kind: jnp.zeros_like(t), lambda t, r, kind: t, _unread_jvp, _unread_transpose)
_define(
    forward_only_p,
    lambda *args, function, reduces: function(*args),
    _forward_only_type,
    _forward_only_jvp,
    lambda cotangent, *args, **params: [None] * len(args),
    lambda args, axes, **params: (forward_only_p.bind(*aligned(args, axes), **params), 0),
)
