from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from safefuncs._definitions import log_densities as exact
from safefuncs._definitions.precision import mp
from safefuncs._validation.sampling import close_to, exactly, magnitudes, seams, uniform
from safefuncs._validation.spec import Spec

density = partial(Spec, bound=32)

MODEST, ANY = uniform(0.5, 20), magnitudes(1e-6, 1e9)
SMALL, HUGE = magnitudes(1e-6, 1), magnitudes(1e4, 1e12)
MILLION = uniform(0.998e6, 1.002e6)
FRACTION = uniform(0.01, 0.99)
ROOT_TWO = 2**0.5  # the deviance changes form at this ratio to the mode


def two_categories(f: Any, p: Any) -> Any:
    """Unnormalised, so that the derivatives are those of the formula."""
    counts = jnp.broadcast_to(jnp.array([3, 5]), (*jnp.shape(p), 2))
    return f(counts, 8, jnp.stack([p, jnp.full_like(p, 0.5)], -1))


def three_components(f: Any, *alpha: Any) -> Any:
    def one(alpha: Any) -> Any:
        return f(jnp.array([0.125, 0.375, 0.5], alpha.dtype), alpha)

    stacked = jnp.stack(jnp.broadcast_arrays(*alpha), -1)
    for _ in range(stacked.ndim - 1):
        one = jax.vmap(one)
    return one(stacked)


def two_by_two(f: Any, x: Any, df: Any) -> Any:
    rows = [jnp.stack([x, 0.5 * x], -1), jnp.stack([0.5 * x, 2 * x], -1)]
    return f(jnp.stack(rows, -2), df, jnp.array([[1, 0.5], [0.5, 2]], rows[0].dtype))


