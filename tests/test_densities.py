"""The distributions: huge parameters, the edges of the support, conventions, and every argument's derivatives."""

from importlib import import_module
from inspect import Parameter, ismodule, signature
from math import inf, log, nan, pi

import jax
import numpy as np
import pytest
from hypothesis import given, strategies as st

import safefuncs as sf
from safefuncs._definitions import log_densities as exact
from safefuncs._definitions.precision import mp
from safefuncs._validation.reference import partials
from safefuncs.scipy import stats
from tests.unoptimised import quick_jit, unoptimised as unoptimised

pytestmark = pytest.mark.slow

MODULES = {name: item for name, item in vars(stats).items() if name[0] != "_" and "safefuncs" in item.__name__}

LARGEST = float(np.finfo("float32").max)

quick_call = quick_jit(lambda f, *args: f(*args), static_argnums=0)


def assert_close(got, want, rtol=2e-5, atol=0.0):
    np.testing.assert_allclose(got, want, rtol=rtol, atol=atol)


def columns(rows):
    return np.array(rows, "float32").T


@pytest.mark.quick
@pytest.mark.parametrize("name", [name for name, item in vars(jax.scipy.stats).items() if ismodule(item)])
def test_a_module_replaces_all_of_jax_with_its_signatures(name):
    theirs = import_module(f"jax.scipy.stats.{name}")
    for method in (method for method in dir(theirs) if method[0] != "_"):
        mine, other = getattr(MODULES[name], method), getattr(theirs, method)
        described = [[(p.name, p.default) for p in signature(f).parameters.values()] for f in (mine, other)]
        assert described[0][: len(described[1])] == described[1]
        assert all(default is not Parameter.empty for _, default in described[0][len(described[1]) :])
        assert mine is not other


def test_an_omitted_default_is_not_copied_to_the_device():
    x, a = jax.device_put(np.float32([[0.5, 3.0], [2.5, 40.0]]))
    want = stats.gamma.logpdf(x, a, 0, 1)
    stats.gamma.logpdf(x, a)  # compiles
    with jax.transfer_guard_host_to_device("disallow"):
        got = stats.gamma.logpdf(x, a)
    assert got.dtype == want.dtype
    assert_close(got, want)


# Near the mode these are ill-conditioned, so the bound of the accuracy tests would allow far more than 1e-6.
@pytest.mark.parametrize(
    ("f", "reference", "rows"),
    [
        (stats.poisson.logpmf, exact.poisson, [(1e7, 1e7), (1e7, 1.0004e7), (1e12, 1e12), (0, 1e-20), (3, 1e-37)]),
        (
            stats.binom.logpmf,
            exact.binom,
            [(3002000, 1e7, 0.3), (0, 1e7, 1e-20), (1e7, 1e7, 1 - 1e-7), (3, 1e10, 1e-9)],
        ),
        (stats.nbinom.logpmf, exact.nbinom, [(7003000, 3e6, 0.3), (7, 1e7, 1 - 5e-7), (0, 1e-6, 0.9999)]),
        (
            stats.betabinom.logpmf,
            exact.betabinom,
            [(3e6, 1e7, 2, 5), (5001000, 1e7, 1e9, 1e9), (0, 5, 1e-3, 1e8), (5, 5, 1e8, 1e-3), (7, 20, 1e-9, 1e-9)],
        ),
        (sf.nbinom2_logpmf, exact.nbinom2, [(1e7, 1.0004e7, 1e-9), (1e7, 2e7, 0.5), (0, 1e-9, 3), (7, 1e30, 1e20)]),
        (stats.gamma.logpdf, exact.gamma, [(1.0004e7, 1e7), (1e-30, 1), (1e12, 1e12), (1e-20, 1e-30)]),
        (stats.beta.logpdf, exact.beta, [(0.3002, 3e6, 7e6), (1e-9, 2.5, 1e9), (0.3, 1, 1), (0.5, 1e-9, 1e-9)]),
        (stats.t.logpdf, exact.t, [(1e30, 3), (3, 1e30), (0, 1e-20), (1e20, 1e-20)]),
        (stats.truncnorm.logpdf, exact.truncnorm, [(1e4, 1e4, inf), (-1000.002, -2e3, -1e3), (3, 3, 3.00001)]),
        (
            stats.truncnorm.logsf,
            lambda x, a, b: mp.log(exact.normal_mass(x, b) / exact.normal_mass(a, b)),
            [(1000.002, 1e3, inf), (-9, -inf, 2)],
        ),
    ],
    ids=lambda item: getattr(item, "__module__", "").split(".")[-1],
)
def test_values_keep_their_digits_at_extreme_parameters(f, reference, rows):
    args = columns(rows)
    with mp.workdps(100):
        want = [float(reference(*map(mp.mpf, row))) for row in args.T.tolist()]
    assert_close(quick_call(f, *args), want, 2e-6, 1e-36)


