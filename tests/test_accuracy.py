"""Every declared function against mpmath, by dtype, derivative order and region."""

from functools import cache
from itertools import groupby

import pytest

from bench.workers import BY_LABEL
from safefuncs._validation.measure import Sample
from safefuncs._validation.reference import multi_indices
from safefuncs._validation.specs import SPECS
from tests import references
from tests.conftest import WITH_SHAPES


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.label)
def test_within_bound(spec, dtype, pytestconfig):
    sample = sample_of(spec, dtype, pytestconfig)
    assert_within_bound(spec, sample.score(together=not pytestconfig.getoption("thorough")))


OVER = {"yv-from 04"}
KNOWN = pytest.mark.xfail(raises=AssertionError, strict=False, reason="docs/benchmarks.md gives this limit")


def high_partials(spec):
    """The partials beyond order 2, in groups that take about a minute at most, so that slices of a run are even."""
    if spec.arity > 1:
        for order in range(3, spec.order + 1):
            for _, group in groupby(multi_indices(spec.arity, order), lambda orders: orders[:-2]):
                group = list(group)
                label = f"{spec.label}-from {''.join(map(str, group[0]))}"
                yield pytest.param(spec, group, id=label, marks=[KNOWN] * (label in OVER))


@pytest.mark.thorough
@pytest.mark.parametrize(("spec", "partials"), [case for spec in SPECS for case in high_partials(spec)])
def test_high_partials(spec, partials, dtype, pytestconfig):
    sample = computed(spec.label, dtype, *map(pytestconfig.getoption, ("points", "seed")))
    assert_within_bound(spec, sample.score(only=partials))


@cache
def computed(label, dtype, points, seed):
    return Sample(BY_LABEL[label], dtype, points, seed)


@pytest.mark.quick
@pytest.mark.parametrize("spec", [spec for spec in SPECS if spec.name in WITH_SHAPES], ids=lambda spec: spec.label)
def test_float32_values_with_shapes(spec, pytestconfig):
    sample = sample_of(spec, "float32", pytestconfig, most=0)
    (value,) = sample.indices(0)
    assert_within_bound(spec, sample.cells(value, sample.evaluate(spec.function(), value)))


def sample_of(spec, dtype, config, most=None):
    points, seed, thorough = map(config.getoption, ("points", "seed", "thorough"))
    if not thorough and (points, seed) == (references.POINTS, references.SEED):
        return references.stored(spec, dtype) or pytest.fail("run python -m tests.references")
    order = (spec.order if spec.arity == 1 else 2) if thorough else references.default_order(spec, dtype)
    return Sample(spec, dtype, points, seed, order if most is None else most)


def assert_within_bound(spec, cells):
    failures = [cell for cell in cells if cell.error > spec.limit(cell.order)]
    assert not failures, "\n".join(map(str, failures))
