from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

PLANE = {
    "everyday": (uniform(2, 9), uniform(2, 9)),
    "spread": (magnitudes(0.01, 100), magnitudes(0.01, 200)),
    "small": (magnitudes(1e-12, 1), magnitudes(1e-12, 4)),
    "integers": (exactly(1, 2, 3, 0.5, 10), uniform(0.1, 12)),
    "beside one": (close_to(1), magnitudes(1e-3, 10)),
    "below a small shape": (uniform(0.75, 1), uniform(0.7, 0.9)),
    "large": (uniform(950, 1050), uniform(850, 1150)),
    "huge, near the mean": (uniform(0.999e6, 1.001e6), uniform(0.994e6, 1.006e6)),
    "far": (magnitudes(1, 1e6), magnitudes(1e-20, 1e12)),
    "series seams": (exactly(0.25, 1, 1.25), seams(0.0625, 0.75, 1.5, 1.7)),
    "central seams": (exactly(100), seams(81.5, 83, 117, 118.5)),
}
QUANTILES = {
    "everyday": (uniform(2, 9), uniform(0.1, 0.9)),
    "small": (magnitudes(0.02, 1), uniform(0.05, 0.95)),
    "central small": (uniform(0.75, 1), uniform(0.35, 0.65)),
    "tail as small as the shape": (uniform(1e-3, 1.1e-3), uniform(1e-4, 7e-4)),
    "tails": (magnitudes(0.5, 300), magnitudes(1e-30, 0.1)),
    "near one": (exactly(1, 2, 30), close_to(1, -1)),
    "large": (uniform(500, 2000), uniform(0, 1)),
}


SPECS = [
    Spec("gammainc", PLANE, bound=32),
    Spec("gammaincc", PLANE, bound=32),
    Spec("log_gammainc", PLANE, bound=32),
    Spec("log_gammaincc", PLANE, bound=32),
    Spec("gammaincinv", QUANTILES, bound=32),
    Spec("gammainccinv", QUANTILES, bound=32),
]
