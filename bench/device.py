"""Validate and time safefuncs on JAX's default device: python -m bench.device [name ...]

accuracy     every function's value and gradient against mpmath, in both dtypes. The typical functions go to their
             highest order, and a quarter of the rest, which --seed picks, to order 2 in float32
convention   results at singular points. These are left out when functions are named
speed        values and gradients beside JAX's, on arrays that fill the device

It needs only JAX, NumPy, SciPy and mpmath, and no network. The tables are rewritten after every result, so a run
that is cut short keeps what it found. A timing fails only if it raises an error.
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from bench import checks, cuda_arithmetic, report
from bench.checks import Check, Outcome
from bench.singular_points import CASES
from bench.speed import beside_jax
from bench.timing import machine, race
from bench.workers import BY_LABEL
from safefuncs._validation.measure import Sample
from safefuncs._validation.spec import Spec

_SECOND_ORDER_SHARE = 4
_RACE_SECONDS = 0.05  # times are taken one at a time, so this bounds what more cores can save
CPU_MEGABYTES, ACCELERATOR_MEGABYTES = 4, 128

ACCURACY_PAGE = """# Accuracy

{}.

Each entry is the worst error against mpmath over the partials of that order. One unit is a rounding of the result plus
what rounding the arguments would do to it. Whatever is over its bound is in `failures.md`.

{}
"""
SPEED_PAGE = """# Speed

{}.

Times are nanoseconds for each element, on {} MB of arguments. Derivatives are in the last argument. In brackets is
JAX's time over ours. One pass over memory, which reads an array and writes another, takes {}.

{}
"""


def _highest_order(spec: Spec, dtype: str, seed: int) -> int:
    if spec.typical:
        return spec.order if spec.arity == 1 else 3
    has_turn = (list(BY_LABEL).index(spec.label) + seed) % _SECOND_ORDER_SHARE == 0
    return 2 if has_turn and dtype == "float32" else 1


def accuracy(check: Check, options: argparse.Namespace) -> Outcome:
    spec, dtype = BY_LABEL[check.label], check.dtype
    sample = Sample(spec, dtype, options.points, options.seed, _highest_order(spec, dtype, options.seed))
    cells = sample.score()
    worst = [max(cell.error for cell in cells if cell.order == k) for k in range(sample.order + 1)]
    return Outcome(
        check.title,
        [f"over {spec.limit(cell.order)} units: {cell}" for cell in cells if cell.error > spec.limit(cell.order)],
        [report.Row(spec.label, dtype, k, "safefuncs", "error", error) for k, error in enumerate(worst)],
    )


def convention(check: Check, _: argparse.Namespace) -> Outcome:
    mismatch = CASES[check.label].mismatch(check.dtype)
    return Outcome(check.title, [mismatch] if mismatch else [])


def elements(megabytes: int, dtype: str, arity: int) -> int:
    return (megabytes << 20) // (np.dtype(dtype).itemsize * arity)


def speed(check: Check, options: argparse.Namespace) -> Outcome:
    spec, dtype = BY_LABEL[check.label], check.dtype
    size = elements(options.megabytes, dtype, spec.arity)
    results = beside_jax(spec, dtype, size, 2, budget=_RACE_SECONDS, queue=True)
    return Outcome(check.title, rows=[report.Row(spec.label, dtype, *result) for result in results], note="timed")


def _memory_pass(dtype: str, megabytes: int) -> str:
    with jax.enable_x64(dtype == "float64"):
        x = jnp.ones(elements(megabytes, dtype, 1), dtype)
        seconds = race({"pass": partial(jax.jit(jnp.negative).lower(x).compile(), x)}, queue=True)["pass"]
    return f"{seconds / x.size * 1e9:#.2g} ns in {dtype}"


def _parse() -> argparse.Namespace:
    parser = checks.parser_for(__doc__)
    parser.add_argument("--only", choices=["accuracy", "convention", "speed"], help="do one thing")
    parser.add_argument("--like-cuda", action="store_true", help="use a CPU in CUDA's arithmetic, and time nothing")
    parser.add_argument("--points", type=checks.positive, default=5, help="points for each region")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--megabytes",
        type=checks.positive,
        help=f"of arguments in a timed call (default: {ACCELERATOR_MEGABYTES}, or {CPU_MEGABYTES} on a CPU)",
    )
    parser.add_argument("--out", type=Path, default=Path("bench/out/device"), help="each --part gets a folder in it")
    options = parser.parse_intermixed_args()
    if options.seed < 0:
        parser.error(f"argument --seed: must not be negative, not {options.seed}")
    if options.like_cuda and options.only == "speed":
        parser.error("--like-cuda has no times worth taking")
    if options.part != (1, 1):
        options.out /= "part-{}-of-{}".format(*options.part)
    return options


def _run(
    todo: list[Check], options: argparse.Namespace, file: str, page: partial[str], earlier: list[Outcome]
) -> list[Outcome]:
    """Run some checks, and keep their table and the list of all failures up to date."""
    found: list[Outcome] = []
    for outcome in checks.outcomes(todo, options):
        found.append(outcome)
        rows = [row for outcome in found for row in outcome.rows]
        (options.out / file).write_text(page(report.accuracy_table(rows) or report.speed_table(rows)))
        lines = [f"- {outcome.title}: {failure}\n" for outcome in earlier + found for failure in outcome.failures]
        (options.out / "failures.md").write_text(f"# Failures\n\n{''.join(lines) or 'None.'}")
    return found


def main() -> int:
    options = _parse()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # this process shares a GPU with its workers
    if options.like_cuda:
        cuda_arithmetic.enable()
    platform = jax.default_backend()
    if platform == "tpu":  # one process owns a TPU, and most functions refuse its float64
        options.jobs, options.dtype = 1, options.dtype or "float32"
    options.megabytes = options.megabytes or (CPU_MEGABYTES if platform == "cpu" else ACCELERATOR_MEGABYTES)
    where = machine() + (", in CUDA's arithmetic" if options.like_cuda else "")
    print(f"{where}. Tables go to {options.out}", flush=True)
    options.out.mkdir(parents=True, exist_ok=True)

    def wanted(kind: checks.Kind, labels: list[str]) -> list[Check]:
        return checks.share(kind, labels, options) if options.only in (None, kind.__name__) else []

    labels = checks.chosen_labels(options)
    scored = wanted(accuracy, labels) + wanted(convention, [] if options.names else list(CASES))
    found = _run(scored, options, "accuracy.md", partial(ACCURACY_PAGE.format, where), [])
    timed = [] if options.like_cuda else wanted(speed, labels)
    if timed:
        passes = " and ".join(_memory_pass(dtype, options.megabytes) for dtype in sorted({c.dtype for c in timed}))
        found += _run(timed, options, "speed.md", partial(SPEED_PAGE.format, where, options.megabytes, passes), found)
    return checks.conclude(found)


if __name__ == "__main__":
    sys.exit(main())
