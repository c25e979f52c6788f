"""A scalar function's jaxpr, run at mpmath's working precision.

A real scalar is an mpf, and a real array a NumPy array of them. Integers and booleans stay as they are.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer
from jax.extend.core import JaxprEqn

from safefuncs._core.elementwise import STAND_IN
from safefuncs._definitions.precision import mp
from safefuncs._transforms.precise.definitions import NoPreciseForm, stand_in
from safefuncs._transforms.precise.operations import FOR_ANY_TYPE, FOR_REALS, PARAMETER, Real
from safefuncs._transforms.replay import MOVES, RESHAPES
from safefuncs._transforms.source import is_plain_call, locate, written_in
from safefuncs._transforms.walker import Path, Step, Stepper, bind, expansion, make_jaxpr, type_of

_IDENTITIES = {"copy", "copy_p", "stop_gradient", "reduce_precision", "optimization_barrier", "name", "device_put"}
_REDUCTIONS = {"sum": "add", "prod": "mul", "max": "max", "min": "min"}


class PreciseFunction(Stepper[Any]):
    """A real function of one real scalar, traced for a dtype and then called with mpmath numbers."""

    def __init__(
        self,
        tool: str,
        f: Callable[..., Any],
        dtype: Any,
        read: Callable[[float], Real] = mp.mpf,
        like: Sequence[Any] = (),
    ) -> None:
        """`read` gives the value of a constant, at the working precision. Given `like`, f takes such arrays instead."""
        self.tool, self.read = tool, read
        with STAND_IN(stand_in):
            self.jaxpr, result = make_jaxpr(f, return_shape=True)(*like or [jax.ShapeDtypeStruct((), dtype)])
        if getattr(result, "shape", None) != () or not jnp.issubdtype(result.dtype, jnp.floating):
            raise TypeError(f"{tool}: f must be elementwise and real, but for a scalar it returns {result}")
        if any(isinstance(const, Tracer) for const in self.jaxpr.consts):
            raise TypeError(
                f"{tool}: f closes over a traced value, which cannot be run in high precision; "
                "its closure must be concrete"
            )

    def __call__(self, *x: Real) -> Real:
        return self.run(self.jaxpr, x)[0]

    def constant(self, value: Any, atom: Any) -> Any:
        if not _is_real(atom):
            return np.asarray(value, atom.aval.dtype)[()] if _is_plain(atom) else value
        return _each(lambda v: self.read(float(v)), atom)(np.asarray(value, atom.aval.dtype))

    def is_opaque(self, eqn: JaxprEqn) -> bool:
        return is_plain_call(eqn, "signbit", 1) or is_plain_call(eqn, "ldexp", 2)

    def concrete(self, value: Any) -> np.ndarray:
        return np.asarray(value)

    def row(self, value: Any, index: int) -> Any:
        return value[index]

    def stack(self, rows: list[Any], aval: Any) -> Any:
        return np.array(rows, object if jnp.issubdtype(aval.dtype, jnp.floating) else aval.dtype).reshape(aval.shape)

    def primitive(self, eqn: JaxprEqn, args: list[Any], path: Path) -> Sequence[Any]:
        if not eqn.outvars:  # a debug print
            return []
        if (body := expansion(eqn)) is not None:
            return self.run(body, args, (*path, Step(eqn)))
        try:
            return _apply(eqn, args)
        except NoPreciseForm as error:
            location, _ = locate([*(step.eqn for step in path), eqn])
            place = f" ({location})" if location else ""
            advice = "; pass an mpmath function as reference=" if self.tool == "audit" else ""
            raise NoPreciseForm(f"{self.tool}: {error}{place}{advice}") from None


def _apply(eqn: JaxprEqn, args: list[Any]) -> Sequence[Any]:
    name, params, result = eqn.primitive.name, eqn.params, eqn.outvars[0]
    if _is_plain(result) and type_of(result).dtype.kind == "c":
        raise NoPreciseForm(f"the primitive {name} has no high-precision form for complex numbers")
    if name == "mul" and written_in(eqn, "_core/series.py"):
        raise NoPreciseForm("a safefuncs function that is not elementwise has no high-precision form")
    if name in FOR_ANY_TYPE:
        return [_each(FOR_ANY_TYPE[name], result)(*args)]
    if name == "jit":  # the bits that these two read mean nothing here
        return [_each((lambda x: x < 0) if len(args) == 1 else lambda x, n: mp.ldexp(x, int(n)), result)(*args)]
    if name in _IDENTITIES or name == "real":
        return args
    if name in RESHAPES:
        return [RESHAPES[name](np.asarray(args[0]), type_of(result).shape, params)[()]]
    if name == "convert_element_type":
        return [_each(_conversion(eqn.invars[0], result), result)(*args)]
    if not any(map(_is_real, eqn.invars)):
        return [_from_jax(array, var) for array, var in zip(_in_jax(eqn, args), eqn.outvars)]
    if name == "definition":
        return [_each(params["call"], result)(*args)]
    if name in FOR_REALS:
        keywords = {PARAMETER[name]: params[PARAMETER[name]]} if name in PARAMETER else {}
        reals = (arg if _is_real(atom) else _from_jax(arg, result) for arg, atom in zip(args, eqn.invars))
        return [_each(partial(FOR_REALS[name], **keywords), result)(*reals)]
    if name in MOVES:
        return _move(eqn, args)
    if name == "dot_general":
        return [_dot(np.asarray(args[0]), np.asarray(args[1]), params["dimension_numbers"], type_of(result).shape)]
    if name in ("scatter-add", "scatter_add"):
        return [_scatter_add(eqn, *args)]
    if name == "kink":  # it is 0 wherever the derivative that holds it is finite
        passed = _each(lambda t, r: t if params["transposed"] and mp.isinf(t) and r == 0 else mp.zero, result)
        return [passed(args[0], args[2])]
    if (operation := _REDUCTIONS.get(name.removeprefix("reduce_").removeprefix("cum"))) is not None:
        return [_reduce({**FOR_REALS, **FOR_ANY_TYPE}[operation], eqn, args[0])]
    raise NoPreciseForm(f"the primitive {name} has no high-precision form")


def _each(function: Callable[..., Any], result: Any) -> Callable[..., Any]:
    """A function of scalars, applied to each element of a result of this type."""

    def on_arrays(*args: Any) -> Any:
        with np.errstate(all="ignore"):
            return np.frompyfunc(function, len(args), 1)(*args)

    applied = on_arrays if result.aval.shape else function
    return applied if _is_real(result) else lambda *args: np.asarray(applied(*args)).astype(result.aval.dtype)[()]


def _conversion(source: Any, target: Any) -> Callable[[Any], Any]:
    if _is_real(target):  # a cast to a narrower float is a rounding like any other, and is left out
        return (lambda x: x) if _is_real(source) else lambda n: mp.mpf(int(n))
    if target.aval.dtype == bool:
        return lambda x: x != 0
    limits = jnp.iinfo(target.aval.dtype)
    return (lambda x: 0 if mp.isnan(x) else int(max(limits.min, min(x, limits.max)))) if _is_real(source) else int


def _reduce(operation: Callable[[Real, Real], Real], eqn: JaxprEqn, array: np.ndarray) -> Any:
    combine = np.frompyfunc(operation, 2, 1)
    with np.errstate(all="ignore"):
        if "axes" in eqn.params:
            return reduce(combine.reduce, sorted(eqn.params["axes"], reverse=True), array)
        axis = eqn.params["axis"]
        turned = partial(np.flip, axis=axis if eqn.params["reverse"] else ())
        return turned(combine.accumulate(turned(array), axis))


def _dot(x: np.ndarray, y: np.ndarray, dimensions: Any, shape: tuple[int, ...]) -> Any:
    (x_summed, y_summed), (x_batch, y_batch) = dimensions

    def matrices(array: np.ndarray, batch: Sequence[int], summed: Sequence[int]) -> np.ndarray:
        groups = batch, [axis for axis in range(array.ndim) if axis not in (*batch, *summed)], summed
        turned = array.transpose([axis for group in groups for axis in group])
        return turned.reshape([prod(array.shape[axis] for axis in group) for group in groups])

    return (matrices(x, x_batch, x_summed) @ matrices(y, y_batch, y_summed).mT).reshape(shape)[()]


def _scatter_add(eqn: JaxprEqn, operand: Any, indices: Any, updates: Any) -> Any:
    """The transpose is a gather, which on the elements' numbers says where each update goes."""
    total = np.array([mp.zero, *np.ravel(operand)], object)  # the first takes what is out of bounds
    numbers = np.arange(1.0, len(total)).reshape(np.shape(operand))
    with jax.core.eval_context(), jax.enable_x64(True):
        layout = {key: eqn.params[key] for key in ("dimension_numbers", "mode")}
        gather = jax.vjp(partial(jax.lax.scatter_add, numbers, indices, **layout), np.zeros(np.shape(updates)))[1]
        targets = np.asarray(gather(numbers)[0]).astype(int)
    np.add.at(total, targets.ravel(), np.ravel(updates))
    return total[1:].reshape(np.shape(operand))[()]


