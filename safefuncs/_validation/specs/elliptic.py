"""Elliptic integrals and functions."""

from safefuncs._validation.sampling import close_to, exactly, magnitudes, uniform
from safefuncs._validation.spec import Spec

PARAMETER = {
    "everyday": uniform(0, 0.99),
    "tiny": magnitudes(1e-30, 0.1, 0),
    "zero": exactly(0),
    "beside 1": close_to(1, -1),
    "negative": magnitudes(0.1, 1e30, -1),
}
INCOMPLETE = {
    "everyday": (uniform(-1.5, 1.5), uniform(0, 0.99)),
    "several turns": (uniform(-30, 30), uniform(-3, 0.99)),
    "m = 0": (uniform(-4, 4), exactly(0, 0, 0)),
    "small amplitude": (magnitudes(1e-6, 0.1, 0), uniform(-3, 1)),
    "the corner": (close_to(1.5707963267948966), close_to(1, -1)),
    "negative": (uniform(-4, 4), magnitudes(3, 1e6, -1)),
}
JACOBI = {
    "everyday": (uniform(-8, 8), uniform(0, 0.99)),
    "m = 0": (uniform(-8, 8), exactly(0, 0, 0)),
    "small u": (magnitudes(1e-5, 0.1, 0), uniform(-1, 1)),
    "beside m = 1": (uniform(-25, 25), close_to(1, -1)),
    "negative": (uniform(-3, 3), magnitudes(0.1, 1e3, -1)),
}


def symmetric(count: int) -> dict[str, tuple]:
    draws = {"everyday": uniform(0.1, 9), "equal": exactly(1), "close": close_to(1), "apart": magnitudes(1e-4, 1e4)}
    return {region: (draw,) * count for region, draw in draws.items()}


SPECS = [
    Spec("ellipk", PARAMETER, strict=True),
    Spec("ellipe", PARAMETER, strict=True),
    Spec("ellipkinc", INCOMPLETE, bound=32),
    Spec("ellipj[sn]", JACOBI, bound=32, call=lambda f, u, m: f(u, m)[0]),
    Spec("elliprf", symmetric(3), bound=32),
]
