"""Runs the benchmarks of the C++ libraries, and prints their rows of docs/performance.md.

Usage: report.py BUILD_DIRECTORY [hot|start|compile|size|memory|growth|files|wine ...]
"""

import json
import pathlib
import subprocess
import sys
import tempfile
import time

import largest_inputs
import sources
from table import alone, compare, heading, in_turns

PROGRAMS = pathlib.Path(sys.argv[1], "benchmarks")
GET_FLAG = "`absl::GetFlag`"
SET_BACK = "Get, set, set back"
IN_PROGRAM = "The same in a program"

# A benchmark's prefix says where it runs. Two with the same share a process.
PLACES = {
    "": [PROGRAMS / "hot_paths"],
    "apart": [PROGRAMS / "hot_paths"],
    "plugin": [PROGRAMS / "plugin_host"],
    "crowded": ["env", "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=0", PROGRAMS / "plugin_host"],
    "static": ["wine", PROGRAMS.parent / "OFF/benchmarks/hot_paths.exe"],
    "dll": ["wine", PROGRAMS.parent / "ON/benchmarks/hot_paths.exe"],
}

# The work, our benchmark, the peer, its benchmark, and the number of threads.
HOT = {
    "Reads": [
        *[(f"`Get` of {t}", f"knobs_get_{t}", GET_FLAG, f"absl_get_{t}")
          for t in ["bool", "int64", "double", "enum"]],
        ("`Get` of `Bytes`", "knobs_get_bytes", GET_FLAG, "absl_get_int64"),
        ("`Get` of `std::chrono::seconds`", "knobs_get_chrono", GET_FLAG, "absl_get_int64"),
        ("`Get` under a guard", "knobs_overridden", "folly's read", "folly_int"),
        ("`Get` under a context", "knobs_in_context", "folly's read", "folly_int"),
        ("`Get`, overridden elsewhere", "knobs_overridden_elsewhere", "folly's read", "folly_int"),
        ("`View` of 64 bytes", "knobs_view", "folly's read", "folly_view"),
        ("The same", "knobs_view", GET_FLAG, "absl_view"),
        ("The same, on two threads", "knobs_view", "folly's read", "folly_view", 2),
        ("`Get` of a derived default", "knobs_derived", "folly's read", "folly_int"),
        ("The same, with its input overridden", "knobs_derived_overridden", "folly's read",
         "folly_int"),
        ("`AnyOption::Get`", "knobs_any_get", "`CommandLineFlag::TryGet`", "absl_any_get"),
        ("`Read<int64_t>` by name", "knobs_by_name", "Find and `TryGet`", "absl_by_name"),
    ],
    "Guards, entered and left": [
        ("On an int64", "knobs_guard", SET_BACK, "absl_guard"),
        ("The same, on two threads", "knobs_guard", SET_BACK, "absl_guard", 2),
        ("On an option with a `.check`", "knobs_checked_guard", SET_BACK, "absl_guard"),
        ("On a short string", "knobs_string_guard", f"{SET_BACK} a string", "absl_string_guard"),
        ("Two nested on one string", "knobs_nested_string_guards", "The same, once",
         "absl_string_guard"),
        ("On the input of a derived default", "knobs_input_guard", SET_BACK, "absl_guard"),
        ("`AnyOption::Override`, with a recurring value", "knobs_any_guard", SET_BACK, "absl_guard"),
        ("The same, with a new value", "knobs_any_new_guard", SET_BACK, "absl_guard"),
    ],
    "In a plugin": [
        ("`Get` of int64", "plugin:knobs_library_int64", GET_FLAG, "plugin:absl_library_int64"),
        *[(f"A function with {work}", f"plugin:called_{name}", IN_PROGRAM, f"called_{name}")
          for work, name in [("a `Get` under a guard", "overridden"), ("a guard", "guard"),
                             ("a `View`", "view")]],
        ("The `Get`, with no static thread-local storage", "crowded:called_overridden", IN_PROGRAM,
         "called_overridden"),
    ],
    "Tasks and fingerprints": [
        ("A request", "knobs_request", "folly's `RequestContext`", "folly_request"),
        ("The same, while the last one's context lives", "knobs_overlapping_request",
         "folly's `RequestContext`", "folly_request"),
        ("`Bind`, with the same overrides as the last", "knobs_bind", "folly's `saveContext`",
         "folly_save"),
        ("The same, after 10,000 options were overridden", "apart:knobs_bind_after_10000", "After one",
         "knobs_bind"),
        ("A bound task with 8 overrides, reading one", "knobs_bound_task", SET_BACK, "absl_guard"),
        ("`TaskOverrides::Run` with 8 overrides", "knobs_slice", "`RequestContextScopeGuard`",
         "folly_scope"),
        ("`Fingerprint` of 50 options", "knobs_fingerprint", f"50 {GET_FLAG}", "absl_fingerprint"),
        ("The same, outside and inside a recurring guard", "knobs_fingerprint_recurring", SET_BACK,
         "absl_guard"),
        ("The same, under a guard with a new value", "knobs_fingerprint_changed",
         f"50 {GET_FLAG}", "absl_fingerprint"),
    ],
}


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(*command):
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def nanoseconds(place, names, threads):
    """Runs these benchmarks once each, in one process."""
    runs = json.loads(output_of(
        *PLACES[place], "--benchmark_format=json", "--benchmark_min_time=0.01s",
        f"--benchmark_filter=^({'|'.join(names)})/.*threads:{threads}$",
        "--benchmark_enable_random_interleaving=true"))["benchmarks"]
    times = {run["name"].split("/")[0]: run["real_time"] for run in runs}
    return [times[name] for name in names]


