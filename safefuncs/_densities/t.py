"""Student's t distribution.

The log density is in t_kernel.py. The tails and the quantile are `stdtr`, `log_stdtr` and `stdtrit`.
"""

from safefuncs._densities.continuous import Continuous
from safefuncs._densities.entropies import t_entropy
from safefuncs._densities.power_tails import student_lower
from safefuncs._densities.special_tails import SpecialTail
from safefuncs._densities.t_kernel import t_nth
from safefuncs._incomplete.beta.stdtrit import stdtrit
from safefuncs._incomplete.beta.student import log_stdtr, stdtr

T = Continuous(
    "t",
    """The density is (1 + z^2 / df)^(-(df + 1) / 2) / (sqrt(df) B(df / 2, 1 / 2)), for df > 0.

    An infinite df gives the normal distribution.

    >>> print(f"{jax.grad(stats.t.logpdf, 1)(1.0, 1e6):.4e} {stats.t.logsf(1e6, 100.0):.1f}")
    5.0000e-13 -1154.5
    """,
    shapes="df",
    valid=lambda df: df > 0,
    kernel=t_nth,
    symmetric=True,
    cdf=SpecialTail(stdtr),
    logcdf=SpecialTail(log_stdtr, student_lower),
    ppf=lambda q, df: stdtrit(df, q),
    entropy=t_entropy,
)
