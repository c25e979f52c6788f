"""The declaration of a function: its regions and its error bound."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from typing import Any

import numpy as np

from safefuncs._core.elementwise import DECLARED
from safefuncs._definitions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs._validation.sampling import Draw

JAX_NAMESPACES = ("scipy.special", "nn", "numpy", "numpy.linalg")
STRICT_BOUND = 4


@dataclass(frozen=True)
class Spec:
    """One function of real arguments, elementwise once `call` has fixed any others.

    Attributes:
        label: the function's path under `safefuncs`, then an optional [variant].
        regions: for each named region, a draw for each argument. The first is the everyday range, inside
            which the function must be smooth, and is where it is timed and composed.
        order: the highest derivative order that is checked.
        bound: the error allowed at order k is bound * (k + 1) units.
        strict: the value is held to 4 eps, however ill-conditioned it is.
        call: applies the function, or another library's, to the real arguments, and picks one of its results.
        valid: rejects drawn points that lie outside the domain.
        oscillates: the error is also held to the amplitude, where rounding a large argument would excuse any.
        may_overflow: from order 3 on, where one partial overflows, those of its order may be infinite or NaN.
        complex_valued: `call` gives a complex result, whose error is measured by modulus.
        typical: whether the tests run their costliest checks on this function by default.
        formula: what `call` gives, in mpmath, if `call` cannot be applied to the function's definition.
    """

    label: str
    regions: Mapping[str, Draw | tuple[Draw, ...]]
    order: int = 4
    bound: int = 8
    strict: bool = False
    call: Callable[..., Any] = lambda f, *args: f(*args)
    valid: Callable[..., Any] = lambda *args: True
    oscillates: bool = False
    may_overflow: bool = False
    complex_valued: bool = False
    typical: bool = False
    formula: Callable[..., Any] | None = None

    @property
    def name(self) -> str:
        return self.label.split("[")[0]

    @property
    def arity(self) -> int:
        draws = next(iter(self.regions.values()))
        return len(draws) if isinstance(draws, tuple) else 1

    @cached_property
    def reference(self) -> Callable[..., Any]:
        """The function of the real arguments in mpmath."""
        if self.formula:
            return self.formula
        declared = DECLARED[self.find("safefuncs")]

        def definition(*args: Any) -> Any:
            named = zip(declared.names, declared.all_arguments(args, {}))
            return DEFINITIONS[declared.name](
                *(x if name in declared.parameters else mp.convert(x) for name, x in named)
            )

        return partial(self.call, definition)

    def limit(self, order: int) -> int:
        return STRICT_BOUND if self.strict and order == 0 else self.bound * (order + 1)

    def function(self, library: str = "safefuncs") -> Any:
        """The function of the real arguments in "safefuncs", "jax" or "scipy"; None if it has none."""
        found = self.find(library)
        return found and (lambda *args: self.call(found, *args))

    def find(self, library: str) -> Any:
        if "." in self.name:
            paths = [f"{library}.{self.name}".replace("scipy.scipy", "scipy")]
        else:
            homes = {"jax": [f"jax.{home}" for home in JAX_NAMESPACES], "scipy": ["scipy.special", "numpy"]}
            paths = [f"{home}.{self.name}" for home in homes.get(library, [library])]
        return next(filter(None, map(_resolve, paths)), None)

    def points(self, region: str, dtype: str, count: int, seed: int = 0) -> np.ndarray:
        """About `count` points of a region, one to a row."""
        rng = np.random.default_rng([seed, zlib.crc32(f"{self.label} {region}".encode())])
        draws = self.regions[region]
        for _ in range(100):
            columns = [draw(rng, np.finfo(dtype), count) for draw in (draws if isinstance(draws, tuple) else [draws])]
            length = max(map(len, columns))
            rows = np.stack([np.resize(column, length) for column in columns], axis=1).astype(dtype)
            rows = rows[[bool(self.valid(*row)) for row in rows.tolist()]]
            if len(rows):
                return rows
        raise ValueError(f"{self.label}: region {region!r} has no valid point")

    def everyday(self, dtype: str, count: int) -> list[np.ndarray]:
        """Exactly `count` values of each argument, from the first region."""
        rows = self.points(next(iter(self.regions)), dtype, min(4 * count, 4096))
        return [np.resize(column, count) for column in rows.T]


def _resolve(path: str) -> Any:
    found = import_module(path.split(".")[0])
    for part in path.split(".")[1:]:
        if part in ("scipy", "special", "stats"):  # subpackages that their parents do not import
            import_module(f"{found.__name__}.{part}")
        found = getattr(found, part, None)  # type: ignore[assignment]
    return found