def located(reference):
    return lambda x, *rest: reference(x - rest[-2], *rest[:-2], rest[-1])


def exp_of(reference):
    return lambda *args: mp.exp(reference(*args))


@pytest.mark.parametrize(
    ("f", "reference", "rows"),
    [
        (stats.poisson.pmf, exp_of(exact.poisson), [(3, 2.5), (1, 1e-9)]),
        (stats.binom.logpmf, exact.binom, [(3, 11, 0.2)]),
        (stats.nbinom.logpmf, exact.nbinom, [(3, 2.5, 0.2), (0, 0.1, 0.7)]),
        (stats.betabinom.logpmf, exact.betabinom, [(3, 11, 0.7, 4.5), (0, 9, 0.5, 1e5), (9, 9, 1e8, 1e4)]),
        (sf.nbinom2_logpmf, exact.nbinom2, [(7, 5, 0), (0, 30, 2), (1, 1e-6, 1e-3), (1e6, 1.001e6, 1e-9)]),
        (stats.gamma.logpdf, located(exact.gamma), [(3, 2.5, 0.5, 2), (1e-9, 1e-8, 0, 2)]),
        (stats.beta.logpdf, located(exact.beta), [(1.5, 2.5, 0.5, 0.25, 2)]),
        (stats.t.logpdf, located(exact.t), [(1.5, 2.5, 0.25, 2), (3, 1e9, 0.25, 2)]),
        (stats.norm.logsf, located(lambda x, scale: mp.log(mp.ncdf(-x / scale))), [(1.5, 0.25, 2), (99, 1, 2)]),
        (stats.norm.ppf, lambda q, loc, scale: loc + scale * mp.sqrt(2) * mp.erfinv(2 * q - 1), [(0.3, 1, 2)]),
    ],
    ids=lambda item: getattr(item, "__module__", "").split(".")[-1],
)
def test_gradient_and_hessian_in_every_argument(f, reference, rows, x64):
    def both(point):
        gradient = jax.grad(lambda v: f(*v))
        return gradient(point), jax.jacfwd(gradient)(point)

    units = np.eye(len(rows[0]), dtype=int)
    for row, gradient, hessian in zip(rows, *quick_call(jax.vmap(both), np.array(rows, float))):
        want = partials(reference, row, 2)
        assert_close(gradient, [float(want[tuple(i.tolist())]) for i in units], 1e-8)
        # The reference's differences leave about 1e-21 where a derivative is 0.
        assert_close(hessian, [[float(want[tuple((i + j).tolist())]) for i in units] for j in units], 1e-8, 1e-20)


