"""Matrix functions against mpmath and SciPy, at and beside equal eigenvalues."""

from functools import cache, partial
from math import comb

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.linalg
from jax.sharding import NamedSharding, PartitionSpec

import safefuncs as sf
from safefuncs._definitions.precision import mp
from safefuncs.scipy import linalg
from tests.meshes import cpu_mesh
from tests.unoptimised import quick_jit, unoptimised as unoptimised


def spectral(f, a):
    values, vectors = mp.eigh((a + a.H) / 2)
    return vectors * mp.diag([f(x) for x in values]) * vectors.H


def unitary_factor(a):
    return a * spectral(lambda x: x**-0.5, a.H * a) if a.rows >= a.cols else unitary_factor(a.H).H


FUNCTIONS = {
    "sqrtmh": (sf.sqrtmh, partial(spectral, mp.sqrt)),
    "inv_sqrtmh": (sf.inv_sqrtmh, partial(spectral, lambda x: x**-0.5)),
    "logmh": (sf.logmh, partial(spectral, mp.log)),
    "expmh": (lambda a: sf.expmh(a / 8), partial(spectral, lambda x: mp.exp(x / 8))),
    "powmh": (lambda a: sf.powmh(a, a[..., 0, 0].real / 8), lambda a: spectral(lambda x: x ** (a[0, 0].real / 8), a)),
    "funmh": (
        lambda a: sf.funmh(lambda x: jnp.log1p(x * a[0, 1].real ** 2 + x), a),
        lambda a: spectral(lambda x: mp.log1p(x * a[0, 1].real ** 2 + x), a),
    ),
    "polar": (lambda a: sf.polar(a)[0], unitary_factor),
    "sqrtm": (sf.sqrtm, mp.sqrtm),
}
SPECTRA = [(1, 1, 1, 1), (1, 1, 5, 5), (2, 2 + 1e-6, 2.001, 2.1), (1, 1.3, 1.7, 2.3), (1, 20, 1.02, 20.5)]


def draw(rng, shape, kind):
    return rng.normal(size=shape) + (1j * rng.normal(size=shape) if kind == "complex" else 0)


def with_spectrum(rng, spectrum, shape, kind):
    size = min(shape)
    left, right = (np.linalg.qr(draw(rng, (length, size), kind))[0] for length in shape)
    return (left * spectrum[:size]) @ (left if shape[0] == shape[1] else right).conj().T


@cache
def sample(name, shape, kind, order):
    """Points that float32 holds exactly, a direction, weights, and the derivatives along that direction."""
    rng, single = np.random.default_rng(0), "complex64" if kind == "complex" else "float32"
    points = np.stack([with_spectrum(rng, spectrum, shape, kind) for spectrum in SPECTRA]).astype(single)
    points[0] = np.eye(*shape)
    direction, weights = (0.5 * draw(rng, shape, kind).astype(single) for _ in range(2))

    def derivatives(point):
        a, along, step = mp.matrix(point.tolist()), mp.matrix(direction.tolist()), mp.mpf(2) ** -70
        results = (np.array(FUNCTIONS[name][1](a + j * step * along).tolist()) for j in range(order + 1))
        values = [mp.re((result * weights.astype(object)).sum()) for result in results]
        return [
            float(sum((-1) ** (k - j) * comb(k, j) * values[j] for j in range(k + 1)) / step**k)
            for k in range(order + 1)
        ]

    with mp.workprec(70 * order + 90):
        return points, direction, weights, np.array(list(map(derivatives, points))).T


def assert_derivatives(name, shape, kind, order, dtype):
    """Forward and reverse mode take turns."""
    points, direction, weights, want = sample(name, shape, kind, order)
    points, direction, weights = (x.astype(np.result_type(x, dtype)) for x in (points, direction, weights))
    levels = [lambda a: (FUNCTIONS[name][0](a) * weights).sum().real]
    for k in range(order):
        forward = partial(lambda f, a: jax.jvp(f, (a,), (direction,))[1], levels[-1])
        levels.append(
            forward if k % 3 == 1 else partial(lambda f, a: (jax.grad(f)(a) * direction).sum().real, levels[-1])
        )
    got = np.array(quick_jit(jax.vmap(lambda a: [f(a) for f in levels]))(points))
    scale = np.maximum.accumulate(np.maximum(abs(want), 1)) * np.arange(1, order + 2)[:, None]
    assert got.dtype == dtype
    np.testing.assert_array_less(abs(got - want) / (np.finfo(dtype).eps * scale), 64)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_hessians(name):
    assert_derivatives(name, (3, 3), "real", 2, "float32")


