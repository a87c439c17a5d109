"""Tracks as columns, and as the arrays that point-tracking benchmarks use."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Tracks = dict[str, NDArray[Any]]
"""The columns of the tracks CSV, by name: frame, time, id, x, y, vx, vy and quality."""


class Result(Tracks):
    """A video's tracks, with its objects and measures beside them."""

    objects: dict[str, NDArray[Any]]
    """The columns of the objects CSV."""

    def __init__(self, tracks: Tracks, objects: Tracks, measure: Callable[[], Tracks]) -> None:
        super().__init__(tracks)
        self.objects = objects
        self._measure = measure

    @cached_property
    def measures(self) -> dict[str, NDArray[Any]]:
        """The columns of the measures CSV, with NaN where that is empty."""
        columns = self._measure()
        return columns | {"kind": np.where(columns["kind"] == 0, "point", "object")}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it, as a worker process must, without the extension's function."""
        return Result, (dict(self), self.objects, self._measure().copy)


class DenseTracks(NamedTuple):
    ids: NDArray[np.int64]
    """(points,), increasing."""
    positions: NDArray[np.float32]
    """(frames, points, 2): x and y, or NaN where the point is not visible."""
    visible: NDArray[np.bool_]
    """(frames, points)."""


def to_dense(tracks: Mapping[str, NDArray[Any]], frames: int | None = None) -> DenseTracks:
    """Spread the result of `track`, or a loaded .npz file, over frames and points.

    Without `frames`, the arrays end at the last frame that has a row.
    """
    frame = tracks["frame"]
    needed = int(frame.max(initial=-1)) + 1
    if frames is not None and frames < needed:
        raise ValueError(f"the tracks have {needed} frames, not {frames}")
    ids, point = np.unique(tracks["id"], return_inverse=True)
    positions = np.full((frames or needed, len(ids), 2), np.nan, np.float32)
    positions[frame, point] = np.stack([tracks["x"], tracks["y"]], axis=-1)
    return DenseTracks(ids, positions, ~np.isnan(positions[..., 0]))
