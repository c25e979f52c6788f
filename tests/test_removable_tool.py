"""removable turns a naive formula into one that is right at and near its singular point."""

from functools import partial
from math import factorial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import grad, jacfwd, lax
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose

import safefuncs as sf
from safefuncs._definitions.precision import mp
from tests.meshes import cpu_mesh
from tests.unoptimised import unoptimised as unoptimised

A = jnp.array


@sf.removable
def sine_tail(x):
    """The tail of the sine."""
    return (x - jnp.sin(x)) / x**3


def test_it_is_right_at_and_near_the_point(dtype):
    x = A([0.0, 1e-30, -1e-6, 0.01, 0.5, -1.1, 1.3, 2.9, -4.0, 9.0], dtype)
    sf.audit(sine_tail, x, order=3, reference=lambda x: (x - mp.sin(x)) / x**3).check()


def test_it_is_right_at_a_high_order():
    x = A([0.0, 0.5, 3.0, 7.0, -12.0, 17.0, 25.0])
    with mp.workprec(200):
        terms = {m - 14: (-1) ** (m // 2) * mp.ff(m, 14) / mp.factorial(m + 3) for m in range(14, 200, 2)}
        want = np.array([float(mp.fsum(c * mp.mpf(v) ** m for m, c in terms.items())) for v in x.tolist()])
        moved = np.array([float(mp.fsum(m * c * mp.mpf(v) ** m for m, c in terms.items())) for v in x.tolist()])
    errors = abs(np.asarray(sf.derivative(sine_tail, 14)(x)) - want) / (abs(want) + abs(moved))
    assert errors.max() <= 8 * 15 * np.finfo("float32").eps


def test_as_a_decorator_with_a_point():
    @sf.removable(at=1)
    def f(x):
        return jnp.log(x) / (x - 1)

    assert [f(1.0), grad(f)(1.0), jacfwd(grad(f))(1.0)] == pytest.approx([1, -1 / 2, 2 / 3])
    assert np.isnan(grad(f)(-1.0))
    assert (sine_tail.__name__, sine_tail.__doc__) == ("sine_tail", "The tail of the sine.")


def test_it_composes_and_is_pure_jax():
    def scanned(x):
        return lax.scan(lambda total, y: (total + sine_tail(y), None), 0.0, jnp.stack([x, x]))[0] / 2

    assert_allclose(jax.jit(jax.vmap(grad(grad(scanned))))(jnp.zeros(2)), -1 / 60, rtol=1e-6)
    assert grad(lambda x: jnp.where(jnp.isnan(x), 0, sine_tail(x)))(np.nan) == 0
    assert sine_tail(jnp.zeros((2, 0, 3))).shape == (2, 0, 3)
    assert (sine_tail(A(0, "bfloat16")).dtype, sine_tail(0).dtype) == ("bfloat16", "float32")
    exported = jax.export.export(jax.jit(grad(sine_tail)), platforms=["cuda", "tpu"])(1.0)
    assert "callback" not in exported.mlir_module()


def test_the_first_call_may_be_under_any_transformation():
    f = sf.removable(lambda x: sf.gammaln(x + 1) / x)
    with jax.set_mesh(cpu_mesh(4)), jax.debug_nans(True):
        x = jax.device_put(jnp.zeros(4), P("i"))
        assert_allclose(jax.jit(jax.shard_map(f, in_specs=P("i"), out_specs=P("i")))(x), -np.euler_gamma, rtol=1e-6)
        assert_allclose(f(x), -np.euler_gamma, rtol=1e-6)


@pytest.mark.parametrize(
    ("f", "at", "coefficients"),
    [
        (lambda x: (jnp.sin(x) - x + x**3 * (1 / 6)) / x**5, 0, [1 / 120, -1 / 5040]),
        (lambda x: (2**x - 1 - x * np.log(2)) / x**2, 0, [np.log(2) ** k / factorial(k) for k in (2, 4)]),
        (lambda x: jnp.sin(x) / (x - np.pi), np.pi, [-1, 1 / 6]),
        (lambda x: jnp.expm1(x - 0.1) / (x - 0.1), 0.1, [1, 1 / 6]),
        (lambda x: (x**2 - 1) / (x - 1), 1, [2, 0]),
        (lambda x: jnp.expm1(1e8 * x) / x, 0, [1e8, 1e24 / 6]),
        (lambda x: lax.cond(x == 0, lambda: 7.0, lambda: sf.sinc(x / np.pi) / jnp.cos(x)), 0, [1, 1 / 3]),
        (lambda x: (sine_tail(x) - 1 / 6) / x**2, 0, [-1 / 120, 1 / 5040]),
    ],
    ids=["a sixth", "log 2", "at pi", "at a tenth", "polynomial", "scaled", "cond", "nested"],
)
def test_the_coefficients_of_order_0_and_2(f, at, coefficients):
    f = sf.removable(f, at)
    assert_allclose(jax.jit(lambda x: [f(x), sf.derivative(f, 2)(x) / 2])(float(at)), coefficients, rtol=1e-6)


def test_a_formula_that_is_real_on_one_side_only():
    f = sf.removable(lambda z: jnp.sin(jnp.sqrt(z)) / jnp.sqrt(z))
    assert_allclose(jax.vmap(grad(f))(A([-1e-3, 0.0, 1e-9])), [np.nan, -1 / 6, -1 / 6], rtol=1e-6)


def test_the_series_stops_where_the_formula_changes():
    f = sf.removable(lambda x: jnp.where(x > 0.05, 3.0, jnp.expm1(x) / x))
    assert_allclose(f(A([0.0, 0.049, 0.051])), [1, np.expm1(0.049) / 0.049, 3], rtol=1e-6)


def test_it_warns_if_the_formula_takes_over_while_still_inaccurate():
    with pytest.warns(RuntimeWarning, match="inaccurate in float32 just beyond 0.00"):
        sf.removable(lambda x: jnp.where(x > 0.001, 3.0, (x - jnp.sin(x)) / x**3))(0.0)


@pytest.mark.parametrize(
    ("f", "error", "message"),
    [
        (lambda x: jnp.sin(x) / x**3, ValueError, "a pole of order 2"),
        (lambda x: (jnp.exp(x) - 1.000000001) / x, ValueError, "a pole of order 1 .*rounded constant"),
        (lambda x: jnp.abs(x) / x, ValueError, "a jump from -1.0 to 1.0(?! in)"),
        (lambda x: jnp.abs(x) ** 3 / x, ValueError, "a jump from -2.0 to 2.0 in its derivative of order 2"),
        (lambda x: x * jnp.log(x), ValueError, "a branch point"),
        (lambda x: jnp.sin(x) / jnp.sqrt(x), ValueError, "a branch point"),
        (lambda x: jnp.log(x * x), ValueError, "a branch point"),
        (lambda x: jnp.exp(1 / x), ValueError, "an essential singularity"),
        (lambda x: jnp.exp(-1 / x**2), ValueError, "an essential singularity"),
        (lambda x: jnp.log(x - 1), ValueError, "no real value"),
        (lambda x: jnp.nextafter(x, 1) / x, NotImplementedError, "the primitive nextafter has no high-precision form"),
        (lambda x: jnp.stack([x, x]), TypeError, "f must be elementwise"),
    ],
)
def test_what_cannot_be_removed_is_named(f, error, message):
    f = sf.removable(f)
    for _ in range(2):
        with pytest.raises(error, match=f"removable: .*{message}"):
            f(1.0)
    assert_allclose(sine_tail(0.0), 1 / 6)


def test_a_closure_must_be_concrete():
    def f(a):
        return sf.removable(lambda x: jnp.sin(a * x) / x)(0.0)

    assert f(A(3.0)) == 3
    for transform in (jax.jit, grad):
        with pytest.raises(TypeError, match="removable: f closes over a traced value"):
            transform(f)(3.0)


def test_bad_arguments():
    with pytest.raises(TypeError, match="removable: f must be callable"):
        sf.removable(1.0)
    with pytest.raises(TypeError, match="removable: at must be one real number"):
        sf.removable(jnp.sin, at=[0.0, 1.0])
    with pytest.raises(ValueError, match="removable: at must be finite"):
        sf.removable(jnp.sin, at=np.inf)
    with pytest.raises(TypeError, match="removable: at must be a concrete"):
        jax.jit(lambda at: sf.removable(jnp.sin, at)(at))(0.0)
    with pytest.raises(TypeError, match="sine_tail: x must be real"):
        sine_tail(1j)


NAIVE = {
    "sincu": (sf.sincu, lambda x: jnp.sin(x) / x),
    "sinhc": (sf.sinhc, lambda x: jnp.sinh(x) / x),
    "exprel": (sf.exprel, lambda x: (jnp.exp(x) - 1) / x),
    "inv_exprel": (sf.inv_exprel, lambda x: x / jnp.expm1(x)),
    "phi": (partial(sf.phi, 2), lambda x: (jnp.expm1(x) - x) / x**2),
    "stumpff": (
        partial(sf.stumpff, 2),
        lambda z: (1 - jnp.where(z > 0, jnp.cos(jnp.sqrt(z)), jnp.cosh(jnp.sqrt(-z)))) / z,
    ),
    "log1prel": (sf.log1prel, lambda x: jnp.log1p(x) / x),
    "log1pmx": (sf.log1pmx, lambda x: jnp.log1p(x) - x),
    "cosm1": (sf.cosm1, lambda x: jnp.cos(x) - 1),
    "atanc": (sf.atanc, lambda x: jnp.arctan(x) / x),
    "langevin": (sf.langevin, lambda x: 1 / jnp.tanh(x) - 1 / x),
    "arccos_sq": (sf.arccos_sq, lambda c: jnp.where(c < 1, jnp.arccos(c) ** 2, -(jnp.arccosh(c) ** 2))),
    "boxcox": (partial(sf.boxcox, 3.0), lambda p: (3**p - 1) / p),
    "boxcox1p": (partial(sf.boxcox1p, 0.5), lambda p: (1.5**p - 1) / p),
    "inv_boxcox": (partial(sf.inv_boxcox, 0.5), lambda p: (1 + 0.5 * p) ** (1 / p)),
    "inv_boxcox1p": (partial(sf.inv_boxcox1p, 0.5), lambda p: (1 + 0.5 * p) ** (1 / p) - 1),
}


@pytest.mark.parametrize("name", NAIVE)
def test_against_the_built_in_group(name):
    """A naive formula in float32 meets the library's bound, measured by the built-in function in float64."""
    built_in, naive = NAIVE[name]
    at = float(name == "arccos_sq")
    x = np.float32(at + np.concatenate([[0, 1e-20, -1e-7, 1e-3], np.linspace(-0.9, 3, 200)]))
    patched = sf.removable(naive, at)
    got = jax.jit(lambda x: [patched(x), sf.derivative(patched, 2)(x)])(x)
    function, fixed = (built_in.func, built_in.args) if isinstance(built_in, partial) else (built_in, ())
    with jax.enable_x64(True):
        exact = jax.jit(lambda x: [sf.derivative(function, k, len(fixed))(*fixed, x) for k in (0, 2)])
        wanted = np.array(exact(np.outer([1, 1 + 1e-6], x)))
    info = np.finfo("float32")
    for k, result, (want, moved) in zip((0, 2), np.array(got, float), wanted):
        unit = info.eps * (abs(want) + abs(moved - want) * 1e6) + info.tiny / info.eps
        assert np.max(abs(result - want) / unit) <= 8 * (k + 1)


def test_a_function_with_a_backward_rule():
    sin = jax.custom_vjp(lambda x: jnp.sin(x))
    sin.defvjp(lambda x: (sin(x), x), lambda x, cotangent: (jnp.cos(x) * cotangent,))
    x = np.float32([0, 1e-3, 3])
    got = sf.derivative(sf.removable(lambda x: sin(x) / x), 1)(x)
    np.testing.assert_allclose(got, sf.derivative(sf.sincu, 1)(x), rtol=1e-6)
