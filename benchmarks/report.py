"""Runs every benchmark and prints the tables of docs/performance.md.

Usage: report.py BUILD_DIRECTORY [hot|start|compile|growth|yaml|limits|memory ...]
"""

import collections
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

import largest_inputs
import sources

BUILD = pathlib.Path(sys.argv[1])
SCALARS = ["bool", "int64", "double", "enum"]

# The work, our benchmark, the peer, and its benchmark.
HOT = [
    *[(f"`Get` of {t}", f"get_{t}", "`absl::GetFlag`", f"absl_get_{t}")
      for t in SCALARS],
    ("`Get` of `Bytes`", "get_bytes", "`absl::GetFlag` of int64", "absl_get_int64"),
    ("`Get` of `std::chrono::seconds`", "get_chrono", "`absl::GetFlag` of int64",
     "absl_get_int64"),
    *[(f"`Get` of {t}, in a shared library", f"library_{t}", "`absl::GetFlag`",
       f"absl_library_{t}") for t in SCALARS],
    ("`Get` under a guard", "overridden", "folly int", "folly_int"),
    ("`Get` under a context", "in_context", "folly int", "folly_int"),
    ("`Get`, overridden elsewhere", "overridden_elsewhere", "folly int",
     "folly_int"),
    ("Guard, enter and leave", "guard", "get, set, set back", "absl_guard"),
    ("Guard on `Bytes`", "bytes_guard", "guard on int64", "knobs_guard"),
    ("Guard on a short string", "string_guard", "get, set, set back of a string",
     "absl_string_guard"),
    ("`View` of 64 bytes", "view", "`absl::GetFlag`", "absl_view"),
    ("`View` of 64 bytes", "view", "folly string", "folly_view"),
    ("`Read<int64_t>` by name", "by_name", "find and `TryGet`", "absl_by_name"),
    ("Bound task with 8 overrides, reading one", "bound_task", "get, set, set back", "absl_guard"),
    ("`Fingerprint`, 50 options", "fingerprint", "50 `absl::GetFlag`",
     "absl_fingerprint"),
    ("`Fingerprint` outside and inside a recurring guard", "fingerprint_recurring",
     "get, set, set back", "absl_guard"),
    ("A request", "request", "the same with folly's `RequestContext`", "folly_request"),
    ("A request, while the last one's context is still alive", "overlapping_request",
     "the same with folly's `RequestContext`", "folly_request"),
    ("`Bind`, with the same overrides as the last", "bind", "`RequestContext::saveContext`",
     "folly_save"),
    *[(f"The same, after {count:,} options were overridden", f"bind_after_{count}",
       "after one", "knobs_bind") for count in (1000, 10_000)],
    ("`TaskOverrides::Run` with 8 overrides", "slice", "`RequestContextScopeGuard`",
     "folly_scope"),
]

OTHER = [
    ("A function in a shared library: `Get` under a guard", "library_overridden"),
    ("A function in a shared library: a guard", "library_guard"),
    ("A function in a shared library: `View`", "library_view"),
    ("Guard on an option with a `.check`", "checked_guard"),
    ("Two nested guards on one string", "new_string_guard"),
    ("A guard, and the first `Bind` under it", "first_bind"),
    ("`TaskOverrides::Run` with 8 overrides, reading one", "slice_with_read"),
    ("Bound task that reads all of its 8 overrides", "task_of_eight"),
    ("`Fingerprint` after a guard on an unmarked option", "fingerprint_after_guard"),
    ("`Fingerprint` after a guard with a new value of a marked option", "fingerprint_changed"),
]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(*command):
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def paired(repetitions, ours, theirs):
    """Takes turns, so that drift affects both alike. Returns a row's cells."""
    pairs = [(ours(), theirs()) for _ in range(repetitions)]
    return [*(f"{statistics.median(column):.2f}" for column in zip(*pairs)),
            shown(statistics.median(a / b for a, b in pairs))]


def table(*heads):
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def shown(ratio):
    return f"{ratio:.3f}" if ratio < 0.2 else f"{ratio:.2f}"


def nanoseconds(*names):
    """Runs these benchmarks once each, on one thread and on two."""
    program = "library_paths" if "library" in names[0] else "hot_paths"
    runs = json.loads(output_of(
        BUILD / "benchmarks" / program, "--benchmark_format=json",
        "--benchmark_min_time=0.01s", f"--benchmark_filter=^({'|'.join(names)})/",
        "--benchmark_enable_random_interleaving=true"))["benchmarks"]
    return {(run["name"].split("/")[0], run["threads"]): run["real_time"] for run in runs}


