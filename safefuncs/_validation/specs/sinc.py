from math import pi

from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

SPECS = [
    Spec(
        "sinc",
        {
            "everyday": uniform(-8, 8),
            "zero": exactly(0),
            "tiny": magnitudes(1e-30, 1, 0),
            "zeros": close_to(-3),
            "large": magnitudes(8, 1e30, 0),
            "seams": seams(0.25, 0.5, -1.5, *(k / pi for k in range(2, 10))),
        },
        order=8,
        strict=True,
        oscillates=True,
        typical=True,
    ),
    Spec(
        "multiply_no_nan",
        {"everyday": (uniform(-8, 8), uniform(-8, 8)), "zero": (exactly(0, 2, 0), exactly(3, 0, 0))},
        strict=True,
        typical=True,
    ),
]
