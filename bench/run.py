"""Error, run time and compile time by function, dtype and order, beside JAX and SciPy.

    python -m bench.run [name ...]

It prints tables, and writes them with results.json and errors.png. Results are merged into those already
in the output folder, so a long run can be made in parts.
"""

import argparse
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import jax
import numpy as np
from tqdm import tqdm

from bench import report
from bench.plot import plot_errors
from bench.speed import MISSING_RULE, Result, beside_jax
from bench.timing import machine, race
from bench.workers import BY_LABEL, each
from safefuncs._validation.measure import Sample
from safefuncs._validation.spec import Spec
from safefuncs._validation.specs import SPECS

TIMED_ORDERS = 3
UNBOUNDED_IN_JAX = ("gammainc", "gamma.", "chi2.")  # its loops can run for minutes on a huge argument
LARGEST_FOR_UNBOUNDED = 1e7


def errors(spec: Spec, dtype: str, options: argparse.Namespace) -> Iterator[Result]:
    most = (4 if spec.arity == 1 else 2) if options.max_order is None else options.max_order
    sample = Sample(
        replace(spec, order=most) if options.untested_orders else spec, dtype, options.points, options.seed, most
    )
    askable = np.ones(len(sample.points), bool)
    if any(part in spec.name for part in UNBOUNDED_IN_JAX):
        askable = abs(sample.points).max(axis=1) < LARGEST_FOR_UNBOUNDED

    def worst(f: Callable[..., Any], order: int, subset: Sample = sample) -> float:
        cells = [c for orders in subset.indices(order) for c in subset.cells(orders, subset.evaluate(f, orders))]
        return max(cell.error for cell in cells)

    for order in range(sample.order + 1):
        yield order, "safefuncs", "error", worst(spec.function(), order)
        if spec.find("jax"):
            with suppress(*MISSING_RULE):
                yield order, "jax", "error", worst(spec.function("jax"), order, sample.subset(askable))
    if spec.find("scipy"):
        with suppress(*MISSING_RULE):
            got = np.asarray(spec.function("scipy")(*sample.points.T))
            yield 0, "scipy", "error", max(cell.error for cell in sample.cells(sample.indices(0)[0], got))


def times(spec: Spec, dtype: str, options: argparse.Namespace) -> Iterator[Result]:
    most = options.max_order
    yield from beside_jax(spec, dtype, options.size, TIMED_ORDERS if most is None else min(TIMED_ORDERS, most + 1))
    if spec.find("scipy"):
        few = spec.everyday(dtype, min(options.size, 1 << 15))
        with suppress(*MISSING_RULE):
            run_seconds = race({"scipy": partial(spec.function("scipy"), *few)}, budget=0)["scipy"]
            yield 0, "scipy", "nanoseconds", run_seconds / len(few[0]) * 1e9


MEASURES = {"error": errors, "time": times}


def measure(label: str, dtype: str, options: argparse.Namespace) -> list[report.Row]:
    warnings.filterwarnings("ignore", module="scipy|numpy")
    chosen = [MEASURES[options.only]] if options.only else MEASURES.values()
    with jax.enable_x64(dtype == "float64"), np.errstate(all="ignore"):
        return [report.Row(label, dtype, *result) for f in chosen for result in f(BY_LABEL[label], dtype, options)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="functions (default: all)")
    parser.add_argument("--only", choices=MEASURES, help="measure one thing")
    parser.add_argument("--dtype", choices=report.DTYPES, help="use one dtype")
    parser.add_argument("--max-order", type=int, help="default: 4 for a function of one argument, otherwise 2")
    parser.add_argument(
        "--untested-orders", action="store_true", help="go to --max-order even where the tests stop sooner"
    )
    parser.add_argument("--points", type=int, default=20, help="points for each region, for the errors")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=1 << 20, help="elements in each timed call")
    parser.add_argument("--jobs", type=int, default=1, help="processes; on a CPU, more than one spoils the times")
    parser.add_argument("--out", type=Path, default=Path("bench/out"))
    options = parser.parse_args()
    if unknown := set(options.names) - {spec.name for spec in SPECS}:
        parser.error(f"no such function: {', '.join(sorted(unknown))}")
    specs = [spec for spec in SPECS if spec.name in options.names or not options.names]
    work = product(specs, [options.dtype] if options.dtype else report.DTYPES)
    tasks = [(spec.label, dtype, options) for spec, dtype in work]
    rows = [row for found in tqdm(each(measure, tasks, options.jobs), total=len(tasks)) for row in found]
    print(report.accuracy_table(rows), report.speed_table(rows), sep="\n\n")
    save(rows, options.out)


def save(rows: list[report.Row], folder: Path) -> None:
    file = folder / "results.json"
    earlier = json.loads(file.read_text()) if file.exists() else {}
    kept = [report.Row(**row) for row in earlier["rows"]] if earlier.get("machine") == machine() else []
    rows = list({row[:-1]: row for row in kept + rows}.values())
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"machine": machine(), "rows": [row._asdict() for row in rows]}, indent=0))
    (folder / "accuracy.md").write_text(report.ACCURACY_PAGE.format(machine(), report.accuracy_table(rows)))
    (folder / "speed.md").write_text(report.SPEED_PAGE.format(machine(), report.speed_table(rows)))
    plot_errors(rows, folder / "errors.png")


if __name__ == "__main__":
    main()
