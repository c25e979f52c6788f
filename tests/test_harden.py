"""harden mends derivatives, and changes nothing else."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import grad, jacfwd, jacrev, lax
from jax.scipy.spatial.transform import Rotation
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._definitions.precision import mp
from safefuncs._transforms.counterparts import COUNTERPARTS
from tests.meshes import cpu_mesh
from tests.unoptimised import unoptimised as unoptimised

A = jnp.array


def guarded(x):
    return jnp.where(x > 0, jnp.sqrt(x) * jnp.log(x), x * x + x)


def test_a_single_where_has_the_right_derivatives_in_every_mode(dtype):
    x = A([-1.0, 0.0, 1.0], dtype)
    assert np.isnan(jax.vmap(grad(guarded))(x)[:2]).all()
    f = sf.harden(guarded)
    every = jax.jit(jax.vmap(lambda x: [f(x), grad(f)(x), jacfwd(f)(x), grad(grad(f))(x), jacfwd(grad(f))(x)]))
    assert_allclose(every(x), [[0, 0, 0], [-1, 1, 1], [-1, 1, 1], [2, 2, 0], [2, 2, 0]], atol=1e-6)


WRAPPERS = {
    "jit": jax.jit,
    "checkpoint": jax.checkpoint,
    "scan": lambda f: lambda x: lax.scan(lambda total, y: (total + f(y), None), 0.0, jnp.stack([x, x]))[0] / 2,
    "cond": lambda f: lambda x: lax.cond(x < 5, f, jnp.sin, x),
    "harden": sf.harden,
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_it_reaches_inside(wrapper):
    f = sf.harden(WRAPPERS[wrapper](lambda x: jnp.where(x > 0, 1 / x, x * x + x)))
    assert jax.jit(lambda x: (grad(f)(x), grad(grad(f))(x)))(0.0) == (1, 2)


def test_it_works_inside_a_scan():
    assert jax.jit(grad(grad(WRAPPERS["scan"](sf.harden(guarded)))))(0.0) == 2


def test_it_reaches_inside_a_while_loop_even_when_batched():
    def f(x):
        return lax.while_loop(lambda s: s[0] < 2 + x, lambda s: (s[0] + 1, jnp.sqrt(s[1] * 0) + s[1]), (0.0, x))[1]

    x = A([1.0, 3.0])
    assert np.isnan(jax.jvp(jax.vmap(f), (x,), (x,))[1]).all()
    assert_array_equal(jax.jvp(sf.harden(jax.vmap(f)), (x,), (x,))[1], x)


@pytest.mark.parametrize(
    "loss",
    [
        lambda p, y: (p - y) ** 2,
        lambda p, y: jnp.square(p * y) / y,
        lambda p, y: jnp.sin(p - y) + jnp.arctan(p * y) + jnp.abs(p - y) ** 1.5,
        lambda p, y: jax.nn.softplus(-y * p),
        lambda p, y: jnp.maximum(p, y) * lax.rsqrt(p + y),
        lambda p, y: jax.nn.logsumexp(jnp.stack([p, y]), axis=0) + jnp.stack([p, y]).prod(axis=0),
    ],
)
def test_a_masked_loss_ignores_nan_targets(loss):
    y = A([1.5, np.nan, 2.0])

    def total(w, y):
        return jnp.where(jnp.isnan(y), 0, loss(w * jnp.ones_like(y), y)).sum()

    def derivatives(f, y):
        return jax.jit(lambda w, y: (grad(f)(w, y), jax.hessian(f)(w, y)))(0.75, y)

    assert_allclose(derivatives(sf.harden(total), y), derivatives(total, y[::2]), rtol=2e-5)


@pytest.mark.parametrize(
    "layer",
    [lambda x, w: jnp.tanh(x @ w) @ w, lambda x, w: lax.conv(x[:, None], w[:, None], (1,), "SAME").sum(axis=1)],
    ids=["matmul", "convolution"],
)
def test_a_masked_loss_ignores_rows_of_nan_features(layer):
    x, w = A([[1.0, 0.5], [np.nan, np.inf], [0.25, -1.0]]), A([[0.5, -0.25], [1.0, 0.75]])

    def total(w, x):
        return jnp.where(jnp.isnan(x[:, :1]), 0, layer(x, w) ** 2).sum()

    def derivatives(f, x):
        return jax.jit(lambda w, x: jnp.append(grad(f)(w, x), jax.hessian(f)(w, x)))(w, x)

    assert_allclose(derivatives(sf.harden(total), x), derivatives(total, x[::2]), rtol=2e-5, atol=1e-6)


def test_a_nan_that_is_not_masked_stays():
    assert np.isnan(sf.harden(lambda x: x * jnp.inf)(0.0))
    assert np.isnan(sf.harden(lambda x, y: x * y)(0.0, np.nan))
    assert np.isnan(grad(sf.harden(lambda x, y: (x - y) ** 2))(1.0, np.nan))
    got = grad(sf.harden(lambda w, x: (x @ w).sum()))(jnp.ones(2), A([[1.0, np.nan], [2.0, 3.0]]))
    assert_array_equal(got, [3, np.nan])


def test_a_mask_that_multiplies_mends_the_gradient_but_not_the_value():
    f = sf.harden(lambda w, mask, y: (mask * (w - y) ** 2).sum())
    assert_array_equal(jax.value_and_grad(f)(3.0, A([1.0, 0.0]), A([1.0, np.nan])), [np.nan, 4])


def test_an_infinite_slope_behind_a_zero_one():
    assert grad(sf.harden(lambda x: jnp.sqrt(jnp.maximum(x, 0))))(-1.0) == 0
    assert_array_equal(grad(sf.harden(lambda v: jnp.sqrt(v @ v) + jnp.linalg.norm(v)))(jnp.zeros(3)), 0)


def test_a_quotient_does_not_overflow_early():
    assert_allclose(grad(sf.harden(jnp.divide), 1)(1e-30, 1e-25), -1e20, rtol=1e-6)


def test_the_users_own_rules_are_kept():
    @jax.custom_jvp
    def forward(x, n):
        return x * x, n + 1

    forward.defjvp(lambda p, t: (forward(*p), (7 * p[0] * t[0], np.zeros((), jax.dtypes.float0))))

    @jax.custom_vjp
    def backward(x):
        return jnp.sqrt(x)

    backward.defvjp(lambda x: (backward(x), None), lambda _, g: (5 * g,))
    f = sf.harden(lambda x: forward(x, 1)[0])
    assert (f(3.0), grad(f)(3.0), grad(grad(f))(3.0)) == (9, 21, 7)
    assert grad(sf.harden(backward))(0.0) == 5
    assert grad(sf.harden(lambda x: x * lax.stop_gradient(x)))(3.0) == 3


def test_other_code_is_unchanged():
    def f(m, key):
        solved = jnp.linalg.solve(m, jax.random.normal(key, (2,)))
        spectrum = jnp.abs(jnp.fft.fft(solved) * jnp.exp(1j * m[0, 0])) + jnp.linalg.eigvalsh(m)
        return jnp.sort(spectrum)[1] * jnp.linalg.norm(m[0], 1) + jnp.cumprod(m[1])[1] + (jnp.arange(3) ** 2)[2]

    args = A([[3.0, 1.0], [1.0, 2.0]]), jax.random.key(0)
    (value, slope), (plain_value, plain_slope) = (jax.jit(jax.value_and_grad(g))(*args) for g in (sf.harden(f), f))
    assert_allclose(value, plain_value, rtol=1e-6)
    assert_allclose(slope, plain_slope, rtol=1e-5)


def test_a_linear_function_can_still_be_transposed():
    m = A([[1.0, 2.0], [3.0, 4.0]])
    (got,) = jax.linear_transpose(sf.harden(lambda v: m @ v * m[0] / m[1]), m[0])(A([3.0, 2.0]))
    assert_allclose(got, [4, 6])


@pytest.mark.parametrize("x", [2.0, np.float16(2), A(2, "bfloat16"), A([2, 3]), A([2j])], ids=repr)
def test_types_are_those_of_the_function(x):
    def f(x):
        return jnp.tanh(x) * jnp.sqrt(x) / x**1.5 + x**2

    with jax.numpy_rank_promotion("raise"):
        assert jax.typeof(sf.harden(f)(x)) == jax.typeof(f(x))


def test_pytrees_keywords_static_arguments_and_closures():
    @dataclasses.dataclass
    class Options:
        scale: float

    def f(params, repeats, *, activation, options=None):
        x = params["x"] * (options.scale if options else 1)
        return {"y": sum(activation(x) for _ in range(repeats)), "label": "done"}

    hardened = sf.harden(f)
    assert hardened({"x": 4.0}, 3, activation=jnp.sqrt) == {"y": 6, "label": "done"}
    options = Options(4.0)
    assert hardened({"x": 4.0}, 1, activation=jnp.sqrt, options=options)["y"] == 4
    options.scale = 16.0
    assert hardened({"x": 4.0}, 1, activation=jnp.sqrt, options=options)["y"] == 8
    assert grad(lambda w: sf.harden(lambda x: guarded(w * x))(2.0))(0.0) == 2


class Settings:
    def __init__(self, scale):
        self.scale = scale


def test_a_mutated_argument_is_traced_again_and_only_then():
    traces, settings = [], Settings([1.0])
    f = sf.harden(lambda x, settings: traces.append(x) or x * settings.scale[0])
    assert [f(1.0, settings), f(2.0, settings), len(traces)] == [1, 2, 1]
    settings.scale[0] = 5.0
    assert f(1.0, settings) == 5
    settings.cannot_be_pickled = lambda: None
    for settings.scale[0] in (6.0, 7.0):
        assert f(1.0, settings) == settings.scale[0]


def test_a_numpyro_model_is_refused_and_its_potential_is_not():
    numpyro = pytest.importorskip("numpyro")
    from numpyro.infer.util import log_density

    def model():
        numpyro.sample("y", numpyro.distributions.Normal(1.5), obs=0.0)
        numpyro.factor("z", 0.0)

    hardened = sf.harden(model)
    hardened()  # a trace made with no handler must not be reused under one
    with pytest.raises(TypeError, match="harden: f has the NumPyro site 'y'"):
        log_density(hardened, (), {}, {})
    prior = lambda: numpyro.sample("m", numpyro.distributions.Normal(1.5))  # noqa: E731
    assert grad(sf.harden(lambda m: log_density(prior, (), {}, {"m": m})[0]))(0.0) == 1.5


def test_effects_keep_their_order():
    seen = []

    def f(x):
        cell = jax.new_ref(x)
        jax.debug.callback(seen.append, cell[...], ordered=True)
        cell[...] = jnp.cos(jnp.sqrt(cell[...]))
        jax.debug.callback(seen.append, cell[...], ordered=True)
        return cell[...]

    assert sf.harden(f)(0.0) == 1
    jax.effects_barrier()
    assert seen == [0, 1]


def test_an_unrolled_loop_is_folded_into_calls():
    def f(x, w):
        for i in range(60):
            x = jnp.sin(x) * w + jnp.sqrt(x * x + i) / (w + 30)
        return x

    hardened = sf.harden(f)
    assert_allclose(jax.value_and_grad(hardened, 1)(0.5, 0.7), jax.value_and_grad(f, 1)(0.5, 0.7), rtol=1e-5)
    assert str(jax.make_jaxpr(hardened)(0.5, 0.7)).count("name=hardened") > 10


def test_an_unjitted_call_is_traced_once():
    traces = []
    f = sf.harden(lambda x: traces.append(x) or guarded(x))
    assert [f(0.0), f(-1.0), grad(f)(0.0), grad(f)(-1.0)] == [0, 0, 1, -1]
    assert len(traces) == 1


def test_an_error_leaves_the_next_call_untouched():
    with pytest.raises(TypeError, match="harden: f must be callable"):
        sf.harden(None)
    f = sf.harden(lambda x: guarded(x.reshape(())))
    with pytest.raises(TypeError):
        f(jnp.zeros(2))
    assert grad(f)(jnp.zeros(1)) == 1
    assert np.isnan(grad(guarded)(0.0))


@pytest.mark.parametrize("where", ["explicit", "around shard_map", "inside shard_map"])
def test_sharded(where):
    mesh = cpu_mesh(4)

    def f(w, x):
        return guarded(x @ w) * w[0]

    def mapped(f):
        return jax.shard_map(f, in_specs=(P(), P("i")), out_specs=P("i"))

    w, x = A([1.0, 2.0]), A([[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, -1.0]])
    want = grad(lambda w: sf.harden(f)(w, x).sum())(w)
    with jax.set_mesh(mesh):
        g = {"explicit": sf.harden(f), "around shard_map": sf.harden(mapped(f))}.get(where, mapped(sf.harden(f)))
        got = jax.jit(grad(lambda w, x: g(w, x).sum()))(jax.device_put(w, P()), jax.device_put(x, P("i")))
    assert_allclose(got, want, rtol=1e-6)


def test_rotations_at_the_identity():
    zero = jnp.zeros(3)
    generators = -np.cross(np.eye(3)[:, None], np.eye(3)[None])

    def matrix(v):
        return Rotation.from_rotvec(v).as_matrix()

    assert np.isnan(jax.jit(jacrev(matrix))(zero)).all()
    for jacobian in (jacrev, jacfwd):
        assert_allclose(jax.jit(jacobian(sf.harden(matrix)))(zero), generators)
    assert_allclose(jax.jit(jacrev(sf.harden(lambda v: Rotation.from_rotvec(v).as_rotvec())))(zero), np.eye(3))
    scalar_part = sf.harden(lambda v: Rotation.from_rotvec(v).as_quat()[3])
    assert_allclose(jax.jit(jacfwd(jacfwd(scalar_part)))(zero), -np.eye(3) / 4)


def test_primitives_become_our_functions():
    x = A([0.25, 0.5])
    special = {"acosh": (x + 1,), "polygamma": (jnp.full(2, 2.0), x), "regularized_incomplete_beta": (x + 1, 3 * x, x)}
    for name, ours in COUNTERPARTS.items():
        theirs = getattr(lax, name.replace("regularized_incomplete_beta", "betainc"), None)
        if theirs:  # the oldest JAX lacks a few
            args = special.get(name, (x + 1, x) if name in ("pow", "atan2", "igamma", "igammac") else (x,))
            hardened = sf.harden(theirs)
            assert f"name={ours.__name__}" in str(jax.make_jaxpr(hardened)(*args))
            assert_allclose(hardened(*args), theirs(*args), rtol=1e-5, err_msg=name)


def test_slopes_that_jax_gets_wrong():
    assert_allclose(grad(sf.harden(jnp.tanh))(20.0), 4 * np.exp(-40), rtol=1e-6)
    assert_allclose(grad(sf.harden(jax.nn.sigmoid))(30.0), np.exp(-30), rtol=1e-6)
    assert_allclose(grad(sf.harden(jax.scipy.special.digamma))(-12.5), 9.79271917649, rtol=1e-5)
    want = float(mp.diff(lambda a: mp.gammainc(a, 0, 2, regularized=True), 3, 2))
    assert_allclose(jacfwd(jacfwd(sf.harden(jax.scipy.special.gammainc)))(3.0, 2.0), want, rtol=1e-4)
    assert grad(grad(sf.harden(lambda x: (x ** jnp.arange(4.0)).sum())))(0.0) == 2


def test_numpyros_student_t_cdf_is_differentiable_in_df():
    distributions = pytest.importorskip("numpyro.distributions")

    def cdf(df):
        return distributions.StudentT(df).cdf(1.5)

    with pytest.raises(ValueError, match="not supported"):
        grad(cdf)(4.0)
    with mp.workdps(30):
        want = mp.diff(lambda df: 1 - mp.betainc(df / 2, 0.5, 0, df / (df + 2.25), regularized=True) / 2, 4)
    assert_allclose(grad(sf.harden(cdf))(4.0), float(want), rtol=1e-5)