@pytest.mark.parametrize(
    ("module", "shapes", "cdf"),
    [
        (stats.chi2, (5.0,), lambda z, df: mp.gammainc(df / 2, 0, z / 2, regularized=True)),
        (stats.beta, (2.5, 0.75), lambda z, a, b: mp.betainc(a, b, 0, z, regularized=True)),
        (stats.t, (4.5,), lambda z, df: 1 - mp.betainc(df / 2, 0.5, 0, df / (df + z * z), regularized=True) / 2),
        (stats.norm, (), mp.ncdf),
        (stats.truncnorm, (-0.5, 2.0), lambda z, a, b: exact.normal_mass(a, z) / exact.normal_mass(a, b)),
    ],
    ids=["chi2", "beta", "t", "norm", "truncnorm"],
)
def test_distribution_functions_and_quantiles(module, shapes, cdf):
    loc, scale = 0.25, 2.0
    x = np.array([1.5, -inf, inf, nan], "float32")
    with mp.workdps(30):
        below = np.array([float(cdf(mp.mpf(1.5 - loc) / scale, *shapes)), 0, 1, nan], "float32")

    def results(x, q, *parameters):
        found = [f(x, *parameters) for f in (module.cdf, module.sf, module.logcdf, module.logsf)]
        return found, module.ppf(q, *parameters) if hasattr(module, "ppf") else None

    found, quantiles = quick_call(results, x, np.array([below[0], 1.5], "float32"), *shapes, loc, scale)
    with np.errstate(divide="ignore"):
        assert_close(found, [below, 1 - below, np.log(below), np.log1p(-below)])
    if quantiles is not None:
        assert_close(quantiles, [1.5, nan])


def test_high_orders(x64):
    for f, reference, point in [(sf.nbinom2_logpmf, exact.nbinom2, (7, 5, 0)), (stats.t.logpdf, exact.t, (1.5, 1e4))]:
        last = len(point) - 1
        want = partials(lambda v, reference=reference, point=point: reference(*point[:-1], v), point[-1:], 6)[6,]
        assert_close(quick_call(sf.derivative(f, 6, last), *map(float, point)), float(want), 1e-11)


@pytest.mark.parametrize(
    ("f", "argnum", "rows", "values", "slopes"),
    [
        (stats.poisson.logpmf, 1, [(0, 0), (2, 0), (2, -0.0), (2, inf)], [0, -inf, -inf, -inf], [-1, inf, inf, -1]),
        (stats.poisson.pmf, 1, [(0, 0), (1, 0), (2, 0), (2, inf)], [1, 0, 0, 0], [-1, 1, 0, 0]),
        (stats.binom.logpmf, 2, [(0, 5, 0), (5, 5, 1), (2, 5, 1), (0, 0, 1)], [0, 0, -inf, 0], [-5, 5, -inf, 0]),
        (stats.binom.pmf, 2, [(0, 5, 0), (1, 5, 0), (4, 5, 1), (2, 5, 1)], [1, 0, 0, 0], [-5, 5, -5, 0]),
        (stats.nbinom.logpmf, 2, [(0, 3, 1), (2, 3, 1), (2, 3, 0)], [0, -inf, -inf], [3, -inf, inf]),
        (sf.nbinom2_logpmf, 1, [(0, 0, 0), (0, 0, 2), (3, 0, 2)], [0, 0, -inf], [-1, -1, inf]),
        (
            stats.gamma.logpdf,
            0,
            [(0, 1), (0, 3), (0, 0.5), (inf, 3), (inf, 1), (-1, 3)],
            [0, -inf, inf, -inf, -inf, -inf],
            [-1, inf, -inf, -1, -1, 0],
        ),
        (stats.gamma.logpdf, 0, [(inf, LARGEST)], [-inf], [-1]),
        (stats.truncnorm.logpdf, 0, [(LARGEST, LARGEST, inf)], [log(LARGEST)], [-LARGEST]),
        (stats.truncnorm.logcdf, 0, [(LARGEST, 0, inf), (LARGEST, -inf, inf)], [0, 0], [0, 0]),
        (stats.gamma.pdf, 0, [(0, 1), (0, 2), (0, 1.5), (0, 3), (inf, 3)], [1, 0, 0, 0, 0], [-1, 1, inf, 0, 0]),
        (stats.beta.logpdf, 0, [(0, 1, 3), (1, 3, 1), (2, 3, 1)], [log(3), log(3), -inf], [-2, 2, 0]),
        (stats.beta.pdf, 0, [(0, 2, 3), (1, 3, 2), (0, 1, 1)], [0, 0, 1], [12, -12, 0]),
        (stats.t.logpdf, 0, [(inf, 3), (2, inf)], [-inf, -2 - log(2 * pi) / 2], [0, -2]),
        (stats.norm.cdf, 2, [(inf, 0, 2), (-inf, 0, 2)], [1, 0], [0, 0]),
        (
            stats.truncnorm.cdf,
            0,
            [(0, 0, inf), (0, -inf, 0), (-1, 0, 1), (2, 0, 1), (inf, 0, inf), (-inf, -inf, 0)],
            [0, 1, 0, 1, 1, 0],
            [(2 / pi) ** 0.5] * 2 + [0] * 4,
        ),
    ],
    ids=lambda item: getattr(item, "__module__", "").split(".")[-1],
)
def test_limits_at_the_edges(f, argnum, rows, values, slopes):
    got = quick_call(jax.vmap(jax.value_and_grad(f, argnum)), *columns(rows))
    assert_close(got, [values, slopes])


