"""The error function and the normal distribution."""

from typing import Any

from safefuncs._definitions.precision import mp


def erfcx(x: Any) -> Any:
    return mp.erfc(x) * mp.exp(mp.fmul(x, x, exact=True))


def dawsn(x: Any) -> Any:
    return x * mp.hyp1f1(1, 1.5, -x * x)


def log_ndtr(x: Any) -> Any:
    return mp.log1p(-mp.ncdf(-x)) if x > 0 else mp.log(mp.ncdf(x))


def log_ndtr_diff(a: Any, b: Any) -> Any:
    if a < 0 < b:
        return mp.log1p(-mp.ncdf(a) - mp.ncdf(-b))
    return mp.log(mp.ncdf(-a) - mp.ncdf(-b) if a >= 0 else mp.ncdf(b) - mp.ncdf(a))


def ndtri_exp(y: Any) -> Any:
    if y > -0.5:
        return -ndtri_exp(mp.log(-mp.expm1(y)))
    x = -mp.sqrt(-2 * y)
    for _ in range(100):  # Newton's method on a concave function, started on the side from which it is monotone
        tail = mp.ncdf(x)
        step = (mp.log(tail) - y) * tail / mp.npdf(x)
        x -= step
        if step * step < mp.eps:
            break
    return x


def erfcinv(y: Any) -> Any:
    return -ndtri_exp(mp.log(y / 2)) / mp.sqrt(2)


def ndtri(p: Any) -> Any:
    return mp.sqrt(2) * mp.erfinv(2 * p - 1) if abs(p - 0.5) < 0.25 else ndtri_exp(mp.log(p))


def voigt_profile(x: Any, sigma: Any, gamma: Any) -> Any:
    if not sigma:
        return gamma / (mp.pi * (x * x + gamma * gamma))
    return mp.re(erfcx(mp.mpc(gamma, -x) / (sigma * mp.sqrt(2)))) / (sigma * mp.sqrt(2 * mp.pi))


DEFINITIONS = {
    "erfi": mp.erfi,
    "wofz": lambda z: erfcx(-1j * z),
    "voigt_profile": voigt_profile,
    "erf": mp.erf,
    "erfc": mp.erfc,
    "erfcx": erfcx,
    "dawsn": dawsn,
    "ndtr": lambda x: mp.erfc(-x / mp.sqrt(2)) / 2 if mp.im(x) else mp.ncdf(x),
    "log_ndtr": lambda x, series_order: log_ndtr(x),
    "erfinv": mp.erfinv,
    "erfcinv": erfcinv,
    "ndtri": ndtri,
    "ndtri_exp": ndtri_exp,
    "log_ndtr_diff": log_ndtr_diff,
}
