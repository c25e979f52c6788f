"""Declarations for accuracy alone: other forms of functions whose own `Spec` has the rest of the checks."""

from dataclasses import replace
from functools import partial

from jax import lax

from safefuncs._definitions import DEFINITIONS as DEFINED
from safefuncs._definitions.distributions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs._validation.sampling import magnitudes, uniform
from safefuncs._validation.spec import Spec
from safefuncs._validation.specs import SPECS
from safefuncs._validation.specs.bessel_real_order import FIRST_KIND
from safefuncs._validation.specs.densities import FRACTION, MODEST
from safefuncs._validation.specs.elementary import PLANE
from safefuncs._validation.specs.integrals import RIEMANN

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


def _of_complex(name, call=lambda f, z: f(z), variant="", **more):
    regions = {"everyday": (uniform(-8, 8), uniform(-3, 3)), "near zero": (magnitudes(1e-9, 1, 0),) * 2, **more}
    return Spec(
        f"{name}[complex{variant}]", regions, bound=32, call=lambda f, x, y: call(f, x + 1j * y), complex_valued=True
    )


def _picked(name, index):
    return _of_complex(name, lambda f, z: f(z)[index], f" {index}")


def _other_result(label, index):
    spec = next(spec for spec in SPECS if spec.label == label)
    return replace(spec, label=f"{spec.name}[{index}]", call=lambda f, x: f(x)[index])


def _on_a_ray(name, call=lambda f, z: f(2.3, z), **options):
    """A form of the Bessel functions' kernel, whose own derivatives test_cylinder.py checks."""
    regions = {"everyday": uniform(-30, 30), "far": magnitudes(30, 300, 0)}
    along = {"call": lambda f, t: call(f, t * (1 + 0.125j)), "complex_valued": True}
    return Spec(f"{name}[ray]", regions, order=1, bound=32, **along, **options)


def _all_orders(name, single, call=lambda f, z: f(12, z)[9]):
    return _on_a_ray(name, call, formula=lambda t: single(t * mp.mpc(1, 0.125)))


def _spherical(kind):
    return lambda z: DEFINED[f"spherical_{kind}n"](9, z, False)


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

# Only `--thorough` runs these. The families' own files check their values by default.
WIDE = {"wide": (uniform(-25, 25), uniform(-25, 25)), "beside the axis": (uniform(-12, 12), magnitudes(1e-9, 0.1, 0))}
SLOW_WRAPPERS = [
    *(_of_complex(name, **WIDE) for name in ("gamma", "rgamma", "loggamma", "digamma", "expm1", "log1p")),
    *(_of_complex(name, **WIDE) for name in ("lambertw", "wrightomega", "exp1", "expi", "spence")),
    *(_of_complex(name) for name in ("erf", "erfc", "erfcx", "erfi", "dawsn", "ndtr", "wofz")),
    *(_of_complex("lambertw", lambda f, z, k=k: f(z, k), f" k={k}", **WIDE) for k in (-1, 3)),
    _of_complex("polygamma", lambda f, z: f(12, z), **WIDE),
    *(_of_complex("polylog", lambda f, z, n=n: f(n, z), f" n={n}") for n in (-3, 1, 2, 12)),
    *(_picked(name, index) for name in ("sici", "shichi", "fresnel") for index in (0, 1)),
    *(_picked("airy", index) for index in (0, 3)),
    *(_other_result(*case) for case in (("shichi[Chi]", 0), ("fresnel[S]", 1), ("airy[Ai]", 1), ("airy[Ai]", 2))),
    *(_other_result("airye[Ai]", index) for index in (1, 2, 3)),
    Spec("sici[Ci]", {"everyday": uniform(0.1, 30), "wide": magnitudes(1e-8, 1e9)}, call=lambda f, x: f(x)[1]),
    Spec("zeta[Riemann]", RIEMANN, bound=32, formula=mp.zeta),
    Spec("gammasgn", {"everyday": uniform(-30, 5)}, order=1),
    *(_on_a_ray(name) for name in ("jve", "yve", "hankel1", "hankel2", "hankel1e", "hankel2e")),
    *(_on_a_ray(name) for name in ("jvp", "yvp", "ivp", "kvp", "h1vp", "h2vp")),
    *(_all_orders(f"spherical_{kind}n_all", _spherical(kind)) for kind in "jyik"),
    _all_orders("bessel_jn", partial(mp.besselj, 9), lambda f, z: f(z, v=12)[9]),
    _all_orders(
        "riccati_log_derivative_all", lambda z: 1 / z + DEFINED["spherical_jn"](9, z, True) / _spherical("j")(z)
    ),
]
