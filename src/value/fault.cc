#include "value/fault.h"

#include <utility>

#include "base/errors.h"
#include "base/text.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN

absl::Status TooManyItems() {
  return InvalidArgument(
      Cat("the lists and maps pass the limit of ", kMostLargeItems, " items"));
}

Fault FaultOf(const Domain& domain, const Input& input, absl::Status reason) {
  if (domain.secret) return {std::move(reason), std::string(kSecretText)};
  return {std::move(reason),
          Excerpt(input.value != nullptr ? InvalidText(domain, *input.value)
                                         : input.text)};
}

absl::Status BadValue(std::string_view name, const Faults& faults,
                      absl::FunctionRef<std::string(int line)> origin_at) {
  Errors errors;
  for (const Fault& fault : faults) {
    std::string_view path = fault.path;
    if (name.empty()) ConsumePrefix(path, ".");
    const std::string origin = origin_at(fault.line);
    std::string subject = Cat(name, path);
    if (fault.text || !origin.empty()) {
      subject +=
          Cat(": bad value", fault.text ? " " : "", fault.text.value_or(""),
              origin.empty() ? "" : " from ", origin);
    }
    errors.Add(subject.empty() ? fault.reason : About(subject, fault.reason));
  }
  return errors.ToStatus();
}

KNOBS_INTERNAL_END
