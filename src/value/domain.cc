#include "knobs/internal/domain.h"

KNOBS_INTERNAL_BEGIN

void Domain::SetBounds(const Value& low, const Value& high) {
  if (low.kind != Kind::kNull) min = std::make_shared<const Value>(low);
  if (high.kind != Kind::kNull) max = std::make_shared<const Value>(high);
}

void Domain::AddChoice(std::string_view choice_name, Word bits) {
  choices.push_back({std::string(choice_name), bits});
}

const Choice* Domain::FindChoice(Word bits) const {
  for (const Choice& choice : choices) {
    if (choice.bits == bits) return &choice;
  }
  return nullptr;
}

KNOBS_INTERNAL_END
