#include "knobs/internal/definition.h"

#include <utility>

KNOBS_INTERNAL_BEGIN

Definition::Definition() : texts_(&NoTexts()) {}

Definition::~Definition() {
  if (texts_ != &NoTexts()) delete texts_;
  if (owns_help) delete[] help.data();
  delete replaced;
}

const SpecTexts& Definition::NoTexts() {
  static const auto* const none = new SpecTexts;
  return *none;
}

bool Definition::HasSpec() const {
  return texts_ != &NoTexts() || domain.min || domain.max ||
         !domain.choices.empty() || domain.check || domain.secret ||
         mutability != Mutability::kScoped || in_fingerprint || repeatable ||
         hidden;
}

void Definition::SetHelp(std::string_view text) {
  char* const copy = new char[text.size()];
  help = {copy, text.copy(copy, text.size())};
  owns_help = true;
}

void Definition::SetTexts(const std::optional<std::string>& variable,
                          const std::vector<std::string>& old_names,
                          const std::string& notice, const std::string& heading,
                          const std::vector<std::string>& words) {
  if (texts_ != &NoTexts()) delete std::exchange(texts_, &NoTexts());
  if (variable.has_value() || !old_names.empty() || !notice.empty() ||
      !heading.empty() || !words.empty()) {
    texts_ = new SpecTexts{variable, old_names, notice, heading, words};
  }
}

KNOBS_INTERNAL_END
