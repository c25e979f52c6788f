"""The tower, the public wrapper, `derivative` and the arithmetic helpers."""

from fractions import Fraction
from math import factorial, pi

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import grad, lax
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._core import exponentials, logarithms, trigonometry
from safefuncs._core.double_word import over_small_integer, quotient, rounded, two_product, two_sum
from safefuncs._core.elementwise import elementwise
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Tower
from safefuncs._definitions.precision import mp


def labelled_levels():
    """A function whose k-th derivative is 10 + k, and whose kernel differentiates to something else."""
    seen = []

    @Tower
    def tower(k, x):
        seen.append(k)
        return 10 + k + 1000 * (x - 1)

    return elementwise(tower)(lambda x: tower(x)), seen


LOOPS = {
    "scan": lambda f, x: lax.scan(lambda total, y: (total + f(y), None), 0.0, x[None])[0],
    "fori_loop": lambda f, x: lax.fori_loop(0, 1, lambda _, y: f(y), x),
    "map": lambda f, x: lax.map(f, x[None])[0],
    "invariant": lambda f, x: lax.scan(lambda total, _: (total + f(x), None), 0.0, length=1)[0],
}


@pytest.mark.parametrize("loop", LOOPS)
def test_the_kernel_is_never_differentiated(loop):
    f, _ = labelled_levels()
    assert grad(grad(grad(lambda x: LOOPS[loop](f, x))))(jnp.float32(1)) == 13


@pytest.mark.parametrize("loop", LOOPS)
def test_nor_when_its_result_feeds_a_nonlinear_operation(loop):
    f, _ = labelled_levels()
    assert grad(grad(lambda x: LOOPS[loop](lambda y: f(y) ** 2, x)))(jnp.float32(1)) == 2 * (11**2 + 10 * 12)


def test_derivative_builds_only_the_level_it_needs():
    f, seen = labelled_levels()
    assert sf.derivative(f, 20)(1.0) == 30
    assert seen == [20]
    assert grad(sf.derivative(f, 20))(1.0) == 31


def test_derivative_of_a_wrapped_function_is_that_of_the_wrapper():
    assert_allclose(sf.derivative(grad(sf.sinc), 1)(0.0), -(pi**2) / 3, rtol=1e-6)


def test_derivative_of_any_function():
    def f(a, x, *, power):
        return a * x**power

    assert_array_equal(sf.derivative(f, 2, argnum=1)(jnp.array([1.0, 2.0]), 2, power=3), [12, 24])
    assert sf.derivative(f, 0) is f


def test_derivative_in_a_later_argument_and_by_keyword():
    assert sf.derivative(sf.polygamma, 2, argnum=1)(1, x=2.5) == sf.polygamma(3, 2.5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sf.derivative(3, 1), TypeError, "derivative: f must be callable"),
        (lambda: sf.derivative(sf.sinc, -1), ValueError, "derivative: n must be an integer"),
        (lambda: sf.derivative(sf.sinc, 1.5), ValueError, "derivative: n must be an integer"),
        (lambda: jax.jit(lambda n: sf.derivative(sf.sinc, n)(0.0))(1), TypeError, "derivative: n must be a static"),
        (lambda: sf.derivative(sf.sinc, 1, argnum=1), ValueError, "derivative: argnum"),
        (lambda: sf.derivative(jnp.sin, 1, argnum=1)(0.0), ValueError, "derivative: argnum"),
        (lambda: sf.derivative(sf.polygamma, 1), ValueError, "polygamma has no derivative in n"),
        (lambda: sf.sinc([1.0]), TypeError, "sinc: x must be an array or a scalar, not list"),
        (lambda: sf.sinc(None), TypeError, "sinc: x must be an array"),
        (lambda: sf.sinc(np.array(["a"])), TypeError, "sinc: x must be an array"),
        (lambda: sf.sinc(), TypeError, "sinc: missing"),
        (lambda: sf.gammaln(1j), TypeError, "gammaln: x must be real"),
        (lambda: sf.multiply_no_nan(jnp.ones(2), jnp.ones(3)), ValueError, r"multiply_no_nan: .* x \(2,\), y \(3,\)"),
    ],
)
def test_errors_name_the_function_and_the_argument(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_python_scalar_gives_a_weak_result():
    assert (sf.gammaln(2.5) * jnp.ones(2, "float16")).dtype == "float16"
    assert not sf.gammaln(np.float32(2.5)).weak_type


def test_a_python_int_too_large_for_int32():
    assert_allclose(sf.gammaln(10**12), float(mp.loggamma(10**12)), rtol=1e-6)


@pytest.mark.parametrize("shapes", [((), (3,)), ((2, 1), (3,)), ((1, 3), (2, 1, 1)), ((0, 1), (3,))], ids=str)
def test_the_strong_product_broadcasts_and_transposes_as_a_product_does(shapes):
    x, y = (np.arange(np.prod(shape), dtype="float32").reshape(shape) + 2 for shape in shapes)

    def results(product):
        value, pull = jax.vjp(product, x, y)
        return value, *pull(value)

    for got, want in zip(jax.jit(results, static_argnums=0)(times), results(jnp.multiply)):
        assert_array_equal(got, want, strict=True)
    assert_array_equal(jax.jit(times)(0 * x, np.nan * y), np.zeros_like(x * y), strict=True)


def test_without_jit():
    with jax.disable_jit():
        assert_allclose(grad(grad(sf.sinc))(0.0), -(pi**2) / 3, rtol=1e-6)
        assert_allclose(grad(sf.multigammaln)(13.0, 1), float(mp.digamma(13)), rtol=1e-6)
        assert_allclose(sf.gammaln(13.0), np.log(factorial(12)), rtol=1e-6)


def test_rounded_keeps_every_value_and_stops_folding(dtype):
    info = np.finfo(dtype)
    x = np.array([0, -0.0, info.tiny, 1 + info.eps, -info.max, np.inf, np.nan], dtype)
    assert np.asarray(jax.jit(rounded)(x)).tobytes() == x.tobytes()
    assert jax.jit(lambda x: rounded(1 + x) - 1)(np.asarray(info.eps / 4, dtype)) == 0


def test_rounded_is_not_the_reduction_that_a_gpu_removes(dtype):
    info = np.finfo(dtype)
    module = jax.export.export(jax.jit(rounded), platforms=["cuda"])(np.ones(3, dtype)).mlir_module()
    assert "reduce_precision" in module
    assert f"e{info.nexp}m{info.nmant}" not in module


def test_sums_and_products_are_error_free_under_jit(dtype):
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(2, 200)) * 10 ** rng.uniform(-5, 5, (2, 200))).astype(dtype)
    eps = Fraction(float(np.finfo(dtype).eps))
    sums, products = jax.jit(lambda a, b: (two_sum(a, b), two_product(a, b)))(a, b)
    for x, y, *parts in zip(*(map(Fraction, np.asarray(v).tolist()) for v in (a, b, *sums, *products))):
        assert parts[0] + parts[1] == x + y
        assert abs(parts[2] + parts[3] - x * y) <= eps**2 * abs(x * y)


