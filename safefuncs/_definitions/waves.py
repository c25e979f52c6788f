"""The Bessel, Struve and Airy functions that oscillate, and their spherical forms."""

from collections.abc import Callable
from functools import partial
from typing import Any

from safefuncs._definitions.bessel import bessel_i, bessel_k, spherical_jn
from safefuncs._definitions.precision import mp

Bessel = Callable[[Any, Any], Any]


def bessel_j(v: Any, z: Any) -> Any:
    return mp.besselj(v, z, maxterms=10**6, maxprec=10**5)


def bessel_y(v: Any, z: Any) -> Any:
    """By DLMF 10.2.3, as `bessel_k` is."""
    distance = abs(v - mp.nint(v)) or mp.ldexp(1, -mp.prec)
    with mp.extraprec(40 - mp.mag(distance)):
        order = mp.nint(v) + distance if mp.isint(v) else v
        return (bessel_j(order, z) * mp.cospi(order) - bessel_j(-order, z)) / mp.sinpi(order)


def hankel(sign: int, v: Any, z: Any) -> Any:
    with mp.extraprec(int(3 * abs(mp.im(z)))):
        return bessel_j(v, z) + sign * 1j * bessel_y(v, z)


def nth_in_z(f: Bessel, below: int, above: int, v: Any, z: Any, n: int) -> Any:
    """By DLMF 10.6.7 and 10.29.5, given the signs of the two neighbours in the first derivative."""
    return mp.fsum(mp.binomial(n, j) * below ** (n - j) * above**j * f(v - n + 2 * j, z) for j in range(n + 1)) / 2**n


def spherical(f: Bessel, below: int, above: int, n: int, z: Any, derivative: bool) -> Any:
    def value(order: int) -> Any:
        return mp.sqrt(mp.pi / 2) / mp.sqrt(z) * f(mp.mpf(order) + 0.5, z)

    return (below * n * value(n - 1) + above * (n + 1) * value(n + 1)) / (2 * n + 1) if derivative else value(n)


def airy(z: Any) -> tuple[Any, ...]:
    return tuple(f(z, derivative=order) for f in (mp.airyai, mp.airybi) for order in (0, 1))


def airye(z: Any) -> tuple[Any, ...]:
    xi = 2 * z * mp.sqrt(z) / 3
    return tuple(y * mp.exp(xi if i < 2 else -abs(mp.re(xi))) for i, y in enumerate(airy(z)))


def struve(sign: int, v: Any, x: Any) -> Any:
    series = mp.hyp1f2(1, 1.5, v + 1.5, sign * x * x / 4, maxterms=10**6, maxprec=10**5)
    return (x / 2) ** (v + 1) * series * mp.rgamma(1.5) * mp.rgamma(v + 1.5)


DEFINITIONS = {
    **dict.fromkeys(("jv", "jn"), bessel_j),
    **dict.fromkeys(("yv", "yn"), bessel_y),
    **{f"y{n}": partial(bessel_y, n) for n in (0, 1)},
    **{f"k{n}": partial(bessel_k, n) for n in (0, 1)},
    "k0e": lambda x: bessel_k(0, x) * mp.exp(x),
    "k1e": lambda x: bessel_k(1, x) * mp.exp(x),
    "kn": bessel_k,
    "jve": lambda v, z: bessel_j(v, z) * mp.exp(-abs(mp.im(z))),
    "yve": lambda v, z: bessel_y(v, z) * mp.exp(-abs(mp.im(z))),
    "hankel1": partial(hankel, 1),
    "hankel2": partial(hankel, -1),
    "hankel1e": lambda v, z: hankel(1, v, z) * mp.expj(-z),
    "hankel2e": lambda v, z: hankel(-1, v, z) * mp.expj(z),
    "jvp": partial(nth_in_z, bessel_j, 1, -1),
    "yvp": partial(nth_in_z, bessel_y, 1, -1),
    "ivp": partial(nth_in_z, bessel_i, 1, 1),
    "kvp": partial(nth_in_z, bessel_k, -1, -1),
    "h1vp": partial(nth_in_z, partial(hankel, 1), 1, -1),
    "h2vp": partial(nth_in_z, partial(hankel, -1), 1, -1),
    "spherical_yn": partial(spherical, bessel_y, 1, -1),
    "spherical_in": lambda n, z, derivative: spherical_jn(n, 1j * z, derivative) * (-1j) ** ((n - derivative) % 4),
    "spherical_kn": partial(spherical, bessel_k, -1, -1),
    "airy": airy,
    "airye": airye,
    "struve": partial(struve, -1),
    "modstruve": partial(struve, 1),
}
