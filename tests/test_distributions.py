"""Every method of every univariate distribution beside SciPy's, and what happens at the ends."""

import pickle
from math import inf, log, nan, pi

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
import scipy.stats
from jax.sharding import NamedSharding, PartitionSpec

import safefuncs as sf
from safefuncs._definitions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs.scipy import stats
from tests.meshes import cpu_mesh
from tests.unoptimised import quick_jit, unoptimised as unoptimised

CONTINUOUS = {
    **dict.fromkeys(["cauchy", "expon", "gumbel_l", "gumbel_r", "laplace", "logistic", "norm", "uniform"], ()),
    **dict.fromkeys(["gamma", "chi2", "gennorm", "invgamma", "invgauss", "lognorm", "pareto", "rice"], (1.5,)),
    **dict.fromkeys(["skewnorm", "t", "vonmises", "weibull_min"], (2.5,)),
    **dict.fromkeys(["genextreme", "genpareto", "wrapcauchy"], (0.25,)),
    **dict.fromkeys(["beta", "f", "ncx2", "truncnorm"], (2.5, 4.0)),
}
DISCRETE = {
    "bernoulli": (0.25,),
    "geom": (0.3,),
    "poisson": (4.5,),
    "binom": (12, 0.25),
    "nbinom": (2.5, 0.25),
    "betabinom": (12, 2.5, 0.75),
}
QUICK = {"expon", "genextreme", "skewnorm", "poisson"}
TAILS, QUANTILES = ["cdf", "sf", "logcdf", "logsf"], ["ppf", "isf"]


def cases(table):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in table]


def assert_close(got, want, rtol=2e-5, atol=0.0, **options):
    np.testing.assert_allclose(got, want, rtol=rtol, atol=atol, **options)


def assert_like_scipy(name, density, x, q, parameters):
    calls = {**dict.fromkeys([density, f"log{density}", *TAILS], (x,)), **dict.fromkeys(QUANTILES, (q,)), "entropy": ()}

    def results(module, calls, *parameters):
        return {method: getattr(module, method)(*first, *parameters) for method, first in calls.items()}

    with np.errstate(all="ignore"):
        want = results(getattr(scipy.stats, name), calls, *parameters)
    got = quick_jit(results, static_argnums=0)(getattr(stats, name), calls, *parameters)
    for method in calls:
        assert_close(got[method], want[method], err_msg=method)


@pytest.mark.parametrize("name", cases(CONTINUOUS))
def test_a_continuous_distribution_agrees_with_scipy(name):
    """Inside and outside the support, and at the ends of a quantile's range."""
    parameters, is_periodic = (*CONTINUOUS[name], 0.25, 2.0), name == "vonmises"
    q = np.array([1 / 64, 0.375, 0.875, -0.5, 1.5, nan] + [0, 1] * (not is_periodic))
    x = getattr(scipy.stats, name).ppf(q[:4], *parameters).astype("float32").tolist()
    low, high = getattr(scipy.stats, name).support(*parameters)
    beyond = [end + step for end, step in ((low, -1), (high, 1)) if np.isfinite(end)]
    assert_like_scipy(name, "pdf", np.array(x + beyond * (name != "wrapcauchy")), q, parameters)


@pytest.mark.parametrize("name", cases(DISCRETE))
def test_a_discrete_distribution_agrees_with_scipy(name):
    q = np.array([1 / 64, 0.375, 0.875, 0.999, -0.5, nan] + [0, 1] * (name != "bernoulli"))
    assert_like_scipy(name, "pmf", np.array([0, 2, 3, 3.5, 7, 14, nan]), q, (*DISCRETE[name], 2))


@pytest.mark.slow
def test_discrete_quantiles_undo_the_tails():
    k = np.arange(30, 70, dtype="float32")
    np.testing.assert_array_equal(stats.poisson.ppf(stats.poisson.cdf(k, 50.0), 50.0), k)
    np.testing.assert_array_equal(stats.poisson.isf(stats.poisson.sf(k, 50.0), 50.0), k)
    assert stats.poisson.isf(1e-30, 1e6) == 1011486  # the sf is 1.0011e-30 one count earlier


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("bdtr", [(3.5, 10, 0.25), (-1, 10, 0.25), (11, 10, 0.25), (10, 10, 0.25)]),
        ("bdtrc", [(3.5, 10, 0.25), (-1, 10, 0.25), (11, 10, 0.25)]),
        ("pdtr", [(3.5, 2), (-1, 2), (3, 0), (3, -1)]),
        ("pdtri", [(3, 0.25), (-1, 0.25)]),
        ("nbdtrc", [(3, 2, 0.25), (-1, 2, 0.25)]),
        ("chdtri", [(3, 0.25), (3, 1)]),
        ("fdtrc", [(3, 5, 2), (3, 5, -1), (3, 5, 0), (3, 5, inf)]),
        ("gdtr", [(2, 3, 0.5), (2, 3, -1)]),
        ("chndtr", [(3, 2.5, 4), (-1, 2.5, 4), (0, 2.5, 4), (inf, 2.5, 4), (3, 2.5, 0), (1.001e6, 3, 1e6)]),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_scipys_other_names(name, rows):
    columns = [np.array(column) for column in zip(*rows)]
    assert_close(getattr(sf, name)(*columns), getattr(scipy.special, name)(*columns))


