from typing import Any

import jax.numpy as jnp

from safefuncs._definitions.gamma import polygamma
from safefuncs._validation.sampling import close_to, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

POSITIVE = {
    "everyday": uniform(0.1, 20),
    "tiny": magnitudes(1e-300, 0.1),
    "large": magnitudes(20, 1e300),
    "seams": seams(0.75, 6),
}
NEGATIVE = {
    "everyday": uniform(-2.9, -2.1),
    "spread": uniform(-40, 0),
    "flat and near zero": uniform(-2.62, -2.6),
    "tiny": magnitudes(1e-30, 0.1, -1),
    "poles": close_to(-12),
    "large": magnitudes(40, 1e5, -1),
    "seams": seams(-0.5, -0.75, -1.5, -5, -6),
}


def off_poles(x: float) -> bool:
    return x > 0 or x % 1 != 0


def above(d: int) -> dict[str, Any]:
    edge = (d - 1) / 2
    return {"everyday": uniform(edge + 0.1, edge + 20), "edge": close_to(edge, 1), "large": magnitudes(d, 1e30)}


SPECS = [
    Spec("gammaln", {**POSITIVE, "one": close_to(1), "two": close_to(2)}, order=8, strict=True),
    Spec("gammaln[x<0]", NEGATIVE, valid=off_poles),
    Spec("loggamma", POSITIVE),
    Spec("digamma", {**POSITIVE, "root": close_to(1.4616321449683622)}, order=8, strict=True),
    Spec("digamma[x<0]", NEGATIVE, valid=off_poles),
    Spec(
        "polygamma[n=3]",
        {"everyday": uniform(0.1, 20), "wide": magnitudes(1e-6, 1e8), "negative": uniform(-30, 0)},
        call=lambda f, x: f(3, x),
    ),
    Spec(
        "polygamma[n=24]",
        {"everyday": uniform(1, 60), "wide": magnitudes(0.1, 1e4), "negative": uniform(-30, 0)},
        call=lambda f, x: f(24, x),
    ),
    Spec(
        "polygamma[array n]",
        {"everyday": uniform(0.1, 20), "wide": magnitudes(1e-20, 1e20), "negative": uniform(-30, 0)},
        call=lambda f, x: f(jnp.full_like(x, 2, dtype="int32"), x),
        formula=lambda x: polygamma(2, x),
    ),
    Spec("multigammaln[d=3]", above(3), order=8, call=lambda f, a: f(a, 3), typical=True),
    Spec("multigammaln[d=50]", above(50), call=lambda f, a: f(a, 50)),
    Spec("multidigamma", above(2), call=lambda f, a: f(a, 2)),
]
