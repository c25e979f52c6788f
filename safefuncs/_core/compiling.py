"""Compiling and tracing whatever JAX's flags say."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

import jax
import jax.numpy as jnp
from jax import Array, lax

F = TypeVar("F", bound=Callable[..., Any])

_UPGRADES = ("jax_remat3", "jax_scan3", "jax_custom_jvp3", "jax_custom_vjp3")


def always_jit(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiled even under `jax.disable_jit`, as a primitive is, so that `debug_nans` sees no unused region."""
    jitted = jax.jit(function, **options)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with jax.disable_jit(False):
            return jitted(*args, **kwargs)

    return call


def inlined(kernel: F) -> F:
    """Traced twice as fast, without the `jit` that `jnp` puts around each operation. It would unroll a loop."""

    @wraps(kernel)
    def call(*args: Any, **kwargs: Any) -> Any:
        with jax.disable_jit():
            return kernel(*args, **kwargs)

    return cast(F, call)


@contextmanager
def open_primitives() -> Iterator[None]:
    """Trace checkpoints, scans and custom rules as primitives with a jaxpr. JAX's upgrade flags make them opaque."""
    with ExitStack() as stack:
        for flag in _UPGRADES:
            if getattr(jax.config, flag, False):
                stack.enter_context(jax.config._value_holders[flag](False))  # type: ignore[operator]
        yield


def stored(x: Array) -> Array:
    """x, worked out once. XLA would repeat the work in each use, and a row's work for each of its elements."""
    if jax.__version_info__ < (0, 12, 1) and x.dtype.kind == "f":  # it drops a barrier too soon, but stores a quotient
        return x / jnp.where(jnp.isnan(x), x, 1)
    return lax.optimization_barrier(x)
