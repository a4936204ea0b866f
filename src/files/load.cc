#include "files/load.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <vector>

#include "files/json_reader.h"
#include "platform.h"
#include "registry/registry.h"
#include "value/faults.h"
#include "value/text.h"
#include "value/value_text.h"

namespace knobs {
namespace internal {
namespace {

constexpr size_t kMaxBytes = size_t{16} << 20U;

bool IsInteger(Kind kind) {
  return kind == Kind::kSigned || kind == Kind::kUnsigned;
}

// JSON has its own form for these, so a string stands for their text.
bool HasJsonForm(Kind kind) {
  return kind == Kind::kBool || kind == Kind::kFloat || IsInteger(kind);
}

// Reads 8.0 and "8" as 8. What will not convert is left to be refused.
void Loosen(const Domain& domain, Value& item) {
  const Kind wanted = domain.type->item->kind;
  if (item.kind == Kind::kString && HasJsonForm(wanted)) {
    absl::StatusOr<Value> parsed = ParseItem(domain, item.text);
    if (parsed.ok()) item = *std::move(parsed);
  } else if (item.kind == Kind::kFloat && IsInteger(wanted)) {
    constexpr double kFirstInexact = 0x1p53;  // It may be 2^53 + 1, rounded.
    const auto number = Decode<double>(item);
    if (std::abs(number) < kFirstInexact && std::trunc(number) == number) {
      item = Encode(static_cast<int64_t>(number));
    }
  }
}

Input InputFor(const Domain& domain, Value& value) {
  if (value.kind == Kind::kString &&
      (domain.type->list || HasJsonForm(domain.type->item->kind))) {
    return Input::Text(value.text);
  }
  Loosen(domain, value);
  for (Value& item : value.items) Loosen(domain, item);
  return Input::Of(value);
}

// Symlinks stay unresolved, so a file keeps its identity when one is swapped.
Origin OriginOf(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path whole = std::filesystem::absolute(path, error);
  return {Source::kFile, (error ? path : whole).lexically_normal().string()};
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