@pytest.mark.parametrize(
    ("f", "outside", "invalid"),
    [
        (stats.poisson.logpmf, [(-1, 2), (1.5, 2), (inf, 2)], [(1, -1), (nan, 1), (-1, nan)]),
        (stats.binom.logpmf, [(6, 5, 0.5), (0.5, 5, 0.5)], [(1, 5, 1.5), (0, 5, -0.1), (0, -1, 0.5)]),
        (stats.nbinom.logpmf, [(-1, 5, 0.5)], [(1, 0, 0.5), (0, 5, 1.5)]),
        (stats.betabinom.logpmf, [(6, 5, 1, 1)], [(1, 5, 0, 1), (1, 5, 1, -0.5)]),
        (sf.nbinom2_logpmf, [(-1, 2, 1), (0.5, 2, 0)], [(1, -1, 1), (1, 1, -1e-9), (nan, 1, 1)]),
        (stats.chi2.logpdf, [(-1, 2, 0, 1), (1, 2, 2, 1)], [(1, -0.5, 0, 1), (-1, 2, 0, -1), (1, 2, 0, 0)]),
        (stats.t.logpdf, [], [(1, 0), (1, -3), (nan, 3)]),
        (stats.truncnorm.logpdf, [(3, 0, 1)], [(1, 1, 1), (1, 2, 0), (1, nan, 2)]),
    ],
    ids=lambda item: getattr(item, "__module__", "").split(".")[-1],
)
def test_outside_the_support_is_flat_and_outside_the_domain_is_nan(f, outside, invalid):
    args = columns(outside + invalid)
    value, gradients = quick_call(jax.vmap(jax.value_and_grad(f, tuple(range(len(args))))), *args)
    np.testing.assert_array_equal(value, [-inf] * len(outside) + [nan] * len(invalid))
    for gradient in gradients:
        np.testing.assert_array_equal(gradient, [0] * len(outside) + [nan] * len(invalid))


SCALES = np.arange(1, 200, dtype="float32")[:, None]


def test_the_beta_distribution_ends_exactly_at_its_scale():
    x = np.hstack([np.nextafter(SCALES, 0), SCALES, np.nextafter(SCALES, inf)])
    before, at, beyond = np.asarray(quick_call(stats.beta.sf, x, 2.0, 0.1, 0.0, SCALES)).T
    assert (before > 0.01).all()
    assert not at.any()
    assert not beyond.any()


def test_a_point_outside_the_support_is_not_rounded_into_it():
    x, scale = columns([(2, 2 - 2**-23), (-1e-30, 1e30)])
    slopes = quick_call(jax.vmap(jax.grad(lambda x, scale: stats.beta.cdf(x, 0.5, 0.5, 0, scale))), x, scale)
    np.testing.assert_array_equal(slopes, 0)


