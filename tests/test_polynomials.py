"""Orthogonal polynomials and harmonics: SciPy's conventions, arrays of degrees, high degrees, and the poles."""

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
from tests.unoptimised import unoptimised as unoptimised

PARAMETERS = {
    "eval_gegenbauer": (1.3,),
    "eval_jacobi": (0.5, 2.25),
    "eval_sh_jacobi": (3.5, 1.25),
    "eval_genlaguerre": (0.7,),
}
EVALUATIONS = [name for name in sf.__all__ if name.startswith("eval_")]
X = np.array([-1.5, -1, -0.7, 0, 0.3, 0.9, 1, 7])


def defined(name, *args):
    with mp.workprec(200):
        return complex(DEFINITIONS[name](*(arg if isinstance(arg, int) else mp.convert(arg) for arg in args), None))


@pytest.mark.parametrize("name", EVALUATIONS)
def test_degrees_are_scipy_s(name, x64):
    ours, theirs, given = getattr(sf, name), getattr(scipy.special, name), PARAMETERS.get(name, ())
    n = np.array([0, 1, 2, 7, 12] if given else [-3, -1, 0, 1, 2, 7, 12])[:, None]
    assert_allclose(ours(n, *given, X), theirs(n, *given, X), rtol=1e-12, atol=1e-13)
    assert_allclose(ours(7, *given, X), theirs(7, *given, X), rtol=1e-12, atol=1e-13)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["eval_legendre", "eval_sh_chebyu", "eval_jacobi", "eval_genlaguerre"])
def test_fractional_degrees_and_complex_arguments(name, x64):
    ours, theirs, given = getattr(sf, name), getattr(scipy.special, name), PARAMETERS.get(name, ())
    n, x = np.array([2.5, 3, 0.3]), np.array([0.3, 0.6, 0.9])
    assert_allclose(ours(n, *given, x), theirs(n, *given, x), rtol=1e-12)
    assert_allclose(ours(5, *given, X + 0.5j), theirs(5, *given, X + 0.5j), rtol=1e-11)


@pytest.mark.slow
def test_ferrers_functions(x64):
    m, v, x = np.array([[1, -1, 0, 2], [2.5, 2.5, -0.3, 7.25], [0.5, 0.5, -0.9, 0.99]])
    assert_allclose(sf.lpmv(m, v, x), scipy.special.lpmv(m, v, x), rtol=1e-12)


def test_a_traced_degree_needs_a_bound():
    n = jnp.array([2, 5, 9])
    got = jax.jit(lambda n: sf.eval_legendre(n, 0.3, n_max=5))(n)
    assert_allclose(got, [*scipy.special.eval_legendre([2, 5], 0.3), nan], rtol=1e-6)
    with pytest.raises(TypeError, match="eval_legendre: n is traced, so n_max must"):
        jax.jit(sf.eval_legendre)(n, 0.3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sf.eval_hermite(10**7, 0.5), ValueError, "eval_hermite: n must be at most"),
        (lambda: sf.sph_harm_y(5, 1, 0.5, 0.5, n_max=3), ValueError, "sph_harm_y: n is 5, which is over n_max"),
        (lambda: sf.sph_harm_y(5, 1, 0.5j, 0.5), TypeError, "sph_harm_y: theta must be real"),
        (lambda: sf.sph_harm_y_all(2, 1, 0.5, 0.5, diff_n=3), ValueError, "sph_harm_y_all: diff_n must be at most 2"),
        (lambda: sf.assoc_legendre_p(2, 1, 0.5, branch_cut=1), ValueError, "assoc_legendre_p: branch_cut must"),
        (lambda: sf.legendre_p_all(-1, 0.5), ValueError, "legendre_p_all: n must be an integer"),
        (lambda: sf.solid_harmonics(2, jnp.ones(2)), ValueError, "solid_harmonics: v must have a last axis"),
        (lambda: sf.solid_harmonics(129, jnp.ones(3)), ValueError, "solid_harmonics: l_max must be at most 128"),
    ],
)
def test_errors_name_the_function_and_the_argument(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_degree_2000(x64):
    x = np.array([-1, -0.99999, 1e-12, 0.3, 0.77, 1])
    assert_allclose(sf.eval_legendre(2001, x), [defined("eval_legendre", 2001, at).real for at in x], rtol=1e-12)
    assert_allclose(sf.eval_chebyt(2001, x), [defined("eval_chebyt", 2001, at).real for at in x], rtol=1e-12)
    # At m = 700 and theta = 0.36, sin(theta)^m is below the smallest float, and the harmonic is not small.
    m, theta = np.array([[0, 1, 700, -700, 2000], [1e-4, 3.14, 0.36, 0.3, 1.5]])
    want = [defined("sph_harm_y", 2000, int(order), at, 0.25) for order, at in zip(m, theta)]
    assert_allclose(sf.sph_harm_y(2000, m.astype(int), theta, 0.25), want, rtol=1e-11)


def test_overflow_keeps_its_sign_and_spares_a_finite_derivative():
    x = np.float32([-inf, -1e20, 0, 1e20, nan])
    assert_array_equal(sf.eval_hermite(51, x), [-inf, -inf, 0, inf, nan])
    assert_array_equal(sf.eval_hermite(50, x[2]), -inf)
    assert_allclose(sf.derivative(sf.eval_legendre, 2, 1)(3, x), 15 * x, rtol=1e-6)


def test_jacobi_s_slope_at_1_is_linear_in_beta():
    assert sf.derivative(sf.derivative(sf.eval_jacobi, 2, 2), 1, 3)(10, 1.25, 7.3, 1.0) == 0


def test_parameters_outside_the_range_of_orthogonality_are_right_or_nan(x64):
    alpha, beta, x = np.random.default_rng(0).uniform([-25, -25, -1], [2, 2, 1], (60, 3)).T
    got, want = (
        sf.eval_jacobi(60, alpha, beta, x),
        [defined("eval_jacobi", 60, *row).real for row in zip(alpha, beta, x)],
    )
    assert 10 < np.isfinite(got).sum() < 60
    assert_allclose(np.where(np.isnan(got), want, got), want, rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "args", "options"),
    [
        ("legendre_p_all", (6, X), {"diff_n": 2}),
        ("assoc_legendre_p_all", (4, 5, X[2:6]), {"diff_n": 1}),
        ("assoc_legendre_p_all", (4, 3, X + 0.5j), {"branch_cut": 3, "norm": True}),
        ("assoc_legendre_p", (np.arange(5)[:, None], np.arange(-2, 3), 0.3 - 2j), {"diff_n": 1}),
        ("sph_legendre_p_all", (4, 2, np.array([-0.4, 0.3, 2, 4])), {"diff_n": 1}),
        ("sph_harm_y_all", (3, 3, np.array([0.3, 2]), np.array([[1.0], [5]])), {"diff_n": 2}),
        ("sph_harm_y", (np.arange(4)[:, None], np.array([-1, 2]), 0.7, np.array([1.0, 5])), {"diff_n": 1}),
        ("lpmv", (np.array([-2, 0, 1, 5]), np.array([[-4], [2], [6]]), 0.4), {}),
    ],
)
def test_tables_are_scipy_s(name, args, options, x64):
    got, want = (jax.tree.leaves(getattr(home, name)(*args, **options)) for home in (sf, scipy.special))
    for ours, theirs in zip(got, want, strict=True):
        assert_allclose(ours, theirs, rtol=1e-12, atol=1e-13, strict=True)


