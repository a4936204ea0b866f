// Prints its values and fingerprint under some guards, and then starts itself
// as a child, which prints its own: parent flags|environment [FLAG...]

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "knobs/knobs.h"

KNOBS_OPTION(int, app_threads, 4, "", .in_fingerprint = true);
KNOBS_OPTION(int, app_backlog, app_threads.Get() * 2, "",
             .in_fingerprint = true);
KNOBS_OPTION(bool, app_x64, true, "", .in_fingerprint = true);
KNOBS_OPTION(double, app_rate, 0, "", .in_fingerprint = true);
KNOBS_OPTION(std::string, app_name, "", "", .in_fingerprint = true);
KNOBS_OPTION(std::vector<std::string>, app_axes, {}, "", .in_fingerprint = true,
             .repeatable = true);
KNOBS_OPTION(std::optional<bool>, app_maybe, true, "", .in_fingerprint = true);

namespace {

void Print(const char* who) {
  std::cout << who << " " << app_threads.Get() << " " << app_backlog.Get()
            << " " << app_x64.Get() << " " << knobs::Fingerprint() << "\n"
            << std::flush;
}

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<char*> positional = knobs::ParseCommandLine(argc, argv);
  if (positional.size() == 1) {
    Print("child");
    return 0;
  }
  const knobs::Override x64(app_x64, false);
  const knobs::Override rate(app_rate, 0.1 + 0.2);
  const knobs::Override name(app_name, "--a \"b\"\n");
  const knobs::Override axes(app_axes, std::vector<std::string>({"a,b", ""}));
  const knobs::Override maybe(app_maybe, std::nullopt);
  Print("parent");

  const bool by_flags = std::string(positional[1]) == "flags";
  std::vector<std::string> arguments =
      by_flags ? knobs::ChildFlags().value() : std::vector<std::string>();
  arguments.insert(arguments.begin(), argv[0]);
  std::vector<std::string> environment = knobs::ChildEnvironment().value();
  pid_t child = 0;
  int status =
      posix_spawn(&child, argv[0], nullptr, nullptr, Pointers(arguments).data(),
                  by_flags ? environ : Pointers(environment).data());
  if (status == 0) waitpid(child, &status, 0);
  return status == 0 ? 0 : 1;
}
