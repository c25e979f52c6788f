"""audit passes what is right and fails what is wrong, with no reference from the user."""

import sys
from concurrent.futures import ThreadPoolExecutor, wait

import jax
import jax.numpy as jnp
import mpmath
import numpy as np
import pytest
from jax import lax
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._core.elementwise import DECLARED
from safefuncs._core.series import horner
from safefuncs._definitions import DEFINITIONS
from safefuncs._definitions.precision import mp
from safefuncs._transforms.precise.interpreter import PreciseFunction
from safefuncs._transforms.precise.operations import FOR_REALS
from safefuncs.scipy import stats
from tests.unoptimised import unoptimised as unoptimised
from tools.reference import public_functions

A = jnp.array


def double_where(x):
    return jnp.where(x == 0, 1, jnp.expm1(x) / jnp.where(x == 0, 1, x))


def test_a_good_function_passes(dtype):
    x = A([[-3.0, 0.0], [1e-20, 0.7]], dtype)
    report = sf.audit(lambda x: jnp.sin(x) * jnp.exp(x), x, order=3)
    assert report
    report.check()
    assert report.errors.shape == (4, 4)
    assert report.max_error.max() < 4
    flat = np.asarray(x, float).ravel()
    assert_allclose(report.want[2], 2 * np.cos(flat) * np.exp(flat), rtol=1e-15)


def test_cancellation_is_caught_and_measured():
    report = sf.audit(lambda x: jnp.log(1 + x) / x, [2.0, 1e-10], order=0)
    assert not report
    (worst,) = report.worst
    assert (worst.x, worst.got) == (np.float32(1e-10), 0)
    assert_allclose([worst.want, worst.error], [1, 2**23], rtol=1e-9)


def test_the_false_zero_of_a_double_where_is_caught(dtype):
    report = sf.audit(double_where, A([0.0, 3.0], dtype))
    assert_array_equal(report.failures, [[False, False], [True, False], [True, False]])
    assert_allclose(report.want[:, 0], [1, 1 / 2, 1 / 3])


def test_a_wrong_custom_rule_is_caught():
    forward, backward = jax.custom_jvp(lambda x: jnp.sin(x)), jax.custom_vjp(lambda x: jnp.sin(x))
    forward.defjvps(lambda t, _, x: t * jnp.cos(x) * 1.001)
    backward.defvjp(lambda x: (jnp.sin(x), x), lambda x, g: (-g * jnp.cos(x),))
    for f in (forward, backward):
        assert_array_equal(sf.audit(f, 1.0, order=1).failures, [[False], [True]])


def test_the_precision_rises_until_a_buried_term_shows(x64):
    report = sf.audit(lambda x: (1 + jnp.exp(-x)) - 1, 600.0, order=1)
    assert_allclose(report.want[:, 0], [np.exp(-600), -np.exp(-600)], rtol=1e-14)
    assert_allclose(sf.audit(jnp.tanh, 300.0, order=1).want[1], 4 * np.exp(-600), rtol=1e-14)


@pytest.mark.parametrize(
    ("f", "want", "failures"),
    [
        (lambda x: jnp.sin(x) / x, [1, 0], [True, True]),
        (lambda x: jnp.where(x == 0, 0, jnp.sin(x) / x), [1, 0], [True, True]),
        (jnp.sqrt, [0, np.inf], [False, False]),
        (jnp.log, [-np.inf, np.inf], [False, False]),
        (jax.nn.relu, [0, 0], [False, False]),
        (jnp.sign, [0, 0], [False, False]),
        (lambda x: jnp.sqrt(x * x), [0, 1], [False, True]),
        (lambda x: sf.sqrt(x) ** 2, [0, 1], [False, True]),
        (lambda x: jnp.log(x - 1), [np.nan, np.nan], [False, False]),
        (lambda x: jnp.exp(x + 100), [np.exp(100)] * 2, [False, False]),
    ],
    ids=["0/0", "wrong fill", "edge", "pole", "kink", "jump", "NaN at kink", "hidden limit", "outside", "overflow"],
)
def test_singular_points(f, want, failures):
    report = sf.audit(f, 0.0, order=1)
    assert_allclose(report.want[:, 0], want)
    assert report.failures[:, 0].tolist() == failures


def test_a_point_with_no_reference_is_not_a_pass():
    report = sf.audit(lambda x: jnp.sin(1 / x), [0.0, 1.0], order=0)
    assert not report
    assert "no reference" in repr(report)


