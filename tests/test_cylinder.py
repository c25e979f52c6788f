"""Bessel functions of any order in the complex plane, and the functions built on them."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
from numpy import inf, nan, pi
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs._validation.measure import error_in_units
from safefuncs._validation.reference import partials
from tests.unoptimised import unoptimised as unoptimised

slow, thorough = pytest.mark.slow, pytest.mark.thorough

RNG, COUNT = np.random.default_rng(0), 3000
ORDERS = RNG.choice([-1, 1, 1], COUNT) * np.concatenate([RNG.uniform(0, 40, 2000), 10 ** RNG.uniform(-2, 3, 1000)])
SIZES = np.where(
    RNG.random(COUNT) < 0.5, abs(ORDERS) * np.exp(RNG.normal(0, 0.4, COUNT)), 10 ** RNG.uniform(-2, 2.3, COUNT)
)
PLANE = SIZES * np.exp(1j * RNG.uniform(-pi, pi, COUNT))
# One point in each region, and on each side of the Stokes line.
REGIONS = [
    (0.3, 0.5 + 0.25j),
    (2, -1e-3 + 1e-3j),
    (-4.5, 3.5 - 0.5j),
    (7.25, -6 + 5j),
    (1.5, 40 - 2j),
    (30, 31 + 1j),
    (30.5, 2 + 29j),
    (-40, 8 + 3j),
]


def assert_close_where_in_range(got, want, rtol):
    kept = (abs(want) > 1e-280) & (abs(want) < 1e280)
    assert kept.mean() > 0.7
    assert_allclose(np.asarray(got)[kept], want[kept], rtol=rtol)


@pytest.mark.parametrize(
    "name", ["jv", *(pytest.param(name, marks=slow) for name in ("yv", "hankel1", "hankel2", "ive", "kve"))]
)
def test_values_are_scipy_s(name, x64):
    want = getattr(scipy.special, name.replace("ive", "iv"))(ORDERS, PLANE)  # its ive is wrong at some negative orders
    with np.errstate(invalid="ignore"):
        want = want * np.exp(-abs(PLANE.real)) if name == "ive" else want
    assert_close_where_in_range(getattr(sf, name)(ORDERS, PLANE), want, 1e-10)


@pytest.mark.parametrize(
    ("name", "orders"),
    [
        pytest.param("hankel1", (1, 1), marks=slow),
        *(pytest.param(name, orders, marks=thorough) for name in ("jv", "kv") for orders in ((0, 4), (2, 2), (4, 0))),
        *(pytest.param(name, (1, 2), marks=thorough) for name in ("yv", "iv", "hankel2")),
    ],
)
def test_complex_partials(name, orders, dtype):
    v, z = (np.array(column) for column in zip(*REGIONS))
    v, z = v.astype(dtype), z.astype(np.result_type(dtype, "complex64"))
    got = jax.jit(sf.derivative(sf.derivative(getattr(sf, name), orders[1], 1), orders[0]))(v, z)
    want, moved, (a, b) = [], [], orders
    for order, point in zip(v.tolist(), z.tolist()):
        known = partials(lambda u, t, w=point: DEFINITIONS[name](u, w + (t - 1)), (order, 1), a + b + 1, real=False)
        want.append(complex(known[orders]))
        moved.append(float(abs(order * known[a + 1, b]) + abs(point * known[a, b + 1])) * np.finfo(dtype).eps)
    errors = error_in_units(np.asarray(got, complex), np.array(want), np.array(moved), dtype, a + b)
    assert errors.max() <= 32 * (a + b + 1), errors


@slow
@pytest.mark.parametrize("name", ["iv", "kv"])
def test_the_slope_in_the_order_keeps_its_digits_beside_0(name):
    v, z = (
        np.array([[0], [1e-4]], "float32"),
        np.array([-0.05 - 0.2j, 2.5, 9, 9 - 2j, -9 + 1j, -3 + 8j, 30], "complex64"),
    )
    with mp.workdps(40):
        want = [
            [complex(mp.diff(lambda u, w=w: DEFINITIONS[name](u, mp.mpc(w)), order)) for w in z.tolist()]
            for (order,) in v.tolist()
        ]
    assert_allclose(sf.derivative(getattr(sf, name), 1)(v, z), want, rtol=1e-5, atol=1e-24)


def test_singular_points_and_the_negative_axis():
    cases = {
        (0, 0): 1, (2.5, 0): 0, (-2, 0): 0, (-0.5, 0): inf, (-1.5, 0): -inf, (1, inf): 0, (inf, 1): 0,
        (0.5, -1): nan, (nan, 1): nan, (1, nan): nan, (1e4, 1): 0, (3, -2): -0.12894325, (-3, 2): -0.12894325,
        (1e9, 2e9): nan,  # the phase is lost
    }  # fmt: skip
    assert_allclose(sf.jv(*np.array(list(cases), "float32").T), list(cases.values()), rtol=1e-5)


@slow
def test_whole_orders_are_smooth_at_0():
    v, x = np.array([[0, 1, 2, 3, 0, 1.5], [0, 0, 0, 0, 1e-30, 0]], "float32")
    assert_allclose(sf.jvp(v, x, 2), [-0.5, 0, 0.25, 0, -0.5, inf], rtol=1e-6)


@slow
def test_a_huge_order_at_its_turning_point(x64):
    v = np.array([1e6, 1e9, 1e12])
    assert_allclose(sf.jv(v, v), 2 ** (1 / 3) * float(mp.airyai(0)) / np.cbrt(v), rtol=1e-9)


def test_the_cut_of_complex_jv(x64):
    z = np.array([complex(-2, 0.0), complex(-2, -0.0), 2])
    got = sf.jv(np.full(COUNT, 0.5), np.resize(z, COUNT))[:3]  # the shape of another test, so as to share its program
    assert_allclose(got, np.array([1j, -1j, 1]) * np.sin(2) / np.sqrt(pi), rtol=1e-14)


@slow
@pytest.mark.parametrize("kind", "jyik")
def test_spherical_functions_of_traced_order(kind, x64):
    n, z = np.rint(abs(ORDERS)).astype(int), PLANE
    name = f"spherical_{kind}n"
    got = jax.jit(getattr(sf, name))(np.append(n, -1), np.append(z, 1))
    assert np.isnan(got[-1])
    right = z.real > 0  # SciPy's take the principal root of z on the left
    assert_close_where_in_range(got[:-1][right], getattr(scipy.special, name)(n[right], z[right]), 1e-10)
    with mp.workdps(30):
        want = [complex(DEFINITIONS[name](int(m), mp.mpc(w), False)) for m, w in zip(n[:20], z[:20])]
    assert_allclose(got[:20], want, rtol=1e-11)


@pytest.mark.parametrize("name", ["spherical_yn", "spherical_in", "spherical_kn", "jn", "yn", "kn"])
def test_the_ladders_at_their_edges(name, x64):
    x = np.array([0, 1e-200, 0.5, 3, 40, inf, nan] + [-0.5, -30] * (name not in ("yn", "kn")))
    exact = getattr(scipy.special, name)(3, x)
    want = np.where(x == inf, inf if name == "spherical_in" else 0, exact)
    want[:2] = {"y": -inf, "k": inf}.get(name[-2], 0)
    assert_allclose(getattr(sf, name)(3, x), want, rtol=1e-13)


@slow
@pytest.mark.parametrize("kind", "jyik")
def test_all_orders(kind, x64):
    z = np.array([1e-3 + 1e-3j, 3.14159, 30 + 0.5j, -200 + 3j, 5 - 720j, 4000])
    z = -1j * z if kind in "ik" else z
    got = getattr(sf, f"spherical_{kind}n_all")(1200, z)
    for n in (0, 1, 30, 220, 1200):
        with mp.workdps(30):
            want = np.array([complex(DEFINITIONS[f"spherical_{kind}n"](n, mp.mpc(w), False)) for w in z[:5]])
        finite = np.isfinite(want)
        assert_allclose(got[n, :5][finite], want[finite], rtol=1e-9, atol=1e-300)
        assert not np.isfinite(got[n, :5][~finite]).any()


@slow
def test_bessel_jn_and_its_slope():
    x, n = np.array([[0, 1e-3, 2.4048], [-7, 90, 3000]], "float32"), np.arange(101)[:, None, None]
    got = jax.jvp(partial(sf.bessel_jn, v=100), (x,), (np.ones_like(x),))
    assert_allclose(got, [f(n, x.astype(float)) for f in (scipy.special.jv, scipy.special.jvp)], rtol=1e-4, atol=2e-6)
    with pytest.raises(ValueError, match="bessel_jn: v must be at most"):
        sf.bessel_jn(1.0, v=10**6)


@slow
def test_a_masked_pole_adds_nothing_to_all_orders():
    def total(x):
        return jnp.where(x > 0, sf.spherical_yn_all(3, x)[3], x).sum()

    assert_allclose(
        jax.grad(total)(np.array([0, 2], "float32")), [1, scipy.special.spherical_yn(3, 2, True)], rtol=1e-5
    )


@pytest.mark.parametrize("n", [0, 1, 30, pytest.param(1000, marks=slow)])
def test_zeros(n, x64):
    assert_allclose(sf.jn_zeros(n, 40), scipy.special.jn_zeros(n, 40), rtol=1e-13)
    assert_allclose(sf.jnp_zeros(n, 40), scipy.special.jnp_zeros(n, 40), rtol=1e-13)


@slow
@pytest.mark.parametrize("name", ["struve", "modstruve"])
def test_struve_far_from_everyday(name, x64):
    v = np.array([-29.7, -12.5, -1.5, -0.5, 0, 2.9, 24, 100, 170, 400, 400, 2])
    x = np.array([45, 0.01, 3, 70, 1e-200, 4.1, 17, 125, 166, 260, 410, -6])
    with mp.workdps(30):
        want = [
            float(mp.re(DEFINITIONS[name](mp.mpf(order) + mp.mpf(10) ** -29 * (order < 0), mp.mpf(point))))
            for order, point in zip(v, x)
        ]
    want[1] = getattr(scipy.special, "jv" if name == "struve" else "iv")(12.5, 0.01)
    edges = np.array([[0, -1, -1.2, 0.5, -31], [0, 0, 0, -1, 1]])
    got = getattr(sf, name)(np.append(v, edges[0]), np.append(x, edges[1]))
    assert_allclose(got, [*want, 0, 2 / pi, inf, nan, nan], rtol=1e-12)


def test_bad_arguments():
    with pytest.raises(TypeError, match="jv: v must be real"):
        sf.jv(1j, 1.0)
    with pytest.raises(ValueError, match="jvp: n must be at most 16"):
        sf.jvp(1.0, 1.0, 17)
    with pytest.raises(ValueError, match="jn_zeros: nt must be an integer of at least 1"):
        sf.jn_zeros(1, 0)
    assert_array_equal(jax.eval_shape(sf.hankel1, 1.0, np.ones(2, "float16")).dtype, np.dtype("complex64"))
