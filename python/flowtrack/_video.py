"""Tracking a whole video."""

import os
import warnings

from . import _core, _marks, _options
from ._columns import Result
from ._marks import Marks
from ._options import Option, Path


class DamageWarning(UserWarning):
    """The input was damaged or cut off; the tracks hold what could be read."""


class BlurWarning(UserWarning):
    """An object may show in the frames that it names."""


def track(
    source: Path,
    *,
    points: Path | Marks | None = None,
    boxes: Marks | None = None,
    quads: Marks | None = None,
    mask: Path | None = None,
    output: Path | None = None,
    events: Path | None = None,
    plot: Path | None = None,
    pin: Path | None = None,
    overwrite: bool = False,
    preset: str | None = None,
    config: Path | None = None,
    **options: Option,
) -> Result:
    """Do what `flowtrack track` does, and return the columns of its CSV.

    The arguments are its flags, such as `max_points=1000` or `direction="both"`. `points` is a CSV
    file or rows of (x, y), `boxes` are rows of (x, y, width, height), and `quads` rows of eight
    numbers. A row may begin with its frame. Ids are their places, with quads after boxes. A dict
    names them, and several rows under one name correct it. `mask` and `pin` name images, `output`
    an overlay video, `events` a CSV file and `plot` an SVG or PNG file.

    Raises ValueError for a bad option, FileExistsError for an output that needs `overwrite`, and
    Error if the work fails. Other threads keep running.
    """
    _options.expect(os.PathLike, source=source)
    files = _options.given(mask=mask, pin=pin, output=output, events=events, plot=plot)
    _options.expect(os.PathLike, **files)
    has_marks = any(marks is not None for marks in (points, boxes, quads))
    run = _options.resolve(_core.OF_TRACK, options, preset, config, has_marks)
    if isinstance(points, str | os.PathLike):
        run.read_points(points)
    else:
        run.add_marks(_marks.rows(points, "points", 2))
    box_rows = _marks.rows(boxes, "boxes", 4)
    run.add_marks(box_rows + _marks.rows(quads, "quads", 8, box_rows[-1][1] + 1 if box_rows else 0))
    run.mask, run.pin = mask or "", pin or ""
    run.outputs.video, run.outputs.events, run.outputs.plot = output or "", events or "", plot or ""
    run.outputs.overwrite = bool(overwrite)
    tracks, objects, measure, damage, missed = _core.track(source, run)
    if damage:
        sign = damage.decode(errors="replace")
        warnings.warn(f"the input is damaged or was cut off ({sign})", DamageWarning, 2)
    for line in missed:
        warnings.warn(line.decode(errors="replace"), BlurWarning, 2)
    return Result(tracks, objects, measure)
