#include "option/layer.h"

#include <utility>

#include "value/type.h"

namespace knobs::internal {

Layer::Layer(Entry& option, const Type& type, Origin&& from, Value&& valid,
             absl::Status&& reason)
    : entry(option),
      origin(std::move(from)),
      value(std::move(valid)),
      error(std::move(reason)),
      object(IsScalar(type) ? nullptr : type.create(value), type.destroy),
      word(IsScalar(type) ? ToWord(type, value)
                          : reinterpret_cast<uintptr_t>(this)) {}

}  // namespace knobs::internal
