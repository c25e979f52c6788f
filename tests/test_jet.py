"""`Jet` against mpmath's derivatives, in two variables."""

import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from safefuncs._core.jet import Jet, polynomial, powers_up_to, where
from safefuncs._definitions.precision import mp
from tests.unoptimised import quick_jit

POINT = (0.75, 1.5)
BOX, TRIANGLE = powers_up_to((2, 2)), powers_up_to((3, 0), (2, 1), (1, 2), (0, 3))


def sine_nth(k, x):
    return jnp.sin(x + k * np.pi / 2)


def from_its_gradient(x, y):
    return Jet.from_gradient(x.value / y.value, 1 / y, -x / (y * y))


# The formula in jets, and in mpmath if that differs.
FORMULAS = {
    "arithmetic": (lambda x, y: (2 - x * y * x) / (y + x * x) - 3 / y + -x / 4, None),
    "linear divisor": (lambda x, y: 2 / (x - 3 * y), None),
    "linear reciprocal": (lambda x, y: 1 / (x - 3 * y), None),
    "sqrt": (lambda x, y: (x * y + x).sqrt(), lambda x, y: mp.sqrt(x * y + x)),
    "log": (lambda x, y: (x * x + y).log(jnp.log(x.value**2 + y.value)), lambda x, y: mp.log(x * x + y)),
    "relative_exp": (lambda x, y: (x * y).relative_exp(2.0), lambda x, y: 2 * mp.exp(x * y - POINT[0] * POINT[1])),
    "apply": (lambda x, y: (x / y).apply(sine_nth), lambda x, y: mp.sin(x / y)),
    "polynomial": (lambda x, y: polynomial([1.0, -2.0, 3.0], x * y), lambda x, y: 1 - 2 * x * y + 3 * (x * y) ** 2),
    "jets as coefficients": (lambda x, y: polynomial([y, 2.0, 1 / y], x), lambda x, y: y + 2 * x + x * x / y),
    "from_gradient": (from_its_gradient, lambda x, y: x / y),
    "constant_in": (lambda x, y: (x / y).constant_in(0) * x, lambda x, y: POINT[0] / y * x),
    "where": (lambda x, y: where(x.value < 1, x, y * y) * where(x.value > 1, x / y, 3.0), lambda x, y: 3 * x),
}


@pytest.mark.parametrize("support", [BOX, TRIANGLE], ids=["box", "triangle"])
@pytest.mark.parametrize("name", FORMULAS)
def test_every_partial(name, support, x64):
    formula, reference = FORMULAS[name]
    jet = formula(*(Jet.variable(support, axis, jnp.float64(value)) for axis, value in enumerate(POINT)))
    with mp.workprec(200):
        want = [float(mp.diff(reference or formula, POINT, orders)) for orders in support]
    assert_allclose([jet.partial(orders) for orders in support], want, rtol=1e-13, atol=1e-14)


def test_a_support_lists_lower_totals_first():
    assert powers_up_to((0, 2), (1, 0)) == ((0, 0), (0, 1), (1, 0), (0, 2))


def test_a_quotient_does_not_square_its_denominator():
    def slope(x):
        return (1e30 / Jet.of((1,), x, 1.0)).partial()

    assert_allclose(quick_jit(slope)(np.float32(1e30)), -1e-30, rtol=1e-6)


def test_a_term_that_is_known_to_vanish_meets_no_infinity():
    x, y = Jet.of((1, 1), jnp.float32(2), 1.0), Jet.of((1, 1), jnp.float32(np.inf), None, 1.0)
    assert_array_equal([(x * y).partial(orders) for orders in [(0, 1), (1, 1)]], [2, 1])
