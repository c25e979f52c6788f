"""Elliptic integrals and functions."""

from typing import Any

from safefuncs._definitions.precision import mp


def ellipj(u: Any, m: Any) -> tuple[Any, ...]:
    """By descending Landen steps (DLMF 22.7.1 to 22.7.3, 22.20.4), which unlike theta series hold up beside m = 1."""
    if m == 1:
        return mp.tanh(u), mp.sech(u), mp.sech(u), mp.atan(mp.sinh(u))
    if abs(m) < mp.eps:
        return mp.sin(u), mp.cos(u), mp.one, u
    k = m / (1 + mp.sqrt(1 - m)) ** 2
    sn, cn, dn, lower = ellipj(u / (1 + k), k * k)
    below = 1 + k * sn * sn
    sn, cn, dn = (1 + k) * sn / below, cn * dn / below, (2 - below) / below
    angle = mp.atan2(mp.re(sn), mp.re(cn))
    return sn, cn, dn, angle + 2 * mp.pi * mp.nint((lower - angle) / (2 * mp.pi))


def elliprc(x: Any, y: Any) -> Any:
    return mp.re(mp.elliprc(x, y))


def elliprj(x: Any, y: Any, z: Any, p: Any) -> Any:
    """The principal value is DLMF 19.20.14."""
    if p > 0:
        return mp.elliprj(x, y, z, p)
    x, y, z = sorted((x, y, z))
    q = y + (z - y) * (y - x) / (y - p)
    return ((q - y) * mp.elliprj(x, y, z, q) - 3 * mp.elliprf(x, y, z) + 3 * elliprc(x * z / y, p * q / y)) / (y - p)


def ellippi(n: Any, m: Any) -> Any:
    return mp.ellipk(m) + n / 3 * elliprj(0, 1 - m, 1, 1 - n)


def ellippiinc(n: Any, phi: Any, m: Any) -> Any:
    turns = mp.nint(phi / mp.pi)
    cos, sin = mp.cos_sin(phi - turns * mp.pi)
    args = cos**2, 1 - m * sin**2, 1
    rest = sin * mp.elliprf(*args) + n / 3 * sin**3 * elliprj(*args, 1 - n * sin**2)
    return rest + 2 * turns * ellippi(n, m) if turns else rest


DEFINITIONS = {
    **{name: getattr(mp, name) for name in ("ellipk", "ellipe", "elliprf", "elliprd", "elliprg")},
    "agm": mp.agm,
    "ellipkm1": lambda p: mp.pi / (2 * mp.agm(1, mp.sqrt(p))),
    "ellipkinc": mp.ellipf,
    "ellipeinc": mp.ellipe,
    "ellipj": ellipj,
    "elliprc": elliprc,
    "elliprj": elliprj,
    "ellippi": ellippi,
    "ellippiinc": ellippiinc,
}
