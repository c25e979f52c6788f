"""Elementary functions and removable singularities."""

from typing import Any

from safefuncs._definitions.precision import mp


def phi(k: int, x: Any) -> Any:
    return mp.hyp1f1(1, k + 1, x) / mp.factorial(k)


def stumpff(k: int, z: Any) -> Any:
    return mp.hyp1f2(1, mp.mpf(k + 1) / 2, mp.mpf(k + 2) / 2, -z / 4) / mp.factorial(k)


DEFINITIONS = {
    **{name: getattr(mp, name) for name in ("sqrt", "power", "hypot", "exp", "expm1", "log", "log10", "log1p")},
    **{name: getattr(mp, name) for name in ("sinh", "cosh", "tanh", "sinpi", "cospi", "lambertw")},
    **{f"arc{name}": getattr(mp, f"a{name}") for name in ("sin", "cos", "tan2", "sinh", "cosh", "tanh")},
    "wrightomega": lambda z: mp.lambertw(mp.exp(z), int(mp.ceil((mp.im(z) - mp.pi) / (2 * mp.pi)))),
    "sinc": mp.sincpi,
    "multiply_no_nan": lambda x, y: x * y,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "reciprocal": lambda x: 1 / x,
    "exp2": lambda x: 2**x,
    "log2": lambda x: mp.log(x, 2),
    "divide_no_nan": lambda x, y: x / y if y else mp.zero,
    "sincu": mp.sinc,
    "sinhc": lambda x: mp.sinh(x) / x,
    "exprel": lambda x: mp.expm1(x) / x,
    "inv_exprel": lambda x: x / mp.expm1(x),
    "langevin": lambda x: mp.coth(x) - 1 / x,
    "log1prel": lambda x: mp.log1p(x) / x,
    "log1pmx": lambda x: mp.log1p(x) - x,
    "cosm1": lambda x: -2 * mp.sin(x / 2) ** 2,
    "atanc": lambda x: mp.atan(x) / x,
    "arccos_sq": lambda c: mp.acos(c) ** 2,
    "boxcox": lambda x, p: mp.expm1(p * mp.log(x)) / p,
    "boxcox1p": lambda x, p: mp.expm1(p * mp.log1p(x)) / p,
    "inv_boxcox": lambda y, p: mp.exp(mp.log1p(p * y) / p),
    "inv_boxcox1p": lambda y, p: mp.expm1(mp.log1p(p * y) / p),
    "phi": phi,
    "stumpff": stumpff,
}