SPECS = [
    density(
        "scipy.stats.poisson.logpmf[k=7]",
        {"everyday": MODEST, "wide": magnitudes(1e-30, 1e30), "seams": seams(7 / ROOT_TWO, 7, 7 * ROOT_TWO)},
        call=lambda f, mu: f(7, mu),
    ),
    density(
        "scipy.stats.binom.logpmf[k=3, n=60000]",
        {"everyday": FRACTION, "mode": magnitudes(1e-6, 1e-3), "tiny": magnitudes(1e-30, 1e-6), "one": close_to(1, -1)},
        call=lambda f, p: f(3, 60000, p),
    ),
    density(
        "scipy.stats.nbinom.logpmf[k=1000]",
        {
            "everyday": (MODEST, FRACTION),
            "wide": (ANY, magnitudes(1e-12, 0.9)),
            "mode": (uniform(990, 1010), uniform(0.48, 0.52)),
            "near Poisson": (MILLION, uniform(0.9989, 0.9991)),
        },
        call=lambda f, n, p: f(1000, n, p),
    ),
    density(
        "scipy.stats.betabinom.logpmf[k=7, n=20]",
        {
            "everyday": (MODEST, MODEST),
            "wide": (ANY, ANY),
            "near binomial": (HUGE, HUGE),
            "seams": (seams(7, 12), MODEST),
        },
        call=lambda f, a, b: f(7, 20, a, b),
    ),
    density(
        "nbinom2_logpmf[k=7]",
        {
            "everyday": (MODEST, uniform(0.01, 2)),
            "wide": (ANY, magnitudes(1e-12, 1e4)),
            "Poisson": (ANY, exactly(0, 0, 0)),
            "series seams": (MODEST, seams(1 / 4.5, 1 / 5, 1 / 8.5, 1 / 9)),
            "quadrature seams": (seams(1, 25), exactly(0.5)),
        },
        call=lambda f, mu, phi: f(7, mu, phi),
        typical=True,
    ),
    density(
        "scipy.stats.multinomial.logpmf",
        {
            "everyday": uniform(0.4, 0.6),
            "normalised": close_to(0.5),
            "tiny": magnitudes(1e-30, 0.1),
            "unnormalised": magnitudes(1, 1e38),
        },
        call=two_categories,
        formula=lambda p: exact.multinomial([3, 5], [p, 0.5]),
    ),
    density(
        "scipy.stats.gamma.logpdf",
        {
            "everyday": (MODEST, MODEST),
            "wide": (magnitudes(1e-30, 1e30), ANY),
            "mode": (MILLION, MILLION),
            "seams": (MODEST, seams(1, 2)),
        },
    ),
    density("scipy.stats.chi2.logpdf", {"everyday": (MODEST, MODEST), "mode": (MILLION, MILLION)}),
    density(
        "scipy.stats.beta.logpdf",
        {
            "everyday": (FRACTION, MODEST, MODEST),
            "wide": (magnitudes(1e-20, 0.9), ANY, ANY),
            "small shapes": (close_to(1, -1), SMALL, SMALL),
            "mode": (uniform(0.499, 0.501), MILLION, MILLION),
            "seams": (FRACTION, seams(1, 2), uniform(0.5, 4)),
        },
    ),
    density(
        "scipy.stats.dirichlet.logpdf",
        {
            "everyday": (MODEST, MODEST, MODEST),
            "wide": (ANY, ANY, ANY),
            "small": (SMALL, SMALL, SMALL),
            "mode": (MILLION, uniform(2.998e6, 3.002e6), uniform(3.998e6, 4.002e6)),
        },
        call=three_components,
        formula=lambda *alpha: exact.dirichlet([0.125, 0.375, 0.5], alpha),
    ),
    density(
        "scipy.stats.t.logpdf",
        {
            "everyday": (uniform(-8, 8), uniform(1, 30)),
            "wide": (magnitudes(1e-20, 1e30, 0), ANY),
            "near normal": (uniform(-8, 8), HUGE),
            "seams": (seams((ROOT_TWO - 1) ** 0.5), seams(1)),
        },
    ),
    density(
        "scipy.stats.norm.logpdf",
        {"everyday": (uniform(-8, 8), MODEST), "wide": (magnitudes(1e-9, 1e9, 0), ANY)},
        call=lambda f, x, scale: f(x, 0, scale),
    ),
    density(
        "scipy.stats.truncnorm.logpdf[b=inf]",
        {
            "everyday": (uniform(2, 5), uniform(-2, 2)),
            "tail": (uniform(40, 41), uniform(38, 40)),
            "untruncated": (uniform(-8, 8), uniform(-40, -8)),
        },
        call=lambda f, x, a: f(x, a, float("inf")),
    ),
    density(
        "scipy.stats.truncnorm.logcdf",
        {
            "everyday": (uniform(-1, 1), uniform(-3, -1.1), uniform(1.1, 3)),
            "right tail": (uniform(20.1, 21), uniform(19.9, 20.1), uniform(21, 22)),
            "left tail": (uniform(-21, -20.1), uniform(-22, -21), uniform(-20.1, -19.9)),
        },
    ),
    density(
        "scipy.stats.beta.logsf[a=2]",
        {
            "everyday": (MODEST, FRACTION),
            "beyond underflow": (HUGE, magnitudes(1e-9, 0.1)),
            "ends": (MODEST, close_to(1, -1)),
            "tiny": (MODEST, magnitudes(1e-12, 0.01)),
        },
        order=2,  # beyond it the unit needs a as an argument, as it is for `log_betaincc` and the method's own tests
        call=lambda f, b, x: f(x, 2, b),
        formula=lambda b, x: b * mp.log1p(-x) + mp.log1p(b * x),
    ),
    density(
        "scipy.stats.wishart.logpdf",
        {"everyday": (MODEST, uniform(2, 20)), "edge": (ANY, close_to(1, 1)), "mode": (MILLION, MILLION)},
        call=two_by_two,
        formula=lambda x, df: exact.wishart([[x, x / 2], [x / 2, 2 * x]], df, [[1, 0.5], [0.5, 2]]),
    ),
]