@pytest.mark.parametrize("cut", [2, 3])
def test_an_odd_order_at_the_ends_has_the_limit_from_inside(cut, x64):
    ends = np.array([-1.0, 1.0])
    inside = ends * (1 + (1e-12 if cut == 3 else -1e-12))
    at, beside = sf.assoc_legendre_p_all(4, 3, np.stack([ends, inside]), branch_cut=cut, diff_n=3).transpose(
        3, 0, 1, 2, 4
    )
    assert_allclose(at, np.where(abs(beside) > 1e4, np.copysign(inf, beside), beside), atol=1e-2)


def test_harmonics_take_jax_s_call_and_are_smooth_at_the_poles():
    got = sf.sph_harm_y(jnp.array([3]), jnp.array([0]), jnp.array([0.125, 2]), jnp.zeros(2), n_max=3)
    assert_allclose(got, scipy.special.sph_harm_y(3, 0, [0.125, 2], 0), rtol=1e-6)
    slopes = jax.vmap(jax.grad(lambda theta: sf.sph_harm_y(1, 1, theta, 0.0).real))(jnp.array([0, pi]))
    assert_allclose(slopes, np.sqrt(3 / 8 / pi) * np.array([-1, 1]), rtol=1e-6)


@pytest.mark.parametrize("l_max", [0, 4, 12])
def test_solid_harmonics(l_max, x64):
    v = np.random.default_rng(0).normal(size=(2, 3, 3))
    n = np.repeat(np.arange(l_max + 1), 2 * np.arange(l_max + 1) + 1)
    m, radius = np.arange(len(n)) - n * n - n, np.linalg.norm(v, axis=-1, keepdims=True)
    y = scipy.special.sph_harm_y(n, abs(m), np.arccos(v[..., 2:] / radius), np.arctan2(v[..., 1:2], v[..., :1]))
    want = np.where(m < 0, y.imag, y.real) * np.where(m == 0, 1, np.sqrt(2) * (-1.0) ** m)
    assert_allclose(sf.solid_harmonics(l_max, v), want * radius**n, rtol=1e-11, strict=True)
    assert_allclose(sf.solid_harmonics(l_max, v, normalize=True), want, rtol=1e-11)


def test_solid_harmonics_are_harmonic_on_the_axis_and_at_the_origin():
    hessians = jax.vmap(jax.hessian(lambda v: sf.solid_harmonics(3, v)))(jnp.array([[0.0, 0, 0], [0, 0, -2]]))
    assert_allclose(np.trace(hessians, axis1=-2, axis2=-1), 0, atol=1e-5)
    assert_allclose(hessians[0, 6], np.sqrt(5 / 4 / pi) * np.diag([-1, -1, 2]), rtol=1e-6)
