"""Writes the same options as KNOBS_OPTIONs, as ABSL_FLAGs and as gflags.

Usage: sources.py knobs|absl|gflags plain|limited COUNT OUTPUT
"""

import sys

# Each option's type, default and spec. Every type takes the text "1".
KINDS = {
    "plain": [("bool", "false", ""), ("int64_t", "1", ""), ("bool", "true", ""),
              ("std::string", '"text"', ""), ("double", "0.5", "")],
    "limited": [("int", "4", ", .min = 1, .max = 1{index}, .group = {group}"),
                ("int64_t", "1", ", .min = 0, .group = {group}"),
                ("std::string", '"auto"', ', .choices = {{"auto", "1", "mode{index}"}}, .group = {group}'),
                ("double", "0.5", ", .min = 0, .max = 1.{index}, .group = {group}")],
}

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


def definitions(style, kind, count):
    lines = ['#include "%s"' % {"knobs": "knobs/define.h", "absl": "absl/flags/flag.h",
                                "gflags": "gflags/gflags.h"}[style]]
    for index in range(count):
        type_name, default, spec = KINDS[kind][index % len(KINDS[kind])]
        arguments = f'{name(index)}, {default}, "What option {index} is for."'
        spec = spec.format(index=index, group=f'"Group {index // 20}"')
        short_type = type_name.removeprefix("std::").removesuffix("_t")
        lines.append({"knobs": f"KNOBS_OPTION({type_name}, {arguments}{spec});",
                      "absl": f"ABSL_FLAG({type_name}, {arguments});",
                      "gflags": f"DEFINE_{short_type}({arguments});"}[style])
    return "\n".join(lines) + "\n"


def program(style, kind, count):
    if style == "gflags":
        return definitions(style, kind, count)
    header, template, get, prefix = {
        "knobs": ("knobs/flags.h", "knobs::Option", "option.Get()", ""),
        "absl": ("absl/flags/parse.h", "absl::Flag", "absl::GetFlag(option)", "FLAGS_")}[style]
    reads = "\n".join(f"  Read({prefix}{name(index)});" for index in range(count))
    return definitions(style, kind, count) + MAIN % (header, template, get, style, reads)


if __name__ == "__main__":
    with open(sys.argv[4], "w") as output:
        output.write(program(sys.argv[1], sys.argv[2], int(sys.argv[3])))
