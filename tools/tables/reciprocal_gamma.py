"""Taylor series of 1 / Gamma, which is entire."""

from typing import Any

from mpmath import mp

from tools.fitting import Real

TARGET = "safefuncs/_methods/reciprocal_gamma_tables.py"
INTEGER_CENTRES = tuple(range(-16, 18, 2))
SECANT_CENTRE = 0.5


def series(centre: float, terms: int) -> list[Real]:
    """About a centre that is no pole of Gamma, from (1 / Gamma)' = -digamma / Gamma. About 1 this is DLMF 5.7.2."""
    slopes = [-mp.polygamma(k, centre) / mp.factorial(k) for k in range(terms)]
    found = [mp.rgamma(centre)]
    for n in range(1, terms):
        found.append(mp.fdot(slopes[:n], found[::-1]) / n)
    return found


def about_integer(centre: int, about_one: list[Real]) -> list[Real]:
    """By the recurrence Gamma(x + 1) = x Gamma(x)."""
    found = about_one
    for root in range(centre, 1):
        found = [root * here + before for here, before in zip(found, [0, *found])]
    for root in range(1, centre):
        found = divided(found, root)
    return found


def divided(coefficients: list[Real], constant: float) -> list[Real]:
    """A series in x, over constant + x."""
    found = [mp.zero]
    for coefficient in coefficients:
        found.append((coefficient - found[-1]) / constant)
    return found[1:]


def tables() -> dict[str, Any]:
    about_one = series(1, 88)
    first, *rest = series(1 + SECANT_CENTRE, 64)  # the last is below 1e-55
    return {
        "ABOUT_ONE": about_one[:52],
        "INTEGER_CENTRES": INTEGER_CENTRES,
        "ABOUT_INTEGERS": [about_integer(centre, about_one) for centre in INTEGER_CENTRES],
        "SECANT_CENTRE": SECANT_CENTRE,
        "SECANT": divided([first - 1, *rest], SECANT_CENTRE),
    }
