"""Writes the same options as KNOBS_OPTIONs, as ABSL_FLAGs and as gflags.

Usage: sources.py knobs|absl|gflags COUNT OUTPUT
"""

import sys

TYPES = [("bool", "false"), ("int64_t", "1"), ("bool", "true"),
         ("std::string", '"text"'), ("double", "0.5")]

MAIN = """
#include <chrono>
#include <cstdio>
#include "%s"

using Clock = std::chrono::steady_clock;
struct Start { Clock::time_point time = Clock::now(); };
[[gnu::init_priority(101)]] static const Start start;

template <typename T>
[[gnu::noinline]] void Read(const %s<T>& option) {
  const T value = %s;
  asm volatile("" : : "m"(value));
}

// Prints the milliseconds from the first static constructor to the parse's end,
// and to the end of one read of each option.
int main(int argc, char** argv) {
  %s::ParseCommandLine(argc, argv);
  const std::chrono::duration<double, std::milli> parsed = Clock::now() - start.time;
%s
  const std::chrono::duration<double, std::milli> read = Clock::now() - start.time;
  std::printf("%%f %%f", parsed.count(), read.count());
}
"""


def name(index):
    return f"app_option_number_{index}"


def definitions(style, count):
    header, macro = {"knobs": ("knobs/option.h", "KNOBS_OPTION"),
                     "absl": ("absl/flags/flag.h", "ABSL_FLAG")}[style]
    lines = [f'#include "{header}"']
    for index in range(count):
        type_name, default = TYPES[index % len(TYPES)]
        lines.append(f'{macro}({type_name}, {name(index)}, {default}, '
                     f'"What option {index} is for.");')
    return "\n".join(lines) + "\n"


def gflags(count):
    lines = ["#include <gflags/gflags.h>"]
    for index in range(count):
        type_name, default = TYPES[index % len(TYPES)]
        kind = type_name.removeprefix("std::").removesuffix("_t")
        lines.append(f'DEFINE_{kind}({name(index)}, {default}, "What option {index} is for.");')
    return "\n".join(lines) + "\n"


def program(style, count):
    if style == "gflags":
        return gflags(count)
    header, template, get, prefix = {
        "knobs": ("knobs/flags.h", "knobs::Option", "option.Get()", ""),
        "absl": ("absl/flags/parse.h", "absl::Flag", "absl::GetFlag(option)", "FLAGS_")}[style]
    reads = "\n".join(f"  Read({prefix}{name(index)});" for index in range(count))
    return definitions(style, count) + MAIN % (header, template, get, style, reads)


if __name__ == "__main__":
    with open(sys.argv[3], "w") as output:
        output.write(program(sys.argv[1], int(sys.argv[2])))