def _move(eqn: JaxprEqn, args: list[Any]) -> list[Any]:
    pool: list[Real] = [mp.nan]  # for what an index out of bounds fills in
    numbered = list(args)
    for i, atom in enumerate(eqn.invars):
        if _is_real(atom):
            numbered[i] = len(pool) + np.arange(np.size(args[i]), dtype=np.float32).reshape(np.shape(args[i]))
            pool.extend(np.ravel(args[i]))
    changes = {"fill_value": 0} if "fill_value" in eqn.params else {}
    if eqn.params.get("fill_value") is not None:
        pool[0] = mp.mpf(float(eqn.params["fill_value"]))
    return [np.array(pool, object)[np.asarray(moved).astype(int)] for moved in _in_jax(eqn, numbered, **changes)]


def _in_jax(eqn: JaxprEqn, args: list[Any], **changes: Any) -> list[Any]:
    with jax.core.eval_context(), jax.enable_x64(True), STAND_IN(None):
        return bind(eqn, args, **changes)


def _from_jax(array: Any, atom: Any) -> Any:
    if _is_real(atom):
        return np.frompyfunc(lambda v: mp.mpf(float(v)), 1, 1)(np.asarray(array))
    return np.asarray(array)[()] if _is_plain(atom) else array


def _is_plain(atom: Any) -> bool:
    """Whether NumPy has its dtype, as it has not a random key's."""
    return isinstance(atom.aval.dtype, np.dtype)


def _is_real(atom: Any) -> bool:
    dtype = atom.aval.dtype
    return isinstance(dtype, np.dtype) and (dtype.kind == "f" or dtype == jnp.bfloat16)
