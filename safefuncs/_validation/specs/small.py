"""Counting functions, robust losses, and other short formulas."""

from safefuncs._validation.sampling import exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

SPECS = [
    Spec("factorial", {"everyday": uniform(0.1, 20), "small": magnitudes(1e-20, 0.1), "whole": exactly(1, 2, 10, 30)}),
    Spec(
        "owens_t",
        {
            "everyday": (uniform(-4, 4), uniform(-3, 3)),
            "tail": (uniform(4, 12), magnitudes(1e-6, 100, 0)),
            "small h": (magnitudes(1e-6, 0.1, 0), magnitudes(1e-3, 1e3, 0)),
            "seam": (uniform(-4, 4), seams(1)),
        },
        bound=32,
    ),
    Spec(
        "pseudo_huber",
        {"everyday": (uniform(0.1, 3), uniform(-9, 9)), "wide": (magnitudes(1e-6, 1e6), magnitudes(1e-6, 1e6, 0))},
    ),
]