def test_the_truncated_normal_includes_its_bounds_at_every_scale():
    def results(*args):
        return stats.truncnorm.logpdf(*args), stats.truncnorm.cdf(*args)

    x = np.float32([-3.001, -3, 3, 3.001]) * SCALES
    log_density, cdf = quick_call(results, x, -3.0, 3.0, 0.0, SCALES)
    at_bound = float(exact.truncnorm(mp.mpf(3), -3, 3))
    assert_close(log_density, np.array([-inf, at_bound, at_bound, -inf]) - np.log(SCALES))
    np.testing.assert_array_equal(cdf, np.broadcast_to([0, 0, 1, 1], x.shape))


def test_multinomial():
    x = np.array([[2001000, 2999000, 5000000], [10**7, 0, 0], [1, 1, 1], [-1, 1, 10**7]])
    p = np.array([0.2, 0.3, 0.5], "float32")
    with mp.workdps(50):
        normalised = [mp.mpf(v) / mp.fsum(p.tolist()) for v in p.tolist()]
        want = [float(exact.multinomial(row, normalised)) for row in x[:2].tolist()]
    assert_close(stats.multinomial.logpmf(x, 10**7, p), [*want, -inf, -inf], 2e-6)

    def both(x, p):
        return [jax.value_and_grad(f, 2)(x, 3, p) for f in (stats.multinomial.logpmf, stats.multinomial.pmf)]

    p = np.array([[0, 1], [0, 1], [-0.5, 1.5]], "float32")
    logs, plain = quick_call(jax.vmap(both), np.array([[0, 3], [1, 2], [0, 3]]), p)
    assert_close(np.column_stack(logs), [[0, 0, 3], [-inf, inf, 2], [nan] * 3])
    assert_close(np.column_stack(plain), [[1, 0, 3], [0, 3, 0], [nan] * 3])


def test_dirichlet():
    x, alpha = np.array([0.2001, 0.3, 0.4999], "float32"), np.array([2e6, 3e6, 5e6], "float32")
    with mp.workdps(50):
        want = float(exact.dirichlet([mp.mpf(v) / mp.fsum(x.tolist()) for v in x.tolist()], alpha.tolist()))
    assert_close(stats.dirichlet.logpdf(np.stack([x, x + 0.1], 1), alpha), [want, -inf], 2e-6)

    def of_first(x, alpha):
        return [jax.value_and_grad(f)(x[None], alpha) for f in (stats.dirichlet.logpdf, stats.dirichlet.pdf)]

    logs, plain = quick_call(jax.vmap(of_first), np.zeros(3, "float32"), columns([[1, 2, -1], [3, 3, 3]]))
    assert_close(np.column_stack(logs), [[log(3), -2], [-inf, inf], [nan, nan]])
    assert_close(np.column_stack(plain), [[3, -6], [0, 12], [nan, nan]])


def test_wishart():
    scale = np.array([[2, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 1.5]], "float32")
    noise = np.array([[1, -0.5, 0.25], [-0.5, 0.5, 1], [0.25, 1, -0.25]], "float32")
    df = np.array([4.5, 1e6, 4.5, 2], "float32")
    x = np.stack([4 * scale + noise, 1e6 * scale + 1e3 * noise, -scale, scale])
    f = jax.vmap(jax.value_and_grad(stats.wishart.logpdf, (0, 1, 2)), (0, 0, None))
    value, (in_x, in_df, in_scale) = quick_call(f, x, df, scale)
    with mp.workdps(50):
        want = [float(exact.wishart(x[i].tolist(), mp.mpf(float(df[i])), scale.tolist())) for i in range(2)]
        slopes = [mp.diff(lambda v, i=i: exact.wishart(x[i].tolist(), v, scale.tolist()), float(df[i])) for i in (0, 1)]
    assert_close(value, [*want, -inf, nan], 1e-5)
    assert_close(in_df, [*map(float, slopes), 0, nan], 1e-3)
    inverse = np.linalg.inv(scale.astype(float))
    assert_close(in_x[0], (0.5 * np.linalg.inv(x[0].astype(float)) - inverse) / 2, 1e-4)
    assert_close(in_scale[0], (inverse @ x[0] @ inverse - 4.5 * inverse) / 2, 1e-4)
    assert not in_x[2].any()
    assert_close(stats.wishart.logpdf(x, df, scale), value)
    assert np.isnan(stats.wishart.logpdf(x, df, -scale)).all()


