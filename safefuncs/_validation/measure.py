"""The error of a function's autodiff derivatives against its mpmath reference.

One unit of error in a partial g is eps (|g| + sum_i |x_i dg/dx_i|): a rounding of the result, plus what
rounding the arguments would do to it. A strict value leaves the sum out, and for an oscillating function |x_i| counts
as at most 1. Underflow adds a floor.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax
import numpy as np

from safefuncs._core.tower import raised
from safefuncs._validation.reference import Orders, multi_indices, partials, steps
from safefuncs._validation.spec import Spec


@dataclass(frozen=True)
class Cell:
    """The worst error of one derivative order in one region."""

    region: str
    order: int
    error: float
    orders: Orders
    point: tuple[float, ...]
    got: Any  # a float or a complex number
    want: Any


def nested_grad(f: Callable[..., Any], orders: Orders, grad: Callable[..., Any] = jax.grad) -> Callable[..., Any]:
    for position, order in enumerate(orders):
        for _ in range(order):
            f = grad(f, position)
    return f


def _grad_of_sum(f: Callable[..., Any], position: int) -> Callable[..., Any]:
    return jax.grad(lambda *args: f(*args).sum(), position)


class Sample:
    """Points from every region of a function, with their references."""

    def __init__(self, spec: Spec, dtype: str, count: int, seed: int = 0, order: int | None = None) -> None:
        self.spec, self.dtype = spec, dtype
        self.order = spec.order if order is None else min(order, spec.order)
        by_region = {region: spec.points(region, dtype, count, seed) for region in spec.regions}
        self.points = np.concatenate(list(by_region.values()))
        self.regions = np.array([region for region, rows in by_region.items() for _ in rows])
        self.wanted = [orders for k in range(self.order + 1) for orders in self.indices(k)]

    @cached_property
    def references(self) -> tuple[np.ndarray, np.ndarray]:
        """Each wanted partial at each point, and what rounding the arguments would do to it."""
        spec, eps, points = self.spec, float(np.finfo(self.dtype).eps), self.points.tolist()
        exact = [partials(spec.reference, point, self.order + 1, not spec.complex_valued) for point in points]

        def moved(orders: Orders, point: list[float], known: dict[Orders, Any]) -> float:
            reach = 0 if spec.strict and not any(orders) else 1 if spec.oscillates else np.inf
            # The reference's own step counts too; it matters only where the rest of the unit is zero.
            shifts = [eps * min(abs(x), reach) + 16 * h for x, h in zip(point, steps(point))]
            return float(sum(shift * abs(known[raised(orders, i)]) for i, shift in enumerate(shifts)))

        want = np.array([[known[k] for known in exact] for k in self.wanted], complex if spec.complex_valued else float)
        return want, np.array([[moved(k, *pair) for pair in zip(points, exact)] for k in self.wanted])

    def subset(self, keep: np.ndarray) -> "Sample":
        part, (want, moved) = copy(self), self.references
        part.points, part.regions = self.points[keep], self.regions[keep]
        part.references = want[:, keep], moved[:, keep]
        return part

    def indices(self, order: int) -> list[Orders]:
        return multi_indices(self.points.shape[1], order)

    def score(self, together: bool = True, only: list[Orders] | None = None) -> list[Cell]:
        """The cells of our function, for these partials or for every one up to this sample's order."""
        f, wanted = self.spec.function(), only or self.wanted

        def partials_of(g: Callable[..., Any]) -> list[np.ndarray]:
            return self.evaluate_together(g, wanted) if together else [self.evaluate(g, orders) for orders in wanted]

        if self.spec.complex_valued:
            parts = zip(partials_of(lambda *args: f(*args).real), partials_of(lambda *args: f(*args).imag))
            results = [np.stack(pair, axis=-1).view(np.result_type(self.dtype, "complex64"))[..., 0] for pair in parts]
        else:
            results = partials_of(f)
        if others := {got.real.dtype.name for got in results} - {self.dtype}:
            raise TypeError(f"{self.spec.label} gave {', '.join(others)} for {self.dtype}")
        return [cell for orders, got in zip(wanted, results) for cell in self.cells(orders, got)]

    def evaluate(self, f: Callable[..., Any], orders: Orders) -> np.ndarray:
        return self._run(jax.vmap(nested_grad(f, orders)))

    def evaluate_together(self, f: Callable[..., Any], wanted: list[Orders]) -> list[np.ndarray]:
        """Several partials from one program on whole arrays. It shares their work, and is spared `vmap`'s retracing."""
        return self._run(lambda *args: [nested_grad(f, orders, _grad_of_sum)(*args) for orders in wanted])

    def _run(self, program: Callable[..., Any]) -> Any:
        with jax.enable_x64(self.dtype == "float64"):
            return jax.device_get(jax.jit(program)(*self.points.T))

    def cells(self, orders: Orders, got: np.ndarray) -> list[Cell]:
        """The worst error in each region, of the values `got` for one partial."""
        want, moved = (table[self.wanted.index(orders)] for table in self.references)
        errors = error_in_units(got.astype(want.dtype, casting="same_kind"), want, moved, self.dtype, sum(orders))
        if self.spec.may_overflow and sum(orders) > 2:
            peers = self.references[0][[sum(other) == sum(orders) for other in self.wanted]]
            errors[~np.isfinite(got) & (abs(peers).max(axis=0) > np.finfo(self.dtype).max / 2)] = 0
        found = []
        for region in dict.fromkeys(self.regions.tolist()):
            i = np.where(self.regions == region, errors, -1).argmax()
            point = tuple(self.points[i].tolist())
            found.append(Cell(region, sum(orders), float(errors[i]), orders, point, got[i].item(), want[i].item()))
        return found


def error_in_units(got: np.ndarray, want: np.ndarray, moved: np.ndarray, dtype: str, order: int) -> np.ndarray:
    """`moved` is what rounding the arguments would do to `want`. A NaN or a wrong real infinity scores inf."""
    info = np.finfo(dtype)
    eps, tiny, largest = float(info.eps), float(info.tiny), float(info.max)
    with np.errstate(all="ignore"):
        units = abs(got - want) / (eps * abs(want) + moved + (tiny / eps if order else tiny))
        is_huge = ~(abs(got) < largest / 4) if np.iscomplexobj(got) else got * np.sign(want) > largest / 4
        both_overflow = (abs(want) > largest / 2) & is_huge
    return np.where(both_overflow, 0, np.where(np.isnan(units), np.inf, units))