def side_by_side(ours, theirs, threads=1):
    (here, _, ours), (there, _, theirs) = ours.rpartition(":"), theirs.rpartition(":")
    if here == there:
        return nanoseconds(here, [ours, theirs], threads)
    return nanoseconds(here, [ours], threads) + nanoseconds(there, [theirs], threads)


def hot():
    for title, rows in HOT.items():
        heading(title)
        for work, ours, peer, theirs, *threads in rows:
            compare(work, peer, "ns", [side_by_side(ours, theirs, *threads) for _ in range(31)])


def wine():
    heading("Windows, under Wine")
    for work, ours, peer, theirs in [
            ("`Get` of int64", "knobs_get_int64", GET_FLAG, "absl_get_int64"),
            ("`Get` under a guard", "knobs_overridden", GET_FLAG, "absl_get_int64"),
            ("`View` of 64 bytes", "knobs_view", GET_FLAG, "absl_view"),
            ("A guard on an int64", "knobs_guard", SET_BACK, "absl_guard")]:
        for place, label in [("static", work), ("dll", "The same, with DLLs")]:
            compare(label, peer, "ns", [nanoseconds(place, [ours, theirs], 1) for _ in range(31)])


def start():
    heading("Start-up, with 100 flags given")
    flags = [f"--{sources.name(i)}=1" for i in range(0, 700, 7)]

    def beside_abseil(work, kind, measure):
        ours, theirs = ([PROGRAMS / f"start_{style}_{kind}", *flags] for style in ("knobs", "absl"))
        compare(work, "`ABSL_FLAG`", "ms",
                in_turns(301, lambda: measure(*ours), lambda: measure(*theirs)))

    def printed(index):
        return lambda *command: float(output_of(*command).split()[index])

    beside_abseil("1,000 options with bounds or choices, and a group", "limited", printed(0))
    beside_abseil("The same, and a read of each", "limited", printed(1))
    beside_abseil("The same, as a whole process", "limited", lambda *line: seconds(*line) * 1e3)
    beside_abseil("1,000 options with no spec", "plain", printed(0))
    gflags = [PROGRAMS / "start_gflags_plain", *flags]
    compare("1,000 gflags, adopted and validated", "gflags alone", "ms",
            in_turns(301, lambda: printed(0)("env", "ADOPT=1", *gflags), lambda: printed(0)(*gflags)))


def compile_():
    heading("Compiling")
    compiler = (PROGRAMS / "compiler.txt").read_text().split(";")
    with tempfile.TemporaryDirectory() as folder:
        def compile_file(text):
            path = pathlib.Path(folder, "options.cc")
            path.write_text(text)
            return seconds(*compiler, "-O2", "-c", path, "-o", f"{path}.o")

        for work, kind, count, header in [
                ("A file with one option", "plain", 1, "define.h"),
                ("The same, with `option.h` in place of `define.h`", "plain", 1, "option.h"),
                ("A file with 100 that have bounds or choices, and a group", "limited", 100, "define.h")]:
            ours, theirs = (sources.definitions(style, kind, count) for style in ("knobs", "absl"))
            compare(work, "`ABSL_FLAG`", "s", in_turns(
                9, lambda: compile_file(ours.replace("define.h", header)), lambda: compile_file(theirs)))


def size():
    heading("A stripped program with one option, Abseil not counted")
    for library in ("core", "knobs"):
        name = f"size_{library}"
        for work, path in [(f"With `knobs::{library}`", PROGRAMS / name),
                           ("The same, with `--gc-sections`", PROGRAMS / f"{name}_collected"),
                           ("The same, and `MinSizeRel`", PROGRAMS / f"../small/benchmarks/{name}_collected")]:
            alone(work, path.stat().st_size / 1000, "kB")