def test_loops_branches_and_arrays_inside():
    def f(x):
        powers = x ** jnp.arange(1, 4)
        total = lax.scan(lambda total, p: (total * x + p, total), 0 * x, powers[::-1])
        halved = lax.while_loop(lambda y: y > 1, lambda y: y / 2, x)
        mixed = jnp.concatenate([powers, total[1]]).cumsum().max() + powers @ powers + powers[jnp.int32(x) % 3]
        return (
            jax.checkpoint(lambda y: lax.cond(y > 2, jnp.log, jnp.exp, y))(x)
            + total[0]
            + jnp.copysign(halved, 1 - x)
            + mixed
        )

    sf.audit(f, [0.7, 1.5, 5.25]).check()


@pytest.mark.parametrize(
    "f",
    [
        sf.gammaln,
        jax.jit(lambda x: sf.sinc(x / 4) * sf.polygamma(3, x)),
        jax.grad(sf.digamma),
        sf.derivative(sf.gammaln, 2),
        lambda x: jax.vmap(sf.multigammaln, (0, None))(x + jnp.arange(2.0), 3).sum(),
    ],
    ids=["plain", "jit", "grad", "derivative", "vmap"],
)
def test_our_own_functions_are_taken_by_their_definitions(f):
    before = f(1.5)
    sf.audit(f, [-2.5, 1.5, 6.0], order=1).check()
    assert f(1.5) == before


def test_our_functions_keep_their_domains_and_take_any_order():
    report = sf.audit(lambda x: sf.log(x) + sf.power(x, 1.5) * sf.phi(7, x), [-1.0, 0.0, 2.0], order=0)
    assert report
    assert_array_equal(report.want[0, :2], [np.nan, -np.inf])
    assert sf.audit(lambda x: sf.sinhc(0 * x) + x, 1.0, order=0).want == 2


def test_a_kernels_polynomial_is_not_mistaken_for_the_function():
    """The float32 series of sinc has no term in x^16, which is all that this formula leaves."""
    x = mp.ldexp(1, -20)
    with mp.workprec(600):
        assert abs(PreciseFunction("audit", sf.sinc, "float32")(x) - mp.sincpi(x)) < x**16
    assert_allclose(sf.audit(sf.sinc, 0.0).want[:, 0], [1, 0, -(np.pi**2) / 3])


def test_every_primitive_agrees_with_jax(x64):
    """The values cover both signs, zero, and both sides of each domain's edge."""
    points = np.array([-2.5, -0.75, 0.0, 0.25, 1.0, 3.5])
    special = {
        "clamp": lambda x: lax.clamp(-1.0, x, 0.5),
        "digamma": lambda x: lax.digamma(x + 0.125),
        "integer_pow": lambda x: x**-3,
        "polygamma": lambda x: lax.polygamma(2.0, x * x + 1),
        "zeta": lambda x: lax.zeta(3.0, x * x + 1),
        "regularized_incomplete_beta": lambda x: lax.betainc(2.0, 3.0, x),
        "round": lambda x: jnp.round(x) + 10 * lax.round(x),
        "strong_product": lambda x: sf.multiply_no_nan(1 / x, x),
        **{name: lambda x, name=name: getattr(lax, name)(1.5, x) for name in ("igamma", "igammac", "div", "rem")},
        **{name: lambda x, name=name: getattr(lax, name)(x, 1.5) for name in ("pow", "atan2", "max", "min")},
    }
    skipped = {"is_finite", "fma", "fmuladd", "polynomial", "atan2pi", "tanpi"}  # these need other operands
    functions = {name: special.get(name, getattr(lax, name, None)) for name in FOR_REALS.keys() - skipped}
    functions = {name: f for name, f in functions.items() if f}
    results = jax.jit(lambda x: {name: jax.vmap(f)(x) for name, f in functions.items()})(points)
    for name, f in functions.items():
        precise = PreciseFunction("audit", f, "float64")
        want = np.array([float(precise(mp.mpf(x))) for x in points])
        assert_allclose(results[name], want, rtol=1e-9, atol=1e-15, err_msg=name)


def test_a_reference_replaces_the_jaxpr():
    def approximate(x):
        return x - x**3 / 6

    assert sf.audit(approximate, [0.001, 0.5])
    assert sf.audit(approximate, [0.001, 0.5], order=0, reference=mpmath.sin).failures.tolist() == [[False, True]]
    assert sf.audit(approximate, 0.5, order=0, reference=mpmath.sin, tolerance=1e4)
    assert sf.audit(jnp.log, [-1.0, 2.0], reference=mpmath.log)


CENTRE = np.float32([1, 2, 3])


