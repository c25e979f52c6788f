"""A replacement takes the calls that JAX's function takes, and returns the same type."""

import inspect

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from safefuncs._validation.specs import ONE_EACH
from tests.unoptimised import unoptimised as unoptimised

REPLACEMENTS = [spec for spec in ONE_EACH if spec.function("jax")]

KINDS = {
    "float": 2.5,
    "int": 3,
    "bool": True,
    "numpy scalar": np.float64(2.5),
    "int8": np.ones(3, "int8"),
    "int64": np.ones(3, "int64"),
    "empty": np.ones((0, 3), "float32"),
    "float16": np.ones(3, "float16"),
    "bfloat16": np.ones(3, jnp.bfloat16),
    "complex": np.ones(3, "complex64"),
}


def describe(f, args):
    result = jax.eval_shape(f, *args)
    return result.shape, result.dtype, result.weak_type


@pytest.mark.parametrize("spec", REPLACEMENTS, ids=lambda spec: spec.name)
def test_same_shape_and_dtype(spec, x64):
    arity = len(spec.everyday("float32", 1))
    calls = {kind: [value] * arity for kind, value in KINDS.items()}
    if arity > 1:
        calls["broadcast"] = [np.ones((2, 1), "float32"), *[2] * (arity - 2), np.ones(3, "float16")]
    compared, single = 0, [np.ones(3, "float32")] * arity
    parts = 1 if describe(spec.function("jax"), single)[1] == "float64" else 2  # as JAX's owens_t widens float32
    for kind, args in calls.items():
        try:
            with np.errstate(over="ignore"):  # some of JAX's constants do not fit in float16
                want = describe(spec.function("jax"), args)
        except (TypeError, ValueError, NotImplementedError):
            continue
        assert describe(spec.function(), args)[:parts] == want[:parts], kind
        compared += 1
    assert compared


@pytest.mark.parametrize("spec", REPLACEMENTS, ids=lambda spec: spec.name)
def test_same_parameters(spec):
    ours, theirs = (inspect.signature(spec.find(library)).parameters.values() for library in ("safefuncs", "jax"))
    for mine, other in zip(ours, theirs):
        if other.kind in (other.POSITIONAL_OR_KEYWORD, other.KEYWORD_ONLY):
            assert (mine.name, mine.default) == (other.name, other.default)


@pytest.mark.parametrize("spec", ONE_EACH, ids=lambda spec: spec.name)
def test_half_precision_is_float32_rounded_once(spec):
    args = [arg.astype("float16") for arg in spec.everyday("float32", 4)]
    f = spec.function()
    got, wide = jax.jit(lambda *args: (f(*args), f(*(arg.astype("float32") for arg in args))))(*args)
    assert got.dtype == "float16"
    np.testing.assert_array_equal(got, wide.astype("float16"))
