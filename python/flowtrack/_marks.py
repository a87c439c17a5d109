"""The user's points, boxes and quads, as the extension takes them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

Marks = ArrayLike | Mapping[str, ArrayLike]
"""Rows, which may begin with their frame; or, by name, a row or one for each of some frames."""

Row = tuple[int, int, str, list[float]]


def rows(marks: Marks | None, kind: str, numbers: int, first_id: int = 0) -> list[Row]:
    """Give each its frame, id, name and `numbers` coordinates. Ids follow the order given."""
    if marks is None:
        return []
    if not isinstance(marks, Mapping):
        placed = _placed(marks, kind, numbers)
        return [(frame, first_id + i, "", at) for i, (frame, at) in enumerate(placed)]
    return [
        (frame, first_id + i, str(name), at)
        for i, (name, places) in enumerate(marks.items())
        for frame, at in _placed(np.atleast_2d(places), kind, numbers)
    ]


def _placed(places: ArrayLike, kind: str, numbers: int) -> list[tuple[int, list[float]]]:
    table = np.asarray(places, np.float64)
    if table.ndim != 2 or table.shape[1] not in (numbers, numbers + 1):
        shapes = f"(n, {numbers}) or (n, {numbers + 1})"
        raise ValueError(f"{kind} must have the shape {shapes}, not {table.shape}")
    frames = table[:, 0] if table.shape[1] > numbers else np.zeros(len(table))
    if not np.isfinite(table).all() or (frames < 0).any() or (frames % 1).any():
        raise ValueError(f"{kind} must be finite, and their frames whole numbers from 0 up")
    return [
        (int(frame), at) for frame, at in zip(frames, table[:, -numbers:].tolist(), strict=True)
    ]
