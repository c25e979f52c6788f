"""What the shape of an array does to the time for each element: python -m bench.layouts"""

from collections.abc import Callable
from functools import partial
from math import prod

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

import safefuncs as sf
from bench.timing import compile_timed, machine, race

SHAPES = [(2**19,), (2**19 + 1,), (2**19 // 3, 3)]
FUNCTIONS: dict[str, Callable[..., Array]] = {
    "gammainc": sf.gammainc,
    "betainc": lambda a, x: sf.betainc(a, a + 1, x / 5),
    "gammaincinv": lambda a, x: sf.gammaincinv(a, x / 5),
    "beta": sf.beta,
    "airy": lambda _, x: sf.airy(x)[0],
    "boxcox": sf.boxcox,
    "JAX's softplus": lambda _, x: jax.nn.softplus(x),
}


def main() -> None:
    print(f"{machine()}; ns for each float32 element, and the build")
    rng = np.random.default_rng(0)
    for name, f in FUNCTIONS.items():
        runs, builds = {}, []
        for shape in SHAPES:
            args = [jnp.asarray(column, "float32") for column in rng.uniform(0.1, 5, (2, *shape))]
            compiled, build = compile_timed(f, *args)
            runs[str(shape)] = partial(compiled, *args)
            builds.append(build)
        found = zip(SHAPES, race(runs, budget=1).values(), builds)
        print(
            f"{name}:", ", ".join(f"{shape} {t / prod(shape) * 1e9:.1f} ({build:.2f} s)" for shape, t, build in found)
        )


if __name__ == "__main__":
    main()
