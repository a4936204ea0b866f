"""Files, presets, flags and variables of flags."""

import json
import os
from collections.abc import Mapping

from knobs import _core, _values
from knobs._core import Subscription
from knobs._errors import BadValueError


def load_file(
    path: str | os.PathLike[str],
    *,
    ignore_unknown: bool = False,
    format: str = "",
    optional: bool = False,
) -> None:
    """Loads a config file or directory, all or nothing. Its name or `format` gives its format."""
    _core.load_file(path, ignore_unknown, format, optional)


def reload_files() -> list[str]:
    """Reads every loaded file again, as one commit, and returns the names that changed."""
    return _core.reload_files()


def watch_files() -> Subscription:
    """Reloads on a thread of its own whenever a file changes. A refused reload is a warning."""
    return _core.watch_files()


def _text_of(name: str, value: object) -> str:
    option = _core.find(name)
    codec = option._codec()
    value = codec.encode(value) if codec else value
    text = json.dumps(value, ensure_ascii=False, default=lambda item: _values.plain(item, name))
    item = json.loads(text)
    type_name = option._info()["type"]
    if type_name == "dynamic" or not isinstance(item, str | None):
        return text
    # Empty text is None for an optional, and "" for any other.
    if not item and (item is None) != type_name.startswith("optional"):
        raise BadValueError(f"{name}: a preset cannot give it {item!r}")
    return item or ""


def define_preset(name: str, values: Mapping[str, object], help: str = "") -> None:
    """Names a set of values, or their texts. They are checked when the preset is applied."""
    _core.define_preset(name, help, [(key, _text_of(key, value)) for key, value in values.items()])


def apply_preset(name: str) -> None:
    """Puts a preset's values just above the defaults, all or nothing."""
    _core.apply_preset(name)


def read_flags_from_variable(
    variable: str, *, prefix: str = "", ignore_unknown: bool = False
) -> None:
    """Takes options from a variable that holds flags, or the path of a file of them."""
    _core.read_flags_from_variable(variable, prefix, ignore_unknown)


def parse_flags_with_absl() -> None:
    """Makes each option a flag of absl-py, and takes those that sys.argv has now.

    Call it again after defining more options.
    """
    from knobs import _absl_flags  # absl-py is optional.

    _absl_flags.register_and_parse()


def reload_env() -> None:
    """Reads every option's environment variable again."""
    _core.reload_env()


def validate() -> None:
    """Raises for bad variables, missing required values and broken rules, as parsing flags does."""
    _core.validate()
