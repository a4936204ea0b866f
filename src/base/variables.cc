#include "base/variables.h"

#include <list>
#include <utility>

#include "absl/algorithm/container.h"

KNOBS_INTERNAL_BEGIN

bool ListsVariable(absl::Span<const std::string> names, std::string_view name) {
  return absl::c_any_of(
      names, [&](const std::string& one) { return SameVariable(one, name); });
}

std::vector<std::string> VariableNames() {
  std::vector<std::string> names;
  os::ForEachVariable([&](std::string_view name, std::string_view /*text*/) {
    names.emplace_back(name);
  });
  return names;
}

namespace {

struct Visibility {
  VariableMap<std::optional<std::string>> hidden_texts;
};

// Newest first. As with setenv, no other thread may use it while it changes.
std::list<Visibility>* visibilities = nullptr;

std::shared_ptr<const void> AddVisibility(Visibility visibility) {
  if (visibilities == nullptr) visibilities = new std::list<Visibility>;
  const auto place =
      visibilities->insert(visibilities->begin(), std::move(visibility));
  return {nullptr,
          [place](const void* /*unused*/) { visibilities->erase(place); }};
}

bool IsHiddenVariable(const std::string& name) {
  for (const auto& [hidden_texts] : *visibilities) {
    const auto found = hidden_texts.find(name);
    if (found != hidden_texts.end())
      return found->second == os::GetVariable(name);
  }
  return false;
}

}  // namespace

std::shared_ptr<const void> HideVariables() {
  Visibility all;
  os::ForEachVariable([&](std::string_view name, std::string_view text) {
    all.hidden_texts.emplace(name, text);
  });
  return AddVisibility(std::move(all));
}

std::shared_ptr<const void> ShowVariable(const std::string& name) {
  return AddVisibility({{{name, std::nullopt}}});
}

std::optional<std::string> Variables::Get(const std::string& name) {
  if (visibilities != nullptr && IsHiddenVariable(name)) return std::nullopt;
  constexpr int kMostWalks = 64;
  if (copy_ == nullptr) {
    if (++lookups_ <= kMostWalks) return os::GetVariable(name);
    copy_ = std::make_unique<VariableMap<std::string>>();
    os::ForEachVariable([&](std::string_view variable, std::string_view text) {
      copy_->emplace(variable, text);
    });
  }
  const auto found = copy_->find(name);
  if (found == copy_->end()) return std::nullopt;
  return found->second;
}

KNOBS_INTERNAL_END
