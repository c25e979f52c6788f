"""Degrees and orders as arguments: one integer is static, and an array needs a static bound, `n_max`."""

from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.core import Tracer

from safefuncs._core.arguments import array_like, static_integer
from safefuncs._core.elementwise import elementwise

HIGHEST_DEGREE = 10**6

Degree = Any  # an int, or an array of floats


def degree(function: str, argument: str, value: Any) -> Degree:
    """One concrete whole number becomes a static int."""
    value = array_like(function, argument, value)
    if isinstance(value, Tracer) or np.iscomplexobj(value):
        return value
    numbers = np.asarray(value, float)
    if np.any((abs(numbers) > HIGHEST_DEGREE) & np.isfinite(numbers)):
        raise ValueError(f"{function}: {argument} must be at most {HIGHEST_DEGREE} in size")
    if numbers.ndim == 0 and float(numbers).is_integer():
        return int(numbers)
    return value if hasattr(value, "dtype") else numbers


def bound(function: str, argument: str, value: Any) -> int | None:
    return None if value is None else static_integer(0, HIGHEST_DEGREE)(function, argument, value)


def with_bound(name: str, function: str, arguments: dict[str, Any], fractional: bool = True) -> tuple[Any, ...]:
    """The arguments, with the bound of a concrete array of degrees. It stays None for degrees that may not be whole."""
    n, n_max = degree(function, name, arguments[name]), bound(function, "n_max", arguments["n_max"])
    if isinstance(n, Tracer):
        if n_max is None and not (fractional and jnp.issubdtype(n.dtype, jnp.floating)):
            raise TypeError(f"{function}: {name} is traced, so n_max must give a static bound on it")
    elif not np.iscomplexobj(n):
        sizes = abs(np.asarray(n, float))
        sizes = sizes[np.isfinite(sizes)]
        if n_max is not None and isinstance(n, int) and n > n_max:
            raise ValueError(f"{function}: {name} is {n}, which is over n_max = {n_max}")
        if fractional and np.any(sizes % 1):
            n_max = None
        elif n_max is None:
            n_max = int(sizes.max(initial=0))
    return tuple({**arguments, "n_max": n_max}.values())


def of_degree(name: str = "n", *, real: tuple[str, ...] = (), fractional: bool = True, **options: Any) -> Any:
    """`elementwise`, for a function of a degree that takes `n_max`. A `label` names it in errors."""
    checks = {name: degree, "n_max": bound, **options.pop("checks", {})}
    complete = partial(with_bound, name, fractional=fractional)
    label = options.pop("label", None)
    return elementwise(checks=checks, real=[name, *real], complete=complete, name=label, highest=16, **options)


def choose(condition: Array | bool, chosen: Degree, otherwise: Degree) -> Degree:
    """`jnp.where`, which keeps a static degree static."""
    return (
        (chosen if condition else otherwise) if isinstance(condition, bool) else jnp.where(condition, chosen, otherwise)
    )


def is_odd(n: Degree) -> Array | bool:
    return n % 2 == 1
