"""Elliptic, hypergeometric and harmonic functions beside JAX and other libraries: python -m bench.peers

The other libraries are optional: pip install chebax e3nn-jax jaxellip.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import jax
import jax.scipy.special
import numpy as np

import safefuncs as sf
from bench.timing import machine, race

SIZE = 50_000

Case = tuple[str, Callable[..., Any], str, Callable[[Any], Callable[..., Any]], tuple[Any, ...]]


def _force(f: Callable[..., Any]) -> Callable[..., Any]:
    return jax.grad(lambda v: (f(v) ** 3).sum())


def _cases(dtype: str) -> Iterator[Case]:
    """A label, our function, the peer's module, its function given that module, and the arguments."""
    rng = np.random.default_rng(0)

    def drawn(low: float, high: float, *shape: int) -> np.ndarray:
        return rng.uniform(low, high, (SIZE, *shape)).astype(dtype)

    yield "ellipk(m)", sf.ellipk, "jaxellip", lambda peer: peer.ellipk, (drawn(0, 0.99),)
    yield (
        "hyp1f1(1.5, 3.5, x)",
        partial(sf.hyp1f1, 1.5, 3.5),
        "chebax",
        lambda peer: peer.hyp1f1(1.5, 3.5),
        (drawn(0, 30),),
    )
    for l_max in (2, 4, 8, 16):
        ours, vectors = partial(sf.solid_harmonics, l_max), (drawn(-1, 1, 3),)

        def theirs(peer: Any, l_max: int = l_max) -> Callable[..., Any]:
            return lambda v: peer.spherical_harmonics(peer.s2_irreps(l_max), v, False, "integral").array

        yield f"solid_harmonics({l_max}, v)", ours, "e3nn_jax", theirs, vectors
        yield "its gradient", _force(ours), "e3nn_jax", lambda peer, of=theirs: _force(of(peer)), vectors  # type: ignore[misc]
    in_jax = {
        "hyp1f1": (drawn(0.1, 8), drawn(0.5, 12), drawn(-20, 20)),
        "hyp2f1": (drawn(0.1, 8), drawn(0.1, 8), drawn(0.5, 12), drawn(-0.9, 0.9)),
        "owens_t": (drawn(-4, 4), drawn(-3, 3)),
        "factorial": (drawn(0, 30),),
    }
    for name, args in in_jax.items():
        yield name, getattr(sf, name), "jax.scipy.special", partial(lambda name, peer: getattr(peer, name), name), args
    degrees = rng.integers(0, 9, SIZE, "int32")
    angles = degrees, (degrees * rng.uniform(-1, 1, SIZE)).astype("int32"), drawn(0, 3), drawn(0, 6)
    yield (
        "sph_harm_y",
        partial(sf.sph_harm_y, n_max=8),
        "jax.scipy.special",
        lambda peer: partial(peer.sph_harm_y, n_max=8),
        angles,
    )


def main() -> None:
    print(f"{machine()}; ns for each element")
    for dtype in ("float32", "float64"):
        with jax.enable_x64(dtype == "float64"):
            for label, ours, module, theirs, args in _cases(dtype):
                if not find_spec(module):
                    continue
                functions = {"safefuncs": ours, module: theirs(import_module(module))}
                runs = {who: partial(jax.jit(f), *jax.device_put(args)) for who, f in functions.items()}
                jax.block_until_ready([run() for run in runs.values()])
                times = ", ".join(f"{who} {seconds / SIZE * 1e9:.1f}" for who, seconds in race(runs).items())
                print(f"{dtype} {label}: {times}", flush=True)


if __name__ == "__main__":
    main()
