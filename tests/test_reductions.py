"""The reductions, the norms and `masked`: conventions, JAX's arguments, and the rows that need repair."""

import re
from functools import partial
from math import e, exp, inf, log, nan, sqrt

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from jax import grad, jacfwd, jacrev, lax, vmap
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from numpy.testing import assert_allclose, assert_array_equal

import safefuncs as sf
from safefuncs._reductions.deferral import row_kernel
from safefuncs._reductions.log_sums import scipy_log_softmax, scipy_softmax
from tests.meshes import cpu_mesh

jit = partial(jax.jit, compiler_options={"xla_backend_optimization_level": 0})
close = partial(assert_allclose, rtol=2e-5)
CUBE = np.random.default_rng(0).normal(size=(3, 4, 12)).astype("float32")
KEEP = np.arange(12) % 3 > 0
TINY = exp(-40)

# Short rows are unrolled, and long ones take the reduction, whose repairs run on demand.
widths = pytest.mark.parametrize("width", [3, 4096])


def padded(rows, width, fill):
    rows = np.array(rows, "float32")
    return np.pad(rows, [(0, 0), (0, width - rows.shape[1])], constant_values=fill)


def value_and_slopes(f, x, pick=...):
    return jit(vmap(jax.value_and_grad(lambda row: f(row)[pick])))(x)


@widths
def test_special_rows_of_logits(width):
    x = padded([[-inf] * 3, [inf, 3e38, inf], [0, -40, -inf], [1, nan, inf], [1, nan, 0], [-3e38] * 3], width, -inf)
    p = np.array([[0] * 3, [0.5, 0, 0.5], [1, TINY, 0], [nan] * 3, [nan] * 3, [1 / 3] * 3])
    value, slopes = value_and_slopes(sf.logsumexp, x)
    close(value, [-inf, inf, TINY, nan, nan, -3e38])
    close(slopes[:, :3], p)
    value, slopes = value_and_slopes(sf.softmax, x, 0)
    close(value, p[:, 0])
    close(slopes[:, :3], [[0] * 3, [0.25, 0, -0.25], [TINY, -TINY, 0], p[3], p[3], [2 / 9, -1 / 9, -1 / 9]])
    value, slopes = value_and_slopes(sf.log_softmax, x, 0)
    close(value, [-inf, -log(2), -TINY, nan, nan, -log(3)])
    close(slopes[:, :3], [[0] * 3, [0.5, 0, -0.5], [TINY, -TINY, 0], p[3], p[3], [2 / 3, -1 / 3, -1 / 3]])


@pytest.mark.parametrize(("outer", "inner"), [(jacfwd, jacrev), (jacrev, jacfwd)])
def test_a_dominant_element_has_no_false_zero_in_either_mode(outer, inner):
    def hessians(logits, vector):
        functions = (sf.logsumexp, lambda v: -sf.log_softmax(v)[0], lambda v: sf.logsumexp(v, b=jnp.ones(2)))
        return [outer(inner(f))(logits) for f in functions], outer(inner(sf.norm))(vector)

    of_logits, of_vector = jit(hessians)(np.float32([0, -40]), np.float32([1, 1e-8]))
    close(of_logits, [TINY * np.array([[1, -1], [-1, 1]])] * 3)
    close(of_vector, [[1e-16, -1e-8], [-1e-8, 1]])


@widths
def test_the_hessian_of_a_length_in_reverse_mode_over_a_batch_that_shares_its_tangent(width):
    x = padded([[1, 1e-8], [3, -4]], width, 0)
    tangent = padded([[1, 0]], width, 0)[0]
    want = [[1e-16, -1e-8], [16 / 125, 12 / 125]]
    close(jit(vmap(grad(lambda row: grad(sf.norm)(row) @ tangent)))(x)[:, :2], want)

    def products(tangent):
        return vmap(lambda row: jax.jvp(sf.normalize, (row,), (tangent,))[1][0])(x)

    close(jit(jacrev(products))(tangent)[:, :2], want)


