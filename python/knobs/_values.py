"""Converts the values that have another form in Python than in a JSON dump."""

import enum
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any

from knobs import _core
from knobs._errors import BadValueError

# The names that knobs gives to absl::Duration and to the types of std::chrono.
_DURATION = re.compile(
    r"duration|(\w+ )?((nano|micro|milli)?seconds|minutes|hours|multiples of .*)"
)
_INFINITE = {"inf": timedelta.max, "-inf": timedelta.min}


def plain(value: Any, option: str) -> object:
    """Returns the built-in value that an enum, a tuple, a NumPy number or the like stands for."""
    if isinstance(value, enum.Enum) and value.name is not None:
        # A StrEnum or an IntEnum is its own value, unless the option has its name as a choice.
        is_value = isinstance(value, str | int | float)
        if not is_value or value.name in _core.find(option)._info()["choices"]:
            return value.name
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if getattr(value, "shape", None) == () and getattr(value.dtype, "kind", "?") in "biuf":
        return value.item()
    if isinstance(value, int):
        return operator.index(value) + 0
    raise BadValueError(f"{option}: it cannot take a value of the type {type(value).__name__}")


def _item_of(type_name: str) -> str:
    return re.sub(r"^((optional|list|map)<)+(.*?)>+$", r"\3", type_name)


def _encode(value: Any, type_name: str) -> Any:
    if not isinstance(value, timedelta) or not _DURATION.fullmatch(type_name):
        return value
    for text, infinite in _INFINITE.items():
        if value == infinite:
            return text
    seconds, rest = divmod(abs(value), timedelta(seconds=1))
    return f"{'-' if value < timedelta() else ''}{seconds}s{rest.microseconds}us"


def _decode(value: Any, type_name: str) -> Any:
    if type_name == "bytes":
        return _core.count_of_bytes(value)
    if not _DURATION.fullmatch(type_name):
        return value
    if value in _INFINITE:
        return _INFINITE[value]
    seconds, microseconds = _core.seconds_and_microseconds(value)
    try:
        return timedelta(seconds=seconds, microseconds=microseconds)
    except OverflowError:
        return timedelta.max if seconds > 0 else timedelta.min


class Codec:
    """Converts each duration and size within the values of one type."""

    def __init__(self, type_name: str, records: Mapping[str, Mapping[str, str]]) -> None:
        self._type_name = type_name
        self._records = records

    def encode(self, value: object) -> Any:
        return self._walk(value, self._type_name, _encode)

    def decode(self, value: object) -> Any:
        return self._walk(value, self._type_name, _decode)

    def _walk(self, value: Any, type_name: str, convert: Callable[[Any, str], Any]) -> Any:
        container, _, inner = type_name.removesuffix(">").partition("<")
        if value is None:
            return None
        if container == "optional":
            return self._walk(value, inner, convert)
        if container == "list" and isinstance(value, list | tuple):
            return [self._walk(item, inner, convert) for item in value]
        if isinstance(value, Mapping):
            fields = self._records.get(type_name, {})
            return {
                key: self._walk(item, fields.get(key, inner), convert)
                for key, item in value.items()
            }
        return convert(value, type_name)


def codec_for(type_name: str, records: Iterable[tuple[str, dict[str, str]]] = ()) -> Codec | None:
    """`records` has the types of the fields of each type that holds a record."""
    fields = {_item_of(holder): types for holder, types in records}
    names = [type_name, *(name for types in fields.values() for name in types.values())]
    if any(item == "bytes" or _DURATION.fullmatch(item) for item in map(_item_of, names)):
        return Codec(type_name, fields)
    return None
