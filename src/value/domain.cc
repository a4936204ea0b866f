#include "value/domain.h"

KNOBS_INTERNAL_BEGIN

std::shared_ptr<const Value> Share(const Value& value) {
  return std::make_shared<const Value>(value);
}

Metadata* NewMetadata() { return new Metadata; }

const Metadata& NoSpec() {
  static const Metadata* const none = NewMetadata();
  return *none;
}

const Choice* Domain::FindChoice(Word bits) const {
  for (const Choice& choice : spec->choices) {
    if (choice.bits == bits) return &choice;
  }
  return nullptr;
}

KNOBS_INTERNAL_END
