"""Orthogonal polynomials and harmonics. A whole degree takes an explicit sum (DLMF 18.5), not a recurrence."""

from collections.abc import Callable
from typing import Any

from safefuncs._definitions.precision import mp


def jacobi(n: Any, alpha: Any, beta: Any, x: Any) -> Any:
    if not mp.isint(n):
        return mp.jacobi(n, alpha, beta, x)
    n, alpha, total = int(n), mp.mpf(alpha), mp.zero
    with mp.extraprec(3 * abs(n) + 20):
        weight, below = mp.one, (x - 1) / 2
        for k in range(n, -1, -1):
            total = total * below * (n + alpha + beta + k + 1) / (k + 1) + weight
            weight *= (alpha + k) / (n - k + 1)
    return total


def gegenbauer(n: Any, alpha: Any, x: Any) -> Any:
    return mp.rf(2 * alpha, n) / mp.rf(alpha + 0.5, n) * jacobi(n, alpha - 0.5, alpha - 0.5, x)


def legendre(n: Any, x: Any) -> Any:
    return jacobi(max(n, -n - 1), 0, 0, x)


def chebyt(n: Any, x: Any) -> Any:
    return jacobi(abs(n), -0.5, -0.5, x) / mp.binomial(abs(n) - 0.5, abs(n))


def chebyu(n: Any, x: Any) -> Any:
    return -chebyu(-n - 2, x) if n < -1 else gegenbauer(n, mp.one, x) if n != -1 else mp.zero


def associated(n: Any, m: Any, z: Any, root: Any, phase: int, norm: bool) -> Any:
    size = abs(int(m))
    if size > n:
        return mp.zero
    ratio = mp.rf(n - size + 1, 2 * size)
    plain = mp.rf(n + 1, size) * (root / 2) ** size * jacobi(n - size, size, size, z) * (phase**size if m > 0 else 1)
    return plain * mp.sqrt((n + 0.5) / ratio) if norm else plain / ratio if m < 0 else plain


def assoc_legendre_p(n: Any, m: Any, z: Any, branch_cut: Any = 2, norm: bool = False, n_max: Any = None) -> Any:
    if branch_cut == 2:
        return associated(n, m, z, mp.sqrt(1 - z) * mp.sqrt(1 + z), -1, norm)
    return associated(n, m, z, mp.sqrt(z - 1) * mp.sqrt(z + 1), 1, norm)


def sph_legendre_p(n: Any, m: Any, theta: Any, n_max: Any = None) -> Any:
    return associated(n, m, mp.cos(theta), abs(mp.sin(theta)), -1, True) / mp.sqrt(2 * mp.pi)


def lpmv(m: Any, v: Any, x: Any) -> Any:
    return assoc_legendre_p(max(v, -v - 1), m, x) if mp.isint(v) else mp.legenp(v, m, x)


def _with_bound(definition: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: definition(*args[:-1])


_OF_DEGREE = {
    "eval_legendre": legendre,
    "eval_sh_legendre": lambda n, x: legendre(n, 2 * x - 1),
    "eval_chebyt": chebyt,
    "eval_sh_chebyt": lambda n, x: chebyt(n, 2 * x - 1),
    "eval_chebyc": lambda n, x: 2 * chebyt(n, x / 2),
    "eval_chebyu": chebyu,
    "eval_sh_chebyu": lambda n, x: chebyu(n, 2 * x - 1),
    "eval_chebys": lambda n, x: chebyu(n, x / 2),
    "eval_gegenbauer": gegenbauer,
    "eval_jacobi": jacobi,
    "eval_sh_jacobi": lambda n, p, q, x: jacobi(n, p - q, q - 1, 2 * x - 1) / mp.binomial(2 * n + p - 1, n),
    "eval_laguerre": lambda n, x: mp.laguerre(n, 0, x, zeroprec=4 * mp.prec),
    "eval_genlaguerre": lambda n, alpha, x: mp.laguerre(n, alpha, x, zeroprec=4 * mp.prec),
    "eval_hermite": mp.hermite,
    "eval_hermitenorm": lambda n, x: mp.hermite(n, x / mp.sqrt(2)) / mp.sqrt(2) ** n,
    "legendre_p": legendre,
    "lpmv": lpmv,
    "sph_harm_y": lambda n, m, theta, phi: sph_legendre_p(n, m, theta) * mp.expj(m * phi),
}
DEFINITIONS = {
    **{name: _with_bound(definition) for name, definition in _OF_DEGREE.items()},
    "assoc_legendre_p": assoc_legendre_p,
    "sph_legendre_p": sph_legendre_p,
}
