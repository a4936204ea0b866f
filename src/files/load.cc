#include "files/load.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <vector>

#include "files/json_reader.h"
#include "platform.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "value/faults.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs {
namespace internal {
namespace {

constexpr size_t kMaxBytes = size_t{16} << 20U;

// Whether a JSON string is text, as a flag's is. Otherwise it is the value
// itself, blanks and all, and "" is not an empty optional.
bool StringIsText(const Domain& domain) {
  const ItemType& item = *domain.type->item;
  if (!domain.choices.empty()) {
    return std::none_of(
        domain.choices.begin(), domain.choices.end(),
        [](const Choice& choice) { return choice.name.empty(); });
  }
  return item.kind != Kind::kString &&
         (item.kind != Kind::kCustom ||
          SameType(item, kItemType<absl::Duration>));
}

Input InputFor(const Domain& domain, Value& value) {
  if (value.kind == Kind::kString &&
      (domain.type->list || StringIsText(domain))) {
    return Input::Text(value.text);
  }
  for (Value& item : value.items) {
    if (item.kind != Kind::kString || !StringIsText(domain)) continue;
    const Hook hook;
    absl::StatusOr<Value> parsed = ParseItem(domain, Trim(item.text));
    if (parsed.ok()) item = *std::move(parsed);  // Or it is refused later.
  }
  return Input::Of(value);
}

// Symlinks stay unresolved, so a file keeps its identity when one is swapped.
// That leaves ".." after one, where it does not lead back.
Origin OriginOf(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::absolute(path, error);
  std::filesystem::path plain;
  for (const std::filesystem::path& part : error ? path : whole) {
    if (part == ".." && plain.filename() != ".." &&
        !std::filesystem::is_symlink(plain, error)) {
      plain = plain.parent_path();
    } else if (part != ".") {
      plain /= part;
    }
  }
  return {Source::kFile, plain.string()};
}

absl::StatusOr<std::vector<Member>> ReadMembers(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxBytes);
  if (!text.ok()) return text.status();
  return ReadJsonObject(*text);
}

}  // namespace

void ProposeFile(const std::filesystem::path& path, LoadOptions options,
                 Proposal& proposal) {
  if (path.empty()) {
    return proposal.Fail(absl::InvalidArgumentError("a file's path is empty"));
  }
  const Origin origin = OriginOf(path);
  absl::StatusOr<std::vector<Member>> members = ReadMembers(path.string());
  if (!members.ok()) {
    return proposal.Fail(About(origin.ToString(), members.status()));
  }
  const auto refuse = [&](const std::string& key, const std::string& why) {
    proposal.Fail(absl::InvalidArgumentError(
        Cat(origin.ToString(), ": key ", QuoteName(key), " ", why)));
  };

  proposal.WithdrawEverywhere(origin);
  std::unordered_set<const Entry*> seen;
  for (auto& [key, value, nested] : *members) {
    Name* name = FindName(key, Case::kAny);
    if (name == nullptr) {
      if (options.ignore_unknown || key == "$schema") continue;
      if (nested == nullptr) {
        proposal.FailUnknown(key, origin);
        continue;
      }
    }
    if (nested != nullptr) {
      refuse(key, Cat("holds ", nested, "; the file is one flat object"));
    } else if (Entry& entry = Use(*name); seen.insert(&entry).second) {
      proposal.Give(entry, InputFor(entry.domain(), value), origin);
    } else {
      refuse(key, Cat("is a duplicate: ", entry.name, " is given twice"));
    }
  }
}

}  // namespace internal

absl::Status LoadFile(const std::filesystem::path& path, LoadOptions options) {
  internal::Proposal proposal;
  internal::ProposeFile(path, options, proposal);
  return proposal.Commit();
}

}  // namespace knobs