def side_by_side(ours, theirs):
    # Options that were overridden once would stay so for the peer too.
    if "bind_after" in ours:
        return nanoseconds(ours) | nanoseconds(theirs)
    return nanoseconds(ours, theirs)


def hot():
    table("Work", "ns", "Peer", "ns", "Ratio", "Both on two threads")
    for work, name, peer, theirs in HOT:
        ours = f"knobs_{name}"
        rounds = [side_by_side(ours, theirs) for _ in range(31)]

        def time_of(benchmark):
            return f"{statistics.median(ns[benchmark, 1] for ns in rounds):.2f}"

        def ratio_on(threads):
            return shown(statistics.median(
                ns[ours, threads] / ns[theirs, threads] for ns in rounds))

        if (theirs, 1) in rounds[0]:
            row(work, time_of(ours), peer, time_of(theirs), ratio_on(1), ratio_on(2))
        else:
            row(work, time_of(ours), peer, "not found", "", "")

    table("Other work", "ns")
    for work, name in OTHER:
        times = [nanoseconds(f"knobs_{name}")[f"knobs_{name}", 1] for _ in range(11)]
        row(work, f"{statistics.median(times):.1f}")


def instructions(*command):
    """Counts those between each of the program's readings of the clock and the next."""
    with tempfile.TemporaryDirectory() as folder:
        output_of("valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={folder}/out",
                  "--dump-before=std::chrono::*steady_clock::now*", *command)
        dumps = sorted(pathlib.Path(folder).glob("out.*"), key=lambda path: int(path.suffix[1:]))
        return [int(dump.read_text().split("totals:")[1]) for dump in dumps[1:]]


def start():
    flags = [f"--{sources.name(i)}=1" for i in range(0, 700, 7)]
    commands = [[BUILD / f"benchmarks/start_{style}", *flags] for style in ("knobs", "absl")]
    ours, theirs = (instructions(*command) for command in commands)
    table("Start-up, 1,000 options, 100 given", "ms", "`ABSL_FLAG`, ms", "Ratio",
          "Ratio of instructions")
    for i, work in enumerate(["Constructors and parsing", "The same, and a read of each option"]):
        row(work, *paired(201, *[lambda c=c: float(output_of(*c).split()[i]) for c in commands]),
            f"{sum(ours[:i + 1]) / sum(theirs[:i + 1]):.2f}")
    row("The whole process", *paired(201, *[lambda c=c: seconds(*c) * 1e3 for c in commands]), "")

    command = [BUILD / "benchmarks/start_gflags", *flags]
    table("Start-up, 1,000 gflags, 100 given", "ms", "gflags alone, ms", "Ratio")
    row("Constructors, adopting, parsing and `Validate`",
        *paired(201, lambda: float(output_of("env", "ADOPT=1", *command)),
                lambda: float(output_of(*command))))


def compile_():
    compiler = (BUILD / "benchmarks/compiler.txt").read_text().split(";")
    table("Compiling at `-O2`", "s", "`ABSL_FLAG`, s", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 100):
            paths = [pathlib.Path(folder, f"{style}.cc") for style in ("knobs", "absl")]
            for path in paths:
                path.write_text(sources.definitions(path.stem, count))
            row(f"A file with {count}", *paired(11, *[
                lambda p=p: seconds(*compiler, "-O2", "-c", p, "-o", f"{p}.o") for p in paths]))


def growth():
    samples = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for count in ["1000", "10000"] * 21:
            for work, value in json.loads(output_of(BUILD / "benchmarks/growth", count, folder)).items():
                samples[work, count].append(value)
        # The program reads the clock before and after each piece of work.
        counted = zip(*(instructions(BUILD / "benchmarks/growth", count, folder)[::2]
                        for count in ("1000", "10000")))
    table("Work", "1,000 options", "10,000 options", "Ratio of times",
          "Ratio of instructions")
    for works, unit, scale in [(["define", "parse", "dump", "load"], "ms", 1e6),
                               (["read", "guard", "Set", "bound task"], "ns", 1)]:
        for work in works:
            few, many = (statistics.median(samples[work, count]) / scale for count in ("1000", "10000"))
            ratio = statistics.median(
                b / a for a, b in zip(samples[work, "1000"], samples[work, "10000"]))
            counts = next(counted)
            row(work.capitalize(), f"{few:.3g} {unit}", f"{many:.3g} {unit}",
                f"{ratio:.2f}", shown(counts[1] / counts[0]))


