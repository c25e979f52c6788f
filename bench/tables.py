"""What a run-time table saves beside a scalar parameter: python -m bench.tables"""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

import safefuncs as sf
from bench.report import DTYPES
from bench.timing import compile_timed, machine, race

SIZE = 1 << 20
PARAMETER = 2.3
FUNCTIONS: dict[str, tuple[Callable[..., Array], float]] = {  # with the reach of the last argument, from 0
    "matern": (sf.matern, 16),
    "kv": (sf.kv, 30),
    "ive": (sf.ive, 30),
    "gammainc": (sf.gammainc, 30),
    "betainc": (lambda a, x: sf.betainc(a, 4, x), 1),
    "gammaincinv": (sf.gammaincinv, 1),
    "betaincinv": (lambda a, x: sf.betaincinv(a, 4, x), 1),
}


def closed_matern(_: Array, r2: Array) -> Array:
    z = jnp.sqrt(5 * r2)
    return (1 + z + z * z / 3) * jnp.exp(-z)


def with_gradient(f: Callable[..., Array], parameter: Array, x: Array) -> tuple[Array, ...]:
    value, pull_back = jax.vjp(f, parameter, x)
    return value, *pull_back(value)


def compared(f: Callable[..., Array], x: Array, closed: Callable[..., Array] | None, gradient: bool) -> str:
    scalar = jnp.asarray(PARAMETER, x.dtype)
    cases = {"scalar": (f, scalar), "array": (f, jnp.full_like(x, PARAMETER))}
    cases |= {"closed form": (closed, scalar)} if closed else {}
    runs, builds = {}, {}
    for name, (g, parameter) in cases.items():
        compiled, builds[name] = compile_timed(partial(with_gradient, g) if gradient else g, parameter, x)
        runs[name] = partial(compiled, parameter, x)
    return ", ".join(
        f"{name} {seconds / SIZE * 1e9:.1f} ({builds[name]:.1f} s)" for name, seconds in race(runs).items()
    )


def main() -> None:
    print(f"{machine()}; ns for each element, and the build")
    for dtype in DTYPES:
        for name, (f, reach) in FUNCTIONS.items():
            with jax.enable_x64(dtype == "float64"):
                x = jnp.asarray(np.random.default_rng(0).uniform(0, reach, SIZE), dtype)
                for gradient in (False, True):
                    times = compared(f, x, closed_matern if name == "matern" else None, gradient)
                    print(f"{name} {dtype}{' with its gradient' * gradient}: {times}", flush=True)


if __name__ == "__main__":
    main()
