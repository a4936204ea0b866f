#include "flags/given_flags.h"

#include "files/load.h"
#include "files/report.h"
#include "knobs/config.h"
#include "knobs/files.h"
#include "platform.h"
#include "registry/presets.h"
#include "registry/registry.h"
#include "value/faults.h"
#include "value/text.h"

namespace knobs::internal {
namespace {

void GiveFile(std::string_view path, GivenFlags& given) {
  ProposeFile(path, {}, given.proposal);
}

void GivePreset(std::string_view name, GivenFlags& given) {
  ProposePreset(name, given.proposal);
}

void GiveExplain(std::string_view name, GivenFlags& given) {
  if (FindName(name) == nullptr) {
    return given.proposal.FailUnknown(name, {Source::kFlag, "--knobs_explain"});
  }
  given.reports.emplace_back(
      [name = std::string(name)]() -> absl::StatusOr<std::string> {
        const absl::StatusOr<Explanation> why = Config::Global().Explain(name);
        if (!why.ok()) return why.status();
        return why->ToString() + "\n";
      });
}

void GivePrint(std::string_view text, GivenFlags& given) {
  const std::string format = Lower(Trim(text));
  if (format == "text") {
    given.reports.emplace_back(&DumpText);
  } else if (format == "json") {
    given.reports.emplace_back(&DumpJson);
  } else if (format == "markdown") {
    given.reports.emplace_back([] { return MarkdownTable(Survey()); });
  } else if (format == "schema") {
    given.reports.emplace_back([] { return JsonSchema(Survey()); });
  } else {
    given.proposal.Fail(absl::InvalidArgumentError(
        Cat("flag --knobs_print: bad value ", Excerpt(text),
            ": expected one of text, json, markdown, schema")));
  }
}

}  // namespace

constinit const std::array<BuiltinFlag, 4> kBuiltinFlags = {{
    {"knobs_file", "Loads a JSON config file. Repeatable.", &GiveFile},
    {"knobs_preset", "Applies a preset. Repeatable.", &GivePreset},
    {"knobs_explain", "Prints why the named option has its value.",
     &GiveExplain},
    {"knobs_print", "Prints every option, as text, json, markdown or schema.",
     &GivePrint},
}};

const BuiltinFlag* FindBuiltinFlag(std::string_view name) {
  for (const BuiltinFlag& flag : kBuiltinFlags) {
    if (flag.name == name) return &flag;
  }
  return nullptr;
}

void GivenFlags::Give(std::string_view name, std::string_view text) {
  if (const BuiltinFlag* flag = FindBuiltinFlag(name)) {
    flag->give(text, *this);
  } else {
    proposal.Give(name, Input::Text(text), {Source::kFlag, Cat("--", name)});
  }
}

absl::Status PrintReports(const std::vector<Report>& reports) {
  if (reports.empty()) return absl::OkStatus();
  std::string output;
  for (const Report& report : reports) {
    const absl::StatusOr<std::string> text = report();
    if (!text.ok()) return text.status();
    output += *text;
  }
  const absl::Status status = Print(output);
  return status.ok() ? status : About("cannot print", status);
}

}  // namespace knobs::internal
