"""Hypergeometric functions."""

from safefuncs._definitions.precision import mp

DEFINITIONS = {
    **{name: getattr(mp, name) for name in ("hyp0f1", "hyp1f1", "hyperu", "hyp2f1")},
    "log_hyp1f1": lambda a, b, x: mp.log(mp.hyp1f1(a, b, x)),
}
