"""Orthogonal polynomials."""

from typing import Any

from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

INTERVAL = {
    "everyday": uniform(-1, 1),
    "ends": exactly(-1, 1),
    "beside an end": close_to(-1),
    "tiny": magnitudes(1e-20, 0.1, 0),
    "seams": seams(-0.5, 0.5),
    "outside": uniform(1, 1.1),
}


def of_degree(name: str, n: int, regions: dict[str, Any], *parameters: Any) -> Spec:
    regions = {region: (*parameters, draw) if parameters else draw for region, draw in regions.items()}
    return Spec(f"{name}[n={n}]", regions, bound=32, call=lambda f, *args: f(n, *args))


SPECS = [
    of_degree("eval_legendre", 41, INTERVAL),
    of_degree("eval_jacobi", 10, INTERVAL, uniform(-0.9, 9), uniform(-0.9, 9)),
    Spec("lpmv[m=2,n=30]", INTERVAL, bound=32, call=lambda f, x: f(2, 30, x)),
]