def test_a_function_with_two_readings_is_not_passed_in_silence():
    def f(v):
        return ((v - CENTRE) ** 2).sum()

    with pytest.warns(UserWarning, match="elementwise=False") as caught:
        report = sf.audit(f, CENTRE, order=0)
    assert caught[0].filename == __file__
    assert "Warning: f also takes the whole of x" in repr(report)
    assert_array_equal(report.want, [[5, 2, 5]])
    assert "read as elementwise" in repr(sf.audit(f, CENTRE, order=0, elementwise=True))
    whole = sf.audit(f, CENTRE, order=0, elementwise=False)
    assert "whole of x" in repr(whole)
    assert "whole of x" in whole._repr_html_()
    assert_array_equal(whole.want, 0)


def test_a_function_of_an_array_is_checked_along_each_direction(dtype):
    def f(v):
        return jnp.cos(sf.sqrt(v[0])) * v[1]

    assert sf.audit(f, A([1.0, 2.0], dtype), order=1, elementwise=False)
    report = sf.audit(f, A([0.0, 2.0], dtype), order=1, elementwise=False)
    assert report.failures.tolist() == [[False] * 4, [True] * 4]
    assert_allclose(report.want[1], [d[1] - d[0] for d in np.array(report.directions, float)], rtol=1e-7)


def test_a_pytree_and_its_seeded_directions():
    def f(p):
        return sf.logsumexp(jnp.einsum("bi,bi->b", p["w"], p["w"]).at[A([0, 0, 5])].add(p["b"])) * p["count"]

    x = {"w": np.float32([[0.5, 1], [-1, 0]]), "b": 0.25, "count": 3}
    first, again, other = (
        sf.audit(f, x, k, elementwise=False, directions=2, seed=s) for k, s in ((1, 0), (0, 0), (0, 1))
    )
    first.check()
    assert first.errors.shape == (2, 2)
    assert first.directions[1]["count"] == 3
    assert first.directions[1]["b"] == again.directions[1]["b"] != other.directions[1]["b"]


def test_a_gradient_that_cancels_at_an_optimum_passes_but_a_wrong_rule_does_not():
    features, targets = np.split(np.random.default_rng(0).normal(size=(9, 3)).astype("float32"), [2], axis=1)
    best = np.linalg.lstsq(features, targets)[0]
    sf.audit(lambda w: ((features @ w - targets) ** 2).sum(), best, order=1, elementwise=False).check()
    wrong = jax.custom_jvp(lambda x: jnp.sin(x))
    wrong.defjvps(lambda t, _, x: t * jnp.cos(x) * 1.001)
    assert not sf.audit(lambda v: v[0] + wrong(v[1]), [1.0, 1.0], order=1, elementwise=False)


def test_the_curvature_at_a_kink_and_a_reference_for_arrays():
    report = sf.audit(lambda v: sf.norm(v - CENTRE) ** 2, CENTRE, elementwise=False, directions=1)
    assert report.failures.ravel().tolist() == [False, False, True]  # nested grads read it as 0
    assert_allclose(report.want[2], 2 * (report.directions[0] ** 2).sum(), rtol=1e-6)
    for power in (1, 2):
        report = sf.audit(jnp.sum, CENTRE, 0, elementwise=False, reference=lambda v, p=power: mpmath.fsum(v**p))
        assert report.passed == (power == 1)


def test_directions_that_all_leave_the_domain_are_not_a_pass():
    assert sf.audit(lambda v: (v**1.5).sum(), np.zeros(8), order=1, elementwise=False)
    report = sf.audit(lambda v: v[0] ** 1.5 + (-v[1]) ** 1.5, [0.0, 0.0], order=1, elementwise=False, directions=1)
    assert not report
    assert "no reference" in repr(report)


def test_the_report_reads_as_text_html_and_a_plot():
    report = sf.audit(double_where, [0.0, 1e-4, 3.0], order=1)
    assert repr(report).splitlines()[0] == "Audit of double_where in float32: FAILED"
    assert repr(report).splitlines()[3].split()[-6:] == ["2", "of", "3", "0", "0", "0.5"]
    assert report._repr_html_().count("<tr") == 3
    with pytest.raises(AssertionError, match="worst error"):
        report.check()
    figure = pytest.importorskip("matplotlib.figure").Figure()
    ax = report.plot(figure.subplots())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["order 0", "order 1"]
    assert_array_equal(ax.lines[3].get_ydata()[0], report.errors[1, 0])


def test_plotting_without_matplotlib_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"safefuncs\[plot\]"):
        sf.audit(jnp.sin, 1.0, order=0).plot()