def yaml():
    table("A YAML file", "knobs", "libyaml", "Ratio", "Time at ten times the size", "Memory at ten times")
    for kind in ("keys", "records"):
        with tempfile.TemporaryDirectory() as folder:
            # /usr/bin/time keeps this large process's size out of its child's peak.
            runs = [[json.loads(output_of("/usr/bin/time", "-o", "/dev/null", BUILD / "benchmarks/yaml_load",
                                          kind, count, side, folder))
                     for count, side in [("10000", "knobs"), ("10000", "libyaml"), ("100000", "knobs")]]
                    for _ in range(21)]
        times = (f"{statistics.median(run[side]['ms'] for run in runs):.1f} ms" for side in (0, 1))
        ratios = (statistics.median(run[a][unit] / run[b][unit] for run in runs)
                  for a, b, unit in [(0, 1, "ms"), (2, 0, "ms"), (2, 0, "KiB")])
        row(f"10,000 {kind}", *times, *(f"{ratio:.2f}" for ratio in ratios))


def limits():
    table("Large input", "N", "At N", "At ten times N", "Ratio")
    for label, kind, count, unit in [
            ("A queued `Bind`, after N string options are read", "bind", 1000, "B"),
            ("N nested guards on one option, with a `Bind` under each", "nested binds", 10_000, "MB"),
            ("A context of N overrides, by `With`", "with", 10_000, "ms"),
            ("Loading N paths that each set ten options", "paths", 1000, "ms"),
            ("Peak memory for a list of N one-digit integers", "list", 800_000, "MB"),
            ("The same, with the list's key ignored", "ignored", 800_000, "MB"),
            ("Heap left by N providers, each withdrawn", "withdrawals", 10_000, "B"),
            ("Ending N subscriptions", "subscriptions", 80_000, "ms"),
            ("`Validate` with N options and N variables like theirs", "variables", 10_000, "ms")]:
        with tempfile.TemporaryDirectory() as folder:
            pairs = [[float(output_of(BUILD / "benchmarks/limits", kind, str(n), folder))
                      for n in (count, 10 * count)] for _ in range(3)]
        few, many = (f"{statistics.median(side):.0f} {unit}" for side in zip(*pairs))
        row(label, f"{count:,}", few, many, f"{statistics.median(b / a for a, b in pairs):.1f}")

    table("A change of one key", "Among 100 options", "Among 10,000", "Ratio")
    for label, kind in [("`Provide`", "one key"),
                        ("A partial `Provide`, to a provider with a key for each", "one key of many")]:
        pairs = [[float(output_of(BUILD / "benchmarks/limits", kind, n, "")) for n in ("100", "10000")]
                 for _ in range(11)]
        few, many = (f"{statistics.median(side):.2f} µs" for side in zip(*pairs))
        row(label, few, many, f"{statistics.median(b / a for a, b in pairs):.2f}")

    table("The costliest inputs", "Result", "s", "MiB")
    for label, name, text in largest_inputs.inputs():
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, name)
            path.write_text(text)
            line = [f"--flagfile={path}"] if name == "flags" else [path, *["shared"] * ("shared" in name)]
            # A child of this large process would report its size as its own peak.
            run = subprocess.run(["/usr/bin/time", "-f", "\n%e %M", BUILD / "benchmarks/load", *line],
                                 stderr=subprocess.PIPE, text=True, errors="replace")
        if "cannot read" in run.stderr:
            sys.exit(run.stderr)
        time_taken, kibibytes = run.stderr.split()[-2:]
        row(label, {0: "Loads", 1: "Refused"}[run.returncode], time_taken, f"{int(kibibytes) / 1024:.0f}")


def memory():
    result = json.loads(output_of(BUILD / "benchmarks/memory"))
    with tempfile.TemporaryDirectory() as folder:
        many = json.loads(output_of(BUILD / "benchmarks/growth", "10000", folder, "memory"))
    table("Memory", "Bytes")
    row("An option, with its name and help", f"{many['bytes per option']:.0f}")
    row("The same, once each has been read by name", f"{many['bytes once read']:.0f}")
    row("The same, once each has been set", f"{many['bytes once set']:.0f}")
    row("Heap growth over 1,000,000 `Set`s of 1 KiB under two readers", f"{result['writes']:.0f}")
    row("Heap growth over 100,000 threads that each override", f"{result['threads']:.0f}")
    row("A thread that has overridden an int and a string", f"{result['bytes per thread']:.0f}")


PARTS = {"hot": hot, "start": start, "compile": compile_, "growth": growth, "yaml": yaml,
         "limits": limits, "memory": memory}
for part in sys.argv[2:] or PARTS:
    PARTS[part]()
