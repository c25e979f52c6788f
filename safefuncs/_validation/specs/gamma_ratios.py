from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

EVERYDAY = uniform(0.1, 20)
TINY = magnitudes(1e-7, 0.1)
HUGE = magnitudes(1e3, 1e9)
NEGATIVE = uniform(-12, 0)

PLANE = {
    "everyday": (EVERYDAY, EVERYDAY),
    "first dwarfs second": (HUGE, magnitudes(1e-7, 10)),
    "second dwarfs first": (TINY, magnitudes(1, 1e4)),
    "tiny": (TINY, TINY),
    "negative": (NEGATIVE, uniform(-12, 12)),
}
BETA = {**PLANE, "huge": (HUGE, HUGE), "near a zero": (close_to(-2.75), exactly(0.75))}
POCHHAMMER = {
    **PLANE,
    "whole steps": (uniform(-9, 20), exactly(0, 1, 2, 8, 9, -3)),
    "negative, small step": (NEGATIVE, magnitudes(1e-9, 0.1, 0)),
    "seams": (seams(0.25, 0.375), exactly(0.125)),
}
BINOMIAL = {
    "everyday": (uniform(20, 99), uniform(0.1, 19)),
    "small k": (magnitudes(1, 1e9), magnitudes(1e-7, 1)),
    "large": (magnitudes(1e4, 1e7), uniform(0, 5)),
    "central": (uniform(99, 101), uniform(48, 52)),
    "whole": (exactly(12, 52, 1e4), exactly(1, 5, 8, 9)),
    "small n": (uniform(0.01, 0.6), magnitudes(1e-6, 0.01)),
}


def off_poles(*arguments: float) -> bool:
    return all(x > 0 or x % 1 != 0 for x in (*arguments, sum(arguments)))


def step_off_poles(a: float, m: float) -> bool:
    return off_poles(a) and off_poles(a + m)


GAMMA = {
    "everyday": EVERYDAY,
    "tiny": magnitudes(1e-6, 0.1, 0),
    "large": uniform(20, 172),
    "negative": uniform(-40, 0),
    "near a pole": close_to(-12),
}

SPECS = [
    Spec("gamma", {**GAMMA, "seams": seams(-0.5, 0.5)}, strict=True, valid=off_poles),
    Spec(
        "rgamma",
        {**GAMMA, "central": uniform(-3, 5), "zeros": exactly(0, -1, -7), "seams": seams(-3, -1, -0.5, 0.5, 1, 5)},
        order=6,
    ),
    Spec(
        "gammaln1p",
        {
            "everyday": uniform(-0.9, 5),
            "tiny": magnitudes(1e-30, 0.1, 0),
            "one": close_to(1),
            "large": magnitudes(5, 1e30),
            "seams": seams(-0.5, 2),
        },
        strict=True,
    ),
    Spec("betaln", BETA, valid=off_poles, typical=True),
    Spec("beta", {**BETA, "cancelled pole": (uniform(-6, 6), close_to(-1))}, valid=off_poles),
    Spec("log_poch", POCHHAMMER, valid=step_off_poles),
    Spec("poch", POCHHAMMER, valid=step_off_poles),
    Spec("log_comb", BINOMIAL),
    Spec("comb", BINOMIAL),
]
