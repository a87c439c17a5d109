"""Keyword arguments as the extension takes them."""

import numbers
import os
from typing import Literal, get_args

import numpy as np

from . import _core

Path = str | os.PathLike[str]
Option = bool | int | float | str
Backend = Literal["auto", "cpu", "cuda"]
Decoder = Literal["auto", "software", "nvdec"]
Channels = Literal["rgb", "bgr"]


def position(name: str, value: str, choices: object) -> int:
    """The place of `value` in a Literal, which is its number in C++."""
    allowed = get_args(choices)
    if value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return allowed.index(value)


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


def compute(backend: Backend, device: int, threads: int) -> _core.Compute:
    expect(numbers.Integral, device=device, threads=threads)
    return _core.compute(position("backend", backend, Backend), device, threads)


def settings(preset: str | None, config: Path | None, options: dict[str, Option]) -> _core.Settings:
    expect(str, **given(preset=preset))
    expect(os.PathLike, **given(config=config))
    plain = {}
    for name, value in options.items():
        plain[name] = value.item() if isinstance(value, np.generic) else value
        if not isinstance(plain[name], Option):
            raise TypeError(f"{name} cannot be {type(value).__name__}")
    return _core.settings(preset or "", config, plain)
