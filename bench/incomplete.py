"""gammainc and betainc with scalar parameters, beside JAX, SciPy and chebax: python -m bench.incomplete

That is the case chebax is built for. It is an optional peer: pip install chebax.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import jax
import jax.scipy.special
import numpy as np
import scipy.special

import safefuncs as sf
from bench.report import DTYPES
from bench.timing import machine, race

GAMMA = [(0.5, 10), (3.5, 30), (60.0, 120), (1e4, 2e4)]  # with the reach of x, from 0
SHAPES = [(2.5, 4.0), (40.0, 70.0), (0.5, 3.0), (3.0, 0.2)]
CASES = [*(("gammainc", (a,), reach) for a, reach in GAMMA), *(("betainc", shapes, 1) for shapes in SHAPES)]


def rivals(name: str) -> dict[str, Callable[..., Any]]:
    found = {"safefuncs": getattr(sf, name), "JAX": getattr(jax.scipy.special, name)}
    if find_spec("chebax"):
        found["chebax"] = getattr(import_module("chebax"), f"{name}_fn")
    return {library: jax.jit(f) for library, f in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1 << 20, help="elements in each timed call")
    size = parser.parse_args().size
    print(f"{machine()}; ns for each element, with traced scalar parameters")
    for dtype in DTYPES:
        for name, parameters, reach in CASES:
            host_args = [*np.array(parameters, dtype), np.random.default_rng(0).uniform(0, reach, size).astype(dtype)]
            with jax.enable_x64(dtype == "float64"):
                runs = {library: partial(f, *jax.device_put(host_args)) for library, f in rivals(name).items()}
                jax.block_until_ready([run() for run in runs.values()])
                times = race(runs | {"SciPy": partial(getattr(scipy.special, name), *host_args)})
            listed = ", ".join(f"{library} {seconds / size * 1e9:.1f}" for library, seconds in times.items())
            print(f"{name}{(*parameters, 'x')} {dtype}: {listed}".replace("'", ""), flush=True)


if __name__ == "__main__":
    main()
