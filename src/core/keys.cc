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
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN

TakeLater TakeTextLater(std::string_view text) {
  return [kept = std::string(text)](Entry& entry, Key key, KeyLoader& keys) {
    keys.Take(entry, key, Input::Text(kept));
  };
}

// Each key that a source skips draws at most one warning.
static std::string SkipWarningKey(const Origin& origin, std::string_view path) {
  return Cat(origin.name, " skips ", path);
}

static bool MayGiveSecret(const Value& value) {
  for (ItemReader items(value); const Value* item = items.Next();) {
    if (GivesSecret(items.key(), Certainty::kPossible) || MayGiveSecret(*item))
      return true;
  }
  return !value.has_items() && GivesSecret(value.text, Certainty::kPossible);
}

absl::StatusOr<Value> ValidateOutside(const Domain& domain, Input input,
                                      const Origin& origin, UserCheck check) {
  input.may_edit = origin.kind.source != Source::kDefault &&
                   origin.kind.source != Source::kOverride;
  const absl::Status runs_on = input.value == nullptr && !domain.secret
                                   ? CheckNoSecretInside(input.text)
                                   : absl::OkStatus();
  absl::StatusOr<Value> value =
      runs_on.ok() ? ValidateFrom(domain, input, origin, check) : runs_on;
  if (value.ok() || domain.secret) return value;
  Domain hidden = domain;
  hidden.secret = true;
  if (!runs_on.ok()) {
    value = BadValue(domain.name, {FaultOf(hidden, input, runs_on)},
                     [&](int /*line*/) { return origin.ToString(); });
  } else if (input.value != nullptr
                 ? MayGiveSecret(*input.value)
                 : GivesSecret(input.text, Certainty::kPossible)) {
    value = ValidateFrom(hidden, input, origin, check);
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
  return only_ == nullptr ? FindByKey(path) : FindRegisteredByKey(path);
}

std::vector<Entry*> KeyLoader::Options() const {
  return only_ == nullptr ? AllEntries() : std::vector<Entry*>{only_};
}

bool KeyLoader::IsSection(std::string_view path) {
  if (!sections_.has_value()) {
    sections_.emplace();
    const auto add = [&](std::string_view name) {
      for (const std::string_view section : SectionsOf(name))
        sections_->insert(LettersOf(section));
    };
    for (const Entry* entry : Options()) {
      add(entry->name);
      for (const std::string& alias : entry->spec().aliases) add(alias);
    }
  }
  return sections_->count(LettersOf(path)) != 0;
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

// A file of the next release may have thousands of new keys.
bool KeyLoader::ShouldWarn() {
  if (unknown_ != UnknownKeys::kWarn || warnings_left_ == 0) return false;
  if (--warnings_left_ == 0)
    WarnOnce(source_.ToString() +
             ": it has more unknown keys, which are skipped");
  return warnings_left_ > 0;
}

void KeyLoader::SkipUnknownFields(const Entry& entry, Key key,
                                  Faults& unknown) {
  for (const Fault& field : unknown) {
    const Key inner = {key.path, field.line != 0 ? field.line : key.line,
                       /*may_be_secret=*/false, field.path};
    Origin origin = OriginOf(inner, /*show_path=*/false);
    if (ShouldWarn()) {
      WarnOnce(Cat(origin.ToString(), ": ", entry.name, " skips an ",
                   WithoutSecret(ToStd(field.reason.message()))));
    }
    out_.skipped.Add(inner, KeyKind::kField, std::move(origin), nullptr);
  }
  unknown.clear();
}

std::optional<Value> KeyLoader::Validate(Entry& entry, Key key, Input input) {
  if (only_ != nullptr && &entry != only_) return std::nullopt;
  input.tally = &parts_tally_;
  absl::StatusOr<Value> value = ValidateGiven(entry, input, OriginOf(key));
  SkipUnknownFields(entry, key, parts_tally_.unknown);
  errors_.Add(value.status());
  if (!value.ok()) return std::nullopt;
  return *std::move(value);
}

void KeyLoader::Take(Entry& entry, Key key, Input input) {
  if (only_ != nullptr && &entry != only_) return;
  if (entry.id >= seen_.size()) seen_.resize(2 * entry.id + 1);
  if (seen_[entry.id]) {
    return Refuse(&entry, key,
                  Cat("it is a duplicate; ", entry.name, " is given twice"));
  }
  seen_[entry.id] = true;
  secret_map_ = entry.secret() && TakesMap(entry.type) ? &entry : nullptr;
  const bool is_name = key.path == entry.name;
  if (!is_name) WarnIfAlias(entry, key.path);
  Origin origin = OriginOf(key, /*show_path=*/!is_name);
  input.tally = &tally_;
  absl::StatusOr<Value> value = ValidateGiven(entry, input, origin);
  SkipUnknownFields(entry, key, tally_.unknown);
  if (!value.ok()) return errors_.Add(value.status());
  if (entry.spec().merge) {
    // A source has one layer, so it holds the edits of all of a directory's
    // files.
    const auto [earlier, is_first] = merged_.emplace(&entry, *value);
    if (!is_first)
      value = earlier->second =
          Merge(entry.domain(), std::move(earlier->second), *value);
  }
  out_.layers.push_back(entry.MakeLayer(std::move(origin), *std::move(value)));
}

void KeyLoader::TakeText(Key key, std::string_view text) {
  Entry* entry = Find(key.path);
  if (entry == nullptr) return Unknown(key, TakeTextLater(text));
  Take(*entry, key, Input::Text(text));
}

void KeyLoader::TakeTextAgain(Key key, std::string_view text) {
  const Entry* entry = Find(key.path);
  if (!out_.layers.empty() && &out_.layers.back()->entry == entry &&
      entry->spec().merge) {
    out_.layers.pop_back();
    seen_[entry->id] = false;
  }
  TakeText(key, text);
}

void KeyLoader::Unknown(Key key, TakeLater take, KeyKind kind) {
  if (only_ != nullptr) return;
  Origin origin = OriginOf(key, /*show_path=*/false);
  key.may_be_secret |= secret_map_ != nullptr;
  if (kind == KeyKind::kName && unknown_ == UnknownKeys::kRefuse) {
    return errors_.Add(
        UnknownKey(key.path, origin, errors_, key.may_be_secret));
  }
  if (kind == KeyKind::kName && ShouldWarn()) {
    WarnOnce(Cat(origin.ToString(), ": skipping an ",
                 NoSuchOption(key.path, key.may_be_secret).message()),
             SkipWarningKey(origin, key.path));
  }
  out_.skipped.Add(key, kind, std::move(origin), std::move(take));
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

// Every spelling of a name has the same index. The first character keeps the
// other kinds, which match exactly, apart from names.
std::string IndexOf(std::string_view path, KeyKind kind) {
  return kind == KeyKind::kName
             ? LettersOf(path)
             : Cat(kind == KeyKind::kVariable ? "=" : ".", path);
}

// True if the key is nested under one that matches `name`.
bool IsUnder(std::string_view path, std::string_view name) {
  for (size_t dot = 0; (dot = path.find('.', dot + 1)) <= name.size();) {
    if (KeyMatches(path.substr(0, dot), name)) return true;
  }
  return false;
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
                   Skipped{Cat(key.path, key.field), kind, std::move(origin),
                           std::move(take), added_++, key.may_be_secret});
}

void SkippedKeys::Merge(const SkippedKeys& newer) {
  for (const auto& [name, key] : newer.by_name_)
    by_name_.emplace(name, key)->second.order += added_;
  added_ += newer.added_;
}

bool SkippedKeys::Erase(std::string_view path) {
  const size_t fields = by_name_.erase(IndexOf(path, KeyKind::kField));
  auto [at, end] = by_name_.equal_range(IndexOf(path, KeyKind::kName));
  while (at != end && at->second.path != path) ++at;
  if (at == end) return fields > 0;
  by_name_.erase(at);
  return true;
}

SkippedKeys::Claimed SkippedKeys::Claim(const Entry& entry) {
  std::vector<Skipped*> found;
  bool must_read = is_incomplete_;
  const auto add_name = [&](std::string_view name, bool is_map) {
    const std::string index = IndexOf(name, KeyKind::kName);
    for (auto at = by_name_.lower_bound(index);
         at != by_name_.end() &&
         (is_map ? StartsWith(at->first, index) : at->first == index);
         ++at) {
      // The items of a map were taken for nested keys.
      const bool is_item = is_map && IsUnder(at->second.path, name);
      if (is_item || KeyMatches(at->second.path, name))
        found.push_back(&at->second);
      must_read |= is_item;
    }
  };
  const bool is_map = read_again && TakesMap(entry.type);
  add_name(entry.name, is_map);
  if (read_again && entry.type.item->kind == Kind::kBool) {  // In a flagfile.
    for (const char* no : {"no", "no_"})
      add_name(Cat(no, entry.name), /*is_map=*/false);
  }
  for (const std::string& alias : entry.spec().aliases) add_name(alias, is_map);
  for (const std::string& variable : VariablesOf(entry)) {
    auto [at, end] =
        by_name_.equal_range(IndexOf(variable, KeyKind::kVariable));
    for (; at != end; ++at) found.push_back(&at->second);
  }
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
               SkipWarningKey(key.origin, key.path));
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
