from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

LINE = {
    "everyday": uniform(-8, 8),
    "zero": exactly(0),
    "tiny": magnitudes(1e-30, 1, 0),
    "tails": uniform(-100, 100),
    "far": uniform(-750, 750),
}
HALF_LINE = {
    "everyday": uniform(0.01, 8),
    "tiny": magnitudes(1e-300, 0.01),
    "tail": magnitudes(8, 750),
    "seam": seams(0.7),
}
UNIT = {"everyday": uniform(0.001, 0.999), "tiny": magnitudes(1e-300, 0.001), "one": close_to(1, -1)}
QUADRANT = {
    "everyday": (uniform(0.1, 20), uniform(0.1, 20)),
    "close": (close_to(3), close_to(3)),
    "wide": (magnitudes(1e-30, 1e30), magnitudes(1e-30, 1e30)),
    "seams": (seams(1.5, 3, 6), exactly(3)),
}


SPECS = [
    Spec("expit", {**LINE, "seams": seams(-0.7, 0.7)}, order=8, strict=True, typical=True),
    Spec("logit", {**UNIT, "half": close_to(0.5), "seams": seams(1 / 3, 2 / 3)}, strict=True),
    Spec("softplus", LINE, strict=True),
    Spec("log_sigmoid", LINE, strict=True),
    Spec("silu", {**LINE, "seam": seams(-80), "underflow": uniform(-92, -86)}, strict=True),
    Spec("logcosh", {**LINE, "seams": seams(-1, 0.35, 1)}, strict=True),
    Spec("log1mexp", HALF_LINE, strict=True),
    Spec("softplus_inverse", HALF_LINE),
    Spec(
        "logdiffexp",
        {
            "everyday": (uniform(0.1, 8), uniform(-8, 0)),
            "close": (close_to(3, 1), close_to(3, -1)),
            "apart": (uniform(0, 50), uniform(-50, 0)),
            "seam": (seams(0.7), exactly(0)),
        },
    ),
    Spec(
        "xlogy",
        {
            "everyday": (uniform(-8, 8), uniform(0.1, 20)),
            "zero": (exactly(0), magnitudes(1e-6, 1e6)),
            "one": (uniform(-8, 8), close_to(1)),
            "wide": (magnitudes(1e-30, 1e30, 0), magnitudes(1e-30, 1e30)),
        },
        strict=True,
    ),
    Spec(
        "xlog1py",
        {
            "everyday": (uniform(-8, 8), uniform(-0.9, 5)),
            "tiny": (uniform(-8, 8), magnitudes(1e-30, 0.1, 0)),
            "edge": (uniform(-8, 8), close_to(-1, 1)),
            "wide": (magnitudes(1e-30, 1e30, 0), magnitudes(1, 1e30)),
        },
        strict=True,
    ),
    Spec("entr", {**UNIT, "large": magnitudes(1, 1e30)}, strict=True),
    Spec("rel_entr", QUADRANT, strict=True),
    Spec("kl_div", QUADRANT),
]