SLOPES = {
    "grad(stats.expon.cdf)(0.0)": 1,
    "grad(grad(stats.expon.cdf))(0.0)": -1,
    "grad(stats.uniform.cdf)(1.0)": 1,
    "grad(stats.laplace.cdf)(0.0)": 0.5,
    "grad(stats.weibull_min.logpdf)(0.0, 1.0)": -1,
    "grad(grad(stats.weibull_min.cdf))(0.0, 2.0)": 2,
    "grad(stats.weibull_min.ppf)(0.0, 1.0)": 1,
    "grad(stats.lognorm.pdf)(0.0, 1.0)": 0,
    "grad(stats.lognorm.ppf)(0.0, 1.0)": nan,
    "grad(stats.invgamma.cdf)(0.0, 2.0)": 0,
    "grad(stats.invgamma.pdf)(0.0, 2.0)": 0,
    "stats.invgamma.logcdf(0.0, 2.0)": -inf,
    "grad(stats.invgauss.cdf)(0.0, 2.0)": 0,
    "stats.invgauss.ppf(7.172713e-24, 1.854665)": 0.009750577,
    "stats.invgauss.isf(1.086624e-13, 795891.6)": 1.4252776e13,
    "jnp.log(stats.f.ppf(0.1808922, 0.04631673, 3664295.0))": log(2.1256e-31),
    "stats.rice.logsf(8e15, 94.0)": -3.2e31,
    "grad(stats.rice.pdf)(0.0, 0.0)": 1,
    "grad(grad(stats.rice.logpdf, 1), 1)(2.0, 0.0)": 1,
    "grad(stats.f.pdf)(0.0, 4.0, 2.0)": 8,
    "stats.f.pdf(0.0, 2.0, 5.0)": 1,
    "grad(stats.ncx2.pdf)(0.0, 4.0, 0.0)": 0.25,
    "grad(stats.ncx2.sf, 2)(2.0, 2.0, 0.0)": 0.5 / np.e,
    "grad(grad(stats.gennorm.logpdf))(0.0, 2.0)": -2,
    "grad(stats.genpareto.pdf)(2.0, -0.5)": -0.5,
    "grad(stats.genpareto.cdf)(1.0, -1.0)": nan,
    "stats.genextreme.pdf(1.0, 1.0)": 1,
    "grad(stats.truncnorm.ppf)(0.0, 0.0, inf)": (pi / 2) ** 0.5,
    "stats.truncnorm.ppf(1e-20, 0.0, inf)": 1e-20 * (pi / 2) ** 0.5,
    "stats.truncnorm.entropy(1e4, inf)": 1 - log(1e4),
    "stats.truncnorm.entropy(-inf, inf)": 0.5 * log(2 * pi * np.e),
    "grad(stats.vonmises.logpdf, 1)(0.0, 0.0)": 1,
    "stats.vonmises.cdf(jnp.array([-pi, pi, 2 * pi]), 2.0)": [0, 1, 1.5],
    "stats.vonmises.ppf(jnp.array([0, 0.5, 1]), 2.0)": [-pi, 0, pi],
    "stats.wrapcauchy.cdf(jnp.array([0, 2 * pi, 7]), 0.5)": [0, 1, 1],
    "stats.t.entropy(inf)": 0.5 * log(2 * pi * np.e),
    "grad(stats.bernoulli.pmf, 1)(1, 0.0)": 1,
    "grad(stats.geom.sf, 1)(1, 1.0)": -1,
    "stats.poisson.entropy(jnp.array([0, 1e12]))": [0, 0.5 * log(2 * pi * np.e * 1e12)],
    "grad(stats.poisson.entropy)(0.0)": nan,
    "stats.nbinom.entropy(0.5, 1e-6)": nan,
    "stats.betabinom.cdf(3, 10**6, 2.0, 3.0)": nan,
    "stats.betabinom.logcdf(3, 10**6, 2.0, 3.0)": nan,
    "stats.multivariate_t.logpdf(jnp.ones(2), None, jnp.eye(2), inf)": -1 - log(2 * pi),
    "sf.ndtr2(jnp.array([-inf, inf, 1, 0.5]), jnp.array([1, inf, 1, -1]), jnp.array([0, 0, -1, -1]))": [
        0,
        1,
        0.68268949,
        0,
    ],
    "grad(sf.log_ndtr2, (0, 1, 2))(0.0, inf, 0.5)": [(2 / pi) ** 0.5, 0, 0],
    "grad(grad(sf.log_ndtr2))(-1e3, -1e3, 0.5)": -4 / 3,
    "sf.ndtr2(0.0, 0.0, 1.5)": nan,
    "sf.log_gammaincinv(2.0, jnp.array([0, 1, 2]))": [-inf, inf, nan],
}


