"""Counting functions, robust losses, and other short formulas."""

from typing import Any

from safefuncs._definitions.precision import mp


def owens_t(h: Any, a: Any) -> Any:
    """By Owen's series (Ann. Math. Statist. 27, 1956), after Euler's transformation so that every term is positive."""
    if abs(a) > 1.5:
        near, far = mp.ncdf(-abs(h)), mp.ncdf(-abs(a * h))
        return mp.sign(a) * ((near + far) / 2 - near * far) - owens_t(a * h, 1 / a)
    mean, share = h * h * (1 + a * a) / 2, a * a / (1 + a * a)
    total = weight = term = running = mp.one
    for k in range(1, 3 * mp.prec + 4 * int(mean)):
        weight, term = weight * share * k / (k + 0.5), term * mean / k
        running += term
        total += weight * running
    return total * mp.exp(-mean) * a / (2 * mp.pi * (1 + a * a))


DEFINITIONS = {
    "owens_t": owens_t,
    "factorial": lambda n, exact: mp.factorial(n) if n >= 0 else mp.zero,
    "factorial2": lambda n: mp.fac2(mp.nint(n)) if n >= 0 else mp.zero,
    "perm": lambda n, k: mp.ff(n, k) if 0 <= k <= n else mp.zero,
    "binom": mp.binomial,
    "powm1": mp.powm1,
    "exp10": lambda x: 10**x,
    "huber": lambda delta, r: r * r / 2 if abs(r) <= delta else delta * (abs(r) - delta / 2),
    "pseudo_huber": lambda delta, r: delta * r * r / (mp.hypot(delta, r) + delta),
    "diric": lambda x, n: mp.sin(n * x / 2) / (n * mp.sin(x / 2)) if x else mp.one,
}
