"""The gamma function and its relatives."""

from typing import Any

from safefuncs._definitions.precision import mp


def polygamma(n: int, x: Any) -> Any:
    if mp.re(x) > 0:
        return mp.polygamma(n, x)
    offset = x - mp.floor(mp.re(x))  # mpmath would walk up the whole negative axis
    return mp.polygamma(n, offset) + (-1) ** n * (mp.polygamma(n, 1 - x) - mp.polygamma(n, 1 - offset))


def multigammaln(a: Any, d: int) -> Any:
    return d * (d - 1) * mp.log(mp.pi) / 4 + mp.fsum(mp.loggamma(a - j / 2) for j in range(d))


def betaln(a: Any, b: Any) -> Any:
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def log_poch(a: Any, m: Any) -> Any:
    return mp.loggamma(a + m) - mp.loggamma(a)


def log_comb(n: Any, k: Any) -> Any:
    return mp.loggamma(n + 1) - mp.loggamma(k + 1) - mp.loggamma(n - k + 1)


def comb(n: Any, k: Any, repetition: bool) -> Any:
    top = n + k - 1 if repetition else n
    return mp.binomial(top, k) if 0 <= k <= top else mp.mpf(k == 0 and n >= 0)


DEFINITIONS = {
    "gammaln": mp.loggamma,
    "loggamma": mp.loggamma,
    "gammasgn": lambda x: mp.sign(mp.rgamma(x) or x),
    "digamma": mp.digamma,
    "multidigamma": lambda a, d: mp.fsum(mp.digamma(a - j / 2) for j in range(d)),
    "gamma": mp.gamma,
    "rgamma": mp.rgamma,
    "gammaln1p": lambda x: mp.loggamma(mp.fadd(1, x, exact=True)),
    "betaln": betaln,
    "beta": mp.beta,
    "log_poch": log_poch,
    "poch": mp.rf,
    "log_comb": lambda n, k: log_comb(n, k) if 0 <= k <= n else -mp.inf,
    "comb": comb,
    "polygamma": polygamma,
    "multigammaln": multigammaln,
}
