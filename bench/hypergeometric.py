"""A seeded sweep of the hypergeometric functions against mpmath: python -m bench.hypergeometric [--points N] [--seed S]

It exits with 1 if a finite result has lost over half its digits, and by more than rounding x would explain.
"""

import argparse
import sys
from typing import Any, NamedTuple

import jax
import numpy as np
from mpmath.libmp import NoConvergence

import safefuncs as sf
from safefuncs._definitions.precision import mp

CASES = {"hyp0f1": 1, "hyp1f1": 2, "log_hyp1f1": 2, "hyperu": 2, "hyp2f1": 3, "hyp2f1, complex": 3}
REACHES = 10, 100, 1000
ROUNDINGS_OF_X = 64
_BITS, _BITS_ON_APPEAL = 100, 2000


class Outcomes(NamedTuple):
    """For each point that has a reference."""

    wrong: np.ndarray
    missing: np.ndarray
    in_range: np.ndarray
    lower_is_positive: np.ndarray


def _parameter(rng: np.random.Generator, reach: float, count: int) -> np.ndarray:
    """A quarter are whole, nearly whole or half whole."""
    value = rng.uniform(-reach, reach, count) * np.where(rng.random(count) < 0.3, 10 ** rng.uniform(-3, 0, count), 1)
    beside = np.rint(value) + rng.choice([-1, 1], count) * 10 ** rng.uniform(-9, -1, count)
    kinds = rng.choice(4, count, p=[0.75, 0.12, 0.08, 0.05])
    return np.choose(kinds, [value, np.rint(value), beside, np.rint(2 * value) / 2])


def _argument(rng: np.random.Generator, case: str, count: int) -> np.ndarray:
    def decades(low: float, high: float) -> np.ndarray:
        return 10 ** rng.uniform(low, high, count)

    if case == "hyp2f1":
        return np.choose(rng.choice(3, count), [rng.uniform(-1, 1, count), 1 - decades(-6, 0), -decades(-3, 6)])
    if case == "hyp2f1, complex":
        return decades(-1, 2) * np.exp(1j * rng.uniform(-np.pi, np.pi, count))
    return decades(-2, 8 if case == "hyp0f1" else 4) * (1 if case == "hyperu" else rng.choice([-1, 1], count))


def _exact(name: str, bits: int, *args: Any) -> Any:
    """NaN where mpmath gives up, or two precisions disagree."""
    function, found = getattr(mp, name.removeprefix("log_")), []
    for precision in (bits, bits + 60):
        with mp.workprec(precision):
            try:
                found.append(function(*args, maxterms=150 * bits, maxprec=bits * (15 if name == "hyperu" else 150)))
            except (NoConvergence, ValueError, ZeroDivisionError):
                return mp.nan
    if not abs(found[0] - found[1]) <= 1e-20 * abs(found[1]):
        return mp.nan
    return (mp.log(found[1]) if found[1] > 0 else mp.nan) if name.startswith("log_") else found[1]


def _is_wrong(name: str, got: complex, want: Any, bits: int, info: np.finfo, *args: Any) -> bool:
    if np.isnan(got) or mp.isnan(want):
        return False
    if np.isinf(got):
        return bool(abs(want) < float(info.max) / 4 or (np.isrealobj(got) and got * want < 0))
    # The error of a log is the relative error of its function.
    if abs(got - want) <= float(info.eps) ** 0.5 * (abs(want) + name.startswith("log_")) + float(info.tiny):
        return False
    moved = _exact(name, bits, *args[:-1], args[-1] * (1 - ROUNDINGS_OF_X * float(info.eps)))
    return not abs(got - want) <= abs(moved - want)


def outcomes(case: str, dtype: str, reach: float, count: int, seed: int = 0, checked: int | None = None) -> Outcomes:
    name, rng, info = case.split(",")[0], np.random.default_rng([seed, int(reach)]), np.finfo(dtype)
    parameters = [_parameter(rng, reach, count).astype(dtype) for _ in range(CASES[case])]
    if name != "hyperu":
        parameters[-1] = np.where(
            (parameters[-1] <= 0) & (parameters[-1] % 1 == 0), 0.5 - parameters[-1], parameters[-1]
        )
    x = _argument(rng, case, count)
    x = x.astype(np.result_type(dtype, 1j) if np.iscomplexobj(x) else dtype)
    with jax.enable_x64(dtype == "float64"):
        results = np.asarray(getattr(sf, name)(*parameters, x))
    rows = []
    for got, at, *given in zip(
        *(column[:: count // (checked or count)].tolist() for column in (results, x, *parameters))
    ):
        want = _exact(name, _BITS, *given, at)
        # mpmath ends a series where its terms dip below the precision, though they may rise again.
        if _is_wrong(name, got, want, _BITS, info, *given, at):
            want = _exact(name, _BITS_ON_APPEAL, *given, at)
        if mp.isnan(want):
            continue
        if wrong := _is_wrong(name, got, want, _BITS_ON_APPEAL, info, *given, at):
            print(f"{name}{(*given, at)} in {dtype} gives {got}, not {mp.nstr(want, 9)}")
        rows.append((wrong, np.isnan(got), float(info.tiny) < abs(want) < float(info.max), given[-1] > 0))
    return Outcomes(*np.array(rows, bool).T)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--points", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options, wrong, total = parser.parse_args(), 0, 0
    print("NaN among the results that are in range, with the last parameter positive / negative")
    for case in options.cases:
        for dtype in ("float32", "float64"):
            found = [outcomes(case, dtype, reach, options.points, options.seed) for reach in REACHES]
            shares = [
                " / ".join(
                    f"{each.missing[each.in_range & (each.lower_is_positive == side)].mean():.0%}"
                    for side in (True, False)
                )
                for each in found
            ]
            wrong, total = (
                wrong + sum(each.wrong.sum() for each in found),
                total + sum(len(each.wrong) for each in found),
            )
            print(f"| `{case}` | {dtype} | " + " | ".join(shares) + " |", flush=True)
    print(f"{wrong} wrong of {total} with a reference")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
