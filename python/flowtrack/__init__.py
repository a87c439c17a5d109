"""Real-time optical-flow tracking, with the same numbers on CPU and GPU.

    tracks = flowtrack.track("street.mp4", max_points=1000)
    ids, positions, visible = flowtrack.to_dense(tracks)

Coordinates are pixels; the centre of the top-left one is (0, 0).
"""

from importlib import metadata

from ._columns import DenseTracks, Result, Tracks, to_dense
from ._core import Error
from ._frames import DenseFlow, Tracker, flow
from ._video import BlurWarning, DamageWarning, track

__version__ = metadata.version("flowtrack")

__all__ = [
    "BlurWarning",
    "DamageWarning",
    "DenseFlow",
    "DenseTracks",
    "Error",
    "Result",
    "Tracker",
    "Tracks",
    "flow",
    "to_dense",
    "track",
]