@pytest.mark.parametrize(
    ("f", "args", "error", "message"),
    [
        (stats.poisson.logpmf, ([1], 2.0), TypeError, "poisson.logpmf: k"),
        (stats.t.pdf, (np.ones(2), np.ones(3)), ValueError, r"t.pdf: .* df \(3,\)"),
        (stats.gamma.logpdf, (1j, 2.0), TypeError, "gamma.logpdf: x must be real"),
        (stats.multinomial.logpmf, (np.ones(2), 2, np.ones(2)), ValueError, "x must be of integer type"),
        (stats.multinomial.pmf, (np.ones(2, int), 2, np.ones(3)), ValueError, r"multinomial.pmf: .* p \(3,\)"),
        (stats.dirichlet.logpdf, (np.ones(2), np.ones((2, 2))), ValueError, "alpha must be one-dimensional"),
        (stats.dirichlet.logpdf, (np.ones(4), np.ones(2)), ValueError, "x must have as many rows"),
        (stats.wishart.logpdf, (np.eye(2), 5.0, np.eye(3)), ValueError, "wishart.logpdf: x and scale"),
        (stats.wishart.logpdf, (np.ones((4, 2, 2)), np.ones(3), np.eye(2)), ValueError, "batch shapes"),
    ],
)
def test_errors_name_the_function_and_the_argument(f, args, error, message):
    with pytest.raises(error, match=message):
        f(*args)


def powers_of_ten(low, high):
    return st.floats(low, high).map(lambda exponent: 10.0**exponent)


@given(mu=powers_of_ten(-3, 1.5), phi=powers_of_ten(-12, 0) | st.just(0.0))
def test_nbinom2_has_unit_mass_and_its_stated_moments(mu, phi):
    k = np.arange(1500.0)
    mass = np.exp(np.asarray(sf.nbinom2_logpmf(k, mu, phi), float))
    assert_close([mass.sum(), mass @ k, mass @ (k - mu) ** 2], [1, mu, mu + phi * mu**2])


@given(a=powers_of_ten(-6, 12), b=powers_of_ten(-6, 12))
def test_betabinom_has_unit_mass_and_its_stated_mean(a, b):
    k = np.arange(41.0)
    mass = np.exp(np.asarray(stats.betabinom.logpmf(k, 40, a, b), float))
    assert_close([mass.sum(), mass @ k], [1, 40 * a / (a + b)])


