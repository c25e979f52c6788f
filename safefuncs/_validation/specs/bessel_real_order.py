"""The modified Bessel functions of real order."""

from typing import Any

import numpy as np

from safefuncs._validation.sampling import Draw, close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec


def debye_seam(other_side: float, transform: Any = lambda x: x) -> Draw:
    """Arguments either side of the start of Debye's series, for an order of this size."""

    def draw(rng: np.random.Generator, info: np.finfo, count: int) -> np.ndarray:
        radius = 14 if info.bits == 32 else 25
        return seams(transform((radius**2 - other_side**2) ** 0.5))(rng, info, count)

    return draw


EVERYDAY = (uniform(0.6, 10), uniform(0.1, 20))
REGIONS = {
    "everyday": EVERYDAY,
    "whole and half orders": (exactly(0.5, 1, 2, 2.5), magnitudes(0.05, 30)),
    "beside order 1": (close_to(1), magnitudes(1e-3, 30)),
    "small order": (magnitudes(1e-6, 0.5), magnitudes(0.1, 40)),
    "small x": (uniform(0, 3), magnitudes(1e-10, 0.1)),
}
LARGE = {"large order": (magnitudes(10, 300), magnitudes(0.1, 300)), "large x": (uniform(0, 9), magnitudes(3e3, 1e12))}
FIRST_KIND = {
    **REGIONS,
    "negative order": (uniform(-6, 0), magnitudes(0.01, 40)),
    "seam at 2": (uniform(0, 3), seams(2)),
    "Debye seam": (exactly(3), debye_seam(3)),
}
SECOND_KIND = {
    **REGIONS,
    "seam at 1/2": (uniform(-3, 3), seams(0.5)),
    "Debye seam": (exactly(10.25), debye_seam(10.25)),
}


def declare(label: str, regions: dict[str, Any], **options: Any) -> Spec:
    return Spec(label, regions, bound=32, **options)


# The three forms of each kind share a kernel, so the scaled one carries the whole set of regions.
SPECS = [
    declare(
        "iv[v=3]",  # a static whole order is the only kind that JAX's function takes
        {"everyday": uniform(0.1, 20), "wide": magnitudes(1e-9, 80, 0), "seams": seams(-2, 2)},
        call=lambda f, x: f(3, x),
    ),
    declare("ive", {**FIRST_KIND, **LARGE}),
    declare("log_iv", {**FIRST_KIND, **LARGE}, valid=lambda v, x: v > -1 or v // 1 % 2),
    declare(
        "iv_ratio",
        {**REGIONS, **LARGE, "seam at v + 1": (exactly(3), seams(4)), "Debye seam": (exactly(4), debye_seam(3))},
    ),
    declare(
        "log_hyp0f1",
        {
            "everyday": (uniform(0.5, 10), uniform(0, 99)),
            "small z": (magnitudes(0.01, 1e3), magnitudes(1e-20, 1)),
            "large z": (magnitudes(0.01, 1e3), magnitudes(100, 1e7)),
            "zero and below": (uniform(1, 9), exactly(0, -0.1, -0.9)),
            "seam at b": (exactly(384), seams(384)),
            "Debye seam": (exactly(4), debye_seam(3, lambda x: x * x / 4)),
        },
    ),
    declare("kv", {"everyday": EVERYDAY, "wide": (uniform(-5, 30), magnitudes(1e-3, 80))}),
    declare("kve", {**SECOND_KIND, "large x": LARGE["large x"]}),
    declare("log_kv", {**SECOND_KIND, **LARGE}),
    declare(
        "matern",
        {
            "everyday": (uniform(0.5, 10), uniform(0.01, 9)),
            "whole and half orders": (exactly(0.5, 1, 1.5, 2, 2.5), magnitudes(1e-9, 10)),
            "beside order 2": (close_to(2), magnitudes(1e-9, 1)),
            "rough": (magnitudes(1e-3, 0.5), magnitudes(1e-9, 100)),
            "smooth": (magnitudes(10, 1e3), magnitudes(1e-3, 30)),
            "seams": (exactly(2.25), seams(1 / 18, 2.25 / 8)),
            "seam at 3/4": (uniform(6, 30), seams(0.75)),
        },
    ),
]
