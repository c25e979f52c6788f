"""I_u(z) and K_u(z) / pi for Re z >= 0 by Debye's expansions (DLMF 10.41.3, 10.41.4), as in real_order/amplitude.py.

They hold once w = sqrt(u^2 + z^2) is large, and so is the distance of the exponent eta from its value at the turning
point z = +-i u. Beyond the Stokes line that leaves that point, I gains a multiple of K (DLMF 10.40.5).

The exponent is held less z, whose phase is then exact. Round the turning point it is held less that point's value.
"""

from math import pi, sqrt

import jax.numpy as jnp
from jax import Array

from safefuncs._bessel.real_order.amplitude import FIRST_KIND, SECOND_KIND, amplitude
from safefuncs._core import complex_plane as plane
from safefuncs._core.double_word import leading_power, rounded
from safefuncs._core.jet import Jet, where
from safefuncs._core.logarithms import ARCTANH_SERIES
from safefuncs._core.series import ByPrecision
from safefuncs._methods.scaled_jet import ScaledJet

DEBYE_FROM = ByPrecision(11.0, 22.0)
_SERIES_BELOW = 0.25  # in |w / u|^2


class Saddle:
    """Where the expansions hold, and what they give."""

    def __init__(self, u: Jet, z: Jet) -> None:
        self.u, self.z, self.side = u, z, plane.sign_of(z.value.imag)
        size = jnp.maximum(u.value, plane.larger_part(z.value))
        self.unit = leading_power(jnp.minimum(size, float(jnp.finfo(size.dtype).max) / 8))
        self.order, self.argument = u * (1 / self.unit), z.map(lambda term: plane.stretched(term, 1 / self.unit))
        order, x, y = self.order.value, self.argument.value.real, abs(self.argument.value.imag)
        self.square = plane.complex_of((order - y) * (order + y) + x * x, self.side * abs(2 * x * y))
        w, least = plane.sqrt(self.square), DEBYE_FROM(x)
        half_tanh = plane.stretched(plane.moderate_inverse(w + self.argument.value), order)
        ratio = plane.stretched(plane.inverse(_clear_of_zero(self.argument.value)), order)
        self.angle = plane.log1p(ratio * (1 + half_tanh))  # arcsinh(u / z)
        self.less_z = plane.stretched(half_tanh - self.angle, u.value)
        # From the turning point the exponent is u (r - arctanh r), for r = w / u.
        r, self.inside = plane.stretched(w, 1 / order), (y < 1.5 * order) & (x < y)
        series = -r * (r * r) * ARCTANH_SERIES(r * r, _SERIES_BELOW)
        closed = r - plane.complex_of(self.angle.real, self.angle.imag + self.side * (pi / 2))
        inner = plane.stretched(jnp.where(plane.squared_modulus(r) < _SERIES_BELOW, series, closed), u.value)
        self.distance = jnp.where(self.inside, inner, self.less_z + z.value - 0.5j * pi * self.side * u.value)
        is_large = jnp.sqrt(plane.squared_modulus(w)) * self.unit >= least
        self.holds = is_large & ~(plane.squared_modulus(self.distance) < least**2)
        # At a small order the multiple of K is always added: it is the whole of the slope of I in u at 0.
        self.past_stokes_line = ((y > order) & (self.side * self.distance.imag > 0)) | (u.value <= 0.5)

    def pair(self, on_the_axis: bool) -> list[ScaledJet]:
        """`on_the_axis` promises that z is imaginary, so that the polynomials have a real argument."""
        u, z, order, inside = self.u, self.z, self.order, self.inside
        w = (order * order + self.argument * self.argument).with_value(self.square).sqrt()
        half_tanh, per_z = order / (w + self.argument), z.reciprocal(z[0, 1])
        # As on the real line, the jets are built from their partial derivatives, which have no cancellation.
        angle = Jet.from_gradient(self.angle, w.reciprocal(order[1, 0]), -(order / w * per_z).constant_in(0))
        exponent = Jet.from_gradient(self.less_z, angle * -u[1, 0], (u * half_tanh * per_z).constant_in(0))
        exponent = where(inside, (exponent + z.offset()).with_value(self.distance), exponent)
        turn, multiple = (
            plane.turn_pi(jnp.where(inside, 0.5 * self.side * u.value, 0)),
            jnp.where(inside, 0, abs(self.side)),
        )
        sine_square = order.value**2 * plane.moderate_inverse(self.square.real if on_the_axis else self.square)
        scale = plane.stretched(
            plane.moderate_inverse(plane.sqrt(w.value)), (1 / sqrt(2 * pi)) / rounded(jnp.sqrt(self.unit))
        )
        return [
            ScaledJet(
                scale * phase,
                amplitude(kind, order, w, self.unit, quadrature=False, square=sine_square),
                exponent * float(kind) - w.log(0.0) * 0.5,
                kind * multiple,
            )
            for kind, phase in ((FIRST_KIND, turn), (SECOND_KIND, jnp.conj(turn)))
        ]


def _clear_of_zero(z: Array) -> Array:
    """z, or a number whose reciprocal is in range if that of z is not. I and K are then far out of range."""
    least = 64 * float(jnp.finfo(z.dtype).tiny)
    return jnp.where(plane.larger_part(z) < least, least, z)
