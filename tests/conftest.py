"""Compiling is what the tests cost, so a run is a selection.

The default puts every function through the checks marked `every_function`, and the typical functions through all.
`--shapes` has what compiles slowly: the functions with a shape parameter, the tests marked `slow`, and for the
functions that are not typical, float64 and one more check in rotation. `--thorough` leaves nothing out. `--sample` is
for a second JAX version.
"""

import gc
import os
import zlib
from collections import defaultdict

import jax
import pytest
from hypothesis import settings

from bench import cuda_arithmetic
from bench.checks import part
from safefuncs._validation.specs import SPECS
from tests import references
from tests.wrappers import SLOW_WRAPPERS

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # parallel workers share one GPU
jax.config.update("jax_num_cpu_devices", 4)
jax.config.update("jax_traceback_in_locations_limit", 0)
gc.set_threshold(100_000, 50, 100)  # tracing makes many small objects, and few cycles

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SAMPLED_FILES = {"test_composition.py", "test_accuracy.py", "test_core.py", "test_strong_zero.py", "test_harden.py"}
SAMPLED_SHARE = 4
FOR_EVERY_FUNCTION = {"test_accuracy.py", "test_composition.py", "test_docstrings.py", "test_drop_in.py"}
WITH_SHAPES = {spec.name for spec in SPECS if spec.bound > 8 and not spec.typical}
SLOW_EXAMPLES = {spec.name for spec in SLOW_WRAPPERS if spec.label.endswith("[ray]") or "hyp" in spec.name}


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="every check and every order, on every function")
    parser.addoption("--sample", action="store_true", help="the core, composition, and a sample of the accuracy tests")
    parser.addoption(
        "--shapes", action="store_true", help="the shape derivatives and other slow checks that the default leaves out"
    )
    parser.addoption("--part", type=part, default=(1, 1), metavar="K/N", help="the K-th of N shares of the selection")
    parser.addoption("--like-cuda", action="store_true", help="run on the CPU in CUDA's arithmetic")
    parser.addoption("--seed", type=int, default=references.SEED, help="seed of the points and of the rotation")
    parser.addoption("--points", type=int, default=references.POINTS, help="accuracy points for each region")


def pytest_configure(config):
    config.addinivalue_line("markers", "every_function: a composition check that no function skips")
    config.addinivalue_line("markers", "quick: a check that is not left to --shapes")
    config.addinivalue_line("markers", "slow: a check that is left to --shapes")
    config.addinivalue_line("markers", "thorough: a check that only --thorough runs")
    # Compiling is over half of a first run. A later one compiles only the programs that have changed.
    jax.config.update("jax_compilation_cache_dir", str(config.cache.mkdir("xla")))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    config.addinivalue_line("filterwarnings", "ignore:Error reading persistent")  # another worker is still writing it
    if config.getoption("like_cuda"):
        cuda_arithmetic.enable()


def is_left_to_shapes(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    spec = parameters.get("spec", parameters.get("subject"))
    name = parameters.get("name", "") if spec is None else spec.name
    is_slow = name in WITH_SHAPES or name in SLOW_EXAMPLES or name.startswith("scipy.stats")
    if spec is not None and not getattr(spec, "typical", True):
        is_slow |= item.path.name == "test_accuracy.py" and parameters.get("dtype") == "float64"
        is_slow |= item.path.name == "test_composition.py" and not item.get_closest_marker("every_function")
    is_split = item.path.name in FOR_EVERY_FUNCTION or item.path.name == "test_corners.py"
    return bool((is_slow and is_split) or item.get_closest_marker("slow")) and not item.get_closest_marker("quick")


def left_out(config, items):
    turn = {spec.label: i + config.getoption("seed") for i, spec in enumerate(SPECS)}
    rotating, dropped = defaultdict(list), {item for item in items if item.get_closest_marker("thorough")}
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if item.path.name == "test_composition.py":
            subject = parameters["subject"]
            if config.getoption("sample") and subject.name in WITH_SHAPES and turn[subject.label] % SAMPLED_SHARE:
                dropped.add(item)
            elif not (subject.typical or item.get_closest_marker("every_function")):
                rotating[subject.label].append(item)
        elif config.getoption("sample"):
            unsampled = item.path.name == "test_accuracy.py" and turn[parameters["spec"].label] % SAMPLED_SHARE
            if unsampled or item.path.name not in SAMPLED_FILES:
                dropped.add(item)
    for label, checks in rotating.items():
        dropped |= set(checks) - {checks[turn[label] % len(checks)]}
    if not config.getoption("sample"):
        dropped |= {item for item in items if is_left_to_shapes(item) != config.getoption("shapes")}
    return dropped


def pytest_collection_modifyitems(config, items):
    k, n = config.getoption("part")
    dropped = set() if config.getoption("thorough") else left_out(config, items)
    dropped |= {item for item in items if zlib.crc32(item.nodeid.encode()) % n != k - 1}
    config.hook.pytest_deselected(items=list(dropped))
    items[:] = [item for item in items if item not in dropped]


@pytest.fixture(params=["float32", "float64"])
def dtype(request):
    """Each dtype in turn, with float64 switched off for float32."""
    with jax.enable_x64(request.param == "float64"):
        yield request.param


@pytest.fixture
def x64():
    with jax.enable_x64(True):
        yield


@pytest.fixture
def on_a_cpu(pytestconfig):
    """Whether the arithmetic and the branches are a CPU's."""
    return jax.default_backend() == "cpu" and not pytestconfig.getoption("like_cuda")


@pytest.fixture
def own_lowering(pytestconfig):
    if pytestconfig.getoption("like_cuda"):
        pytest.skip("--like-cuda lowers through float64, and takes CUDA's branches for every platform")


@pytest.fixture(autouse=True, scope="module")
def _release_compiled_code():
    yield
    jax.clear_caches()