def test_progress(capsys, monkeypatch):
    monkeypatch.setattr(sys.modules["safefuncs._transforms.audit"], "_QUIET_SECONDS", 0)
    sf.audit(jnp.sin, [1.0, 2.0], order=0, progress=False)
    assert capsys.readouterr().err == ""
    sf.audit(jnp.sin, [1.0, 2.0], order=0)
    assert capsys.readouterr().err.endswith("audit: 2 of 2 points\n")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"f": 1}, TypeError, "f must be callable"),
        ({"f": lambda x: jnp.stack([x, x])}, TypeError, "f must be elementwise"),
        ({"f": lambda x: jnp.nextafter(x, 2)}, NotImplementedError, r"the primitive nextafter .*test_audit.py"),
        ({"f": lambda x: jnp.exp(1j * x).real}, NotImplementedError, "the primitive .* for complex numbers"),
        ({"f": lambda x: horner([1.0, 2.0], x)}, NotImplementedError, "a safefuncs function .* reference="),
        ({"x": "1"}, TypeError, "x must be an array"),
        ({"x": 1j}, TypeError, "x must be real"),
        ({"x": [1.0, np.inf]}, ValueError, "x must hold .* finite"),
        ({"x": []}, ValueError, "x must hold at least one"),
        ({"f": lambda v: v[0], "x": [1.0, 2.0]}, TypeError, "f must be elementwise.*elementwise=False"),
        ({"x": {"w": 1.0}}, TypeError, "x must be an array of points.*elementwise=False"),
        ({"x": [1.0, 2.0], "elementwise": False}, TypeError, "f must return one real number"),
        ({"x": {"w": 1j}, "elementwise": False}, TypeError, "x must be real"),
        ({"x": {"n": 1}, "elementwise": False}, ValueError, "x must hold at least one"),
        ({"x": [np.nan], "elementwise": False}, ValueError, "x must hold .* finite"),
        ({"elementwise": "no"}, TypeError, "elementwise must be"),
        ({"directions": 0}, ValueError, "directions must be"),
        ({"order": -1}, ValueError, "order must be an integer"),
        ({"tolerance": 0}, ValueError, "tolerance must be"),
        ({"reference": 1}, TypeError, "reference must be callable"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(arguments, error, message):
    precision = mp.prec
    with pytest.raises(error, match=f"audit: {message}"):
        sf.audit(**{"f": jnp.sin, "x": 1.0, "order": 0, **arguments})
    assert mp.prec == precision
    assert sf.sinc(0.0) == 1


def test_every_elementwise_function_has_a_definition():
    declared = [DECLARED[f] for f in public_functions().values() if f in DECLARED]
    stacking = {"legendre_p", "assoc_legendre_p", "sph_legendre_p", "sph_harm_y"}  # each calls one, for each derivative
    assert {each.name for each in declared} | stacking == set(DEFINITIONS)


@pytest.mark.parametrize(
    ("f", "points"),
    [
        (lambda x: sf.spherical_jn(2, x, derivative=True) + sf.spherical_jn(0, x, derivative=True), [0.0, 1.5]),
        (lambda x: sf.ive(2.0, x), [-1.5, 1.5]),
        (lambda x: sf.comb(2.5, x) + sf.comb(4.0, x, repetition=True), [-0.5, 1.5, 3.25]),
        (lambda x: stats.gamma.logpdf(x, 2.5, 1.0, 2.0), [0.5, 3.0]),
        (lambda x: stats.binom.pmf(x, 5.0, 0.25, 1.0), [0.0, 2.0, 2.5, 7.0]),
    ],
    ids=["a flag", "a negative argument", "comb's support", "loc and scale", "counts"],
)
def test_a_definition_follows_every_argument(f, points):
    sf.audit(f, points, order=0).check()


@pytest.mark.parametrize(
    "f", [lambda x: sf.logaddexp(x, -np.inf), lambda x: stats.truncnorm.logpdf(x, 0.0, np.inf)], ids=["sum", "bound"]
)
def test_an_infinite_argument_leaves_the_slope_in_the_others(f):
    sf.audit(f, 0.75, order=1).check()


@pytest.mark.parametrize(
    "f",
    [
        lambda x: jnp.interp(x, jnp.arange(3.0), jnp.arange(3.0) ** 2),
        lambda x: x * jnp.searchsorted(jnp.arange(3.0), x),
        lambda x: jnp.ldexp(x * x, 3),
    ],
    ids=["interp", "searchsorted", "ldexp"],
)
def test_functions_that_jax_builds_from_bits_or_high_level_primitives(f):
    sf.audit(f, [0.5, 1.25], order=1).check()


def test_threads_share_no_precision_with_each_other_or_with_the_program():
    def work(scale):
        patched = sf.removable(lambda x: jnp.expm1(scale * x) / x)
        return float(jax.grad(patched)(0.0)), sf.audit(patched, [0.0, 0.5], order=1).passed

    seen = set()
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(work, scale) for scale in (2.0, 4.0)]
        while wait(futures, timeout=0.002).not_done:
            seen.add(mpmath.mp.prec)
    assert [future.result() for future in futures] == [(2, True), (8, True)]
    assert seen == {53}
    assert mp.prec == 53
