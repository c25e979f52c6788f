"""A reduction is declared on a short vector, made by stacking its real arguments on a last axis."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from safefuncs._definitions.logspace import logaddexp
from safefuncs._definitions.precision import mp
from safefuncs._validation.sampling import close_to, exactly, magnitudes, uniform
from safefuncs._validation.spec import Spec

LOGITS = {
    "everyday": (uniform(-8, 8), uniform(-8, 8)),
    "tie": (exactly(0, 3), exactly(0, 3)),
    "beside a tie": (magnitudes(1e-20, 0.1, 0), magnitudes(1e-20, 0.1, 0)),
    "dominant": (exactly(0), uniform(-80, -1)),
    "seam": (exactly(0), close_to(-2.0794415416798357)),  # a sum of 9/8
    "offset": (uniform(990, 1010), uniform(990, 1010)),
}
VECTORS = {
    "everyday": (uniform(0.5, 8), uniform(-8, -0.5)),
    "dominant": (uniform(1, 8), magnitudes(1e-12, 1, 0)),
    "huge": (magnitudes(1e15, 1e300, 0), magnitudes(1e15, 1e300, 0)),
    "tiny": (magnitudes(1e-16, 1e-10, 0), magnitudes(1e-16, 1e-10, 0)),
}
WEIGHTED = {
    "everyday": (uniform(-8, 8), uniform(0.1, 4)),
    "zero weight": (uniform(-8, 8), exactly(0)),
    "dominant": (uniform(-80, -1), uniform(0.1, 4)),
    "small weight": (uniform(-1, 4), magnitudes(1e-12, 1e-2)),
    "extreme weight": (uniform(-80, 0), magnitudes(1e-30, 1e30)),
}


class NeuralSpec(Spec):
    """A function that follows `jax.nn`, where `jax.scipy.special` has another of the same name."""

    def find(self, library: str) -> Any:
        return getattr(jax.nn, self.name) if library == "jax" else super().find(library)


def vector(*components: Any) -> Any:
    ones = [jnp.ones_like(component) for component in components]
    return jnp.stack([1.0 * component * ones[0] * ones[1] for component in components], axis=-1)


def along(pick: Any = ..., **options: Any) -> Callable[..., Any]:
    return lambda f, x, y: f(vector(x, y), axis=-1, **options)[pick]


def weighted(f: Callable[..., Any], a: Any, b: Any) -> Any:
    ones = jnp.ones_like(a) * jnp.ones_like(b)
    return f(vector(a, 0 * ones), axis=-1, b=vector(b, ones))


def deviation(x: Any, y: Any) -> Any:
    """Of x, y and 0."""
    return mp.sqrt(2 * (x * x - x * y + y * y)) / 3


FIRST, LAST = (..., 0), (..., -1)

SPECS = [
    Spec("logaddexp", LOGITS),
    Spec("logaddexp2", LOGITS),
    Spec(
        "logmeanexp",
        LOGITS,
        call=along(),
        formula=lambda x, y: max(x, y) + mp.log1p(mp.expm1(-abs(x - y)) / 2),
    ),
    Spec(
        "standardize",
        {"everyday": VECTORS["everyday"], "large": (magnitudes(1e3, 1e4), magnitudes(1e3, 1e4, -1))},
        call=lambda f, x, y: f(vector(x, y, jnp.zeros_like(x)), epsilon=0.25)[FIRST],
        formula=lambda x, y: (2 * x - y) / 3 / mp.hypot(deviation(x, y), 0.5),
    ),
    Spec(
        "standardize[two]",
        {"everyday": VECTORS["everyday"], "large": (magnitudes(1e3, 1e6), magnitudes(1e3, 1e6, -1))},
        call=lambda f, x, y: f(vector(x, y), epsilon=0.25)[FIRST],
        formula=lambda x, y: (x - y) / mp.hypot(x - y, 1),
    ),
    Spec("logsumexp", LOGITS, call=along(), typical=True, formula=logaddexp),
    Spec("logsumexp[weights]", WEIGHTED, call=weighted, formula=lambda a, b: mp.log1p(b * mp.exp(a))),
    Spec("logcumsumexp", LOGITS, call=along(LAST), formula=logaddexp),
    NeuralSpec("softmax", LOGITS, call=along(FIRST), formula=lambda x, y: mp.sigmoid(x - y)),
    NeuralSpec("log_softmax", LOGITS, call=along(FIRST), formula=lambda x, y: -mp.log1p(mp.exp(y - x))),
    Spec("norm", VECTORS, strict=True, may_overflow=True, call=along(), formula=mp.hypot),
    Spec(
        "vector_norm[ord=3]",
        VECTORS,
        may_overflow=True,
        call=along(ord=3),
        formula=lambda x, y: mp.cbrt(abs(x) ** 3 + abs(y) ** 3),
    ),
    Spec(
        "normalize", VECTORS, strict=True, may_overflow=True, call=along(FIRST), formula=lambda x, y: x / mp.hypot(x, y)
    ),
    Spec(
        "std",
        VECTORS,
        strict=True,
        may_overflow=True,
        call=lambda f, x, y: f(vector(x, y, jnp.zeros_like(x)), axis=-1),
        formula=deviation,
    ),
]
