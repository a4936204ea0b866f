#include "registry/naming.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "registry/registry.h"
#include "value/text.h"
#include "value/type.h"

namespace knobs::internal {
namespace {

constexpr std::array<std::string_view, 16> kReservedNames = {
    "flagfile",   "fromenv",      "tryfromenv",    "undefok",
    "help",       "helpfull",     "helpmatch",     "helpon",
    "helpshort",  "helppackage",  "version",       "only_check_args",
    "knobs_file", "knobs_preset", "knobs_explain", "knobs_print"};

bool IsIdentifier(std::string_view name) {
  const auto allowed = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_';
  };
  return !name.empty() &&
         !absl::ascii_isdigit(static_cast<unsigned char>(name[0])) &&
         std::all_of(name.begin(), name.end(), allowed);
}

absl::Status Clash(const Name& other, std::string_view why) {
  return absl::AlreadyExistsError(
      Cat(other.text, " is defined at ",
          ToString(other.entry.load()->definition.site), why));
}

}  // namespace

bool IsReservedName(std::string_view name) {
  return std::find(kReservedNames.begin(), kReservedNames.end(), name) !=
         kReservedNames.end();
}

absl::Status CheckName(std::string_view name, const Type& type) {
  if (!IsIdentifier(name)) {
    return absl::InvalidArgumentError(
        Cat(QuoteName(name),
            " is not a name: use letters, digits and _, with no digit first"));
  }
  if (IsReservedName(name)) {
    return absl::AlreadyExistsError(Cat("--", name, " is a built-in flag"));
  }
  const NameTable& names = GetRegistry().names;
  if (const Name* other = names.FindIgnoringCase(name)) {
    return Clash(*other, other->text == name
                             ? " too"
                             : ", and case does not tell names apart");
  }
  const Name* negated =
      name.starts_with("no") ? names.Find(name.substr(2)) : nullptr;
  if (negated != nullptr && IsBool(*negated->entry.load()->type)) {
    return Clash(*negated, Cat(", and --", name, " is its negation"));
  }
  const Name* negation = IsBool(type) ? names.Find(Cat("no", name)) : nullptr;
  if (negation != nullptr) {
    return Clash(*negation, Cat(", and would hide the negation of --", name));
  }
  return absl::OkStatus();
}

absl::Status CheckAliases(const Entry& entry) {
  if (entry.about.aliases.empty()) return absl::OkStatus();
  std::vector<std::string_view> seen = {entry.name};
  for (const std::string& alias : entry.about.aliases) {
    absl::Status status = CheckName(alias, *entry.type);
    if (!status.ok()) return status;
    for (const std::string_view other : seen) {
      if (SameIgnoringCase(alias, other) ||
          (IsBool(*entry.type) &&
           (alias == Cat("no", other) || Cat("no", alias) == other))) {
        return absl::AlreadyExistsError(
            Cat("alias ", alias, " clashes with ", other));
      }
    }
    seen.emplace_back(alias);
  }
  return absl::OkStatus();
}

}  // namespace knobs::internal
