"""Tracking a whole video."""

import os
import warnings

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _options
from ._columns import Tracks
from ._options import Option, Path


class DamageWarning(UserWarning):
    """The input was damaged or cut off; the tracks hold what could be read."""


def track(
    source: Path,
    *,
    points: Path | ArrayLike | None = None,
    mask: Path | None = None,
    output: Path | None = None,
    events: Path | None = None,
    overwrite: bool = False,
    preset: str | None = None,
    config: Path | None = None,
    **options: Option,
) -> Tracks:
    """Do what `flowtrack track` does, and return the columns of its CSV.

    The arguments are its flags, such as `max_points=1000` or `start=5`. `points` is a CSV file, or
    rows of (x, y) or (frame, x, y) whose ids are their places. `mask` names an image, `output` an
    overlay video and `events` a CSV file.

    Raises ValueError for a bad option, FileExistsError for an output that needs `overwrite`, and
    Error if the work fails. Other threads keep running.
    """
    _options.expect(os.PathLike, source=source)
    _options.expect(os.PathLike, **_options.given(mask=mask, output=output, events=events))
    run = _options.resolve(_core.OF_TRACK, options, preset, config, points is not None)
    run.set_points(points if isinstance(points, str | os.PathLike) else _rows(points))
    run.mask = mask or ""
    run.outputs.video = output or ""
    run.outputs.events = events or ""
    run.outputs.overwrite = bool(overwrite)
    columns, damage = _core.track(source, run)
    if damage:
        sign = damage.decode(errors="replace")
        warnings.warn(f"the input is damaged or was cut off ({sign})", DamageWarning, 2)
    return columns


def _rows(points: ArrayLike | None) -> list[tuple[int, int, float, float]]:
    if points is None:
        return []
    table = np.asarray(points, np.float64)
    if table.ndim != 2 or table.shape[1] not in (2, 3):
        raise ValueError(f"points must have the shape (n, 2) or (n, 3), not {table.shape}")
    frames = table[:, 0] if table.shape[1] == 3 else np.zeros(len(table))
    if not np.isfinite(table).all() or (frames < 0).any() or (frames % 1).any():
        raise ValueError("points must be finite, and their frames whole numbers from 0 up")
    return [(int(frames[i]), i, float(x), float(y)) for i, (x, y) in enumerate(table[:, -2:])]