@pytest.mark.parametrize("rows", [16, 4096])
def test_log_sums_keep_their_digits_at_every_size_of_the_other_terms(rows):
    x = np.zeros((rows, 10), "float32")
    x[:, 1:] = np.linspace(-30, 0, rows)[:, None]
    want = np.log1p(9 * np.exp(x[:, 1].astype(float)))
    assert_allclose(jit(partial(sf.logsumexp, axis=1))(x), want, rtol=2e-6)
    assert_allclose(jit(sf.log_softmax)(x)[:, 0], -want, rtol=2e-6)


@pytest.mark.parametrize("shape", [(16384, 64), (2048, 256)], ids=str)
def test_special_rows_where_a_cpu_fuses_the_reductions(shape):
    x = np.zeros(shape, "float32")
    x[0, 1], x[1], x[2, 1:3], x[3, 1:3] = nan, -inf, inf, (inf, nan)
    p = np.array([[nan, nan], [0, 0], [0, 0.5], [nan, nan], [1 / shape[1]] * 2])
    close(sf.softmax(x)[:5, :2], p)
    close(np.exp(sf.log_softmax(x)[:5, :2]), p)
    close(sf.logsumexp(x, -1)[:5], [nan, -inf, inf, nan, log(shape[1])])


@pytest.mark.parametrize("f", [sf.softmax, sf.log_softmax], ids=lambda f: f.__name__)
def test_one_array_is_saved_for_the_backward_pass(f):
    saved = jax.tree.leaves(jax.eval_shape(lambda x: jax.vjp(f, x)[1], CUBE))
    assert sum(leaf.size for leaf in saved) < 1.25 * CUBE.size


@pytest.mark.parametrize("rows", [16, 4096])
def test_a_product_fused_into_the_input_changes_nothing(rows):
    logits, equal = np.float32([[7.7, -300]] * rows), np.full((16, 3), 7.7, "float32")
    close(jax.jit(lambda x, scale: sf.log_softmax(x * scale))(logits, 0.1)[:, 0], -exp(-30.77))
    assert_array_equal(jax.jit(grad(lambda x, scale: sf.std(x * scale, 1).sum()))(equal, 0.1), 0)


@widths
def test_special_weights(width):
    rows = [  # a, b, the result, its sign, its slopes in a and in b
        ([0, 1], [1, 0], 0, 1, [1, 0], [1, e]),
        ([0, 1], [0, 0], -inf, 0, [0, 0], [0, 0]),
        ([0, inf], [2, 0], log(2), 1, [1, 0], [0.5, inf]),
        ([0, 0], [1, -3], log(2), -1, [-0.5, 1.5], [-0.5, -0.5]),
        ([0, -40], [1, 1], TINY, 1, [1, TINY], [1, TINY]),
        ([inf, inf], [1, 3], inf, 1, [0.25, 0.75], [0.25, 0.25]),
        ([inf, inf], [2, -1], nan, nan, [nan, nan], [nan, nan]),
        ([0, -100], [1e-30, 1e30], log(1e30) - 100, 1, [exp(100) * 1e-60, 1], [exp(100) * 1e-30, 1e-30]),
    ]
    a, b, *wanted = zip(*rows)
    signed = jax.value_and_grad(lambda a, b: sf.logsumexp(a, b=b, return_sign=True), (0, 1), has_aux=True)
    (value, sign), slopes = jit(vmap(signed))(padded(a, width, -inf), padded(b, width, 0))
    for got, want in zip([value, sign, slopes[0][:, :2], slopes[1][:, :2]], wanted):
        close(got, want)


def test_a_negative_sum_is_nan_and_a_cancelled_one_is_minus_infinity():
    value, slope = jit(vmap(jax.value_and_grad(lambda b: sf.logsumexp(jnp.ones(2), b=b))))(
        np.float32([[1, -2], [1, -1]])
    )
    assert_array_equal(value, [nan, -inf])
    assert np.isnan(slope[0]).all()


