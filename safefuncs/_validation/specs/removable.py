from math import e, pi, sqrt
from typing import Any

from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

SMALL = {"zero": exactly(0), "tiny": magnitudes(1e-30, 1, 0)}
LINE = {"everyday": uniform(-8, 8), **SMALL, "tails": uniform(-100, 100)}
WIDE = {**LINE, "huge": magnitudes(100, 1e30, 0)}
ABOVE_MINUS_ONE = {"everyday": uniform(-0.9, 5), **SMALL, "near -1": close_to(-1, 1), "huge": magnitudes(5, 1e300)}
EXP_RANGE = {"float32 overflow": uniform(85, 95), "float64 overflow": uniform(705, 718)}
LANGEVIN_SEAMS = [(-1) ** k * 1.5 * sqrt(k + 1) for k in range(5)]
INVERSE_BOX_COX = {
    "everyday": (uniform(-0.9, 0.9), uniform(-0.9, 0.9)),
    "zero": (uniform(-3, 3), exactly(0, 0, 0)),
    "tiny": (magnitudes(1e-20, 10, 0), magnitudes(1e-20, 0.1, 0)),
    "edge": (close_to(-2, 1), exactly(0.5)),
    "huge": (magnitudes(10, 1e30), uniform(1, 5)),
    "seams": (seams(-1, 2, 3), exactly(0.5)),
}


def of_order(name: str, k: int, regions: dict[str, Any]) -> Spec:
    return Spec(f"{name}[k={k}]", regions, call=lambda f, x: f(k, x), oscillates=name == "stumpff")


def box_cox_regions(shift: int) -> dict[str, Any]:
    return {
        "everyday": (uniform(0.1 - shift, 6), uniform(-3, 3)),
        "zero": (uniform(0.1 - shift, 20), exactly(0, 0, 0)),
        "tiny": (magnitudes(1e-30, 1e30), magnitudes(1e-20, 0.1, 0)),
        "wide": (magnitudes(1e-30, 1e30), uniform(-3, 3)),
        "seams": (exactly(e - shift), seams(-1, 2, -3)),
    }


SPECS = [
    Spec("sincu", {**WIDE, "seams": seams(2, -3, 4, -5)}, strict=True, oscillates=True),
    Spec("sinhc", {**LINE, **EXP_RANGE, "seams": seams(1, -2, 3, -4, 5)}, strict=True),
    Spec(
        "exprel",
        {**LINE, **EXP_RANGE, "far left": magnitudes(100, 1e30, -1), "seams": seams(1, -1, -2, 3, -4, 5, -6)},
        order=6,
        strict=True,
        typical=True,
    ),
    of_order("phi", 3, {**LINE, **EXP_RANGE, "seams": seams(3, -3, -5, 7, -9, 11)}),
    of_order(
        "stumpff",
        2,
        {
            **LINE,
            "large": magnitudes(100, 1e5, 0),
            "double zero": close_to(4 * pi**2),
            "seams": seams(4, -4, 7.633, -16.102, 22.765, -60.393, 44.89, -142.803, 73.577, -274.821),
        },
    ),
    Spec(
        "inv_exprel",
        {**LINE, **EXP_RANGE, "far left": magnitudes(100, 1e30, -1), "seams": seams(*(2 * x for x in LANGEVIN_SEAMS))},
        strict=True,
    ),
    Spec("langevin", {**WIDE, "seams": seams(*LANGEVIN_SEAMS)}, strict=True),
    Spec("log1prel", {**ABOVE_MINUS_ONE, "seams": seams(-0.5, 1, 1.5, 2, 2.5)}, strict=True),
    Spec("log1pmx", {**ABOVE_MINUS_ONE, "seams": seams(-2 / 3, 2)}, strict=True),
    Spec("cosm1", {**WIDE, "zeros": close_to(2 * pi)}, strict=True, oscillates=True),
    Spec("atanc", {**WIDE, "seams": seams(*(sqrt(k) for k in range(1, 5)))}, strict=True),
    Spec(
        "arccos_sq",
        {
            "everyday": uniform(-0.9, 3),
            "one": exactly(1),
            "near 1": close_to(1),
            "near -1": close_to(-1, 1),
            "huge": magnitudes(3, 1e300),
            "zero": magnitudes(1e-10, 0.1, 0),
            "seams": seams(3, 4, 5, 6),
        },
    ),
    Spec("boxcox", box_cox_regions(0)),
    Spec("boxcox1p", box_cox_regions(1)),
    Spec("inv_boxcox", INVERSE_BOX_COX, 2, valid=lambda y, p: p * y > -1),
    Spec("inv_boxcox1p", INVERSE_BOX_COX, 2, valid=lambda y, p: p * y > -1),
]
