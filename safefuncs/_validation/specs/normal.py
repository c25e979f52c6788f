from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

LINE = {"everyday": uniform(-4, 4), "zero": exactly(0), "small": magnitudes(1e-30, 1, 0), "tails": uniform(-26, 26)}


SPECS = [
    Spec("erf", {**LINE, "seams": seams(4, 6)}, strict=True),
    Spec("erfc", LINE, strict=True),
    Spec(
        "erfcx",
        {**LINE, "everyday": uniform(-2, 8), "large": magnitudes(26, 1e15), "seams": seams(1e4, 4e8)},
        order=6,
        strict=True,
    ),
    Spec(
        "dawsn",
        {**LINE, "large": magnitudes(26, 1e15, 0), "seams": seams(2.5, 3, 3.25, 3.5, 100, 1e9**0.5)},
        order=6,
        strict=True,
    ),
    Spec("ndtr", {**LINE, "tails": uniform(-38, 12)}, strict=True),
    Spec(
        "log_ndtr",
        {**LINE, "far left": magnitudes(26, 1e15, -1), "seams": seams(1.5, -1e4, -4e8, -1e9)},
        strict=True,
        typical=True,
    ),
    Spec(
        "erfinv",
        {"everyday": uniform(-0.9, 0.9), "small": magnitudes(1e-30, 1, 0), "edge": close_to(-1, 1)},
        strict=True,
    ),
    Spec(
        "erfcinv",
        {"everyday": uniform(0.1, 1.9), "small": magnitudes(1e-300, 0.1), "one": close_to(1), "two": close_to(2, -1)},
        strict=True,
    ),
    Spec(
        "ndtri",
        {
            "everyday": uniform(0.05, 0.95),
            "small": magnitudes(1e-300, 0.1),
            "median": close_to(0.5),
            "one": close_to(1, -1),
        },
        strict=True,
    ),
    Spec(
        "ndtri_exp",
        {
            "everyday": uniform(-20, -0.1),
            "small": magnitudes(1e-300, 0.1, -1),
            "median": close_to(-0.6931471805599453),
            "large": magnitudes(20, 1e30, -1),
            "seams": seams(-0.25),
        },
    ),
    Spec(
        "log_ndtr_diff",
        {
            "everyday": (uniform(-3, 0), uniform(0.1, 3)),
            "one side": (uniform(0, 4), uniform(0, 6)),
            "tails": (uniform(-60, 60), uniform(-60, 60)),
            "narrow": (close_to(-20), close_to(-20)),
            "tiny": (magnitudes(1e-10, 1, 0), magnitudes(1e-10, 1, 0)),
            "far": (magnitudes(60, 1e6), magnitudes(60, 1e6)),
            "seams": (exactly(*[-0.5] * 3, *[2.875] * 3), seams(0.5, 3.125)),
        },
        valid=lambda a, b: a < b,
    ),
    Spec("erfi", {"everyday": uniform(-5, 5), "tiny": magnitudes(1e-30, 0.1, 0), "large": uniform(5, 27)}),
    Spec(
        "voigt_profile",
        {
            "everyday": (uniform(-8, 8), uniform(0.3, 3), uniform(0.1, 3)),
            "centre": (magnitudes(1e-6, 0.1, 0), uniform(0.3, 3), magnitudes(1e-6, 3)),
            "nearly normal": (uniform(-9, 9), uniform(0.9, 1.1), magnitudes(1e-9, 0.1)),
            "nearly Cauchy": (uniform(-9, 9), magnitudes(1e-5, 0.1), uniform(0.1, 3)),
            "wings": (magnitudes(10, 1e4, 0), uniform(0.3, 3), magnitudes(1e-3, 3)),
        },
        bound=32,
    ),
]
