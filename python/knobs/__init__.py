"""Typed options that Python and C++ share.

steps = knobs.define("app_steps", 100, "Training steps.", min=1)
knobs.config.update("app_steps", 200)
with steps(5):  # C++ on this thread sees it too.
    print(steps.value, knobs.explain("app_steps"))
"""

from knobs._binding import bind
from knobs._core import Context, Option, Override, Subscription
from knobs._errors import BadValueError, Error, KnobsWarning, NotFoundError
from knobs._options import commit, config, define, dump, explain, fingerprint, option
from knobs._sources import (
    apply_preset,
    define_preset,
    load_file,
    parse_flags_with_absl,
    read_flags_from_variable,
    reload_env,
    reload_files,
    validate,
    watch_files,
)

__all__ = [
    "BadValueError",
    "Context",
    "Error",
    "KnobsWarning",
    "NotFoundError",
    "Option",
    "Override",
    "Subscription",
    "apply_preset",
    "bind",
    "commit",
    "config",
    "define",
    "define_preset",
    "dump",
    "explain",
    "fingerprint",
    "load_file",
    "option",
    "parse_flags_with_absl",
    "read_flags_from_variable",
    "reload_env",
    "reload_files",
    "validate",
    "watch_files",
]
