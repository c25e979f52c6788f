"""Hypergeometric functions. Each partial compiles for seconds, so test_hypergeometric.py has the higher ones."""

from safefuncs._validation.sampling import close_to, exactly, magnitudes, uniform
from safefuncs._validation.spec import Spec

UPPER, LOWER = uniform(-5, 8), uniform(0.5, 12)

SPECS = [
    Spec(
        "hyp1f1",
        {
            "everyday": (UPPER, LOWER, uniform(-20, 20)),
            "tiny": (UPPER, LOWER, magnitudes(1e-20, 0.1, 0)),
            "polynomial": (exactly(0, -1, -3, -20), LOWER, uniform(-30, 60)),
            "far left": (uniform(-5, 30), uniform(0.5, 40), magnitudes(20, 1e4, -1)),
            "negative b": (UPPER, uniform(-5, 0), uniform(-20, 20)),
        },
        order=1,
        bound=128,
    ),
    Spec(
        "hyp2f1",
        {
            "everyday": (UPPER, UPPER, LOWER, uniform(-3, 0.95)),
            "tiny": (UPPER, UPPER, LOWER, magnitudes(1e-20, 0.1, 0)),
            "whole, beside 1": (exactly(1, 0.5, -3), exactly(1, 1.5, 2), exactly(2, 3, 1), uniform(0.9, 0.999)),
            "nearly whole, far left": (close_to(1), exactly(1, 3), close_to(2), magnitudes(3, 1e4, -1)),
            "large": (uniform(1, 30), uniform(1, 30), uniform(30, 60), uniform(-9, 0.999)),
        },
        order=1,
        bound=128,
    ),
]