@pytest.mark.parametrize("f", [sf.logsumexp, sf.softmax, sf.log_softmax, sf.std], ids=lambda f: f.__name__)
def test_masked_elements_add_nothing(f):
    def total(x, where=None):
        result = f(x, axis=-1, where=where)
        return jnp.sin(result if where is None or result.ndim == 0 else result[:3]).sum()

    x = np.float32([0.5, -1, 2, nan, inf])
    got, want = jit(lambda x: (jacrev(grad(total))(x, jnp.isfinite(x)), jax.hessian(total)(x[:3])))(x)
    close(got, np.pad(want, (0, 2)), atol=1e-6)


@pytest.mark.parametrize("f", [sf.logsumexp, sf.softmax, sf.log_softmax], ids=lambda f: f.__name__)
def test_a_fully_masked_row(f):
    value, pull = jax.vjp(partial(f, where=np.zeros(2, bool)), jnp.array([1.0, nan]))
    assert_array_equal(value, 0 if f is sf.softmax else -inf)
    assert_array_equal(pull(jnp.ones_like(value))[0], 0)


CALLS = {
    "logsumexp": (jax.nn.logsumexp, {"axis": (0, -1), "keepdims": True, "where": KEEP}),
    "logsumexp-b": (jax.nn.logsumexp, {"axis": 2, "b": np.arange(12.0, dtype="float32")}),
    "softmax": (jax.nn.softmax, {"axis": (1, 2), "where": KEEP}),
    "log_softmax": (jax.nn.log_softmax, {"axis": 0}),
    "logcumsumexp": (lax.cumlogsumexp, {"axis": 2, "reverse": True}),
    "norm": (jnp.linalg.norm, {"keepdims": True}),
    **{f"norm-{o}": (jnp.linalg.norm, {"ord": o, "axis": (2, 0)}) for o in ("fro", "nuc", 1, -1, 2, -2, inf, -inf)},
    **{f"vector_norm-{o}": (jnp.linalg.vector_norm, {"ord": o, "axis": (0, 2)}) for o in (0, 1, 0.5, 3, -1.5, inf)},
    "std": (jnp.std, {"axis": (0, 2), "ddof": 1, "where": KEEP, "keepdims": True}),
    "std-mean": (jnp.std, {"axis": 1, "correction": 0.5, "mean": np.float32(0.25)}),
}


@pytest.mark.parametrize("label", CALLS)
def test_agrees_with_jax_on_ordinary_input(label):
    theirs, options = CALLS[label]

    def results(x):
        functions = (getattr(sf, label.split("-")[0]), theirs)
        return [(f(x, **options), grad(lambda x, f=f: jnp.log1p(f(x, **options) ** 2).sum())(x)) for f in functions]

    for got, want in zip(*jit(results)(CUBE)):
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        assert_allclose(got, want, rtol=1e-4, atol=1e-5 * np.abs(want).max())


def test_other_inputs():
    z = CUBE[0] + 1j * CUBE[1]

    def pairs(z):
        mapped = vmap(partial(sf.softmax, axis="i"), axis_name="i")(z.real)
        return [
            *((sf.norm(z, o), jnp.linalg.norm(z, o)) for o in (None, 1, "nuc")),
            (sf.vector_norm(z, ord=3), jnp.linalg.vector_norm(z, ord=3)),
            (sf.normalize(z), z / jnp.linalg.norm(z, axis=-1, keepdims=True)),
            (sf.std(z), jnp.std(z)),
            (sf.logsumexp(z), jax.nn.logsumexp(z)),
            (mapped, jax.nn.softmax(z.real, 0)),
            (scipy_softmax(z.real), jax.scipy.special.softmax(z.real)),
            (scipy_log_softmax(z.real), jax.scipy.special.log_softmax(z.real)),
            (sf.softmax(jnp.arange(3)), jax.nn.softmax(jnp.arange(3.0))),
        ]

    for got, want in jit(pairs)(z):
        assert got.dtype == want.dtype
        close(got, want)
    empty = jit(
        lambda x: [f(x) for f in (sf.logsumexp, sf.norm, partial(sf.norm, ord=3), partial(sf.norm, ord=inf), sf.std)]
    )
    assert_array_equal(empty(np.zeros(0)), [-inf, 0, 0, 0, nan])


