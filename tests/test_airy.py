"""The Airy functions in the complex plane and at the ends of the line."""

import numpy as np
import pytest
import scipy.special
from mpmath import mp
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from tests.test_complex import PLANE
from tests.unoptimised import unoptimised as unoptimised


@pytest.mark.parametrize("name", ["airy", "airye"])
def test_complex_values_are_scipy_s(name, x64):
    z = np.concatenate([PLANE, 10.2 * np.exp(1j * np.linspace(-3, 3, 61)), [0, 2, 10.3, -5]])
    assert_allclose(getattr(sf, name)(z), getattr(scipy.special, name)(z), rtol=1e-11)


def test_the_ends_of_the_line():
    got = sf.airy(np.array([-inf, -1e4, 1e30, inf, nan], "float32"))
    assert_array_equal(
        got, [[0, nan, 0, 0, nan], [nan, nan, 0, 0, nan], [0, nan, inf, inf, nan], [nan, nan, inf, inf, nan]]
    )


def test_scaled_ai_is_not_real_on_the_left(x64):
    x = np.array([-3.0, 0, 3])
    assert_allclose(sf.airye(x), scipy.special.airye(x), rtol=1e-13)


def test_the_scaled_slope_does_not_cancel_in_the_plane():
    z = 300 + 200j
    with mp.workdps(40):
        want = complex(mp.diff(lambda w: mp.airyai(w) * mp.exp(2 * w * mp.sqrt(w) / 3), z))
    assert_allclose(sf.derivative(sf.airye, 1)(z)[0], want, rtol=1e-5)
