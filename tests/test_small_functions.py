"""Counting functions, robust losses and Owen's T at their edges."""

import jax
import jax.scipy.special
import numpy as np
import pytest
import scipy.special
from numpy import inf, nan, pi
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs.scipy import special
from tests.unoptimised import unoptimised as unoptimised

ROWS = {
    "binom": [
        (-1, 2),
        (-1.5, 2),
        (2, 3),
        (2, -1),
        (2.5, -1.5),
        (60, 30),
        (0.5, 300),
        (-40.5, 30),
        (20.5, -50.25),
        (nan, 1),
    ],
    "perm": [(5, 2), (5.5, 2.2), (2, 3), (-1, 1), (3, -1), (20, 15), (0, 0)],
    "powm1": [(-2, 3), (-2, 0.5), (0, 0), (0, -1), (0, 2), (1, nan), (nan, 0), (1 + 1e-12, 3), (inf, -1), (-1.01, 2)],
    "huber": [(-1, 1), (0, 1), (2, -5), (inf, 3), (1, nan)],
    "pseudo_huber": [(-1, 1), (0, 1), (0, 0), (1, 1e-100), (3, -4), (1, nan)],
    "diric": [(0, 3), (2 * pi, 4), (1, 0), (1, 2.5), (100, 1), (-7, 1000), (nan, 1)],
    "owens_t": [(1, inf), (inf, 1), (0, -inf), (3, 0), (30, 0.3), (-1e-3, 1e4), (nan, 1), (0, 3)],
    "exp10": [(-inf,), (2,), (22,), (309,), (-3.5,), (nan,)],
    "factorial": [(-1,), (-0.5,), (0,), (2.5,), (170,), (171,), (nan,)],
}


@pytest.mark.parametrize("name", ROWS)
def test_edges_are_scipy_s(name, x64):
    args = np.array(ROWS[name], float).T
    assert_allclose(getattr(sf, name)(*args), getattr(scipy.special, name)(*args), rtol=5e-13)


def test_whole_numbers_are_exact(x64):
    n = np.arange(-2, 27)
    assert_array_equal(sf.factorial2(n), scipy.special.factorial2(n, exact=True))
    assert_array_equal(sf.factorial(n[:19]), scipy.special.factorial(n[:19], exact=True))
    assert_array_equal(sf.factorial2(np.array([2.5, 302, 1e9])), [nan, inf, inf])


def test_complex_factorial():
    assert_allclose(sf.factorial(np.complex64([1.5 + 1j, -1.5 + 1j])), [scipy.special.gamma(2.5 + 1j), 0], rtol=1e-5)


def test_bernoulli_numbers(x64):
    numbers = sf.bernoulli(262)
    assert_array_equal(numbers[:13:6], [1, 1 / 42, -691 / 2730])
    assert_array_equal(numbers[259:], [0, -inf, 0, inf])
    assert numbers[1] == -0.5


def test_pseudo_huber_tends_to_the_square():
    assert_array_equal(jax.value_and_grad(sf.pseudo_huber, 1)(inf, 3.0), [4.5, 3])


def test_a_mixed_partial_of_owens_t_at_a_small_h():
    h, a = 1e-5, 4.0
    want = h**3 * a * np.exp(-h * h * (1 + a * a) / 2) / (2 * pi)
    assert_allclose(sf.derivative(sf.derivative(sf.owens_t, 2, 1), 1)(h, a), want, rtol=1e-5)


def test_owens_t_of_complex_arrays_is_right_or_nan():
    assert_allclose(sf.owens_t(np.complex64([0.5, 0.5 + 0.3j]), 0.7), [scipy.special.owens_t(0.5, 0.7), nan], rtol=1e-6)


def test_nothing_in_special_is_jax_s():
    theirs = {name: f for name, f in vars(jax.scipy.special).items() if callable(f) and not name.startswith("_")}
    assert not [name for name, f in theirs.items() if getattr(special, name) is f]
