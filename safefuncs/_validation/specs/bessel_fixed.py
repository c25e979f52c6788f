from typing import Any

from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

LINE = {"everyday": uniform(-8, 8), "tiny": magnitudes(1e-30, 0.1, 0), "zero": exactly(0), "wide": uniform(-80, 80)}
MODIFIED = {**LINE, "seams": seams(1, 2, 3, 4, 8, 18, 64), "near overflow": exactly(91, 713)}
SCALED = {
    "everyday": uniform(0.1, 30),
    "tiny": magnitudes(1e-30, 0.1, 0),
    "negative": uniform(-30, 0),
    "large": magnitudes(30, 1e12),
    "seams": seams(8, 18),
}
ORDINARY = {**LINE, "large": magnitudes(80, 1e6), "seams": seams(1, 2, 3, 4, 8)}


def spherical(n: int, regions: dict[str, Any]) -> Spec:
    return Spec(f"spherical_jn[n={n}]", regions, call=lambda f, x: f(n, x), oscillates=True)


SPECS = [
    Spec("i0", MODIFIED, strict=True),
    Spec("i1", MODIFIED, strict=True),
    Spec("i0e", SCALED, strict=True),
    Spec("i1e", SCALED, strict=True),
    Spec("j0", {**ORDINARY, "first zero": close_to(2.404825557695773)}, oscillates=True),
    Spec("j1", {**ORDINARY, "first zero": close_to(3.8317059702075125)}, oscillates=True),
    Spec("jinc", ORDINARY, order=8, typical=True, oscillates=True),
    spherical(2, {**ORDINARY, "a zero of order 0": close_to(3.141592653589793)}),
    spherical(60, {"everyday": uniform(40, 59), "below": uniform(1, 40), "above": uniform(59, 200)}),
]
