#include "core/keys.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/typos.h"
#include "base/warnings.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/secrets.h"
#include "core/validation.h"

KNOBS_INTERNAL_BEGIN

TakeLater TakeTextLater(std::string_view text) {
  return [kept = std::string(text)](Entry& entry, Key key, KeyLoader& keys) {
    keys.Take(entry, key, Input::Text(kept));
  };
}

absl::StatusOr<Value> ValidateOutside(const Domain& domain, const Input& input,
                                      const Origin& origin, UserCheck check) {
  const absl::Status runs_on = input.value == nullptr && !domain.secret
                                   ? CheckNoSecretInside(input.text)
                                   : absl::OkStatus();
  absl::StatusOr<Value> value =
      runs_on.ok() ? ValidateFrom(domain, input, origin, check) : runs_on;
  if (!value.ok() && !domain.secret &&
      GivesSecret(input.value ? input.value->text : input.text,
                  Certainty::kPossible)) {
    Domain hidden = domain;
    hidden.secret = true;
    value = runs_on.ok() ? ValidateFrom(hidden, input, origin, check)
                         : BadValue(hidden, input, origin.ToString(), runs_on);
  }
  return value;
}

absl::StatusOr<Value> ValidateGiven(Entry& entry, const Input& input,
                                    const Origin& origin) {
  absl::StatusOr<Value> value =
      ValidateOutside(entry.domain(), input, origin, UserCheck::kSkip);
  if (!value.ok()) return value;
  // A dump lists deprecated options too, so a file that gives the default draws
  // no warning.
  if (!entry.spec().deprecated.empty() &&
      (origin.kind.source != Source::kFile ||
       !SameValue(*value, entry.CopyState().CurrentDefault()->value))) {
    WarnIfDeprecated(entry);
  }
  return value;
}

Entry* KeyLoader::Find(std::string_view path) const {
  return only_ == nullptr ? FindByKey(path)
                          : FindRegistered(NameOfKey(path), Case::kAny);
}

std::vector<Entry*> KeyLoader::Options() const {
  return only_ == nullptr ? AllEntries() : std::vector<Entry*>{only_};
}

bool KeyLoader::IsSection(std::string_view path) {
  if (!sections_.has_value()) {
    sections_.emplace();
    const auto add = [&](std::string_view name) {
      for (const std::string_view section : SectionsOf(name))
        sections_->insert(Lower(section));
    };
    for (const Entry* entry : Options()) {
      add(entry->name);
      for (const std::string& alias : entry->spec().aliases) add(alias);
    }
  }
  return sections_->count(Lower(NameOfKey(path))) != 0;
}

void KeyLoader::MoveTo(std::shared_ptr<const OriginDetails> details) {
  if (details && source_.details && details->file != source_.details->file)
    seen_.clear();
  secret_map_ = nullptr;
  source_.details = std::move(details);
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
  if (only_ != nullptr && &entry != only_) return;
  if (entry.id >= seen_.size()) seen_.resize(2 * entry.id + 1);
  if (seen_[entry.id]) {
    return Refuse(&entry, key,
                  Cat("it is a duplicate; ", entry.name, " is given twice"));
  }
  seen_[entry.id] = true;
  secret_map_ = entry.secret() && entry.type.container == Container::kMap
                    ? &entry
                    : nullptr;
  const size_t items = LargeItemsIn(entry.type, input);
  large_items_ += items;
  if (items > 0 && large_items_ > kMostLargeItems)
    return Refuse(&entry, key, ToStd(TooManyItems().message()));
  const bool is_name = key.path == entry.name;
  if (!is_name) WarnIfAlias(entry, NameOfKey(key.path));
  Origin origin = OriginOf(key, /*show_path=*/!is_name);
  absl::StatusOr<Value> value = ValidateGiven(entry, input, origin);
  if (!value.ok()) return errors_.Add(value.status());
  out_.layers.push_back(entry.MakeLayer(std::move(origin), *std::move(value)));
}

void KeyLoader::TakeText(Key key, std::string_view text) {
  Entry* entry = Find(key.path);
  if (entry == nullptr) return Unknown(key, TakeTextLater(text));
  Take(*entry, key, Input::Text(text));
}

void KeyLoader::Unknown(Key key, TakeLater take, KeyKind kind) {
  if (only_ != nullptr) return;
  Origin origin = OriginOf(key, /*show_path=*/false);
  key.may_be_secret |= secret_map_ != nullptr;
  if (ignore_unknown_ || kind == KeyKind::kVariable)
    return out_.skipped.Add(key, kind, std::move(origin), std::move(take));
  errors_.Add(UnknownKey(key.path, origin, errors_, key.may_be_secret));
}

void KeyLoader::Refuse(const Entry* entry, Key key, std::string_view why) {
  if (only_ != nullptr && entry != only_) return;
  errors_.Add(InvalidArgument(Cat(OriginOf(key).ToString(), ": ", why)));
}

