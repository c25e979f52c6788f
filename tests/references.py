"""The stored references of the default accuracy tests: python -m tests.references [--check]

Each declaration has a file, with its points and their mpmath partials. Only those that are missing or out of date
are computed. `--thorough`, and any other seed or number of points, computes its own.
"""

import argparse
import re
import sys
from pathlib import Path

import numpy as np

from safefuncs._validation.measure import Sample
from safefuncs._validation.specs import SPECS

FOLDER = Path(__file__).with_name("data")
POINTS, SEED = 5, 0
DTYPES = ("float32", "float64")
_KEPT_BITS = {"float32": 36, "float64": 52, "unit": 12}  # the rest are cleared, so that they compress


def default_order(spec, dtype):
    """The high orders, which are slow to compile, are left to the typical functions."""
    single, double = (4, 2) if spec.arity == 1 else (2, 1)
    if spec.typical:
        return spec.order if spec.arity == 1 else 3
    return single if dtype == "float32" else double


def path_of(spec):
    return FOLDER / (re.sub(r"[^\w.-]+", "_", spec.label).strip("_") + ".npz")


def _purpose(spec, dtype):
    """What the references depend on, besides the definition and the points."""
    return np.array([default_order(spec, dtype), spec.strict, spec.oscillates, spec.complex_valued])


def stored(spec, dtype):
    """The default sample with its stored references, or None if they are out of date."""
    if not path_of(spec).exists():
        return None
    sample = Sample(spec, dtype, POINTS, SEED, default_order(spec, dtype))
    with np.load(path_of(spec)) as file:
        purpose, points, want, moved = (file[f"{dtype} {part}"] for part in ("purpose", "points", "want", "moved"))
    # A draw can differ in its last bit between machines.
    same = points.shape == sample.points.shape and np.allclose(points, sample.points, 4 * np.finfo(dtype).eps, 0)
    sample.points, sample.references = points, (want, moved)
    return sample if same and np.array_equal(purpose, _purpose(spec, dtype)) else None


def _shortened(numbers, kind):
    return (numbers.view("int64") & -(1 << (52 - _KEPT_BITS[kind]))).view(numbers.dtype)


def write(spec):
    arrays = {}
    for dtype in DTYPES:
        sample = Sample(spec, dtype, POINTS, SEED, default_order(spec, dtype))
        want, moved = sample.references
        parts = {"points": sample.points, "want": _shortened(want, dtype), "moved": _shortened(moved, "unit")}
        arrays |= {f"{dtype} {name}": part for name, part in {"purpose": _purpose(spec, dtype), **parts}.items()}
    np.savez_compressed(path_of(spec), **arrays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    check = parser.parse_args().check
    stale = [spec for spec in SPECS if not all(stored(spec, dtype) for dtype in DTYPES)]
    for spec in stale:
        print(f"{spec.label} is out of date; run python -m tests.references" if check else spec.label, flush=True)
        if not check:
            write(spec)
    return int(check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
