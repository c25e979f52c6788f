"""The Bessel functions of the second kind and of any order, and the Struve and Airy functions."""

from typing import Any

from safefuncs._validation.sampling import Draw, close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec


def by_precision(single: Draw, double: Draw) -> Draw:
    return lambda rng, info, count: (single if info.bits == 32 else double)(rng, info, count)


def of_order(name: str, n: int, regions: dict[str, Any], **options: Any) -> Spec:
    return Spec(f"{name}[n={n}]", regions, call=lambda f, x: f(n, x), **options)


RADIUS = {"everyday": uniform(0.1, 30), "small": magnitudes(1e-7, 0.1), "large": magnitudes(30, 1e12)}
DECAY = {"everyday": uniform(0.1, 30), "small": magnitudes(1e-7, 0.1), "far": uniform(30, 700), "seams": seams(1, 16)}
AIRY = {
    "everyday": uniform(-10, 10),
    "tiny": magnitudes(1e-30, 0.1, 0),
    "zero": exactly(0),
    "waves": uniform(-300, -10),
    "tail": uniform(10, 100),
    "seams": by_precision(seams(-1.75, 1, 6.4811), seams(-1.75, 1, 10.288276478)),
}
CYLINDER = {
    "everyday": (uniform(0.1, 10), uniform(0.5, 30)),
    "whole and half orders": (exactly(0, 0.5, 1, 2, 2.5), magnitudes(1e-4, 40)),
    "beside order 1": (close_to(1), magnitudes(1e-3, 30)),
    "negative order": (uniform(-12, 0), magnitudes(0.1, 60)),
    "seams": (uniform(0, 5), seams(3, 4)),
    "last modest order": (seams(10.5), uniform(5, 15)),
    "last low order": (by_precision(seams(13), seams(25)), uniform(5, 60)),
    "turning point": (uniform(95, 105), uniform(60, 150)),
    "large x": (uniform(0, 9), magnitudes(30, 1e5)),
}
STRUVE = {
    "everyday": (uniform(0.1, 10), uniform(0.5, 30)),
    "whole orders": (exactly(0, 1, 2), magnitudes(1e-6, 60)),
    "negative order": (uniform(-8, 0), magnitudes(0.1, 60)),
    "large order": (uniform(10, 60), uniform(10, 80)),
    "seam at 4": (seams(3), seams(4)),
}

SPECS = [
    *(Spec(name, {**RADIUS, "seam": seams(8)}, oscillates=True) for name in ("y0", "y1")),
    *(Spec(name, DECAY, strict=True) for name in ("k0", "k1")),
    *(Spec(name, {**RADIUS, "seams": seams(0.5, 1)}, strict=True) for name in ("k0e", "k1e")),
    of_order("jn", 7, {"everyday": uniform(-30, 30), "tiny": magnitudes(1e-9, 1, 0), "zero": exactly(0)}),
    of_order("yn", 5, {**RADIUS, "small": magnitudes(1e-9, 0.1)}),
    of_order("kn", 5, DECAY),
    of_order("spherical_yn", 3, {**RADIUS, "negative": uniform(-30, -1)}),
    of_order("spherical_in", 3, {"everyday": uniform(-30, 30), "tiny": magnitudes(1e-9, 1, 0), "far": uniform(30, 90)}),
    of_order("spherical_kn", 3, DECAY),
    *(Spec(f"airy[{name}]", AIRY, call=lambda f, x, i=i: f(x)[i]) for i, name in ((0, "Ai"), (3, "Bi'"))),
    Spec("airye[Ai]", {"everyday": uniform(0.1, 10), "wide": magnitudes(1e-4, 1e6)}, call=lambda f, x: f(x)[0]),
    Spec("jv", CYLINDER, bound=32),
    Spec("yv", CYLINDER, bound=32),
    Spec("struve", {**STRUVE, "large x": (uniform(0, 9), magnitudes(30, 1e3))}, bound=32),
    Spec("modstruve", STRUVE, bound=32),
]
