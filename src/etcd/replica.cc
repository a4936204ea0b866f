#include "etcd/replica.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "knobs/config.h"
#include "knobs/internal/make_error.h"

KNOBS_INTERNAL_BEGIN

static size_t BytesOf(const EtcdKey& key) {
  constexpr size_t kOverhead = 100;
  return kOverhead + key.key.size() + key.text->size();
}

absl::Status Replica::Apply(EtcdKey key) {
  if (const auto old = keys_.extract(key.key)) bytes_ -= BytesOf(old.mapped());
  if (key.text.has_value()) {
    bytes_ += BytesOf(key);
    keys_.emplace(std::string(key.key), std::move(key));
  }
  constexpr size_t kMaxBytes = size_t{8} << 20U;
  if (bytes_ <= kMaxBytes) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted,
               "the prefix holds more than the limit of 8 MiB");
}

bool Replica::HasSameKeysAs(const Replica& other) const {
  return absl::c_equal(keys_, other.keys_, [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.text == b.second.text;
  });
}

absl::StatusOr<Outcome> Replica::Provide(const EtcdOptions& options) const {
  Provided provided;
  provided.name = "etcd " + options.prefix;
  provided.rank = options.rank;
  provided.actor = absl::StrCat("etcd revision ", revision);
  provided.ignore_unknown = options.ignore_unknown;
  const auto name_of = [&](const std::string& key) {
    return key.substr(std::min(options.prefix.size(), key.size()));
  };
  for (const auto& [key, stored] : keys_)
    provided.values.emplace_back(name_of(key), *stored.text);
  absl::StatusOr<Outcome> outcome = Config::Global().Provide(provided);
  if (outcome.ok()) return outcome;

  const absl::Status& error = outcome.status();
  const std::set<std::string> words = absl::StrSplit(
      error.message(), absl::ByAnyChar(" \n\":,"), absl::SkipEmpty());
  std::string message = absl::StrCat("etcd revision ", revision,
                                     " is refused: ", error.message());
  for (const auto& [key, stored] : keys_) {
    if (words.count(name_of(key)) == 0) continue;
    absl::StrAppend(&message, "\nthe key ", Escaped(key),
                    " was put in revision ", stored.revision);
  }
  return Reword(error, message);
}

KNOBS_INTERNAL_END
