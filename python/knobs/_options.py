"""Defines options, and reads and changes them by name."""

import builtins
import enum
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, TypeVar, overload

from knobs import _core, _values
from knobs._core import Option
from knobs._errors import BadValueError

T = TypeVar("T")

_ITEMS = {bool: "bool", int: "int64", float: "double", str: "string", timedelta: "duration"}
_MUTABILITIES = ("scoped", "process", "startup")  # In the order of knobs::Mutability.

config = _core.Config()


def option(name: str) -> Option[Any]:
    """Returns an option that C++ or Python has defined."""
    return _core.find(name)


def _type_of(default: object) -> Any:
    """Returns the type that a default implies, such as list[int], or else None."""
    if not isinstance(default, list | tuple | dict):
        return type(default)
    items = {type(item) for item in (default.values() if isinstance(default, dict) else default)}
    if len(items) != 1:
        return None
    item = items.pop()
    if isinstance(default, dict):
        return types.GenericAlias(dict, (str, item))
    return types.GenericAlias(list, item)


def _split(annotation: Any) -> tuple[str, Any]:
    """Returns the name of a type's container, which may be empty, and the type of its items."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is list and len(arguments) == 1:
        return "list", arguments[0]
    if origin is dict and len(arguments) == 2 and arguments[0] is str:
        return "map", arguments[1]
    if origin in (types.UnionType, typing.Union):
        others = set(arguments) - {type(None)}
        if len(others) == 1:
            return "optional", others.pop()
    return "", annotation


def _as_reason(
    check: Callable[[Any], object], codec: _values.Codec | None, is_secret: bool
) -> Callable[[Any], str | None]:
    def reason(value: Any) -> str | None:
        try:
            result = check(codec.decode(value) if codec else value)
            if result and not isinstance(result, types.CoroutineType):
                return None
            shown = result if result in (None, False) else type(result).__name__
            return f"its check returned {shown}, not True"
        except Exception as error:
            return ("" if is_secret else str(error)) or f"its check raised {type(error).__name__}"

    return reason


def _by_name(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_by_name(item) for item in value]
    if isinstance(value, dict):
        return {key: _by_name(item) for key, item in value.items()}
    return value.name if isinstance(value, enum.Enum) else value


class _Spec(typing.TypedDict, total=False):
    min: float | timedelta | None
    max: float | timedelta | None
    choices: Sequence[str]
    check: Callable[[Any], object] | None
    env: str | None
    mutability: Literal["scoped", "process", "startup"]
    in_fingerprint: bool
    secret: bool
    aliases: Sequence[str]
    deprecated: str
    repeatable: bool
    group: str
    tags: Sequence[str]
    hidden: bool
    required: bool
    merge: bool


_NO_SPEC = _Spec(
    min=None, max=None, choices=(), check=None, env=None, mutability="scoped", in_fingerprint=False,
    secret=False, aliases=(), deprecated="", repeatable=False, group="", tags=(), hidden=False,
    required=False, merge=False,
)  # fmt: skip


@overload
def define(
    name: str, default: enum.Enum, help: str, **spec: typing.Unpack[_Spec]
) -> Option[str]: ...
@overload
def define(name: str, default: T, help: str, **spec: typing.Unpack[_Spec]) -> Option[T]: ...
@overload
def define(
    name: str, default: object, help: str, *, type: Any, **spec: typing.Unpack[_Spec]
) -> Option[Any]: ...
def define(name: str, default: object, help: str, *, type: Any = None, **spec: Any) -> Option[Any]:
    """Defines an option, which C++ can find by name.

    Its type is that of the default, unless `type` gives it: bool, int, float, str, timedelta or an
    Enum; `T | None`, `list[T]` or `dict[str, T]` of one of those; or `object` for any JSON value.

    The other arguments are the fields of C++'s knobs::Spec. `check` returns True for a good value,
    and may raise an exception to say why another is bad.
    """
    given: dict[str, Any] = {**_NO_SPEC, **spec, "default": default, "help": help}
    if unknown := spec.keys() - _NO_SPEC.keys():
        raise BadValueError(f"{name}: define takes no {', '.join(sorted(unknown))}")
    if given["mutability"] not in _MUTABILITIES:
        raise BadValueError(f"{name}: mutability must be one of {', '.join(_MUTABILITIES)}")
    given["mutability"] = _MUTABILITIES.index(given["mutability"])

    container, item = _split(_type_of(default) if type is None else type)
    if isinstance(item, builtins.type) and issubclass(item, enum.Enum):
        given["choices"] = given["choices"] or [member.name for member in item]
        item, given["default"] = str, _by_name(default)
    item_name = "dynamic" if item is object and not container else _ITEMS.get(item)
    if item_name is None:
        raise BadValueError(
            f"{name}: give a type, as in type=int | None, type=list[str] or type=object"
        )
    if given["choices"] and (item is not str or isinstance(given["choices"], str)):
        raise BadValueError(f"{name}: choices are a list of strings, for an option of strings")
    if item not in (int, float, timedelta) and (given["min"], given["max"]) != (None, None):
        raise BadValueError(f"{name}: only numbers and durations have a min or max")

    codec = _values.codec_for(f"{container}<{item_name}>" if container else item_name)
    if codec:
        bound = _values.Codec(item_name, {}).encode
        given.update(
            default=codec.encode(default), min=bound(given["min"]), max=bound(given["max"])
        )
    if given["check"] is not None:
        given["check"] = _as_reason(given["check"], codec, given["secret"])
    _core.define(name, container, item_name, given)
    return option(name)


def commit(values: Mapping[str, object]) -> None:
    """Sets several options for the process, as one transaction: all of them or none."""
    _core.commit(dict(values))


def explain(name: str) -> str:
    """Says why an option has its value on this thread."""
    return option(name).explain()


def dump() -> dict[str, Any]:
    """Returns this thread's values at one instant, without the secrets."""
    return _core.dump()


def fingerprint(tag: str | None = None) -> int:
    """Returns C++'s cache key over the options that are `in_fingerprint`, or that have the tag."""
    return _core.fingerprint(tag or "")
