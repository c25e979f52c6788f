"""The exponential and trigonometric integrals, zeta, and the polylogarithm."""

from typing import Any

from safefuncs._definitions.precision import mp


def expn(v: Any, x: Any) -> Any:
    """By DLMF 8.19.10, with enough extra bits for its cancellation. A whole order is moved by less than a rounding."""
    if x > mp.prec + 2 * v:
        return mp.exp(-x) / x * mp.hyp2f0(1, v, -1 / x)
    distance = abs(v - mp.nint(v)) or mp.ldexp(1, -mp.prec)
    with mp.extraprec(int(3 * x) - mp.mag(distance) + 40):
        a = 1 - (v + distance if mp.isint(v) else v)
        return mp.gamma(a) * x**-a - mp.hyp1f1(a, a + 1, -x) / a


def zeta(s: Any, q: Any = 1) -> Any:
    with mp.extraprec(max(0, int(s * mp.log(abs(q), 2)))):  # mpmath's error is absolute
        return mp.zeta(s, q)


def fermi_dirac(j: Any, x: Any) -> Any:
    """By the Hurwitz function (DLMF 25.12.13), whose pole at a whole j is avoided as in `expn`."""
    if x < -8:
        return -mp.polylog(j + 1, -mp.exp(x))
    distance = abs(j - mp.nint(j)) or mp.ldexp(1, -mp.prec)
    with mp.extraprec(60 - mp.mag(distance)):
        order = j + distance if mp.isint(j) else j
        turned = mp.expjpi(-order / 2) * mp.zeta(-order, mp.mpc(0.5, -x / (2 * mp.pi)))
        return -2 * mp.gamma(-order) * (2 * mp.pi) ** order * mp.re(turned)


def polylog(n: int, z: Any) -> Any:
    """Beside the unit circle mpmath's own series is slow, so there it takes that in log(z) (DLMF 25.12.12)."""
    if n < 2 or not 0.5 < abs(z) < 2:
        return mp.polylog(n, z)
    if z == 1:
        return mp.zeta(n)
    mu = mp.log(z)
    terms = (mp.zeta(n - m) * mu**m / mp.factorial(m) for m in range(int(1.1 * mp.prec) + n) if m != n - 1)
    return mp.fsum(terms) + mu ** (n - 1) / mp.factorial(n - 1) * (mp.harmonic(n - 1) - mp.log(-mu))


DEFINITIONS = {
    "exp1": mp.e1,
    "expi": mp.ei,
    "expn": expn,
    "sici": lambda x: (mp.si(x), mp.ci(x)),
    "shichi": lambda x: (mp.shi(x), mp.chi(x)),
    "fresnel": lambda x: (mp.fresnels(x), mp.fresnelc(x)),
    "spence": lambda x: polylog(2, mp.fsub(1, x, exact=True)),
    "polylog": polylog,
    "fermi_dirac": fermi_dirac,
    "zeta": zeta,
    "zetac": lambda s: zeta(s, 2) if s > 0 else mp.zeta(s) - 1,
}
