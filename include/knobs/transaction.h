// Several changes that take effect as one, and several values read as one.

// IWYU pragma: private, include "knobs/config.h"

#ifndef KNOBS_TRANSACTION_H_
#define KNOBS_TRANSACTION_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "knobs/internal/call_site.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/held.h"
#include "knobs/internal/traits.h"
#include "knobs/internal/value.h"
#include "knobs/option.h"

namespace knobs {

// A list of changes for Config::Commit, which checks them. If an option is
// listed twice, the later value wins. Thread-compatible.
//
//   config.Commit(knobs::Transaction().Set(lo, 10).SetText("hi", "20"));
class Transaction {
 public:
  template <typename T, internal::RightKindFor<T> V = T>
  Transaction& Set(Option<T>& option, const V& value,
                   internal::CallSite site = internal::CallSite::Here()) & {
    Add({&internal::EntryOf(option), "", internal::Encode(value), site});
    return *this;
  }
  template <typename T, internal::RightKindFor<T> V = T>
  [[nodiscard]] Transaction Set(
      Option<T>& option, const V& value,
      internal::CallSite site = internal::CallSite::Here()) && {
    return std::move(Set(option, value, site));
  }

  Transaction& SetText(std::string_view name, std::string_view text,
                       internal::CallSite site = internal::CallSite::Here()) & {
    Add({nullptr, std::string(name), internal::Value(text), site});
    return *this;
  }
  [[nodiscard]] Transaction SetText(
      std::string_view name, std::string_view text,
      internal::CallSite site = internal::CallSite::Here()) && {
    return std::move(SetText(name, text, site));
  }

 private:
  friend internal::Access;

  struct Change {
    internal::Entry* entry;  // Null: `value` is text for the option `name`.
    std::string name;
    internal::Value value;
    internal::CallSite site;
  };
  void Add(Change change);

  std::vector<Change> rep_;
};

// The values of a snapshot: immutable, cheap to copy and thread-safe. A
// kStartup option, and one defined since, read as their process-wide value.
// Also the values proposed to a rule, which hold only during its call.
class Values {
 public:
  template <typename T>
  [[nodiscard]] T Get(const Option<T>& option) const {
    return internal::ReadHeld<T>(rep_.get(), internal::EntryOf(option));
  }

 private:
  friend internal::Access;
  explicit Values(std::shared_ptr<const internal::HeldSet> rep)
      : rep_(std::move(rep)) {}

  std::shared_ptr<const internal::HeldSet> rep_;
};

}  // namespace knobs

#endif  // KNOBS_TRANSACTION_H_
