"""stdtrit: the quantile of Student's t distribution.

The unknown is |t|. The equation is in whichever mass student.py computes directly, so the root keeps its digits
beside p = 1/2. The first guess takes sqrt((df - 1/2) log(1 + t^2 / df)) to be normal, or for small df takes
df arcsinh(|t| / sqrt(df)) to be exponential.
"""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import expm1
from safefuncs._core.jet import Jet, powers_up_to, where
from safefuncs._core.logarithms import log1p
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import CostlyTower, Orders
from safefuncs._incomplete.beta.student import Student, normal_df
from safefuncs._methods import inversion
from safefuncs._normal.quantile import ndtri_nth

_STEPS = ByPrecision(3, 4)
_VALUE = powers_up_to((0, 0))


def _guess(df: Array, nearer: Array) -> Array:
    deviate = ndtri_nth(0, nearer)
    spread = deviate * deviate / (df - 0.5)
    normal = jnp.where(spread < 1e-3, -deviate, jnp.sqrt(df * expm1(spread)))
    angle = -accurate.log(2 * nearer) / df
    heavy = jnp.sqrt(df) * -0.5 * expm1(-2 * angle) * accurate.exp(angle)
    return jnp.where(df < 1.5, heavy, jnp.where(spread < 20, normal, heavy))


def _newton(student: Student, nearer: Array) -> tuple[Array, Jet]:
    """Newton's step in log|t|, and the slope of the log of the mass."""
    slope = where(student.in_tail, -student.hazard, student.hazard)
    target = jnp.where(student.in_tail, nearer, 0.5 - nearer)
    # A quotient keeps more digits than a difference of logs, unless the mass underflows.
    mass = student.mass.value
    close = abs(target - mass) < 0.5 * mass
    residual = jnp.where(close, log1p(target / mass - 1), accurate.log(target) - student.log_mass.value)
    return residual / slope.value, slope


@jax.jit  # every derivative starts from the root, which is then traced once
def _size(df: Array, nearer: Array) -> Array:
    def equation(t: Array) -> tuple[Array, Array]:
        student = Student.at(_VALUE, df, t)
        newton, slope = _newton(student, nearer)
        return newton, student.x.value - 2 * student.ay.value - slope.value

    return inversion.refine(equation, _guess(df, nearer), _STEPS(df))


def _derivative(orders: Orders, df: Array, nearer: Array, t: Array) -> Array:
    """A partial of |t| in df and in the smaller tail."""
    k, support = orders[1], inversion.equation_support(orders)
    t = jnp.where(nearer == 0.5, 0, t)
    student = Student(Jet.variable(support, 0, df), Jet.variable(support, 1, t).relative_exp() * t)
    newton, slope = _newton(student, nearer)
    outside = t >= inversion.clip_to_normal(t + jnp.inf)
    log_mass = student.log_mass + slope.constant_in(1) * inversion.beyond_range(outside, newton)
    change = inversion.root_change(log_mass, slope, inversion.log_change(orders, jnp.ones_like(t)))
    log_scale = accurate.log(t) + student.log_mass.value / df - (1 / df + k) * accurate.log(nearer)
    far = inversion.divide_by_tail_power(change.relative_exp().partial(orders), t, k, nearer, log_scale, outside)
    # The central mass vanishes with t, so there the series is reverted without the logs.
    density = Student.at(support, df, t).density
    central = inversion.root_change(student.mass, density, -Jet.variable(powers_up_to(orders), 1, nearer))
    return jnp.where(student.in_tail, far, central.partial(orders))


@CostlyTower
def _stdtrit(orders: Orders, df: Array, p: Array) -> Array:
    df, nearer = normal_df(df), jnp.minimum(p, 1 - p)
    t = _size(df, nearer)
    if any(orders):
        size = _derivative(orders, df, nearer, t)
        size = jnp.where((df == jnp.inf) & (orders[0] > 0), 0, size)
    else:
        size = jnp.where(nearer == 0.5, 0, jnp.where(t >= inversion.clip_to_normal(t + jnp.inf), jnp.inf, t))
    size = jnp.where(nearer == 0, (-1) ** sum(orders) * jnp.inf, size)
    result = jnp.where(p < 0.5, -size, size * (-1) ** orders[1])
    return jnp.where((df > 0) & (nearer >= 0), result, jnp.nan)


@elementwise(_stdtrit, highest=16)
def stdtrit(df: ArrayLike, p: ArrayLike) -> Array:
    """The t with stdtr(df, t) = p, differentiable in both arguments.

    It is defined for df > 0, infinity included, and 0 <= p <= 1. It is -inf at p = 0 and +inf at p = 1.

    >>> print(f"{stdtrit(10.0, 0.975):.4f} {jax.grad(stdtrit)(10.0, 0.975):.4f}")
    2.2281 -0.0302
    """
    return _stdtrit(df, p)
