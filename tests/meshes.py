"""Meshes for the sharding tests."""

import jax
from jax.sharding import AxisType


def cpu_mesh(size, name="i", kind=AxisType.Explicit):
    """Always of CPUs, since `conftest.py` makes four of those, and a machine may have only one accelerator."""
    return jax.make_mesh((size,), (name,), (kind,), devices=jax.devices("cpu"))