def test_logcumsumexp_across_blocks():
    x = np.random.default_rng(0).normal(size=300).astype("float32")
    x[:140] = -inf
    value, slope = jit(lambda x: (sf.logcumsumexp(x), grad(lambda x: sf.logcumsumexp(x)[np.array([5, -1])].sum())(x)))(
        x
    )
    sums = np.cumsum(np.exp(x.astype(float)))
    close(np.exp(value), sums)
    close(slope, np.exp(x) / sums[-1])


def test_logcumsumexp_shares_the_gradient_among_ties():
    value, slopes = value_and_slopes(sf.logcumsumexp, np.float32([[inf] * 3, [1e30] * 3, [0, nan, 0]]), -1)
    close(value, [inf, 1e30, nan])
    close(slopes, [[1 / 3] * 3, [1 / 3] * 3, [nan] * 3])


def test_logaddexp_is_a_ufunc():
    def methods(f, x):
        return [
            f.reduce(x, 1, initial=1.0, where=KEEP, keepdims=True),
            f.accumulate(x),
            f.outer(x[0], x[:, 0]),
            f.at(x[0], jnp.array([1, 1, 3]), 0.5, inplace=False),
            f.reduceat(x[0], jnp.array([0, 5])),
        ]

    assert isinstance(sf.logaddexp, jnp.ufunc)
    for got, want in zip(*jit(lambda x: [methods(f, x) for f in (sf.logaddexp, jnp.logaddexp)])(CUBE[0])):
        close(got, want, atol=1e-6)
    close(sf.derivative(sf.logaddexp, 2, argnum=1)(0.0, 40.0), TINY)


@widths
@pytest.mark.parametrize("order", [1, 2, 3, inf])
def test_special_vectors(width, order):
    sizes = np.array([1, 1e-37, 1e-20, 1e19, 4e37])
    x = padded([*np.outer(sizes, [3, -4]), [0, 0], [1, -inf], [nan, inf], [1, nan]], width, 0)
    length = np.linalg.norm([3, 4], order)
    slope = [0, -1] if order == inf else [(3 / length) ** (order - 1), -((4 / length) ** (order - 1))]
    value, slopes = value_and_slopes(partial(sf.norm, ord=order), x)
    close(value, [*(sizes * length), 0, inf, nan, nan])
    close(slopes[:7, :2], [*[slope] * 5, [0, 0], [order == 1, -1]])
    assert np.isnan(slopes[8, 1])
    assert not slopes[:7, 2:].any()


@widths
def test_normalize(width):
    x = padded([[3e38, -3e38], [3e-37, 4e-37], [0, 0], [inf, -inf], [3e38, inf], [inf, nan]], width, 0)
    half = sqrt(0.5)
    close(jit(sf.normalize)(x)[:, :2], [[half, -half], [0.6, 0.8], [0, 0], [half, -half], [0, 1], [nan, nan]])


@widths
def test_a_small_element_beside_one_whose_square_overflows(width):
    x = padded([[1e20, 1e-8], [-3e38, 6.0]], width, 0)
    close(jit(sf.normalize)(x)[:, :2], [[1, 1e-28], [-1, 2e-38]])
    close(value_and_slopes(sf.norm, x)[1][:, :2], [[1, 1e-28], [-1, 2e-38]])


@pytest.mark.parametrize("width", [2, 3, 4, 40])
@pytest.mark.parametrize("length", [2.0**-40, 2.0**64])
def test_lengths_within_rounding_of_a_change_of_scale(width, length):
    directions = np.random.default_rng(0).normal(size=(4096, width))
    directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
    value, slopes = value_and_slopes(sf.norm, jnp.asarray(length * directions, "float32"))
    assert_allclose(value, length, rtol=1e-6)
    assert_allclose(slopes, directions, rtol=1e-6)


def test_a_row_kernel_is_traced_only_if_its_result_is_used():
    traced = []

    @row_kernel(True)
    def row_sums(axes, x):
        traced.append(x.shape)
        return x.sum(axes, keepdims=True)

    assert_array_equal(jit(lambda x: (row_sums((1,), x), x)[1])(CUBE), CUBE)
    assert not traced
    close(jit(vmap(partial(row_sums, (0,)), 2))(CUBE), CUBE.sum(0).T[:, None], atol=1e-6)
    assert traced == [CUBE.shape]


