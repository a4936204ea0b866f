#include "sources/config_file.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/file_io.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "registry/user_code.h"
#include "sources/formats/json_reader.h"
#include "sources/values.h"
#include "value/parse.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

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
      (HasItems(*domain.type) || StringIsText(domain))) {
    return Input::Text(value.text);
  }
  if (!value.has_items() || !StringIsText(domain)) return Input::Of(value);
  const UserCodeScope scope;
  Value parsed_items(value.kind, 0);
  for (ItemReader items(value); const Value* item = items.Next();) {
    // An item that does not parse stays a string, which ProposeValue refuses.
    const absl::StatusOr<Value> parsed =
        item->kind == Kind::kString ? ParseItem(domain, Trim(item->text))
                                    : *item;
    parsed_items.Append(parsed.ok() ? *parsed : *item, items.key());
  }
  value = std::move(parsed_items);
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

// Proposes each member of one file.
class Loader final : public MemberSink {
 public:
  Loader(const Origin& origin, bool ignore_unknown, Proposal& proposal)
      : origin_(origin), ignore_unknown_(ignore_unknown), proposal_(proposal) {}

  bool Wants(const std::string& key) override {
    if (key == "$schema") return false;
    entry_ = FindEntry(key, Case::kAny);
    return entry_ != nullptr || !ignore_unknown_;
  }

  void Take(Member& member) override {
    if (member.value.kind == Kind::kMap &&
        (entry_ == nullptr || entry_->type.container != Container::kMap)) {
      if (entry_ == nullptr) RefuseUnknown(member.key, origin_, proposal_);
      member.nested = "a nested object";
    }
    if (member.nested != nullptr) {
      return Refuse(member, Cat("holds ", member.nested,
                                "; only a map may hold an object, and no item "
                                "may be a list or an object"));
    }
    if (entry_ == nullptr) return RefuseUnknown(member.key, origin_, proposal_);
    if (entry_->id >= seen_.size()) seen_.resize(2 * entry_->id + 1);
    if (seen_[entry_->id]) {
      return Refuse(member,
                    Cat("is a duplicate: ", entry_->name, " is given twice"));
    }
    seen_[entry_->id] = true;
    WarnIfAlias(*entry_, member.key);
    ProposeValue(*entry_, InputFor(entry_->domain(), member.value),
                 Origin(origin_), proposal_);
  }

 private:
  void Refuse(const Member& member, const std::string& why) {
    proposal_.Fail(InvalidArgument(
        Cat(origin_.ToString(), ": key ", QuoteName(member.key), " ", why)));
  }

  const Origin& origin_;
  const bool ignore_unknown_;
  Proposal& proposal_;
  Entry* entry_ = nullptr;  // The option of the last key.
  std::vector<bool> seen_;  // By entry id.
};

uint64_t LoadsSoFar(const Origin& origin) {
  const MutexLock lock(registry_mutex);
  const auto found = GetRegistry().file_loads.find(origin.name);
  return found != GetRegistry().file_loads.end() ? found->second.count : 0;
}

// Makes `proposal` replace what the path gave before. A new path gave nothing,
// which saves a search through every other file's layers.
void ReplaceEarlierLoads(const Origin& origin, uint64_t seen,
                         size_t content_hash, Proposal& proposal) {
  const MutexLock lock(registry_mutex);
  const auto [loads, is_new] =
      GetRegistry().file_loads.try_emplace(origin.name);
  if (!is_new) proposal.WithdrawEverywhere(origin);
  proposal.CountLoad(loads->second, seen, content_hash);
}

}  // namespace

void ProposeFile(const std::filesystem::path& path, bool ignore_unknown,
                 Proposal& proposal) {
  if (path.empty()) {
    return proposal.Fail(InvalidArgument("a file's path is empty"));
  }
  const Origin origin = OriginOf(path);
  const uint64_t seen = LoadsSoFar(origin);
  const absl::StatusOr<std::string> text =
      ReadFile(path.string(), kMaxFileBytes);
  if (!text.ok()) return proposal.Fail(About(origin.ToString(), text.status()));

  ReplaceEarlierLoads(origin, seen, std::hash<std::string>()(*text), proposal);
  Errors earlier = proposal.errors();
  Loader loader(origin, ignore_unknown, proposal);
  const absl::Status syntax = ReadJsonObject(*text, loader);
  if (syntax.ok()) return;
  // The members of a malformed file may not be what its writer meant.
  proposal.errors() = std::move(earlier);
  proposal.Fail(About(origin.ToString(), syntax));
}

KNOBS_INTERNAL_END
