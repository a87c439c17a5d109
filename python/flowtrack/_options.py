"""Keyword arguments as the extension takes them."""

import numbers
import os
from typing import Literal, get_args

import numpy as np

from . import _core

Path = str | os.PathLike[str]
Option = bool | int | float | str | None
Backend = Literal["auto", "cpu", "cuda"]
Channels = Literal["rgb", "bgr"]


def is_bgr(channels: Channels) -> bool:
    if channels not in get_args(Channels):
        raise ValueError(f"channels must be rgb or bgr, not {channels!r}")
    return channels == "bgr"


def expect(kind: type, **arguments: object) -> None:
    """Raise a TypeError that names the argument, where the extension's own would not."""
    words: dict[type, str] = {
        numbers.Integral: "a whole number",
        numbers.Real: "a number",
        os.PathLike: "a path",
        str: "a string",
    }
    for name, value in arguments.items():
        is_path = kind is os.PathLike and isinstance(value, str)
        if not is_path and not isinstance(value, kind):
            raise TypeError(f"{name} must be {words[kind]}, not {type(value).__name__}")


def given(**arguments: object) -> dict[str, object]:
    """Of optional arguments, those that are not None."""
    return {name: value for name, value in arguments.items() if value is not None}


def resolve(
    groups: int,
    options: dict[str, Option],
    preset: str | None = None,
    config: Path | None = None,
    has_own_points: bool = False,
) -> _core.Options:
    expect(str, **given(preset=preset))
    expect(os.PathLike, **given(config=config))
    plain = {name: _plain(name, value) for name, value in options.items()}
    return _core.options(groups, preset or "", config or "", has_own_points, plain)


def _plain(name: str, value: object) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Option):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(f"{name} cannot be {type(value).__name__}")