def test_a_quotient_that_is_a_float_is_exact_across_the_range(dtype):
    info = np.finfo(dtype)
    want = np.arange(-40, 41, dtype=dtype)[:, None] / 64
    divisors = np.outer(np.arange(1, 256, 2), [64 * info.tiny, -1, 2.0 ** (info.maxexp - 8)]).ravel().astype(dtype)
    assert_array_equal(jax.jit(quotient)(want * divisors, divisors), np.broadcast_to(want, (81, 384)))
    assert_array_equal(jax.jit(quotient)(np.full(3, info.max), info.max), 1)


def test_a_multiple_of_a_small_integer_divides_exactly(dtype):
    divisors = range(2, 9)
    a = (840 * np.random.default_rng(0).integers(1, 2 ** (np.finfo(dtype).nmant - 6), 2000)).astype(dtype)
    got = jax.jit(lambda a: [over_small_integer(a, n) for n in divisors])(a)
    assert_array_equal(got, [a / n for n in divisors])


def test_other_quotients_are_those_of_ieee(dtype):
    info = np.finfo(dtype)
    special = np.array([0, -0.0, info.tiny, 1, -4, info.max, np.inf, -np.inf, np.nan], dtype)
    a, b = (v.ravel() for v in np.meshgrid(special, special))
    x, y = np.random.default_rng(0).lognormal(0, 8, (2, 2000)).astype(dtype)
    got = np.asarray(jax.jit(quotient)(np.concatenate([x, a]), np.concatenate([y, b])))
    with np.errstate(all="ignore"):
        assert_allclose(got, np.concatenate([x / y, a / b]), rtol=2 * info.eps, atol=info.tiny)
    assert np.mean(got[: len(x)] == x / y) > 0.99


def test_float64_is_refused_for_a_tpu_alone(x64):
    slope, x = jax.jit(jax.vmap(grad(sf.gammaln))), np.ones(3)
    assert jax.export.export(slope, platforms=["cuda"])(x).out_avals[0].dtype == x.dtype
    with pytest.raises(TypeError, match="float64 arguments on a TPU"):
        jax.export.export(slope, platforms=["tpu"])(x)


@pytest.mark.parametrize(
    ("kernel", "reference", "low", "high"),
    [
        (logarithms.log_positive, mp.log, 1e-3, 3),
        (logarithms.log_positive, mp.log, 3, 1e30),
        (logarithms.log1p, mp.log1p, -1, 3),
        (exponentials.expm1, mp.expm1, -2, 2),
        (lambda x: trigonometry.sin_cos_pi(x)[0], mp.sinpi, -5, 5),
        (lambda x: trigonometry.sin_cos_pi(x)[1], mp.cospi, -5, 5),
    ],
)
def test_building_blocks(kernel, reference, low, high, dtype):
    x = np.random.default_rng(0).uniform(low, high, 500).astype(dtype)
    with mp.workprec(200):
        want = [float(reference(mp.mpf(v))) for v in x.tolist()]
    assert_allclose(jax.jit(kernel)(x), want, rtol=3 * np.finfo(dtype).eps)


def test_log1p_of_a_small_product_keeps_its_digits_at_every_point(dtype):
    """With back-end optimisation on, XLA rounds the copies of 1 - tail differently at one point in a few hundred."""
    x = np.geomspace(1e-4, 1, 1 << 14).astype(dtype)
    assert_allclose(sf.log_gammaincc(np.ones_like(x), x), -x, rtol=16 * np.finfo(dtype).eps)


def test_logs_read_the_exponent_of_a_subnormal(dtype):
    """Outside `jit` a CPU takes the path that a GPU does, and a GPU does not flush."""
    info = np.finfo(dtype)
    x = np.array([info.smallest_subnormal, 3 * info.smallest_subnormal, 0.7 * info.tiny, info.tiny], dtype)
    assert_allclose(logarithms.log_positive(jnp.asarray(x)), np.log(x), rtol=2 * info.eps)
    binades, a, b = logarithms.split_ratio(jnp.full_like(x, info.max), jnp.asarray(x))
    assert_allclose(binades * np.log(2) + np.log(a / b), np.log(info.max) - np.log(x), rtol=2 * info.eps)
