from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

POSITIVE = {
    "everyday": uniform(0.1, 20),
    "tiny": magnitudes(1e-40, 0.1),
    "near 1": close_to(1),
    "huge": magnitudes(20, 1e300),
}
SMALL = {"zero": exactly(0), "tiny": magnitudes(1e-30, 1, 0)}
LINE = {"everyday": uniform(-8, 8), **SMALL, "tails": uniform(-80, 80)}
UNIT = {"everyday": uniform(-0.9, 0.9), **SMALL, "near -1": close_to(-1, 1), "near 1": close_to(1, -1)}
TURNS = {"everyday": uniform(-8, 8), **SMALL, "large": magnitudes(8, 1e30, 0), "seams": seams(0.25, -0.75, 1)}
PLANE = {
    "everyday": (uniform(0.5, 8), uniform(-8, 8)),
    "left half": (uniform(-8, -0.5), uniform(-8, 8)),
    "tiny": (magnitudes(1e-37, 1e-10, 0),) * 2,
    "huge": (magnitudes(1e10, 1e38, 0),) * 2,
    "any ratio": (magnitudes(1e-30, 1e30, 0),) * 2,
}

SPECS = [
    Spec("sqrt", POSITIVE, strict=True, typical=True),
    Spec("cbrt", {**POSITIVE, "negative": uniform(-20, -0.1)}, strict=True),
    Spec("reciprocal", {**POSITIVE, "negative": uniform(-20, -0.1)}, strict=True),
    Spec("log", POSITIVE, strict=True),
    Spec("log2", POSITIVE, strict=True),
    Spec("log10", POSITIVE, strict=True),
    Spec(
        "log1p",
        {"everyday": uniform(-0.9, 5), **SMALL, "near -1": close_to(-1, 1), "huge": magnitudes(5, 1e300)},
        strict=True,
    ),
    Spec("exp", LINE, strict=True),
    Spec("exp2", {**LINE, "seams": seams(-0.5, 1.5), "range": uniform(-1030, 1030)}, strict=True),
    Spec("sinh", {**LINE, "near overflow": exactly(89.4, -710.4)}, strict=True),
    Spec("cosh", {**LINE, "near overflow": exactly(-89.4, 710.4)}, strict=True),
    Spec("expm1", LINE, strict=True),
    Spec("tanh", {**LINE, "seams": seams(0.17328679513998632, -0.5198603854199589)}, strict=True),
    Spec("arcsin", UNIT, strict=True),
    Spec("arccos", UNIT, strict=True),
    Spec("arctanh", UNIT, strict=True),
    Spec("arcsinh", {**LINE, "huge": magnitudes(80, 1e300, 0), "seams": seams(-(2**30))}, strict=True),
    Spec(
        "arccosh",
        {"everyday": uniform(1.1, 20), "near 1": close_to(1, 1), "huge": magnitudes(20, 1e300), "seams": seams(2**30)},
        strict=True,
    ),
    Spec("sinpi", {**TURNS, "zeros": close_to(-3)}, strict=True, oscillates=True),
    Spec("cospi", {**TURNS, "zeros": close_to(2.5)}, strict=True, oscillates=True),
    Spec("hypot", PLANE, strict=True),
    Spec("arctan2", PLANE, strict=True),
    Spec("divide_no_nan", {**PLANE, "everyday": (uniform(-8, 8), uniform(0.5, 8))}, 2, strict=True),
    Spec(
        "power",
        {
            "everyday": (uniform(0.1, 20), uniform(-3, 3)),
            "whole exponent": (magnitudes(1e-30, 1e30), exactly(0, 1, 2, 3, -1)),
            "tiny exponent": (magnitudes(1e-30, 1e30), magnitudes(1e-20, 1, 0)),
            "near 1": (close_to(1), uniform(-200, 200)),
        },
        strict=True,
    ),
]
