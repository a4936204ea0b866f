#include "sources/config_file.h"

#include <cstddef>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "base/file_io.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/user_code.h"
#include "sources/formats/json_reader.h"
#include "sources/values.h"
#include "value/parse.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kMaxBytes = size_t{16} << 20U;

// True if a JSON string is to be parsed, as a flag's text is. Otherwise the
// string is the value itself: its blanks are kept, and "" is not an empty
// optional.
bool StringIsText(const Domain& domain) {
  const ItemType& item = *domain.type->item;
  if (!domain.choices.empty()) {
    return absl::c_none_of(domain.choices,
                           [](auto& one) { return one.name.empty(); });
  }
  return item.kind != Kind::kString &&
         (item.kind != Kind::kCustom ||
          SameType(item, kItemType<absl::Duration>));
}

Input InputFor(const Domain& domain, Value& value) {
  if (value.kind == Kind::kString &&
      (IsList(*domain.type) || StringIsText(domain))) {
    return Input::Text(value.text);
  }
  for (Value& item : value.items) {
    if (item.kind != Kind::kString || !StringIsText(domain)) continue;
    const UserCodeScope scope;
    absl::StatusOr<Value> parsed = ParseItem(domain, Trim(item.text));
    // An item that does not parse stays a string, which ProposeValue refuses.
    if (parsed.ok()) item = *std::move(parsed);
  }
  return Input::Of(value);
}

// Makes the path absolute, but does not resolve symlinks, so that a file is the
// same source after a link is swapped. A ".." after a symlink is kept, because
// it leads to the parent of the link's target.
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
  return {kFromFile, plain.string()};
}

absl::StatusOr<std::vector<Member>> ReadMembers(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxBytes);
  if (!text.ok()) return text.status();
  return ReadJsonObject(*text);
}

}  // namespace

void ProposeFile(const std::filesystem::path& path, bool ignore_unknown,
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
  proposal.Reserve(members->size());
  std::vector<bool> seen;  // By entry id.
  for (auto& [key, value, nested] : *members) {
    Entry* entry = FindEntry(key, Case::kAny);
    if (entry == nullptr && (ignore_unknown || key == "$schema")) continue;
    if (entry != nullptr && entry->id >= seen.size())
      seen.resize(2 * entry->id + 1);
    if (nested != nullptr) {
      refuse(key, Cat("holds ", nested, "; the file is one flat object"));
    } else if (entry == nullptr) {
      ProposeValue(key, Input::Of(value), Origin(origin),
                   proposal);  // This fails.
    } else if (!seen[entry->id]) {
      seen[entry->id] = true;
      WarnIfAlias(*entry, key);
      ProposeValue(*entry, InputFor(entry->domain(), value), Origin(origin),
                   proposal);
    } else {
      refuse(key, Cat("is a duplicate: ", entry->name, " is given twice"));
    }
  }
}

KNOBS_INTERNAL_END
