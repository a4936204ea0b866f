"""The inputs that cost the most for their size, each at a stated limit."""

import itertools
import string
from collections.abc import Iterable, Iterator

MIB = 1 << 20
MOST_ITEMS = 2_500_000


def filled(start: str, pieces: Iterable[str], end: str = "", size: int = 16 * MIB) -> str:
    """Returns as many of the pieces as fit."""
    parts, left = [start], size - len(start) - len(end)
    for piece in pieces:
        left -= len(piece)
        if left < 0:
            break
        parts.append(piece)
    return "".join(parts) + end


def names() -> Iterator[str]:
    for size in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_letters + string.digits, repeat=size))


def inputs() -> Iterator[tuple[str, str, str]]:
    """Yields a description, a file's name and its text. A "shared" file may have unknown keys."""
    same, most = itertools.repeat, MOST_ITEMS - 1
    yield "JSON: integers", "a.json", filled('{"app_ints": [1', same(",1"), "]}")
    yield "JSON: the most durations", "a.json", filled('{"app_durations": ["1s"', same(',"1s"', most), "]}")
    yield "JSON: too many durations", "a.json", filled('{"app_durations": ["0"', same(',"0"'), "]}")
    yield "JSON: a map", "a.json", filled('{"app_map": {"": ""', (f',"{n}":""' for n in names()), "}}")
    yield "JSON: unknown keys", "shared.json", filled('{"": 1', (f',"${n}":1' for n in names()), "}")
    yield "JSON: unknown keys, as errors", "a.json", filled('{"": 1', (f',"${n}":1' for n in names()), "}")
    yield "JSON: the most records", "a.json", filled('{"app_pairs": [{}', same(',{"a":"b"}', 800_000), "]}")
    yield "JSON: unknown fields", "shared.json", filled('{"app_pairs": [{"": 1', (f',"${n}":1' for n in names()), "}]}")
    yield "JSON: the most maps in a `Dynamic`", "a.json", filled('{"app_any": [1', same(',{"a":1}', 999_990), "]}")
    yield "JSON: a map in a `Dynamic`", "a.json", filled('{"app_any": {"": 1', (f',"${n}":1' for n in names()), "}}")
    yield "JSON: too many lists", "a.json", filled('{"app_any": [1', same(",[1]"), "]}")
    yield ".env: references", "a.env", filled("APP_TEXT=", (f"${{_{n}:-}}" for n in names()))
    yield ".env: commas", "a.env", filled("APP_STRINGS=", same(","))
    yield ".env: the most durations", "a.env", filled("APP_DURATIONS=1s", same(",1s", most))
    yield ".env: a map", "a.env", filled("APP_MAP=_=", (f",{n}=" for n in itertools.islice(names(), most)))
    yield ".env: other programs' variables", "a.env", filled("", (f"{n}=1\n" for n in names()))
    yield ".env: bare names", "a.env", filled("", same("A" * 120 + "\n"))
    yield ".env: text like assignments", "a.env", filled("APP_TEXT=", same("_a" * 60 + "="))
    yield ".env: text like a secret's name", "a.env", filled("APP_TEXT=", same("token "))
    yield "YAML: the most integers", "a.yaml", filled("app_ints: [1", same(",1"), "]", 1_970_000)
    yield "YAML: too many integers", "a.yaml", filled("app_ints: [1", same(",1"), "]", 4 * MIB)
    yield "YAML: unknown keys", "shared.yaml", filled("", (f"_{n}: 1\n" for n in names()), size=3_700_000)
    dotted = (f"{n}{'.a' * 30}=1\n" for n in names())
    yield "TOML: the most dotted keys", "shared.toml", "".join(itertools.islice(dotted, 3333))
    yield "TOML: too many dotted keys", "shared.toml", filled("", dotted, size=MIB)
    tables = (f"[{n}.a]\n" for n in itertools.islice(names(), 50_000))
    yield "TOML: the most tables", "shared.toml", "".join(tables)
    yield "INI: sections", "shared.ini", filled("", (f"[{n}{'.a' * 20}]\na=1\n" for n in names()), size=MIB)
    yield "`.flags`: one flag repeated", "a.flags", filled("", same("--app_ints=1\n"))
    yield "Flagfile: the most flags", "flags", "--app_text=some text\n" * 100_000
    yield "Flagfile: a million flags", "flags", "--app_n=1\n" * 1_000_000
    yield "Flagfile: the most durations", "flags", filled("--app_durations=1s", same(",1s", most))
    yield "Flagfile: a map", "flags", filled("--app_map=_=", (f",{n}=" for n in itertools.islice(names(), most)))
