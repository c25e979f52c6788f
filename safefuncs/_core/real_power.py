"""x^y, with the special values of C's `pow`. It gives values only.

In float64 on a CPU, the back end's is a scalar library call. This one is exp(y log x), with the log carried to 65 bits:

    log(x)    e log(2) + 2 arctanh(s) + 2 arctanh(d) (DLMF 4.6.4, 4.38.17). s is so short that its cube is exact
    exp(t)    2^n (1 + r + r^2 / 2 + ...), with the first two terms added exactly

The error before the last rounding is under half a unit, so a power that is a float comes out as that float.
"""

from fractions import Fraction
from math import factorial, log

import jax.numpy as jnp
from jax import Array
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from safefuncs._core.batching import aligned
from safefuncs._core.compiling import always_jit
from safefuncs._core.double_word import Pair, halves, rounded, without_low_bits
from safefuncs._core.exponentials import power_of_two
from safefuncs._core.logarithms import split_binade
from safefuncs._core.series import split_horner
from safefuncs._core.skipping import by_shortcut
from safefuncs._core.strong_zero import product_type

_LOG2 = Fraction("0.693147180559945309417232121458176568")
_LOG2_HEAD = round(_LOG2 * 2**41) / 2**41  # its products with an exponent are exact
_LOG2_TAIL = float(_LOG2 - Fraction(_LOG2_HEAD))
_ARCTANH_TAIL = [2 / (2 * m + 5) for m in range(11)]
_EXP_TAIL = [1 / factorial(m + 2) for m in range(13)]
_OUT_OF_RANGE = 800.0  # of the exponent

real_power_p = Primitive("real_power")  # so that it sees whether `vmap` has mapped y


def real_power(x: Array, y: Array) -> Array:
    return real_power_p.bind(x, y) if x.dtype == jnp.float64 else jnp.power(x, y)


def _on_cpu(x: Array, y: Array) -> Array:
    if y.ndim:
        return _vectorised(x, y)
    # XLA multiplies out these powers if y is a constant.
    is_small_whole = (y == jnp.rint(y)) & (y >= -1) & (y <= 3)
    return by_shortcut(is_small_whole, lambda: jnp.power(x, y), lambda: _vectorised(x, y))


def _ordered_sum(larger: Array, smaller: Array) -> Pair:
    total = rounded(larger + smaller)
    return total, rounded(larger - total) + smaller


def _long_log(x: Array) -> Pair:
    """For finite x > 0. The first part has 26 bits."""
    exponent, m = split_binade(x)
    f = rounded(m - 1)
    s, f_high = without_low_bits(f / (m + 1), 36), without_low_bits(f, 17)
    d = (rounded(rounded(f - 2 * s) - s * f_high) - s * (f - f_high)) / (m + 1 - s * f)
    square = s * s
    cube = square * s
    third = without_low_bits(cube * (2 / 3), 2)
    small = rounded(2 * cube - 3 * third) * (1 / 3) + d * (2 + (2 / 3) * d * d) + exponent * _LOG2_TAIL
    total, first_error = _ordered_sum(exponent * _LOG2_HEAD, 2 * s)
    total, second_error = _ordered_sum(total, third)
    rest = cube * square * split_horner(_ARCTANH_TAIL, square) + (small + (first_error + second_error))
    high = halves(total + rest)[0]
    return high, rounded(total - high) + rest


def _long_exp(high: Array, low: Array) -> Array:
    n = jnp.rint(high * (1 / log(2)))
    r, error = _ordered_sum(rounded(high - n * _LOG2_HEAD), rounded(low - n * _LOG2_TAIL))
    leading, lost = _ordered_sum(jnp.ones_like(r), r)
    result = rounded(leading + (r * r * split_horner(_EXP_TAIL, r) + (lost + error * leading)))
    half = jnp.floor(0.5 * n)
    return rounded(result * power_of_two(half)) * power_of_two(n - half)


def _vectorised(x: Array, y: Array) -> Array:
    size = abs(x)
    (log_high, log_low), (y_high, y_low) = _long_log(size), halves(y)
    exponent = y * jnp.where(size == 0, -jnp.inf, jnp.where(size < jnp.inf, log_high, size))
    result = _long_exp(y_high * log_high, y_low * log_high + y * log_low)
    result = jnp.where(abs(exponent) < _OUT_OF_RANGE, result, jnp.where(exponent < 0, 0, exponent * jnp.inf))
    result = jnp.where((y == 0) | (x == 1) | ((x == -1) & jnp.isinf(y)), 1, result)
    whole = y == jnp.floor(y)
    result = jnp.where(jnp.signbit(x) & whole & (0.5 * y != jnp.floor(0.5 * y)), -result, result)
    return jnp.where((x < 0) & (x > -jnp.inf) & ~whole, jnp.nan, result)


real_power_p.def_impl(always_jit(real_power_p.bind))
real_power_p.def_abstract_eval(product_type)
batching.primitive_batchers[real_power_p] = lambda args, axes: (real_power_p.bind(*aligned(args, axes)), 0)
mlir.register_lowering(real_power_p, mlir.lower_fun(jnp.power, multiple_results=False))
mlir.register_lowering(real_power_p, mlir.lower_fun(_on_cpu, multiple_results=False), platform="cpu")
