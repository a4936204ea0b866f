import enum
import importlib.metadata
import inspect
import math
import pathlib
import re
from datetime import timedelta

import numpy
import probe
import pytest

import knobs


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


CYCLE = []
CYCLE.append(CYCLE)


@pytest.mark.parametrize(
    ("default", "spec", "good", "bad"),
    [
        (False, {}, [True], [1, "true", None]),
        (
            1,
            {"min": 0},
            [0, 2**63 - 1],
            [-1, 2**63, 2**64, 1.0, True, "1", numpy.timedelta64(5, "ns")],
        ),
        (0.5, {"max": 1e300}, [-math.inf, 1e-320], [True, "1", math.nan, 1j]),
        ("a", {}, ["", "é\0\n", "\udcff"], [1, None, b"a", timedelta(1), ["a"], "\ud800"]),
        ("a", {"choices": ["a", "b"]}, ["b"], ["c"]),
        (
            timedelta(1),
            {"max": timedelta.max},
            [timedelta(microseconds=-1), timedelta.max],
            [1, 1.5],
        ),
        (None, {"type": int | None}, [1, None], ["1"]),
        ([1], {}, [[], [1, 2]], [1, [1, "2"], [None], {1}, CYCLE]),
        ([True], {}, [[False, True]], [[0]]),
        (
            {},
            {"type": dict[str, timedelta]},
            [{"a": timedelta(999999998, 1, 1)}],
            [{1: timedelta()}, {"a": 1}],
        ),
        (None, {"type": object}, [{"a": [1, 1.0, None, True, 2**64 - 1]}, "1"], [object(), CYCLE]),
    ],
)
def test_values_are_pythons_own_and_a_wrong_one_changes_nothing(define, default, spec, good, bad):
    option = define(default, **spec)
    for value in bad:
        for write in [option.set, option.set_default, lambda value: option(value).__enter__()]:
            with pytest.raises(knobs.BadValueError, match=option.name):
                write(value)
    assert repr(option.value) == repr(default)
    for value in good:
        with option(value):
            assert repr(getattr(knobs.config, option.name)) == repr(value)
        knobs.config.update(option.name, value)
        assert repr(option.global_value) == repr(knobs.dump()[option.name]) == repr(value)


def test_takes_enums_tuples_and_numpy_numbers(define):
    for default, given, expected in [
        (Colour.RED, Colour.BLUE, "BLUE"),
        ((1,), (numpy.int32(2), 3), [2, 3]),
        (0.5, numpy.float32(2), 2.0),
        (0.5, 2, 2.0),
        ("", enum.StrEnum("Speed", {"FAST": "quick"}).FAST, "quick"),
        (0, enum.IntEnum("Level", ["LOW"]).LOW, 1),
        (False, numpy.True_, True),
    ]:
        option = define(default)
        option.set(given)
        assert repr(option.value) == repr(expected)


def test_the_types_of_cpp(n):
    values = {
        "probe_large": 2**64 - 1,
        "probe_mode": "fast",
        "probe_tick": timedelta(seconds=2),
        "probe_size": 3 << 20,
        "probe_peers": [{"host": "5s", "timeout": timedelta(minutes=1)}],
    }
    knobs.commit(values)
    assert {name: knobs.option(name).value for name in values} == values
    with pytest.raises(knobs.BadValueError, match="probe_tick"):
        knobs.config.update("probe_tick", timedelta(microseconds=1))
    with n(5):
        assert knobs.config.probe_twice == 10


