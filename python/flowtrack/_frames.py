"""Tracking and dense flow on the caller's own frames."""

import numbers
import operator
import os
import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _options
from ._columns import Tracks
from ._options import Backend, Channels, Option, Path

_DLPACK_CUDA = 2
_DEFAULT_STREAM = 1


class Image(Protocol):
    """uint8, of the shape (height, width) or (height, width, 3).

    A NumPy array, or a PyTorch or CuPy tensor. One on the GPU is read in place, after the work
    that is queued on its library's current stream.
    """

    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


def _with_its_gpu_current(image: Image) -> AbstractContextManager[object]:
    """PyTorch lends tensors of the current GPU only, and CuPy would wait for that one's stream."""
    device = getattr(image, "device", None)
    torch = sys.modules.get("torch")
    if torch and isinstance(image, torch.Tensor):
        device = torch.cuda.device(device)
    return device if isinstance(device, AbstractContextManager) else nullcontext()


def _lend(image: Image) -> object:
    if isinstance(image, np.ndarray):
        if image.dtype != np.uint8:
            raise TypeError(f"an image must be of uint8, not {image.dtype}")
        return np.ascontiguousarray(image)
    if not hasattr(image, "__dlpack__"):
        raise TypeError(f"an image must be an array or a tensor, not {type(image).__name__}")
    if image.__dlpack_device__()[0] != _DLPACK_CUDA:
        return image
    with _with_its_gpu_current(image):
        return image.__dlpack__(stream=_DEFAULT_STREAM)


class Tracker:
    """Follows points from each frame to the next.

    The keyword arguments are the command line's tracking options, such as `max_points=1000`, and
    `backend`, `device` and `threads`. Points are kept only where `mask`, an array or an image file,
    is not zero. Detected points are numbered from `first_id`.
    """

    events: list[tuple[int, str]]
    """The id and the kind of each birth and loss in the last frame."""

    def __init__(
        self,
        *,
        mask: ArrayLike | Path | None = None,
        channels: Channels = "rgb",
        preset: str | None = None,
        config: Path | None = None,
        max_added_points: int = 1024,
        first_id: int = 0,
        **options: Option,
    ) -> None:
        self._bgr = _options.is_bgr(channels)
        _options.expect(numbers.Integral, max_added_points=max_added_points, first_id=first_id)
        self._lock = threading.Lock()  # the extension works without the GIL
        resolved = _options.resolve(_core.OF_TRACKER, options, preset, config)
        self._device = resolved.device
        self._tracker = _core.Tracker(resolved, max_added_points, first_id)
        self.events = []
        if isinstance(mask, str | os.PathLike):
            self._tracker.read_mask(mask)
        elif mask is not None:
            if np.ndim(mask) != 2:
                raise ValueError(f"mask must have the shape (height, width), not {np.shape(mask)}")
            self._tracker.set_mask(np.ascontiguousarray(np.asarray(mask) != 0, np.uint8))

    @property
    def device_name(self) -> str:
        return self._tracker.device_name()

    def track(self, image: Image, time: float | None = None) -> Tracks:
        """The points that are visible in `image`. Without times, velocities are per frame."""
        _options.expect(numbers.Real, **_options.given(time=time))
        with self._lock:
            tracks, self.events = self._tracker.track(_lend(image), self._bgr, time, self._device)
        return tracks

    def add_point(self, x: float, y: float, id: int | None = None) -> None:
        """Start a track there in the next frame. An id that exists is moved there."""
        with self._lock:
            if id is None:
                self._tracker.add_point(float(x), float(y))
            else:
                self._tracker.place_point(operator.index(id), float(x), float(y))

    def remove_point(self, id: int) -> None:
        with self._lock:
            self._tracker.remove_point(operator.index(id))

    def restart(self) -> None:
        """End all tracks at the next frame, as a scene cut does."""
        with self._lock:
            self._tracker.restart()


class DenseFlow:
    """The motion of every pixel from each frame to the next."""

    valid: NDArray[np.bool_] | None
    """With `validity`, where the last flow agrees with the backward flow: (height, width)."""

    def __init__(
        self,
        *,
        validity: bool = False,
        channels: Channels = "rgb",
        backend: Backend = "auto",
        device: int = 0,
        threads: int = 0,
    ) -> None:
        self._bgr = _options.is_bgr(channels)
        self._device = device
        self._lock = threading.Lock()
        compute: dict[str, Option] = {"backend": backend, "device": device, "threads": threads}
        self._flow = _core.DenseFlow(_options.resolve(_core.OF_DENSE_FLOW, compute), bool(validity))
        self.valid = None

    def next(self, image: Image) -> NDArray[np.float32] | None:
        """From the frame before to this one, as (height, width, 2); None for the first frame."""
        with self._lock:
            vectors, valid, height, width = self._flow.next(_lend(image), self._bgr, self._device)
            self.valid = valid.reshape(height, width).view(np.bool_) if valid.size else None
        return vectors.reshape(height, width, 2) if vectors.size else None


def flow(first: Image, second: Image, **options: Any) -> NDArray[np.float32]:
    """Dense flow between two images, as (height, width, 2). The options are DenseFlow's."""
    dense = DenseFlow(**options)
    dense.next(first)
    vectors = dense.next(second)
    assert vectors is not None
    return vectors