absl::Status UnknownKey(std::string_view name, const Origin& origin,
                        const Errors& errors, bool may_be_secret) {
  return errors.full()
             ? NotFound("")
             : About(origin.ToString(), NoSuchOption(name, may_be_secret));
}

namespace {

// Variables match exactly, and "=" keeps them apart from names.
std::string IndexOf(std::string_view path, KeyKind kind) {
  return kind == KeyKind::kName ? Lower(NameOfKey(path)) : Cat("=", path);
}

// The result is yet to go through WithoutSecret, which cannot be called under
// the lock.
std::string Shown(const SkippedKeys::Skipped& key) {
  constexpr size_t kLongestKept = 300;
  return key.may_be_secret ? std::string(kSecretText)
                           : key.path.substr(0, kLongestKept);
}

constexpr auto kInOrder = [](const auto* a, const auto* b) {
  return a->order < b->order;
};

}  // namespace

void SkippedKeys::Add(Key key, KeyKind kind, Origin origin, TakeLater take) {
  is_incomplete_ = read_again && by_name_.size() == kMostListed;
  if (is_incomplete_) return;
  by_name_.emplace(IndexOf(key.path, kind),
                   Skipped{std::string(key.path), kind, std::move(origin),
                           std::move(take), added_++, key.may_be_secret});
}

void SkippedKeys::Merge(const SkippedKeys& newer) {
  for (const auto& [name, key] : newer.by_name_)
    by_name_.emplace(name, key)->second.order += added_;
  added_ += newer.added_;
}

bool SkippedKeys::Erase(std::string_view path) {
  auto [at, end] = by_name_.equal_range(IndexOf(path, KeyKind::kName));
  while (at != end && at->second.path != path) ++at;
  if (at == end) return false;
  by_name_.erase(at);
  return true;
}

SkippedKeys::Claimed SkippedKeys::Claim(const Entry& entry) {
  std::vector<Skipped*> found;
  bool must_read = is_incomplete_;
  const auto add = [&](auto first, auto last) {
    for (; first != last; ++first) found.push_back(&first->second);
  };
  const auto add_name = [&](std::string_view path, KeyKind kind) {
    const std::string name = IndexOf(path, kind);
    add(by_name_.lower_bound(name), by_name_.upper_bound(name));
    if (!read_again || entry.type.container != Container::kMap) return;
    // The items of a map were taken for nested keys. "`" comes after "_".
    const size_t before = found.size();
    add(by_name_.lower_bound(name + "_"), by_name_.lower_bound(name + "`"));
    found.erase(
        std::remove_if(
            found.begin() + static_cast<ptrdiff_t>(before), found.end(),
            [&](const Skipped* key) { return key->path[path.size()] != '.'; }),
        found.end());
    must_read |= found.size() > before;
  };
  add_name(entry.name, KeyKind::kName);
  for (const std::string& alias : entry.spec().aliases)
    add_name(alias, KeyKind::kName);
  for (const std::string& variable : VariablesOf(entry))
    add_name(variable, KeyKind::kVariable);

  absl::c_sort(found, kInOrder);
  must_read |= read_again && found.size() > 1;  // A later key may win.
  Claimed claimed;
  for (Skipped* key : found) {
    key->taken = true;
    must_read |= !key->take;
    claimed.keys.push_back(*key);
  }
  if (must_read) return {{}, read_again};
  return claimed;
}

std::vector<std::string> SkippedKeys::Paths() const {
  std::vector<const Skipped*> keys;
  for (const auto& [name, key] : by_name_) {
    if (!key.taken && (!key.may_be_secret || key.kind != KeyKind::kVariable))
      keys.push_back(&key);
  }
  absl::c_sort(keys, kInOrder);
  keys.resize(std::min(keys.size(), kMostListed));
  std::vector<std::string> paths;
  paths.reserve(keys.size());
  for (const Skipped* key : keys) paths.push_back(Shown(*key));
  return paths;
}

void SkippedKeys::WarnOfTypos() const {
  if (empty()) return;
  std::vector<const Skipped*> keys;
  std::vector<std::string_view> paths;
  for (const auto& [name, key] : by_name_) {
    keys.push_back(&key);
    paths.emplace_back(key.path);
  }
  TypoFinder finder(std::move(paths));
  const auto warn_of = [&](std::string_view meant, KeyKind kind) {
    finder.Find(meant, [&](size_t i) {
      const Skipped& key = *keys[i];
      if (key.kind != kind) return;
      WarnOnce(Cat(key.origin.ToString(), ": the key ",
                   QuoteName(WithoutSecret(key.path)),
                   " is skipped; did you mean ", Printable(meant), "?"),
               Cat(key.origin.name, " skips ", key.path));
    });
  };
  const bool has_variables = absl::c_any_of(
      keys, [](const Skipped* key) { return key->kind == KeyKind::kVariable; });
  for (const Entry* entry : AllEntries()) {
    if (entry->spec().hidden) continue;
    warn_of(entry->name, KeyKind::kName);
    if (has_variables) warn_of(VariableOf(*entry), KeyKind::kVariable);
  }
}

KNOBS_INTERNAL_END
