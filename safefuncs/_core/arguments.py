"""Argument checks and dtype promotion, with errors that name the function and the argument."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.core import Tracer

Check = Callable[[str, str, Any], Any]  # (function, argument, value) -> the value to use

_INT32_LIMIT = 2**31


def array_like(function: str, argument: str, value: Any) -> Any:
    """`value` as something that `jax.jit` takes for an array."""
    if isinstance(value, (float, jax.Array, complex)):
        return value
    if isinstance(value, int):
        return value if abs(value) < _INT32_LIMIT else float(value)
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind not in "OSUMm":
        return value.astype(np.float32) if would_wrap(value) else value
    if hasattr(value, "__jax_array__"):
        return value.__jax_array__()
    if hasattr(value, "aval"):  # the literals that JAX's own transformations pass around
        return value
    raise TypeError(f"{function}: {argument} must be an array or a scalar, not {type(value).__name__}")


def would_wrap(value: Any) -> bool:
    """Whether this is a NumPy integer, or an array of them, that JAX would cut to 32 bits and so change."""
    if not isinstance(value, (np.ndarray, np.generic)) or value.dtype.kind not in "iu":
        return False
    narrow = jax.dtypes.canonicalize_dtype(value.dtype)
    return narrow != value.dtype and not np.array_equal(value.astype(narrow), value)


def real_arrays(function: str, **arguments: Any) -> list[Array]:
    arrays = [jnp.asarray(array_like(function, argument, value)) for argument, value in arguments.items()]
    for argument, array in zip(arguments, arrays):
        if jnp.iscomplexobj(array):
            raise TypeError(f"{function}: {argument} must be real, not complex")
    return arrays


def real_sequences(function: str, **arguments: Any) -> list[Array]:
    """`real_arrays` for the functions that take lists and tuples too."""
    listed = {name: jnp.asarray(value) for name, value in arguments.items() if isinstance(value, (list, tuple))}
    return real_arrays(function, **arguments | listed)


def check_callable(function: str, argument: str, value: Any) -> None:
    if not callable(value):
        raise TypeError(f"{function}: {argument} must be callable, not {type(value).__name__}")


def is_boolean(value: Any) -> bool:
    return isinstance(value, bool) or getattr(value, "dtype", None) == np.bool_


def boolean_as_integer(value: Any) -> Any:
    """For the activations in which JAX promotes a boolean as it does an integer."""
    return value + 0 if is_boolean(value) else value


def static_flag(function: str, argument: str, value: Any) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError(f"{function}: {argument} must be a static bool, not {type(value).__name__}")
    return bool(value)


def static_integer(minimum: int, maximum: float = inf) -> Check:
    """A check for an integer that fixes the shape of the computation, and so cannot be traced."""

    def check(function: str, argument: str, value: Any) -> int:
        if isinstance(value, Tracer):
            raise TypeError(f"{function}: {argument} must be a static integer; it cannot be traced")
        number = integer(minimum, maximum)(function, argument, value)
        if not isinstance(number, int):
            raise TypeError(f"{function}: {argument} must be one integer, not an array")
        return number

    return check


def integer(minimum: int, maximum: float = inf) -> Check:
    """A check for integers that may be traced or batched. One concrete integer becomes a static int."""

    def check(function: str, argument: str, value: Any) -> Any:
        if type(value) is int and minimum <= value <= maximum:
            return value
        if isinstance(array_like(function, argument, value), Tracer):
            return value
        numbers = np.asarray(value, float if type(value) is int else None)
        if numbers.dtype.kind == "c" or not np.all(
            np.isfinite(numbers) & (numbers >= minimum) & (numbers == np.floor(numbers))
        ):
            raise ValueError(f"{function}: {argument} must be an integer of at least {minimum}, not {value}")
        if np.any(numbers > maximum):
            raise ValueError(f"{function}: {argument} must be at most {maximum}, not {numbers.max():.0f}")
        return array_like(function, argument, value) if numbers.ndim else int(numbers)

    return check


@dataclass(frozen=True)
class Promotion:
    """The type that JAX gives a floating-point function of some arguments."""

    dtype: np.dtype
    weak: bool

    @classmethod
    def of(cls, *args: Any) -> "Promotion":
        dtype, weak = jax.dtypes.result_type(*args, return_weak_type_flag=True)
        if not jnp.issubdtype(dtype, jnp.inexact):
            inexact = jax.eval_shape(jnp.sin, jax.ShapeDtypeStruct((), dtype, weak_type=weak))
            dtype, weak = inexact.dtype, inexact.weak_type
        return cls(np.dtype(dtype), weak)

    @property
    def is_complex(self) -> bool:
        return bool(jnp.issubdtype(self.dtype, jnp.complexfloating))

    def widen(self, value: Any, real: bool = False) -> Array:
        """`value` in the working dtype, which is float32 for anything narrower, or in the real part of that."""
        dtype = self.dtype if self.dtype.itemsize >= 4 else np.float32
        return lax.convert_element_type(value, jnp.finfo(dtype).dtype if real else dtype)

    def narrow(self, result: Array) -> Array:
        """A result rounded, once, from the working dtype to the promoted one."""
        if self.weak:
            return lax.convert_element_type_p.bind(result, new_dtype=self.dtype, weak_type=True, sharding=None)
        return lax.convert_element_type(result, self.dtype)


def check_broadcast(function: str, arrays: dict[str, Any]) -> None:
    shapes = {name: jnp.shape(array) for name, array in arrays.items()}
    try:
        jnp.broadcast_shapes(*shapes.values())
    except (TypeError, ValueError):
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ShapeError(f"{function}: the shapes do not broadcast: {listed}") from None


class ShapeError(TypeError, ValueError):
    """JAX raises one or the other for shapes that do not broadcast, depending on their ranks."""