@pytest.mark.thorough
@pytest.mark.parametrize(("size", "kind"), [(2, "real"), (3, "real"), (4, "real"), (3, "complex")])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_through_order_4(name, size, kind, dtype):
    assert_derivatives(name, (size, size), kind, 4, dtype)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shape", "kind"),
    [
        ("logmh", (4, 4), "complex"),
        ("polar", (4, 2), "real"),
        ("polar", (3, 4), "complex"),
        ("inv_sqrtmh", (2, 2), "real"),
    ],
)
def test_third_derivatives_in_other_shapes(name, shape, kind, x64):
    assert_derivatives(name, shape, kind, 3, "float64")


def test_small_decompositions_are_backward_stable(dtype):
    """Any rank, any closeness of two values, any scale and either sign of the determinant."""
    rng, count, eps = np.random.default_rng(1), 4000, np.finfo(dtype).eps
    left, right = np.linalg.qr(rng.normal(size=(2, count, 3, 3)))[0]
    left[::7], right[::5] = np.eye(3), np.eye(3)
    steps = 10 ** rng.uniform(-18, 0, (count, 3)) * rng.integers(-1, 2, (count, 3))
    spectra = (rng.integers(-1, 2, (count, 3)) + steps) * 10 ** rng.uniform(-9, 25, (count, 1))
    size = abs(spectra).max(-1)[:, None, None] + 1e-30
    symmetric, general = (((left * spectra[:, None]) @ other.mT).astype(dtype) for other in (left, right))
    magnitude = np.asarray(sf.funmh(jnp.abs, symmetric))
    assert (abs(magnitude - (left * abs(spectra)[:, None]) @ left.mT) / size).max() < 16 * eps
    u, p = map(np.asarray, sf.polar(general))
    assert abs(u.mT @ u - np.eye(3)).max() < 16 * eps
    assert (abs(u @ p - general) / size).max() < 24 * eps
    assert (abs(p - (right * abs(spectra)[:, None]) @ right.mT) / size).max() < 24 * eps


def test_a_matrix_outside_the_domain_is_nan_alone():
    for size in (3, 5):
        a = np.stack([np.diag(np.r_[last, np.ones(size - 1)]) for last in (4, -1, np.nan)])
        for f in (sf.sqrtmh, sf.logmh, partial(sf.funmh, jnp.log), partial(sf.powmh, p=0.25)):
            for result in quick_jit(lambda a, f=f: (f(a), jax.grad(lambda a: f(a).sum())(a)))(a):
                assert np.isfinite(result[0]).all() and np.isnan(result[1:]).all()


def test_singular_and_indefinite_matrices():
    v = np.array([1, 2, 2.0]) / 3
    np.testing.assert_allclose(sf.sqrtmh(np.outer(v, v)), np.outer(v, v), atol=1e-3)
    np.testing.assert_array_equal(sf.sqrtmh(np.zeros((3, 3))), 0)
    assert not np.isfinite(jax.grad(lambda a: sf.sqrtmh(a).sum())(np.diag([1.0, 0]))).all()
    a = np.diag([-2.0, 0, 2])
    np.testing.assert_allclose(
        *(
            jax.grad(lambda a, f=f: f(a).sum())(a)
            for f in (lambda a: sf.powmh(a, 2), lambda a: (a + a.T) @ (a + a.T) / 4)
        ),
        atol=1e-6,
    )
    flat = jax.grad(lambda a: sf.polar(a)[0][0, 2])(np.diag([2.0, 1, 0]))
    np.testing.assert_allclose(abs(flat), [[0, 0, 0.5], [0, 0, 0], [0.5, 0, 0]], atol=1e-6)
    np.testing.assert_allclose(np.diag(sf.logmh(np.diag([1, 1e-15, 1e-30]))), np.log([1, 1e-15, 1e-30]), 1e-6, 1e-6)


@pytest.mark.parametrize(
    ("f", "values", "slope"),
    [
        (lambda x: jnp.tanh(1e4 * x), (-1, 1), 1),  # a step between two far eigenvalues
        (jnp.sign, (-1e-9, 1e-9), 1e9),
        (lambda x: jnp.log(1 + x), (1e-6, 2e-6), 1),  # a formula that loses its own digits
        (jnp.sin, (1000, 1000.001), np.cos(1000.0005)),
    ],
)
def test_funmh_needs_no_scale(f, values, slope):
    got = jax.grad(lambda a: sf.funmh(f, a)[0, 1])(np.diag(values).astype("float32"))
    np.testing.assert_allclose(2 * got[0, 1], slope, 1e-4)


