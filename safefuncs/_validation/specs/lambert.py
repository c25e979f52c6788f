from math import e

from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

BRANCH_POINT = {"branch point": close_to(-1 / e, 1), "end of the series": seams(-0.875 / e)}

SPECS = [
    Spec(
        "lambertw",
        {
            "everyday": uniform(-0.3, 10),
            "zero": exactly(0),
            "tiny": magnitudes(1e-30, 0.3, 0),
            "huge": magnitudes(10, 1e308),
            "seams": seams(-0.01, 0.01, 2.0**-60),
            **BRANCH_POINT,
        },
    ),
    Spec(
        "lambertw[k=-1]",
        {"everyday": uniform(-0.3, -0.05), "tiny": magnitudes(1e-70, 0.05, -1), **BRANCH_POINT},
        call=lambda f, z: f(z, -1),
    ),
    Spec(
        "wrightomega",
        {
            "everyday": uniform(-8, 8),
            "wide": uniform(-80, 80),
            "large": magnitudes(80, 1e9),
            "seams": seams(-40, -4, 20),
        },
    ),
]
