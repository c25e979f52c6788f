"""Floats as integers, for the kernels that read or write an exponent."""

from collections.abc import Callable
from typing import Any, NoReturn

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

_SPARE_BINADES = 64  # room below for the subnormals, taken from the sign bit


def _float_type(bits: Array) -> np.dtype:
    return np.dtype(f"float{8 * bits.dtype.itemsize}")


def _integer_type(like: Any) -> np.dtype:
    return np.dtype(f"int{8 * like.dtype.itemsize}")


def to_bits(x: Array) -> Array:
    bits = lax.bitcast_convert_type(x, _integer_type(x))
    return _not_on_a_tpu_p.bind(bits) if x.dtype == jnp.float64 else bits


def from_bits(bits: Array) -> Array:
    return lax.bitcast_convert_type(bits, _float_type(bits))


def constant_bits(number: float, like: Array) -> int:
    return int(np.asarray(number, like.dtype).view(_integer_type(like)))


def normalised_bits(x: Array) -> Array:
    """The mantissa of x >= 0 below an exponent field that `binade` reads, and that is right for subnormals too.

    A GPU keeps subnormals. A CPU flushes them, so there nothing is spent on them.
    """
    return normalised_bits_p.bind(x) + (_SPARE_BINADES << jnp.finfo(x.dtype).nmant)


def _lifted_field(bits: Array) -> Array:
    """2^nmant plus the exponent field. In those low bits it becomes a float without a slow integer conversion."""
    info = jnp.finfo(_float_type(bits))
    field = lax.shift_right_logical(bits, bits.dtype.type(info.nmant))
    return from_bits(field | ((info.nmant + info.maxexp - 1) << info.nmant))


def binade(bits: Array) -> Array:
    """The exponent in some `normalised_bits`, as a float. Round it before adding a constant."""
    info = jnp.finfo(_float_type(bits))
    return _lifted_field(bits) - float(2**info.nmant + info.maxexp - 1 + _SPARE_BINADES)


def binades_between(upper: Array, lower: Array) -> Array:
    """binade(upper) - binade(lower). Round this one too."""
    return _lifted_field(upper) - _lifted_field(lower)


def mantissa(bits: Array) -> Array:
    return bits & (2 ** jnp.finfo(_float_type(bits)).nmant - 1)


def _normalise(x: Array) -> Array:
    """`to_bits`, with a subnormal given a leading 1 and an exponent field of 0 or less."""
    info, bits = jnp.finfo(x.dtype), to_bits(x)
    # A subnormal is its own bit pattern times the smallest float, and converting that pattern is exact.
    lifted = to_bits(bits.astype(x.dtype)) - ((info.nmant - info.minexp) << info.nmant)
    return jnp.where((bits > 0) & (bits < 2**info.nmant), lifted, bits)


def _refuse_float64(*_: Any) -> NoReturn:
    raise TypeError(
        "safefuncs: this function cannot take float64 arguments on a TPU, which only emulates that format. "
        "Pass float32, or make the call on a CPU or a GPU"
    )


def _to_integers(name: str, evaluate: Callable[[Array], Array]) -> Primitive:
    """An elementwise primitive with an integer result. As a primitive, it can be lowered by platform."""
    primitive = Primitive(name)
    primitive.def_impl(evaluate)
    primitive.def_abstract_eval(lambda x: x.update(dtype=_integer_type(x), weak_type=False))
    ad.defjvp(primitive, None)
    batching.primitive_batchers[primitive] = lambda args, axes: (primitive.bind(*args), *axes)
    return primitive


_not_on_a_tpu_p = _to_integers("not_on_a_tpu", lambda bits: bits)
mlir.register_lowering(_not_on_a_tpu_p, lambda _, bits: [bits])
mlir.register_lowering(_not_on_a_tpu_p, _refuse_float64, platform="tpu")

normalised_bits_p = _to_integers("normalised_bits", _normalise)
mlir.register_lowering(normalised_bits_p, mlir.lower_fun(_normalise, multiple_results=False))
mlir.register_lowering(normalised_bits_p, mlir.lower_fun(to_bits, multiple_results=False), platform="cpu")
