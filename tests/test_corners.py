"""Single partials in regions or at orders that the specs leave out. Those known to be over their bound must fail."""

from dataclasses import replace

import pytest

from safefuncs import derivative
from safefuncs._validation.measure import Sample
from safefuncs._validation.sampling import close_to, exactly, magnitudes, uniform
from safefuncs._validation.specs import ONE_EACH
from tests.distribution_methods import LOC, SCALE
from tests.wrappers import WRAPPERS

TINY, MIDDLE = magnitudes(1e-6, 1e-4), uniform(0.2, 0.8)
LARGEST = uniform(1e38, 3e38)  # whose reciprocals underflow
OVER = [
    ("beta", (1, 3), (exactly(-3.3094666), exactly(0.44779038))),
    ("comb", (3, 1), (exactly(2999910.5), exactly(1.87208247))),
    ("log_iv", (2, 1), (exactly(-0.54925102), exactly(0.0162416399))),
    ("gammainccinv", (3, 1), (exactly(1.24540794), exactly(4.38585978e-29))),
    ("voigt_profile", (0, 4, 0), (exactly(-8.45476627), exactly(1.06380117), exactly(6.98565827e-09))),
]
HELD = [
    ("beta", (2, 0), (uniform(3, 4), close_to(-1))),
    ("beta", (1, 1), (uniform(-9, -1), magnitudes(1e-7, 1e-2, 0))),
    ("beta", (2, 2), (uniform(-0.9, 0.9), uniform(-0.9, -0.5))),
    ("beta", (2, 2), (exactly(-2.3375175, -1.99580586), exactly(-2.47343802, -2.00663018))),
    ("beta", (0, 4), (uniform(-3.98, -3.96), uniform(0.98, 0.99))),
    ("beta", (0, 4), (uniform(-2.6, -2.4), uniform(2.6, 2.9))),
    ("beta", (4, 0), (uniform(1.3, 2.5), close_to(-3))),
    ("beta", (4, 0), (uniform(7e8, 9e8), uniform(-2.01, -2.005))),
    ("beta", (2, 1), (uniform(1.999, 2.001), uniform(-3.002, -3.001))),
    ("nbinom2_logpmf", (2, 2), (uniform(8e8, 9e8), uniform(5900, 6700))),
    ("betaln", (1, 0), (uniform(0.3, 9), LARGEST)),
    ("log_gammaincc", (0, 1), (magnitudes(1, 1e37), LARGEST)),
    ("poch", (4, 0), (magnitudes(0.25, 1e6), exactly(1, 2, 3, 1.93, 2.93))),
    ("poch", (4, 0), (uniform(0.15, 0.25), uniform(2.5, 2.7))),
    ("comb", (4, 0), (magnitudes(5, 1e6), exactly(1, 2, 3, 1.93, 2.93))),
    ("rgamma", (12,), exactly(5.01, 5.1, 5.2)),
    ("rgamma", (20,), uniform(-9, 9)),
    ("logsumexp", (3, 0), (magnitudes(1e-7, 1e-5), exactly(0))),
    ("log_softmax", (3, 0), (magnitudes(1e-7, 1e-5), exactly(0))),
    ("std", (0, 2), (magnitudes(1e-6, 1e-3), uniform(1, 9))),
    ("log_gammainc", (0, 4), (magnitudes(1e-9, 1e-7), magnitudes(5e-11, 1e-10))),
    ("log_gammainc", (4, 0), (exactly(0.9969066, 1.0075239), exactly(0.75814307, 0.91981006))),
    ("log_gammaincc", (4, 0), (uniform(29.7, 29.9), uniform(29.5, 29.7))),
    ("log_gammaincc", (1, 2), (uniform(2e3, 2e4), uniform(5e11, 9e11))),
    ("log_gammaincc", (2, 1), (magnitudes(0.1, 100), magnitudes(10, 1e12))),
    ("log_gammaincc", (3, 1), (magnitudes(1e-10, 2), magnitudes(1e-12, 20))),
    ("betainc", (0, 3, 1), (uniform(0.1, 2), uniform(1e12, 3e12), magnitudes(1e-13, 1e-12))),
    ("betainc", (0, 1, 3), (magnitudes(1e-9, 1e-6), uniform(0.5, 40), magnitudes(1e-6, 1e-2))),
    ("log_betainc", (0, 1, 1), (TINY, TINY, MIDDLE)),
    ("log_betainc", (0, 3, 1), (uniform(1.5, 2.5), uniform(0.5, 1.1), uniform(0.6, 0.99))),
    ("log_betaincc", (3, 1, 0), (uniform(0.5, 1), uniform(8, 20), uniform(0.02, 0.1))),
    ("log_betaincc", (0, 1, 2), (uniform(0.5, 0.9), uniform(19, 20), uniform(0.063, 0.08))),
    ("log_betaincc", (3, 1, 0), (TINY, uniform(9, 14), magnitudes(4e-5, 4e-4))),
    ("log_betaincc", (0, 2, 0), (uniform(0.5, 0.6), uniform(19, 20), uniform(0.062, 0.065))),
    ("log_betaincc", (0, 3, 0), (uniform(0.05, 5), TINY, MIDDLE)),
    ("log_betaincc", (3, 1, 0), (uniform(1.8, 2.1), uniform(0.98, 1.05), uniform(0.965, 0.975))),
    ("log_betaincc", (2, 1, 0), (uniform(0.1, 0.2), uniform(1.7e12, 1.8e12), uniform(7.5e-13, 8.3e-13))),
    ("betaincinv", (2, 0, 0), (magnitudes(10, 1e7), magnitudes(1e7, 1e9), uniform(0.45, 0.55))),
    ("log_stdtr", (2, 1), (magnitudes(0.1, 100), magnitudes(1, 1e10, -1))),
    ("log_stdtr", (3, 1), (magnitudes(10, 1e3), magnitudes(1e4, 1e6, -1))),
    ("log_stdtr", (0, 4), (magnitudes(1e3, 1e4), uniform(-1.5, -1))),
    ("scipy.stats.t.logsf", (1, 0, 0, 1), (magnitudes(1, 1e9), uniform(1, 20), LOC, SCALE)),
    ("scipy.stats.norm.logcdf", (3, 0, 1), (magnitudes(2, 1e4, -1), LOC, SCALE)),
    ("scipy.stats.gamma.logsf", (2, 0, 0, 1), (magnitudes(1, 1e6), uniform(0.5, 20), LOC, SCALE)),
    ("scipy.stats.gamma.logcdf", (1, 0, 0, 1), (magnitudes(1e-9, 9), uniform(0.5, 20), exactly(0), SCALE)),
    ("scipy.stats.beta.logcdf", (1, 0, 0, 0, 1), (magnitudes(1e-9, 1), *[uniform(0.5, 20)] * 2, exactly(0), SCALE)),
    ("scipy.stats.multinomial.pmf", (4,), uniform(0.1, 0.9)),
    ("iv_ratio", (3, 0), (uniform(1, 30), magnitudes(10, 1e8))),
    ("iv_ratio", (3, 0), (uniform(0.9, 1.1), uniform(9, 14))),
    ("log_hyp0f1", (3, 1), (uniform(0.05, 1.2), magnitudes(20, 1e7))),
    ("log_kv", (4, 0), (uniform(0.5, 2), uniform(0.3, 0.9))),
    ("matern", (4, 0), (uniform(1.5, 9), magnitudes(0.05, 0.75))),
]
KNOWN = pytest.mark.xfail(raises=AssertionError, reason="docs/benchmarks.md gives this limit")


def case(name, orders, region, *marks):
    is_slow = "betainc" in name and sum(orders) > 3  # half a minute each to compile
    marks = (*marks, pytest.mark.thorough) if is_slow else marks
    return pytest.param(name, orders, region, marks=marks, id=f"{name}-{''.join(map(str, orders))}")


@pytest.mark.parametrize(
    ("name", "orders", "region"), [case(*row, KNOWN) for row in OVER] + [case(*row) for row in HELD]
)
def test_within_bound(name, orders, region, request, on_a_cpu):
    if request.node.get_closest_marker("xfail") and not on_a_cpu:
        pytest.skip("other roundings can bring a single point within its bound")
    spec = next(spec for spec in (*WRAPPERS, *ONE_EACH) if spec.name == name)
    sample = Sample(replace(spec, regions={"known": region}, order=sum(orders)), "float32", 24)
    is_high = sum(orders) > 4  # so many nested grads would take minutes
    f, rest = (derivative(spec.find("safefuncs"), *orders), (0,)) if is_high else (spec.function(), orders)
    (cell,) = sample.cells(orders, sample.evaluate(f, rest))
    assert cell.error <= spec.limit(cell.order), cell
