#include "core/keys.h"

#include <utility>

#include "base/warnings.h"
#include "core/doubtful_text.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/validation.h"

KNOBS_INTERNAL_BEGIN

TakeLater TakeTextLater(std::string_view text) {
  return [kept = std::string(text)](Entry& entry, Key key, KeyLoader& keys) {
    keys.Take(entry, key, Input::Text(kept));
  };
}

absl::StatusOr<Value> ValidateGiven(Entry& entry, const Input& input,
                                    const Origin& origin) {
  absl::StatusOr<Value> value =
      ValidateFrom(entry.domain(), input, origin, UserCheck::kSkip);
  if (!value.ok()) return value;
  if (input.value == nullptr) WarnOfDoubtfulText(entry, input.text, origin);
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
  if (ignore_unknown_ || kind == KeyKind::kVariable)
    return out_.skipped.Add(key, kind, std::move(origin), std::move(take));
  errors_.Add(UnknownKey(WithoutSecret(key.path), origin, errors_));
}

void KeyLoader::Refuse(const Entry* entry, Key key, std::string_view why) {
  if (only_ != nullptr && entry != only_) return;
  errors_.Add(InvalidArgument(Cat(OriginOf(key).ToString(), ": ", why)));
}

void KeyLoader::Warn(Key key, std::string_view what) const {
  WarnOnce(Cat(OriginOf(key).ToString(), ": ", what),
           Cat(source_.name, " ", what));
}

absl::Status UnknownKey(std::string_view name, const Origin& origin,
                        const Errors& errors) {
  return errors.full() ? NotFound("")
                       : About(origin.ToString(), NoSuchOption(name));
}

KNOBS_INTERNAL_END
