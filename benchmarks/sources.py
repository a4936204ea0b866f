"""Writes the same options as KNOBS_OPTIONs and as ABSL_FLAGs.

Usage: sources.py knobs|absl COUNT OUTPUT, for a whole program.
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

// Prints the nanoseconds from the first static constructor to the parse's end.
int main(int argc, char** argv) {
  %s::ParseCommandLine(argc, argv);
  std::printf("%%f", std::chrono::duration<double, std::nano>(Clock::now() - start.time).count());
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


def program(style, count):
    header = {"knobs": "knobs/flags.h", "absl": "absl/flags/parse.h"}[style]
    return definitions(style, count) + MAIN % (header, style)


if __name__ == "__main__":
    with open(sys.argv[3], "w") as output:
        output.write(program(sys.argv[1], int(sys.argv[2])))
