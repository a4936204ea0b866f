#include "flags/help.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Abseil indents the lines of a help text, so line breaks can stay.
std::string PrintableLines(const std::string& text) {
  return absl::StrJoin(absl::StrSplit(text, '\n'), "\n",
                       [](std::string* out, absl::string_view line) {
                         *out += PrintableProse(Trim(ToStd(line)));
                       });
}

}  // namespace

std::string HelpFor(const Entry& entry, std::string_view name) {
  if (name != entry.name) return Cat("An old name of --", entry.name, ".");
  const Definition& definition = entry.definition();
  std::string help = PrintableLines(definition.help);
  if (!definition.deprecated.empty()) {
    help += Cat(" Deprecated: ", PrintableLines(definition.deprecated));
  }
  const std::vector<std::string>& variables = definition.variables;
  return Cat(
      help, "\n[", Summary(entry.domain()),
      variables.empty() ? "" : Cat("; variable ", Printable(variables[0])),
      "]");
}

std::string HelpFor(const BuiltinFlag& flag) {
  std::string help(flag.help);
  if (flag.name != kPresetFlag) return help;
  const MutexLock lock(registry_mutex);
  for (const auto& [name, preset] : GetRegistry().presets) {
    help += Cat("\n", Printable(name), preset.help.empty() ? "" : ": ",
                PrintableLines(preset.help));
  }
  return help;
}

KNOBS_INTERNAL_END
