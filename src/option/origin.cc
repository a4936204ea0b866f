#include "option/origin.h"

#include <tuple>

KNOBS_INTERNAL_BEGIN

std::shared_ptr<const OriginDetails> DetailsWithActor(
    const std::string& actor) {
  if (actor.empty()) return nullptr;
  return std::make_shared<const OriginDetails>(OriginDetails{{}, {}, actor});
}

static std::string Subject(const Origin& origin) {
  const auto& [kind, name, site, details] = origin;
  if (site.file != nullptr) return ToString(site);
  if (details == nullptr) return name;
  if (!details->actor.empty()) return Cat(name, " by ", details->actor);
  return kind.named && !details->file.empty() ? details->file : name;
}

// A provider shares its Source with other kinds, so its name keeps the label.
std::string Origin::Name() const {
  const bool is_provider = kind.label == kFromLiveProvider.label;
  return Cat(is_provider ? kind.label : "", Subject(*this));
}

std::string Origin::ToString() const {
  std::string text = Cat(kind.label, Printable(Subject(*this)));
  if (line() != 0) text += Cat(", line ", line());
  if (details == nullptr) return text;
  if (!kind.named && !details->file.empty() && !details->hides_file) {
    text += Cat(", file ", Printable(details->file));
  }
  if (!details->key.empty()) text += Cat(", key ", QuoteName(details->key));
  return text;
}

bool Origin::operator==(const Origin& other) const {
  const auto parts = [](const OriginDetails& of) {
    return std::tie(of.file, of.key, of.actor, of.content_hash);
  };
  return SameSource(other) && kind.rank == other.kind.rank &&
         name == other.name && site.file == other.site.file &&
         site.line == other.site.line &&
         (details && other.details ? parts(*details) == parts(*other.details)
                                   : details == other.details);
}

KNOBS_INTERNAL_END