@pytest.mark.parametrize(
    ("default", "spec", "cause"),
    [
        (None, {}, "give a type"),
        ([], {}, "give a type"),
        ([1, "a"], {}, "give a type"),
        (0, {"min": 1}, "at least 1"),
        (0, {"min": "1"}, "not a string"),
        ("a", {"min": 1}, "only numbers"),
        (0, {"choices": ["a"]}, "choices"),
        (0, {"mim": 1}, "mim"),
        (0, {"check": print}, "returned None"),
        (0, {"mutability": "never"}, "mutability"),
        (0, {"tags": "one"}, "tags"),
        ("a", {"type": int}, "not a string"),
    ],
)
def test_a_bad_definition_defines_nothing(default, spec, cause):
    with pytest.raises(knobs.BadValueError, match=f"(?s)t_bad.*{cause}"):
        knobs.define("t_bad", default, "", **spec)
    assert not hasattr(knobs.config, "t_bad")


def test_misuse_raises(n):
    with pytest.raises(knobs.NotFoundError, match="did you mean probe_n"):
        knobs.config.update("probe_m", 1)
    with pytest.raises(knobs.Error, match="probe_n"):
        knobs.define("probe_n", 1, "")
    with pytest.raises(AttributeError, match="update"):
        knobs.config.probe_n = 2
    for misuse in [
        lambda: bool(n),
        n,
        lambda: n(1)(2),
        lambda: n(1)(Colour),
        lambda: knobs.option(1),
        knobs.Override,
    ]:
        with pytest.raises(TypeError):
            misuse()
    with pytest.raises(RuntimeError):
        knobs.Option.__new__(knobs.Option).value  # noqa: B018


def test_origins_are_lines_of_python(n, define):
    line = inspect.currentframe().f_lineno
    knobs.config.update("probe_n", 2)
    decorated = n(4)(n.explain)
    with n(3):
        assert re.findall(r"(\d) from \w+ at .*test_options.py:(\d+)", decorated()) == [
            ("4", str(line + 2)),
            ("3", str(line + 3)),
            ("2", str(line + 1)),
        ]
    assert "conftest.py:" in define(1).explain()


def test_a_transaction_is_all_or_nothing_and_calls_back(n, define):
    def check(value):
        if value == "b":
            raise ValueError("not b")
        return value != "c"

    text = define("a", check=check)
    seen = []
    with n.on_change(seen.append):
        for value, cause in [("b", "not b"), ("c", "False")]:
            with pytest.raises(knobs.BadValueError, match=f"{text.name}.*{cause}"):
                knobs.commit({"probe_n": 2, text.name: value})
        knobs.commit({"probe_n": 3, text.name: "d"})
        probe.write(4)
    n.reset()
    assert seen == [1, 3, 4]


def test_a_secret_stays_out_of_reports(define):
    token = define("hunter2", secret=True, check=lambda text: text.isalnum() or int(text))
    with pytest.raises(knobs.BadValueError, match="raised ValueError") as refusal:
        token.set("hunter2\n")
    assert "hunter" not in str(refusal.value)
    with token("hunter3"):
        with pytest.raises(knobs.Error, match="secret"):
            knobs.Context.current().to_json()
        assert "hunter" not in f"{token.explain()} {knobs.dump()} {knobs.Context.current()} {token}"
        assert token.value == "hunter3"


def test_fingerprints_are_those_of_cpp(n, define):
    tagged = define(1, tags=["t_codegen"], mutability="process")
    before = knobs.fingerprint(), knobs.fingerprint("t_codegen")
    frozen = knobs.Context.frozen("t_codegen")
    with n(2):
        assert before[0] != knobs.fingerprint() == probe.fingerprint()
        assert knobs.fingerprint("t_codegen") == before[1]
    tagged.set(2)
    assert knobs.fingerprint("t_codegen") != before[1] == frozen.run(knobs.fingerprint, "t_codegen")
    with pytest.raises(knobs.NotFoundError, match="t_codgen"):
        knobs.fingerprint("t_codgen")


def test_the_version_is_the_librarys():
    header = (pathlib.Path(knobs.__file__).parent / "include/knobs/version.h").read_text()
    major, minor, patch = map(int, importlib.metadata.version("knobs").split("."))
    assert f"KNOBS_VERSION {major * 10000 + minor * 100 + patch}\n" in header
