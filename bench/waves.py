"""Bessel functions beside SciPy and, at a scalar order, chebax: python -m bench.waves

Values in float64. Pin the process to one core for a fair race with SciPy.
chebax is an optional peer: pip install chebax.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import jax
import numpy as np
import scipy.special

import safefuncs as sf
from bench.timing import machine, race

SIZE = 1 << 16
IN_CHEBAX = {"jv": "besselj", "yv": "bessely"}


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    print(f"{machine()}; ns for each element")
    rng = np.random.default_rng(0)
    x, orders = rng.uniform(0.1, 30, SIZE), rng.uniform(0, 10, SIZE)
    z = x + 1j * rng.uniform(-5, 5, SIZE)
    cases: dict[str, tuple[str, tuple[Any, ...]]] = {
        **{f"{name}(2.5, x)": (name, (np.float64(2.5), x)) for name in IN_CHEBAX},
        **{f"{name}(v, x)": (name, (orders, x)) for name in ("jv", "yv", "struve")},
        **{f"{name}(v, z)": (name, (orders, z)) for name in ("jv", "kv")},
        "airy(x)": ("airy", (x - 20,)),
        "airy(z)": ("airy", (z - 20,)),
    }
    for label, (name, args) in cases.items():
        placed = jax.device_put(args)
        runs: dict[str, Callable[[], Any]] = {"safefuncs": partial(getattr(sf, name), *placed)}
        if np.ndim(args[0]) == 0 and find_spec("chebax"):
            runs["chebax"] = partial(
                jax.jit(getattr(import_module("chebax"), IN_CHEBAX[name])(float(args[0]))), placed[1]
            )
        jax.block_until_ready([run() for run in runs.values()])
        times = race(runs | {"SciPy": partial(getattr(scipy.special, name), *args)})
        print(
            f"{label}: " + ", ".join(f"{who} {seconds / SIZE * 1e9:.0f}" for who, seconds in times.items()), flush=True
        )


if __name__ == "__main__":
    main()
