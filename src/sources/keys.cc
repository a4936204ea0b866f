#include "sources/keys.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "sources/values.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A key may hold a part of a secret: a map's key in "keys.abc", or the value
// after a slip such as "token:abc".
std::string WithoutSecret(std::string_view path) {
  constexpr size_t kLongestName = 256;
  const std::string_view start =
      path.substr(0, std::min(path.size() - 1, kLongestName));
  for (size_t end = 0; (end = start.find_first_of(".:= \t", end + 1)) !=
                       std::string_view::npos;) {
    const Entry* entry = FindByKey(path.substr(0, end));
    if (entry != nullptr && entry->domain().secret &&
        (path[end] != '.' || HasItems(entry->type)))
      return Cat(path.substr(0, end + 1), "...");
  }
  return std::string(path);
}

}  // namespace

void KeyLoader::MoveTo(std::string file) {
  source_.details =
      std::make_shared<const OriginDetails>(OriginDetails{std::move(file)});
  seen_.clear();
}

Origin KeyLoader::OriginOf(Key key, bool show_path) const {
  Origin origin = source_;
  origin.site.line = key.line;
  if (!show_path) return origin;
  auto details = std::make_shared<OriginDetails>(
      origin.details ? *origin.details : OriginDetails());
  details->key = key.path;
  origin.details = std::move(details);
  return origin;
}

void KeyLoader::Take(Entry& entry, Key key, const Input& input) {
  if (entry.id >= seen_.size()) seen_.resize(2 * entry.id + 1);
  if (seen_[entry.id]) {
    return Refuse(key,
                  Cat("it is a duplicate; ", entry.name, " is given twice"));
  }
  seen_[entry.id] = true;
  const bool is_name = key.path == entry.name;
  if (!is_name) WarnIfAlias(entry, NameOfKey(key.path));
  ProposeValue(entry, input, OriginOf(key, /*show_path=*/!is_name), proposal_);
}

void KeyLoader::TakeText(Key key, std::string_view text) {
  Entry* entry = FindByKey(key.path);
  if (entry == nullptr) return Unknown(key);
  Take(*entry, key, Input::Text(text));
}

void KeyLoader::Unknown(Key key) {
  const Origin origin = OriginOf(key, /*show_path=*/false);
  const std::string path = WithoutSecret(key.path);
  if (ignore_unknown_) return ignored_.Add(origin, path, KeyKind::kName);
  RefuseUnknown(path, origin, proposal_);
}

void KeyLoader::SkipVariable(Key key) {
  ignored_.Add(OriginOf(key, /*show_path=*/false), key.path,
               KeyKind::kVariable);
}

bool KeyLoader::IsSection(std::string_view path) {
  if (!sections_.has_value()) {
    sections_.emplace();
    for (const Entry* entry : AllEntries()) {
      for (const std::string_view section : SectionsOf(*entry))
        sections_->insert(Lower(section));
    }
  }
  return sections_->count(Lower(NameOfKey(path))) != 0;
}

void KeyLoader::Refuse(Key key, std::string_view why) {
  proposal_.Fail(InvalidArgument(Cat(OriginOf(key).ToString(), ": ", why)));
}

void KeyLoader::Warn(Key key, std::string_view what) const {
  WarnOnce(Cat(OriginOf(key).ToString(), ": ", what),
           Cat(source_.name, " ", what));
}

KNOBS_INTERNAL_END
