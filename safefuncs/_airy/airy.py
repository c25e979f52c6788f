"""The Airy functions (DLMF 9.2), plain and scaled. The kernels are in line.py and plane.py."""

from jax import Array
from jax.typing import ArrayLike

from safefuncs._airy import line, plane
from safefuncs._core.complex_plane import sign_of
from safefuncs._core.elementwise import elementwise
from safefuncs._core.tower import LongTower, by_dtype
from safefuncs._methods.phases import with_phase

Four = tuple[Array, Array, Array, Array]

_airy, _airye = LongTower(by_dtype(line.airy_nth, plane.airy_nth), results=4), LongTower(line.airye_nth, results=4)
_damped = LongTower(plane.damped_nth, results=5)


@elementwise(_airy, on_complex=True, results=4, highest=16)
def airy(z: ArrayLike) -> Four:
    """Ai, Ai', Bi and Bi', the solutions of y'' = z y, for real or complex z.

    They are NaN where they oscillate too fast for the dtype: below -5400 in float32, and -3.5e9 in float64.

    >>> print(*(f"{y:.5f}" for y in airy(1.0)))
    0.13529 -0.15915 1.20742 0.93244
    """
    return _airy(z)


@elementwise(on_complex=True, results=4, name="airye")
def _complex_airye(z: ArrayLike) -> Four:
    ai, ai_slope, bi, bi_slope, xi = _damped(z)
    angle = sign_of(xi.real) * xi.imag
    return ai, ai_slope, with_phase(bi, angle), with_phase(bi_slope, angle)


@elementwise(_airye, on_complex=_complex_airye, results=4, highest=16)
def airye(z: ArrayLike) -> Four:
    """`airy`, with Ai and Ai' times exp(xi), and Bi and Bi' times exp(-|Re xi|), for xi = 2 z sqrt(z) / 3.

    As in SciPy, the first two are NaN for a real z < 0.

    >>> print(f"{airye(1e4)[0]:.5e} {jax.grad(lambda x: airye(x)[0])(1e4):.4e}")
    2.82095e-02 -7.0524e-07
    """
    return _airye(z)
