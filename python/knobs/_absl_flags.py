"""Shows options as flags of absl-py.

absl-py parses flags one by one, but a rule may need several to change together. So a flag only
collects its text, and a validator, which absl-py runs once it has parsed them all, commits them.
"""

import sys
from typing import Any

from absl import flags

from knobs import _core
from knobs._core import Option
from knobs._errors import Error

_BUILT_IN = {
    "knobs_file": "Loads a config file or directory. Repeatable.",
    "knobs_optional_file": "The same, for a path that may be absent.",
    "knobs_unknown": "With warn, skips the unknown keys of those files.",
    "knobs_preset": "Applies a preset. Repeatable.",
    "knobs_explain": "Prints why an option has its value.",
    "knobs_print": "Prints every option: text, json, markdown, schema or html.",
    "knobs_check": "Checks the flags, files, variables and rules, and exits.",
}

_collected: list[str] = []
_taken_early: list[str] = []  # From sys.argv, before absl.app parses that too.


class _Flag(flags.Flag[Any]):
    def __init__(self, name: str, help: str, option: Option[Any] | None = None) -> None:
        self._option: Option[Any] | None = None  # The base class assigns a value.
        info = (
            option._info() if option is not None else {"type": "", "default": "", "secret": False}
        )
        is_switch = name == "knobs_check" or info["type"] in ("bool", "optional<bool>")
        super().__init__(
            flags.ArgumentParser(), flags.ArgumentSerializer(), name, None, help, boolean=is_switch
        )
        self.default = info["default"]
        self.default_as_str = repr(self.default)
        self._option, self._is_secret = option, info["secret"]
        self._given: list[str] = []

    def parse(self, argument: Any) -> None:
        self._given = [*self._given, f"--{self.name}={argument}"]
        _collected.append(self._given[-1])
        self.present += 1

    def unparse(self) -> None:
        if self._option is not None and self.present:
            self._option.reset()
        self._given, self.present, self.using_default_value = [], 0, True

    def serialize(self) -> str:
        return "" if self._is_secret else "\n".join(self._given)

    @property
    def value(self) -> Any:
        if self._option is None:
            return None
        _commit()  # flagsaver.as_parsed runs no validator of another flag.
        return self._option.value

    @value.setter
    def value(self, value: Any) -> None:
        if self._option is not None:
            self._option.set(value)


def _take_collected() -> list[str]:
    words = _collected.copy()
    _collected.clear()
    return words


def _commit(_: object = None) -> bool:
    words = _take_collected()
    # A second commit would undo what the program has set since the first.
    if words and words != _taken_early:
        try:
            _core.parse_flags([*sys.argv[:1], *words])
        except Error as error:
            raise flags.IllegalFlagValueError(str(error)) from None
    if words:
        _taken_early.clear()
    return True


def _make_flags() -> list[_Flag]:
    made = [_Flag(name, help) for name, help in _BUILT_IN.items()]
    for option in map(_core.find, _core.names()):
        info = option._info()
        if info["has_flag"]:
            facts = ", ".join(filter(None, [info["type"], info["limits"]]))
            made.append(_Flag(option.name, f"{info['help']} ({facts})", option))
            made += [
                _Flag(alias, f"An old name of --{option.name}.", option)
                for alias in info["aliases"]
            ]
    return made


def register_and_parse() -> None:
    is_first = "knobs_file" not in flags.FLAGS
    taken = tuple(f"--{name}=" for name in flags.FLAGS)
    for flag in _make_flags():
        if flag.name not in flags.FLAGS or not isinstance(flags.FLAGS[flag.name], _Flag):
            flags.DEFINE_flag(flag, module_name="knobs")
            flags.FLAGS.register_key_flag_for_module(sys.argv[0], flag)  # For --help.
    if is_first:
        flags.register_validator("knobs_file", _commit)

    own = flags.FlagValues()
    for flag in _make_flags():
        own[flag.name] = flag
    try:
        own(sys.argv, known_only=True)
        _taken_early[:] = _take_collected()
        new = [word for word in _taken_early if not word.startswith(taken)]
        _core.parse_flags([*sys.argv[:1], *new])
    except (Error, flags.Error) as error:
        sys.exit(f"FATAL Flags parsing error: {error}")  # As absl.app words it.
