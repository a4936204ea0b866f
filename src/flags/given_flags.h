// What knobs' flags mean, whichever parser found them.

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/proposal.h"
#include "files/repeats.h"

KNOBS_INTERNAL_BEGIN

// The flags of lists and maps, which one parse may give several times.
class RepeatedFlags {
 public:
  // `items` is valid.
  void Add(Entry& entry, Value items, Origin origin);

  // Call this after the last flag, so that a check sees all of the items.
  void Propose(Proposal& proposal);

 private:
  struct Given {
    Entry* entry;
    Repeats items;
    const OriginKind* kind;
    std::string origin;  // The name of the last flag's.
  };

  std::map<size_t, Given> by_id_;
};

// Makes the text that --knobs_print or --knobs_explain asks for.
using Report = std::function<absl::StatusOr<std::string>()>;

// Reflection shows this in place of a built-in flag's value. Given back to the
// flag, it changes nothing, and nor do kSecretText and kErrorText.
inline constexpr std::string_view kNoneText = "<none>";

// The built-in flags that bear on the rest of a parse.
struct ParseSettings {
  std::optional<UnknownKeys> unknown;  // --knobs_unknown
  bool checks = false;                 // --knobs_check
};

// Collects the flags of one command line.
class GivenFlags {
 public:
  // `kind` says who sets the flags: a command line, a variable, or Abseil's
  // ParseFrom.
  GivenFlags(Proposal& proposal, const OriginKind& kind)
      : proposal_(proposal), kind_(kind) {}

  // `name` is that of an option, an alias or a built-in flag. `place` is a
  // Token's.
  void Add(std::string_view name, std::string_view text,
           std::string_view place = {});

  // Adds the built-in flags that variables such as APP_KNOBS_FILE give, unless
  // they have been taken. Call this first, and NoteVariablesTaken after the
  // commit.
  void AddVariables();

  // Adds the flag of an adopted option that Abseil has parsed already.
  void AddParsed(Entry& entry, std::string_view text, std::string_view place);

  // Call this after the last flag. Returns the reports that were asked for.
  std::vector<Report> Finish();

  bool only_if_default = false;
  std::string variable;     // For kFromFlagsInVariable.
  std::string program;      // The name that completion is for.
  const char* setter = "";  // For a kind that is no parser's.
  RepeatedFlags repeated;
  ParseSettings settings;

 private:
  void AddBuiltin(std::string_view name, std::string_view text);
  void AddReport(std::string_view text);

  Proposal& proposal_;
  const OriginKind& kind_;
  std::vector<Report> reports_;
  // Each argument, and whether it is optional. They wait for --knobs_unknown.
  std::vector<std::pair<std::string, bool>> files_;
  std::set<const Entry*> parsed_;
};

// True if a built-in flag has a variable that no parse has taken yet.
bool VariablesAreDue();
void NoteVariablesTaken();

// True if --knobs_print with this text tells of the options, and not of their
// values.
bool OnlyDescribes(std::string_view format);

// Returns the origin of a flag on the command line.
Origin FlagOrigin(std::string_view name, std::string_view place);

absl::Status Print(std::string_view text);  // To standard output.

// Writes all of the reports to standard output, or none.
absl::Status PrintReports(const std::vector<Report>& reports);

KNOBS_INTERNAL_END
