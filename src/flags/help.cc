#include "flags/help.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "registry/variable_names.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN

std::string PrintableLines(std::string_view text) {
  return absl::StrJoin(
      absl::StrSplit(ToAbsl(text), '\n'), "\n",
      [](std::string* out, absl::string_view line) {
        *out += PrintableProse(absl::StrReplaceAll(
            absl::StripTrailingAsciiWhitespace(line), {{"\t", " "}}));
      });
}

std::string DescriptionOf(const Entry& entry) {
  const Definition& definition = entry.definition();
  if (definition.texts().deprecated.empty())
    return PrintableLines(definition.help);
  return PrintableLines(
      Cat(definition.help, " Deprecated: ", definition.texts().deprecated));
}

std::vector<std::string> NotesOn(const Entry& entry) {
  const Definition& definition = entry.definition();
  std::vector<std::string> notes;
  if (definition.repeatable) notes.emplace_back("repeatable");
  const std::string variable = VariableOf(entry);
  if (!variable.empty()) notes.push_back(Cat("variable ", Printable(variable)));
  if (!definition.texts().tags.empty())
    notes.push_back(PrintableProse(Join(definition.texts().tags, ", ")));
  return notes;
}

std::string HelpFor(const Entry& entry, std::string_view name) {
  if (name != entry.name) return Cat("An old name of --", entry.name, ".");
  std::string help = Cat(DescriptionOf(entry), "\n[", Summary(entry.domain()));
  for (const std::string& note : NotesOn(entry)) help += Cat("; ", note);
  return help + "]";
}

std::string HelpFor(const BuiltinFlag& flag) {
  std::string help(flag.help);
  if (flag.name == kPrintFlag) {
    help += Cat(" The formats are ", Join(kPrintFormats, ", "), ".");
  }
  if (flag.name != kPresetFlag) return help;
  const MutexLock lock(registry_mutex);
  for (const auto& [name, preset] : GetRegistry().presets) {
    help += Cat("\n", Printable(name), preset.help.empty() ? "" : ": ",
                PrintableLines(preset.help));
  }
  return help;
}

KNOBS_INTERNAL_END
