"""The exceptions, and how a warning of the C++ library reaches `warnings`."""

import os
import sys
import warnings
from collections.abc import Callable
from types import FrameType

_FOLDER = os.path.dirname(__file__) + os.sep
FOLDER = _FOLDER.encode("utf-8", "backslashreplace")  # An origin skips the frames in here.


class Error(Exception):
    """A call was refused, and changed nothing."""


class BadValueError(Error, ValueError, TypeError):
    """A value is of the wrong type, or a bound, check or rule refuses it."""


class NotFoundError(Error, LookupError, AttributeError):
    """There is no such option, preset, tag or file."""


class KnobsWarning(UserWarning):
    """Something is probably a mistake, such as the use of a deprecated option."""


def warn(message: bytes) -> None:
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message.decode(errors="replace"), KnobsWarning, stacklevel=level)


def call_with_secret(callback: Callable[[object], object], value: object, name: str) -> None:
    """An exception's message may have the value, so only its type is reported."""
    try:
        callback(value)
    except Exception as error:
        raise Error(f"{name}: a callback raised {type(error).__name__}") from None
