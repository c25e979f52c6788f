"""The classical integrals, zeta and the polylogarithm."""

from typing import Any

from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

TINY = {"tiny": magnitudes(1e-30, 0.1, 0), "zero": exactly(0)}
DECAY = {"everyday": uniform(0.1, 30), "small": magnitudes(1e-8, 0.1), "far": uniform(30, 700)}
RIEMANN = {
    "everyday": uniform(1.5, 20),
    "beside the pole": close_to(1),
    "strip": uniform(-0.5, 0.9),
    "negative": uniform(-30, -0.5),
    "a trivial zero": close_to(-2),
    "seams": seams(-0.5, 1.5),
}


def result(label: str, index: int, regions: dict[str, Any], **options: Any) -> Spec:
    return Spec(label, regions, call=lambda f, x: f(x)[index], **options)


SPECS = [
    Spec("exp1", {**DECAY, "seam": seams(0.5)}, strict=True),
    Spec("expi", {**DECAY, "negative": uniform(-30, 0), "root": close_to(0.3725074107813666), "seams": seams(18, 40)}),
    result("sici[Si]", 0, {"everyday": uniform(-30, 30), **TINY, "large": magnitudes(30, 1e9, 0), "seam": seams(3)}),
    result("shichi[Chi]", 1, {**DECAY, "seams": seams(18, 40)}),
    result("fresnel[S]", 0, {"everyday": uniform(-8, 8), **TINY, "large": magnitudes(8, 1e3), "seam": seams(1.25)}),
    Spec(
        "spence",
        {
            "everyday": uniform(0.1, 9),
            "beside 1": close_to(1),
            "one": exactly(1),
            "wide": magnitudes(1e-9, 1e9),
            "seams": seams(0.3, 0.5, 1.5, 2),
        },
    ),
    Spec(
        "expn",
        {
            "everyday": (uniform(0, 10), uniform(0.1, 20)),
            "whole and half orders": (exactly(0, 0.5, 1, 2, 3, 40), magnitudes(1e-6, 50)),
            "beside order 2": (close_to(2), magnitudes(1e-6, 1)),
            "large order": (magnitudes(10, 1e3), magnitudes(1e-3, 50)),
            "seam": (uniform(0, 5), seams(1)),
        },
        bound=32,
    ),
    Spec(
        "zeta",
        {
            "everyday": (uniform(1.5, 20), uniform(0.1, 20)),
            "beside the pole": (close_to(1), magnitudes(0.01, 1e6)),
            "strip": (uniform(-0.5, 0.9), magnitudes(0.01, 100)),
            "negative, with a large q": (uniform(-6, 0), uniform(12, 100)),
        },
        bound=32,
    ),
    Spec("zetac", {**RIEMANN, "large": uniform(20, 100)}, bound=32),
    Spec(
        "polylog[n=3]",
        {
            "everyday": uniform(-3, 0.9),
            **TINY,
            "beside 1": close_to(1, -1),
            "large": magnitudes(3, 1e9, -1),
            "seams": seams(-2, -0.5, 0.5),
        },
        bound=32,
        call=lambda f, z: f(3, z),
    ),
    Spec(
        "fermi_dirac",
        {
            "everyday": (uniform(-0.9, 4), uniform(-8, 8)),
            "half orders": (exactly(-0.5, 0.5, 1.5), uniform(-60, 200)),
            "large order": (uniform(4, 30), uniform(-8, 60)),
        },
        bound=32,
    ),
]
