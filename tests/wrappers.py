"""Declarations for accuracy alone: other forms of functions whose own `Spec` has the rest of the checks."""

from dataclasses import replace
from functools import partial

from jax import lax

from safefuncs._definitions.distributions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs._validation.sampling import magnitudes, uniform
from safefuncs._validation.spec import Spec
from safefuncs._validation.specs import SPECS
from safefuncs._validation.specs.bessel_real_order import FIRST_KIND
from safefuncs._validation.specs.densities import FRACTION, MODEST
from safefuncs._validation.specs.elementary import PLANE

LOC, SCALE = uniform(-0.5, 0), uniform(1.5, 2)
POSITIVE, REAL = uniform(0.1, 40), uniform(-12, 12)

# The first argument, and the shapes.
CONTINUOUS = {
    "gamma": (POSITIVE, MODEST),
    "chi2": (POSITIVE, MODEST),
    "beta": (FRACTION, MODEST, MODEST),
    "norm": (REAL,),
    "t": (REAL, MODEST),
    "truncnorm": (uniform(-1, 1), uniform(-3, -1), uniform(1.1, 3)),
}
# The counts, and the real shapes.
DISCRETE = {
    "poisson": ((7,), (MODEST,)),
    "binom": ((7, 20), (FRACTION,)),
    "nbinom": ((7,), (MODEST, FRACTION)),
    "betabinom": ((7, 20), (MODEST, MODEST)),
}


def _method(name):
    distribution, method = name.split(".")
    declare = partial(Spec, f"scipy.stats.{name}", bound=32)
    if distribution in DISCRETE:
        counts, shapes = DISCRETE[distribution]
        return declare({"everyday": shapes}, call=lambda f, *args: f(*counts, *args, 2))
    first, *shapes = CONTINUOUS[distribution]
    return declare({"everyday": (FRACTION if method in ("ppf", "isf") else first, *shapes, LOC, SCALE)})


def _density(log_spec):
    everyday = {"everyday": log_spec.regions["everyday"]}
    label = log_spec.label.replace(".log", ".")
    return replace(log_spec, label=label, regions=everyday, formula=lambda *args: mp.exp(log_spec.formula(*args)))


def _of_complex(name):
    regions = {"everyday": (uniform(-8, 8), uniform(-3, 3)), "near zero": (magnitudes(1e-9, 1, 0),) * 2}
    return Spec(f"{name}[complex]", regions, bound=32, call=lambda f, x, y: f(x + 1j * y), complex_valued=True)


def _of_parts(name, formula):
    return Spec(name, PLANE, strict=True, call=lambda f, x, y: f(lax.complex(x, y)), formula=formula)


WRAPPERS = [
    *(_method(name) for name in DEFINITIONS if "." in name),
    *(_density(spec) for spec in SPECS if any(name in spec.label for name in ("multinomial", "dirichlet", "wishart"))),
    Spec("iv", FIRST_KIND, bound=32),
    _of_parts("angle", lambda x, y: mp.atan2(y, x)),
    _of_parts("absolute", mp.hypot),
    *(_of_complex(name) for name in ("sinc", "exprel")),
]
