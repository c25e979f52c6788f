"""The log densities in mpmath, as the textbook writes them, and continued between the counts."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from safefuncs._definitions.gamma import betaln, log_comb, multigammaln
from safefuncs._definitions.precision import mp


def poisson(k: Any, mu: Any) -> Any:
    return k * mp.log(mu) - mu - mp.loggamma(k + 1)


def binom(k: Any, n: Any, p: Any) -> Any:
    return log_comb(n, k) + k * mp.log(p) + (n - k) * mp.log1p(-p)


def nbinom(k: Any, n: Any, p: Any) -> Any:
    return mp.loggamma(k + n) - mp.loggamma(n) - mp.loggamma(k + 1) + n * mp.log(p) + k * mp.log1p(-p)


def nbinom2(k: Any, mu: Any, phi: Any) -> Any:
    if not phi:
        return poisson(k, mu)
    with mp.extraprec(max(0, -mp.mag(phi))):
        r = 1 / mp.mpf(phi)
        coefficient = mp.loggamma(k + r) - mp.loggamma(r) - mp.loggamma(k + 1)
        return coefficient + k * mp.log(mu * phi) - (k + r) * mp.log1p(mu * phi)


def betabinom(k: Any, n: Any, a: Any, b: Any) -> Any:
    return log_comb(n, k) + betaln(a + k, b + (n - k)) - betaln(a, b)


def multinomial(x: Sequence[Any], p: Sequence[Any]) -> Any:
    return mp.loggamma(sum(x) + 1) + mp.fsum(k * mp.log(share) - mp.loggamma(k + 1) for k, share in zip(x, p))


def gamma(x: Any, a: Any, scale: Any = 1) -> Any:
    return poisson(a - 1, x / scale) - mp.log(scale)


def beta(x: Any, a: Any, b: Any, scale: Any = 1) -> Any:
    return (a - 1) * mp.log(x / scale) + (b - 1) * mp.log1p(-x / scale) - betaln(a, b) - mp.log(scale)


def dirichlet(x: Sequence[Any], alpha: Sequence[Any]) -> Any:
    return mp.loggamma(mp.fsum(alpha)) + mp.fsum((a - 1) * mp.log(share) - mp.loggamma(a) for share, a in zip(x, alpha))


def t(x: Any, df: Any, scale: Any = 1) -> Any:
    if df == mp.inf:
        return norm(x, scale)
    return -betaln(df / 2, 0.5) - mp.log(df) / 2 - (df + 1) / 2 * mp.log1p((x / scale) ** 2 / df) - mp.log(scale)


def norm(x: Any, scale: Any = 1) -> Any:
    return -((x / scale) ** 2) / 2 - mp.log(scale * mp.sqrt(2 * mp.pi))


@lru_cache(64)
def _ndtr(x: Any, bits: int) -> Any:
    return mp.ncdf(x)


def normal_mass(a: Any, b: Any) -> Any:
    return _ndtr(-a, mp.prec) - _ndtr(-b, mp.prec) if a > -b else _ndtr(b, mp.prec) - _ndtr(a, mp.prec)


def truncnorm(x: Any, a: Any, b: Any, scale: Any = 1) -> Any:
    return norm(x, scale) - mp.log(normal_mass(a, b))


def wishart(x: Any, df: Any, scale: Any) -> Any:
    x, scale = mp.matrix(x), mp.matrix(scale)
    size, ratio = x.rows, mp.inverse(scale) * x
    trace = mp.fsum(ratio[i, i] for i in range(size))
    logs = (df - size - 1) * mp.log(mp.det(x)) - df * mp.log(mp.det(2 * scale))
    return (logs - trace) / 2 - multigammaln(df / 2, size)