def test_polar_and_sqrtm_take_jaxs_calls():
    rng = np.random.default_rng(2)
    for shape in [(4, 3), (3, 3), (2, 4)]:
        a = rng.normal(size=shape)
        for side in ("left", "right"):
            for got, want in zip(linalg.polar(a, side, method="svd"), scipy.linalg.polar(a, side)):
                np.testing.assert_allclose(got, want, atol=1e-5)
    a = rng.normal(size=(2, 4, 4))
    np.testing.assert_allclose(linalg.sqrtm(a)[1], jax.scipy.linalg.sqrtm(a[1]), atol=1e-5)
    np.testing.assert_allclose(linalg.polar([[0, 2], [3, 0]])[0], [[0, 1], [1, 0]], atol=1e-6)
    assert linalg.expm is jax.scipy.linalg.expm
    assert sf.logmh(np.eye(2, dtype="float16")).dtype == "float16" and sf.expmh(np.eye(2, dtype=int)).dtype == "float32"
    assert sf.sqrtmh(np.zeros((0, 3, 3))).shape == (0, 3, 3) and sf.logmh(np.ones((1, 1))) == 0
    assert sf.powmh(np.eye(2), np.ones(5)).shape == (5, 2, 2)


@pytest.mark.slow
@pytest.mark.parametrize("size", [3, 4])
@pytest.mark.parametrize("name", ["logmh", "powmh", "polar"])
def test_under_transformations(name, size):
    def loss(a):
        return (FUNCTIONS[name][0](a) ** 3).sum()

    def curvature(loss):
        return quick_jit(lambda a: jax.jvp(jax.grad(loss), (a,), (a * a,))[1])

    a = jnp.eye(size) + 0.1 * jnp.arange(4.0)[:, None, None]
    want, close = curvature(loss)(a), partial(np.testing.assert_allclose, rtol=1e-4, atol=1e-5)
    close(curvature(lambda a: jax.lax.map(jax.checkpoint(loss), a).sum())(a), want)
    with jax.set_mesh(mesh := cpu_mesh(4, "x")):
        placed, spec = jax.device_put(a, NamedSharding(mesh, PartitionSpec("x"))), PartitionSpec("x")
        close(curvature(loss)(placed), want)
        local = jax.shard_map(lambda a: loss(a)[None], in_specs=spec, out_specs=spec)
        close(curvature(lambda a: local(a).sum())(placed), want)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_products_ask_for_full_precision(name):
    text = jax.jit(jax.grad(lambda a: FUNCTIONS[name][0](a).real.sum())).lower(np.eye(5, dtype="float32")).as_text()
    products = [line for line in text.splitlines() if "dot_general" in line]
    assert products and all("HIGHEST" in line for line in products)


@pytest.mark.slow
def test_the_tools_pass_through():
    def energy(f):
        return (sf.logmh(f.T @ f) ** 2).sum()

    np.testing.assert_allclose(jax.hessian(sf.harden(energy))(jnp.eye(3)), jax.hessian(energy)(jnp.eye(3)), atol=1e-6)
    assert "logmh" in repr(sf.find_nan(sf.logmh, -jnp.eye(3)))


@pytest.mark.parametrize(
    ("f", "args", "error", "message"),
    [
        (sf.logmh, (np.ones((2, 3)),), ValueError, r"logmh: a must be a square matrix .* \(2, 3\)"),
        (sf.sqrtmh, ([[1.0]],), TypeError, "sqrtmh: a must be an array"),
        (sf.powmh, (np.ones((2, 3, 3)), np.ones(3)), ValueError, r"powmh: p \(3,\)"),
        (sf.powmh, (np.eye(2), 1j), TypeError, "powmh: p must be real"),
        (sf.funmh, (2.0, np.eye(2)), TypeError, "funmh: f must be callable"),
        (sf.funmh, (lambda x: 1j * x, np.eye(2)), TypeError, "funmh: f must map"),
        (sf.polar, (np.ones(3),), ValueError, "polar: a must be a matrix"),
        (sf.polar, (np.eye(2), "up"), ValueError, "polar: side"),
        (sf.so3_exp, (np.ones(4),), ValueError, r"so3_exp: v must have shape \(..., 3\)"),
        (sf.quat_log, (1j * np.ones(4),), TypeError, "quat_log: q must be real"),
    ],
)
def test_errors_name_the_function_and_the_argument(f, args, error, message):
    with pytest.raises(error, match=message):
        f(*args)