@pytest.mark.parametrize("repeats", [1, 2048])
def test_std_of_special_rows(repeats):
    rows = [[0.1, 0.1], [1e30, 1e30], [-3e38, 3e38], [1e-36, 3e-36], [1, 1 + 2**-23], [1, inf], [inf, inf], [1, nan]]
    value, slopes = value_and_slopes(sf.std, np.tile(np.float32(rows), repeats))
    close(value, [0, 0, 3e38, 1e-36, 2**-24, nan, nan, nan])
    close(slopes[:, :2] * repeats, [[0, 0]] * 2 + [[-0.5, 0.5]] * 3 + [[nan, nan]] * 3)


def test_every_derivative_is_zero_at_the_origin():
    functions = [sf.std, sf.normalize, *(partial(sf.norm, ord=o) for o in (None, "nuc", 1))]
    derivatives = jit(lambda x: [d(f)(x) for f in functions for d in (jacrev, jax.hessian)])(np.zeros((2, 2)))
    assert not any(map(np.any, derivatives))


@pytest.mark.parametrize(
    "f", [sf.logsumexp, sf.log_softmax, sf.logcumsumexp, sf.norm, sf.std], ids=lambda f: f.__name__
)
def test_second_derivatives_through_the_carry_of_a_scan(f):
    def step(carry, row):
        return f(jnp.sin(carry) * row + row**2).sum() / 16, None

    def scanned(t):
        return lax.scan(step, t, CUBE[0, :2])[0]

    close(*jit(lambda t: (grad(grad(scanned))(t), jacfwd(jacfwd(scanned))(t)))(0.5), atol=1e-7)


@pytest.mark.parametrize("style", ["Explicit", "Auto", "shard_map"])
def test_sharded_rows_need_no_communication(style):
    def slope(x):
        parts = [sf.logsumexp(x, -1), sf.norm(x, axis=-1), sf.std(x, -1), sf.log_softmax(x), sf.softmax(x) ** 2]
        return sum(part.sum() for part in parts)

    x, split = CUBE[0], PartitionSpec("i")
    mesh = cpu_mesh(4, kind=getattr(AxisType, style, AxisType.Auto))
    f = jax.shard_map(grad(slope), mesh=mesh, in_specs=split, out_specs=split) if style == "shard_map" else grad(slope)
    with jax.set_mesh(mesh):
        sharded = jax.device_put(x, NamedSharding(mesh, split))
        compiled = jit(f).lower(sharded).compile()
        got = compiled(sharded)
    assert not re.search("all-reduce|all-gather|all-to-all|collective-permute", compiled.as_text())
    close(got, jit(grad(slope))(x), atol=1e-5)