# With the format of each result.
HARD_CASES = {
    "jax.grad(stats.beta.pdf)(0.0, 2.0, 3.0)": (".3f", "12.000"),
    "stats.beta.sf(5e-8, 2.0, 1e9)": (".3e", "9.837e-21"),
    "stats.beta.logcdf(0.01, 1000.0, 2.0)": (".1f", "-4598.3"),
    "stats.beta.logsf(1e-8, 1.0, 1e11)": (".1f", "-1000.0"),
    "stats.betabinom.pmf(3, 9, 1.0, 1.0)": (".4f", "0.1000"),
    "jax.grad(stats.binom.pmf, 2)(1, 5, 0.0)": (".4f", "5.0000"),
    "stats.chi2.pdf(0.0, 2.0)": (".4f", "0.5000"),
    "stats.chi2.sf(100.0, 1.0)": (".3e", "1.524e-23"),
    "stats.chi2.logcdf(0.02, 200.0)": (".1f", "-824.3"),
    "stats.chi2.logsf(2000.0, 6.0)": (".1f", "-986.9"),
    "jax.grad(stats.gamma.pdf)(0.0, 2.0)": (".1f", "1.0"),
    "stats.gamma.sf(2.001e6, 2e6)": (".4f", "0.2397"),
    "stats.gamma.logcdf(0.01, 100.0)": (".1f", "-824.3"),
    "stats.gamma.logsf(1000.0, 3.0)": (".1f", "-986.9"),
    "jax.grad(stats.nbinom.pmf, 2)(1, 3.0, 1.0)": (".4f", "-3.0000"),
    "stats.norm.pdf(0.0)": (".5f", "0.39894"),
    "stats.norm.sf(12.0)": (".4e", "1.7765e-33"),
    "stats.norm.logcdf(-40.0)": (".2f", "-804.61"),
    "stats.norm.logsf(40.0)": (".2f", "-804.61"),
    "stats.norm.isf(1e-30)": (".3f", "11.464"),
    "jax.grad(stats.poisson.pmf, 1)(1, 0.0)": (".1f", "1.0"),
    "stats.t.pdf(0.0, 1.0)": (".5f", "0.31831"),
    "stats.t.sf(1e6, 4.0)": (".3e", "3.000e-24"),
    "stats.t.logcdf(-1e6, 100.0)": (".1f", "-1154.5"),
    "stats.t.logsf(1e6, 100.0)": (".1f", "-1154.5"),
    "stats.truncnorm.pdf(0.0, 0.0, inf)": (".4f", "0.7979"),
    "stats.truncnorm.sf(41.0, 40.0, inf)": (".3e", "2.514e-18"),
    "stats.truncnorm.logcdf(-40.0, -inf, 0.0)": (".2f", "-803.92"),
    "stats.truncnorm.logsf(40.0, 0.0, inf)": (".2f", "-803.92"),
}


@pytest.mark.parametrize("call", HARD_CASES)
def test_a_hard_case_of_each_method(call):
    style, want = HARD_CASES[call]
    assert format(eval(call), style) == want


@pytest.mark.parametrize(
    ("f", "args"),
    [
        (stats.t.logsf, (np.array([-3, 0.3, 2.5, 40, 1e5]), 4.0, 0.25, 1.5)),
        (stats.norm.logcdf, (np.array([-30, -3, 0.3, 2.5]), 0.25, 1.5)),
        pytest.param(stats.gamma.logsf, (np.array([0.3, 2.5, 40]), 3.0, 0.25, 1.5), marks=pytest.mark.slow),
    ],
    ids=["t", "norm", "gamma"],
)
def test_a_tails_hessian_has_the_partials_that_are_taken_singly(f, args):
    every, mapped = tuple(range(len(args))), (0, *[None] * (len(args) - 1))
    hessian = quick_call(jax.vmap(jax.hessian(f, every), mapped), *args)
    for i, j in (0, -1), (1, -1), (-1, -1):
        single = sf.derivative(sf.derivative(f, 1, every[i]), 1, every[j])
        np.testing.assert_allclose(hessian[i][j], quick_call(single, *args), rtol=1e-4)


def test_a_tails_third_derivatives_take_one_pass_of_its_kernel():
    def loops(f):
        return jax.jit(jax.jacfwd(jax.hessian(f))).lower(np.ones(3)).as_text().count("stablehlo.while")

    kernel = loops(lambda p: sf.log_stdtr(p[0], (p[1] - 2) / p[2]))
    assert loops(lambda p: stats.t.logsf(2.0, *p)) == kernel + 1  # and the remainder's series


@pytest.mark.slow
def test_a_tiny_scale_brings_back_what_would_underflow_in_z():
    def near(got, want):
        np.testing.assert_allclose(got, want, rtol=2e-5)

    # The leading terms of the two tails' series, for z = 4e13 and 1e-18.
    near(jax.grad(jax.grad(stats.t.logsf), 3)(40.0, 4.0, 0.0, 1e-12), 2 * 16 * 5 / 6 * 1e-12 / 40**3)
    near(sf.derivative(stats.t.logsf, 2, 3)(1e5, 4.0, 0.0, 1e-12), -4e24)
    near(sf.derivative(stats.gamma.logsf, 2, 3)(1e-30, 2.5, 0.0, 1e-12), -3.5e-21 / float(mp.gamma(2.5)))