def memory():
    heading("Heap")
    result = json.loads(output_of(PROGRAMS / "memory"))
    with tempfile.TemporaryDirectory() as folder:
        result |= json.loads(output_of(PROGRAMS / "growth", "10000", folder, "memory"))
    for work, key in [("An option, with its name and help", "bytes once read"),
                      ("The same, once it has been set", "bytes once set"),
                      ("A thread that has overridden an int and a string", "bytes per thread"),
                      ("Left by 100,000 such threads", "threads"),
                      ("Left by 1,000,000 `Set`s of 1 KiB under two readers", "writes")]:
        alone(work, result[key], "B")


def growth():
    heading("Growth")
    with tempfile.TemporaryDirectory() as folder:
        runs = in_turns(21, *[lambda n=n: json.loads(output_of(PROGRAMS / "growth", n, folder))
                              for n in ("10000", "1000")])
        for work, key, unit, scale in [
                ("Defining 10,000 options", "define", "ms", 1e6),
                ("Parsing a flag for each", "parse", "ms", 1e6), ("Dumping them", "dump", "ms", 1e6),
                ("Loading the dump", "load", "ms", 1e6), ("A read among them", "read", "ns", 1),
                ("A guard", "guard", "ns", 1), ("A bound task", "bound task", "ns", 1),
                ("`Set`", "Set", "ns", 1)]:
            compare(work, "With 1,000", unit, [(a[key] / scale, b[key] / scale) for a, b in runs])

        for work, kind, count, unit in [
                ("`Provide` of one key among {} options", "one key", 10_000, "µs"),
                ("The same, to a provider with a key for each", "one key of many", 10_000, "µs"),
                ("A queued `Bind`, after {} string options are read", "bind", 10_000, "B"),
                ("{} nested guards, with a `Bind` under each", "nested binds", 100_000, "MB"),
                ("A context of {} overrides, by `With`", "with", 100_000, "ms"),
                ("Loading {} paths that each set ten options", "paths", 10_000, "ms"),
                ("Peak memory for a list of {} integers", "list", 8_000_000, "MB"),
                ("The same, with the list's key ignored", "ignored", 8_000_000, "MB"),
                ("Heap left by {} providers, each withdrawn", "withdrawals", 100_000, "B"),
                ("Ending {} subscriptions", "subscriptions", 800_000, "ms"),
                ("`Validate` of {} options, with variables like theirs", "variables", 100_000, "ms")]:
            def measure(n):
                with tempfile.TemporaryDirectory() as own:
                    return float(output_of(PROGRAMS / "limits", kind, str(n), own))

            compare(work.format(f"{count:,}"), f"With {count // 10:,}", unit,
                    in_turns(3, lambda: measure(count), lambda: measure(count // 10)))


def load(name, text):
    """Returns the seconds and the peak MiB of a new process that loads such a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, name)
        path.write_text(text)
        line = [f"--flagfile={path}"] if name == "flags" else [path, *["shared"] * ("shared" in name)]
        # A child of this large process would report its size as its own peak.
        run = subprocess.run(["/usr/bin/time", "-f", "\n%e %M", PROGRAMS / "load", *line],
                             stderr=subprocess.PIPE, text=True, errors="replace")
    if run.returncode not in (0, 1) or "cannot read" in run.stderr:
        sys.exit(run.stderr)
    time_taken, kibibytes = run.stderr.split()[-2:]
    return float(time_taken), int(kibibytes) / 1024


def files():
    heading("Loading a file, in a new process")
    for kind in ("keys", "records"):
        with tempfile.TemporaryDirectory() as folder:
            compare(f"YAML with 10,000 {kind}", "libyaml's parse", "ms", in_turns(21, *[
                lambda side=side: float(output_of(PROGRAMS / "yaml_load", kind, "10000", side, folder))
                for side in ("knobs", "libyaml")]))
    costs = {label: load(name, text) for label, name, text in largest_inputs.inputs()}
    for index, (worst, unit) in enumerate([("The slowest", "s"), ("The most memory", "MiB")]):
        label = max(costs, key=lambda label: costs[label][index])
        alone(f"{worst} of {len(costs)} inputs at the limits ({label})", costs[label][index], unit)


PARTS = {"hot": hot, "start": start, "compile": compile_, "size": size, "memory": memory,
         "growth": growth, "files": files}
for part in sys.argv[2:] or PARTS:
    (PARTS | {"wine": wine})[part]()
