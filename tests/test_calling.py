"""How the functions meet a program: its integers, its debugging flags, its imports and its sizes."""

import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import grad
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs.scipy import stats
from tests.unoptimised import unoptimised as unoptimised

UPGRADES = ["jax_remat3", "jax_custom_jvp3", "jax_custom_vjp3"]


@pytest.mark.parametrize(
    "f",
    [
        sf.gammaln,
        sf.logsumexp,
        sf.norm,
        lambda n: sf.logaddexp(n, 0.0),
        lambda n: stats.norm.cdf(n, 5e9, 1e9),
        lambda n: stats.poisson.logpmf(n, 5e9),
        lambda n: sf.power(n, 0.5),
        lambda n: sf.derivative(jnp.log, 1)(n),
        lambda n: sf.masked(True, sf.sqrt, n),
    ],
)
def test_a_numpy_integer_does_not_wrap(f):
    for n in (np.array([5 * 10**9, 3]), np.array([5 * 10**9], np.uint64)):
        assert_array_equal(f(n), f(n.astype("float32")))


def test_a_numpy_scalar_does_not_wrap():
    assert_allclose(sf.gammaln(np.int64(5 * 10**9)), 1.0666351874e11, rtol=1e-6)


def test_counts_that_need_64_bits_are_refused():
    with pytest.raises(ValueError, match=r"multinomial.logpmf: x .* needs jax_enable_x64"):
        stats.multinomial.logpmf(np.array([5 * 10**9, 1]), 5 * 10**9 + 1, np.array([0.5, 0.5]))


@pytest.mark.parametrize(
    "f",
    [
        sf.logit,
        sf.entr,
        sf.digamma,
        sf.ndtri,
        sf.logsumexp,
        lambda x: sf.logsumexp(x, b=1.0),
        lambda x: sf.xlogy(0.0, x),
        lambda x: sf.std(x * jnp.arange(3.0)) + sf.softmax(x * jnp.arange(3.0))[0],
        lambda x: stats.dirichlet.logpdf(jnp.array([x, 0.5]), jnp.ones(2)),
    ],
)
def test_debug_nans_is_quiet_without_jit(f):
    with jax.debug_nans(True), jax.disable_jit():
        got = jax.value_and_grad(f)(0.5)
    assert_allclose(got, jax.value_and_grad(f)(0.5), rtol=1e-6)


def test_debug_nans_still_sees_a_real_nan_without_jit():
    with jax.debug_nans(True), jax.disable_jit(), pytest.raises(FloatingPointError):
        sf.logit(2.0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sf.derivative(sf.gammainc, 20), "derivative: n must be at most 16 for gammainc"),
        (lambda: sf.derivative(sf.rgamma, 33), "at most 32 for rgamma"),
        (lambda: sf.derivative(sf.sinc, 10**30), "at most 256 for sinc"),
        (lambda: sf.derivative(jnp.sin, 100), "at most 32"),
        (lambda: sf.phi(3000, 1.0), "phi: k must be at most 170"),
        (lambda: sf.stumpff(257, 1.0), "stumpff: k must be at most 170"),
        (lambda: sf.spherical_jn(10**8, 1.0), "spherical_jn: n must be at most"),
        (lambda: sf.polygamma(10**20, 1.0), "polygamma: n must be at most 9007199254740992"),
        (lambda: sf.multigammaln(1e12, 2**31), "multigammaln: d must be at most"),
    ],
)
def test_a_static_size_past_its_limit_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_limits_themselves_work():
    assert sf.phi(170, 1.0) == sf.stumpff(170, 1.0) == 0
    assert_allclose(sf.multigammaln(1e12, 10**9), 2.6624e22, rtol=1e-3)
    assert sf.derivative(sf.sinc, 256)(0.0) == np.inf


def test_products_that_overflow_on_the_way():
    assert sf.inv_boxcox(1e30, 1e30) == 1
    assert_allclose(sf.inv_boxcox1p(1e30, 1e30), np.log(1e60) / 1e30, rtol=1e-6)
    assert_allclose(sf.nbinom2_logpmf(1e30, 1e-10, 1e10), -1e30 * np.log(2), rtol=1e-6)
    assert np.isnan(stats.betabinom.logpmf(0, 2, 1e26, 5e-27))  # the smaller shape's share underflows


def test_dirichlet_takes_symbolic_dimensions(own_lowering):
    k, n = jax.export.symbolic_shape("k, n")
    types = jax.ShapeDtypeStruct((k, n), "float32"), jax.ShapeDtypeStruct((k,), "float32")
    x, alpha = np.float32([[0.25, 0.5], [0.75, 0.5]]), np.float32([2, 3])
    got = jax.export.export(jax.jit(stats.dirichlet.logpdf))(*types).call(x, alpha)
    assert_allclose(got, stats.dirichlet.logpdf(x, alpha), rtol=1e-6)


@pytest.mark.parametrize("flag", [flag for flag in UPGRADES if flag in jax.config.values])
def test_with_an_upgrade_flag(flag):
    def f(x):
        root = jax.custom_jvp(lambda x: jnp.sqrt(x))
        root.defjvp(lambda x, dx: (root(*x), dx[0] / (2 * jnp.sqrt(*x))))
        scanned = jax.lax.scan(lambda total, y: (total + jnp.cos(jnp.sqrt(y)), None), 0.0, x[None])[0]
        return jax.checkpoint(lambda x: jnp.where(x > 0, jnp.sqrt(x), 0))(x) + jnp.where(x > 0, root(x), 0) + scanned

    jax.config.update(flag, True)
    try:
        assert grad(sf.harden(f))(jnp.float32(0)) == -0.5
        assert jax.hessian(lambda v: sf.norm(v) ** 2)(jnp.zeros(1)) == 2
        assert sf.audit(f, 1.0, order=0)
    finally:
        jax.config.update(flag, False)


def test_harden_warns_of_a_body_that_it_cannot_enter():
    root = jax.custom_batching.custom_vmap(jnp.sqrt)
    root.def_vmap(lambda size, batched, x: (jnp.sqrt(x), batched[0]))
    with pytest.warns(UserWarning, match="harden: the body of custom_vmap_call"):
        assert sf.harden(root)(4.0) == 2


def test_every_submodule_of_jax_imports_through_ours():
    program = """
import importlib, pkgutil, jax.nn, jax.scipy
for package in (jax.numpy, jax.nn, jax.scipy):
    for found in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        ours = importlib.import_module(found.name.replace("jax", "safefuncs", 1))
        assert ours is importlib.import_module(found.name) or "safefuncs" in ours.__file__, found.name
from safefuncs.scipy.optimize import minimize
from safefuncs.scipy.spatial.transform import Rotation
from safefuncs.scipy.special import log_gammaincc, log_betaincc
import safefuncs.scipy.stats.gamma
assert safefuncs.scipy.stats.gamma.cdf is not jax.scipy.stats.gamma.cdf
assert not importlib.util.find_spec("safefuncs.scipy.nothing")
"""
    subprocess.run([sys.executable, "-c", program], check=True)