@pytest.mark.slow
@pytest.mark.parametrize("call", SLOPES)
def test_at_an_end(call):
    assert_close(quick_jit(lambda: eval(call, globals() | {"grad": jax.grad}))(), SLOPES[call])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shapes"), [("rice", (6.9,)), ("rice", (7.1,)), ("ncx2", (3.0, 8000.0)), ("poisson", (310.0,))]
)
def test_an_entropy_beside_its_expansion(name, shapes):
    def exact(last):
        return DEFINITIONS[f"{name}.entropy"](*map(mp.mpf, shapes[:-1]), last, *(0, 1)[: 2 - (name == "poisson")])

    with mp.workdps(30):
        want = [float(exact(mp.mpf(shapes[-1]))), float(mp.diff(exact, shapes[-1], h=1e-6))]
    value, slope = quick_jit(jax.value_and_grad(getattr(stats, name).entropy, len(shapes) - 1))(*shapes)
    assert_close(value, want[0], 1e-6)
    assert_close(slope, want[1], 2e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "f",
    [
        lambda q: stats.vonmises.ppf(q, 2.0),
        lambda q: stats.poisson.entropy(9 * q),
        lambda q: stats.geom.ppf(q, 0.1) + q,
    ],
    ids=["solved", "summed", "bisected"],
)
def test_the_loops_compose(f):
    q = jnp.linspace(0.1, 0.9, 4)
    want = quick_jit(jax.grad(lambda q: f(q).sum()))(q)
    assert_close(quick_jit(jax.vmap(jax.grad(f)))(q), want)
    assert_close(quick_jit(jax.grad(lambda q: jax.lax.map(f, q).sum()))(q), want)
    with jax.set_mesh(mesh := cpu_mesh(4, "x")):
        placed = jax.device_put(q, NamedSharding(mesh, PartitionSpec("x")))
        assert_close(quick_jit(jax.grad(lambda q: f(q).sum()))(placed), want)


def test_the_elliptical_distributions_take_jaxs_and_scipys_calls():
    rng = np.random.default_rng(0)
    x, mean, cov = rng.normal(size=(5, 3)), rng.normal(size=3), np.eye(3) + 0.25
    for args in [(x, mean, cov), (x, mean, 2.0), (x, 0.5, 2.0), (x, x[::-1], cov * np.arange(1, 6)[:, None, None])]:
        assert_close(stats.multivariate_normal.logpdf(*args), jax.scipy.stats.multivariate_normal.logpdf(*args))
    for args in [(x, mean, cov, 2.5), (x, None, cov), (x[:, 0], 0.5, 2.0, 3.0)]:
        assert_close(stats.multivariate_t.pdf(*args), scipy.stats.multivariate_t.pdf(*args))
    assert np.isnan(stats.multivariate_t.logpdf(x, mean, -cov, 2.5)).all()
    with pytest.raises(ValueError, match=r"multivariate_t.logpdf: shape \(2, 2\) must"):
        stats.multivariate_t.logpdf(x, mean, np.eye(2))


def test_a_method_is_an_ordinary_function():
    assert pickle.loads(pickle.dumps(stats.rice.logsf)) is stats.rice.logsf
    assert_close(stats.gumbel_r.ppf(p=0.25, scale=2.0), -2 * log(log(4)))
    assert_close(stats.logistic.cdf(1j), jax.scipy.stats.logistic.cdf(1j))
    with pytest.raises(TypeError, match=r"pareto.sf: missing a required argument: 'b'"):
        stats.pareto.sf(2.0)