@pytest.mark.parametrize(
    "f", [sf.logsumexp, sf.logcumsumexp, sf.log_softmax, sf.norm, sf.std], ids=lambda f: f.__name__
)
def test_memory_is_linear(f):
    x = jax.ShapeDtypeStruct((1 << 14,), "float32")
    compiled = jit(grad(lambda x: jnp.sin(f(x)).sum())).lower(x).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 32 * 4 * x.size


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sf.logsumexp([1.0]), TypeError, "logsumexp: a must be an array"),
        (lambda: sf.logsumexp(CUBE, b=np.ones(5)), ValueError, "logsumexp: the shapes do not broadcast"),
        (lambda: sf.softmax(CUBE, 3), ValueError, "softmax: axis 3 is out of bounds"),
        (lambda: sf.softmax(CUBE, (0, -3)), ValueError, "twice"),
        (lambda: sf.softmax(CUBE, where=np.ones(12)), TypeError, "softmax: where must be boolean"),
        (lambda: sf.softmax(CUBE[0], where=CUBE > 0), ValueError, "softmax: where has shape"),
        (lambda: sf.logcumsumexp(CUBE, None), TypeError, "logcumsumexp: axis must be one integer"),
        (lambda: sf.norm(CUBE, 2), ValueError, "norm: axis must give one axis"),
        (lambda: sf.norm(CUBE[0], 3), ValueError, "norm: ord must be one of"),
        (lambda: sf.vector_norm(CUBE, ord="fro"), ValueError, "vector_norm: ord must be a number"),
        (lambda: sf.std(CUBE, ddof=1, correction=1), ValueError, "std: give ddof or correction"),
        (lambda: sf.std(CUBE, dtype=int), ValueError, "std: dtype must be inexact"),
        (lambda: sf.masked(np.ones(2), jnp.log, np.ones(2)), TypeError, "masked: mask must be boolean"),
        (lambda: sf.masked(KEEP, jnp.log, np.ones(2)), ValueError, "masked: the shapes do not broadcast"),
        (lambda: sf.masked(KEEP, 3, np.ones(12)), TypeError, "masked: f must be callable"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@jax.custom_vjp
def opaque_log(x):
    return jnp.log(x)


opaque_log.defvjp(lambda x: (jnp.log(x), x), lambda x, cotangent: (cotangent / x,))

# Each is undefined or singular at x = 0, -1 or NaN. `own` has one value for each element.
CLOSURES = {
    "arithmetic": lambda t, own, x: (t / x) ** 3 * jnp.sqrt(t * x) + x**t,
    "per element": lambda t, own, x: jnp.log(x - t * own) + jnp.sqrt(t * t * own),
    "ours": lambda t, own, x: sf.gammaln(t * x) * jnp.log(x),
    "matrix": lambda t, own, x: jnp.tanh(jnp.log(x)[:, None] * jnp.array([t, 1.0]) @ jnp.diag(jnp.array([t, t]))).sum(
        1
    ),
    "scan": lambda t, own, x: lax.scan(lambda y, _: (jnp.sqrt(t * y), None), x, length=2)[0],
    "cond": lambda t, own, x: lax.cond(t > 0, lambda: jnp.log(t * x) ** 2, lambda: x),
    "checkpoint": lambda t, own, x: jax.checkpoint(lambda x: jnp.log(t * x) ** 2)(x),
    "custom_vjp": lambda t, own, x: opaque_log(t * x) ** 2,
}


@pytest.mark.parametrize("name", CLOSURES)
def test_masked_protects_closed_over_parameters(name):
    x, own = np.float32([0, 2, -1, 3, nan]), np.float32([0, 0.5, -1, 0.25, nan])
    keep, f = x > 0, CLOSURES[name]

    def results(t, nothing):
        def total(t, mask=keep):
            return sf.masked(mask, partial(f, t, own), x, fill=7.0).sum()

        def plain(t):
            return f(t, own[keep], x[keep]).sum() + 21

        return [[g(t), grad(g)(t), grad(grad(g))(t)] for g in (total, plain)], grad(total)(t, nothing)

    (got, want), all_masked = jit(results)(1.5, np.zeros(5, bool))
    close(got, want)
    assert all_masked == 0


def test_masked_arguments_broadcast_and_fill_has_a_gradient():
    def total(x, y, fill):
        return sf.masked(x > 0, lambda x, y, n: jnp.log(x) * y**n, x, y, 2, fill=fill).sum()

    x = np.float32([-1, 0, 2])
    in_x, in_y, in_fill = grad(total, (0, 1, 2))(x, -3.0, 0.0)
    close([*in_x, in_y, in_fill], [0, 0, 4.5, -6 * log(2), 2])
    close(jit(jax.hessian(total, 1))(x, -3.0, 0.0), 2 * log(2))


@given(st.lists(st.floats(-64, 64, width=32), min_size=12, max_size=12), st.integers(-100, 100))
def test_invariances(values, power):
    x = jnp.round(jnp.array(values) * 64) / 64
    assert_array_equal(sf.softmax(x + power), sf.softmax(x))
    close(sf.norm(x * 2.0**power), sf.norm(x) * 2.0**power)
    close(sf.std((x + 1024) * 2.0**power), sf.std(x) * 2.0**power)


@pytest.mark.parametrize("name", ["logmeanexp", "standardize"])
@pytest.mark.parametrize("options", [{}, {"axis": 0}, {"axis": (0, 1)}, {"axis": 1, "where": np.arange(4) != 2}])
def test_the_means_take_jaxs_arguments(name, options):
    x = np.random.default_rng(0).normal(size=(3, 4)).astype("float32")

    def results(f):
        return jax.value_and_grad(lambda x: jnp.sin(f(x, **options)).sum())(x)

    for got, want in zip(results(getattr(sf, name)), results(getattr(jax.nn, name))):
        np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("differentiate", [jax.jacfwd, jax.jacrev])
def test_the_slope_of_a_standardised_outlier_keeps_its_digits(differentiate):
    x, keep = np.append(np.float32([1e4, np.nan]), np.zeros(99, "float32")), np.arange(101) != 1
    in_x, in_epsilon = differentiate(lambda x, e: sf.standardize(x, epsilon=e, where=keep)[0], (0, 1))(x, 0.25)
    cube = (0.0099 * 1e8 + 0.25) ** -1.5  # the result is 0.99 x / sqrt(0.0099 x^2 + epsilon)
    np.testing.assert_allclose([in_x[0], in_x[1], in_epsilon], [0.2475 * cube, 0, -4950 * cube], rtol=2e-6)


def test_the_means_at_the_ends_of_the_range():
    rows = np.float32([[-np.inf, -np.inf], [np.inf, 0], [-np.inf, 0], [np.nan, 0]])
    np.testing.assert_allclose(sf.logmeanexp(rows, 1), [-np.inf, np.inf, -np.log(2), np.nan], rtol=1e-6)
    assert np.isnan(sf.standardize(np.float32([1e30, -1e30]))).all()
    far = np.float32([0, 1, 1]) + 2**23
    np.testing.assert_allclose(sf.standardize(far, epsilon=0), np.array([-2, 1, 1]) / 2**0.5, rtol=1e-6)


def test_logaddexp2_is_a_ufunc():
    x = np.float32([0, 0, 1, -np.inf])
    np.testing.assert_allclose(sf.logaddexp2.reduce(x), 2, rtol=1e-6)
    np.testing.assert_allclose(sf.logaddexp2.accumulate(x), [0, 1, 2, 2], rtol=1e-6)


@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize("mode", ["forward", "reverse"])
def test_a_leading_probability_keeps_its_change_at_every_lead(mode, width):
    rng = np.random.default_rng(width)
    x = rng.normal(size=(300, width)).astype("float32")
    x[:, 0] += np.linspace(0, 40, len(x), dtype="float32")
    t = rng.uniform(1, 2, x.shape).astype("float32")
    t[:, 0] += 2
    p = np.exp(x.astype(float))
    p /= p.sum(axis=1, keepdims=True)
    want = p[:, 0] * (p * (t[:, :1].astype(float) - t)).sum(axis=1)
    change = (lambda x, t: jax.jvp(sf.softmax, (x,), (t,))[1]) if mode == "forward" else pulled_back(sf.softmax)
    assert_allclose(jax.jit(change)(x, t)[:, 0], want, rtol=4e-6)


def pulled_back(f):
    return lambda x, t: jax.vjp(f, x)[1](t)[0]


@pytest.mark.parametrize("width", [2, 3, 4, 5])
def test_a_leading_element_keeps_its_turn_at_every_lead(width):
    x = np.ones((60, width), "float32")
    x[:, 0] = np.logspace(0, 9, len(x))
    t = np.broadcast_to(np.float32([1.7, *[-0.3] * (width - 1)]), x.shape)
    lead, rest = x[:, 0].astype(float), width - 1
    want = rest * (1.7 + 0.3 * lead) / (lead**2 + rest) ** 1.5
    assert_allclose(jax.jit(pulled_back(sf.normalize))(x, t)[:, 0], want, rtol=2e-6)


@pytest.mark.parametrize("axis", [-1, ()])
def test_a_lone_element_does_not_turn(axis):
    x = np.float32([[2], [nan]])
    close(pulled_back(lambda v: sf.normalize(v, axis))(x, np.ones_like(x)), [[0], [nan]])
