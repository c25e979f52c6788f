"""Bessel functions, as plain series at raised precision. mpmath's own K takes seconds beside a whole order."""

from collections.abc import Callable
from typing import Any

from safefuncs._definitions.precision import mp


def modified(order: int) -> Callable[[Any], Any]:
    return lambda x: (x / 2) ** order * mp.hyp0f1(order + 1, x * x / 4)


def scaled(order: int) -> Callable[[Any], Any]:
    return lambda x: mp.exp(-abs(x)) * modified(order)(x)


def jinc(x: Any) -> Any:
    return mp.hyp0f1(2, -x * x / 4)


def spherical_jn(n: int, x: Any, derivative: bool = False) -> Any:
    if derivative:  # DLMF 10.51.1
        return ((n and n * spherical_jn(n - 1, x)) - (n + 1) * spherical_jn(n + 1, x)) / (2 * n + 1)
    return x**n * mp.hyp0f1(n + 1.5, -x * x / 4) / mp.fac2(2 * n + 1)


def bessel_i(v: Any, x: Any) -> Any:
    return mp.besseli(v, x, maxterms=10**6)


def bessel_k(v: Any, x: Any) -> Any:
    """By DLMF 10.27.4, with enough extra bits for its cancellation. A whole order is moved by less than a rounding."""
    if mp.re(x) > mp.prec + v * v:
        return mp.sqrt(mp.pi / (2 * x)) * mp.exp(-x) * mp.hyp2f0(0.5 + v, 0.5 - v, -1 / (2 * x))
    distance = abs(v - mp.nint(v)) or mp.ldexp(1, -mp.prec)
    with mp.extraprec(int(3 * abs(mp.re(x))) - mp.mag(distance) + 40):
        order = mp.nint(v) + distance if mp.isint(v) else v
        return mp.pi * (bessel_i(-order, x) - bessel_i(order, x)) / (2 * mp.sinpi(order))


def matern(nu: Any, r2: Any) -> Any:
    if nu == mp.inf:
        return mp.exp(-r2 / 2)
    z = mp.sqrt(2 * nu * r2)
    return 2 * (z / 2) ** nu * bessel_k(nu, z) / mp.gamma(nu)


DEFINITIONS = {
    "i0": modified(0),
    "i1": modified(1),
    "i0e": scaled(0),
    "i1e": scaled(1),
    "j0": lambda x: mp.hyp0f1(1, -x * x / 4),
    "j1": lambda x: x / 2 * jinc(x),
    "jinc": jinc,
    "ive": lambda v, x: bessel_i(v, x) * mp.exp(-abs(mp.re(x))),
    "log_iv": lambda v, x: mp.log(bessel_i(v, x)),
    "iv_ratio": lambda v, x: bessel_i(v, x) / bessel_i(v - 1, x),
    "log_hyp0f1": lambda b, z: mp.log(mp.hyp0f1(b, z, maxterms=10**6)),
    "kv": bessel_k,
    "kve": lambda v, x: bessel_k(v, x) * mp.exp(x),
    "log_kv": lambda v, x: mp.log(bessel_k(v, x)),
    "matern": matern,
    "spherical_jn": spherical_jn,
    "iv": bessel_i,
}
