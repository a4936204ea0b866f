// Several changes that take effect as one, and several values read as one.
//
//   config.Commit(knobs::Transaction().Set(low, 10).SetText("high", "20"));
//   knobs::Values now = config.Snapshot();
//   int width = now.Get(high) - now.Get(low);

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "knobs/any_option.h"
#include "knobs/internal/layer_set.h"
#include "knobs/option.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// A list of changes for Config::Commit, which validates them. If an option is
// listed twice, the later value wins. Thread-compatible.
class Transaction {
 public:
  template <typename T, typename V = T, internal::IfRightKind<V, T> = 0>
  Transaction& Set(Option<T>& option, const V& value,
                   internal::CallSite site = internal::CallSite::Here()) & {
    Add(&internal::EntryOf(option), "", internal::Encode(value), site);
    return *this;
  }
  template <typename T, typename V = T, internal::IfRightKind<V, T> = 0>
  [[nodiscard]] Transaction Set(
      Option<T>& option, const V& value,
      internal::CallSite site = internal::CallSite::Here()) && {
    return std::move(Set(option, value, site));
  }

  Transaction& Set(AnyOption option, const Dynamic& value,
                   internal::Caller origin = internal::CallSite::Here()) &;
  [[nodiscard]] Transaction Set(
      AnyOption option, const Dynamic& value,
      internal::Caller origin = internal::CallSite::Here()) && {
    return std::move(Set(option, value, origin));
  }

  Transaction& SetText(std::string_view name, std::string_view text,
                       internal::CallSite site = internal::CallSite::Here()) & {
    Add(nullptr, name, internal::Value(text), site);
    return *this;
  }
  [[nodiscard]] Transaction SetText(
      std::string_view name, std::string_view text,
      internal::CallSite site = internal::CallSite::Here()) && {
    return std::move(SetText(name, text, site));
  }

  // Names who asked for the changes, for explanations and for Change::actor.
  Transaction& By(std::string_view actor) & {
    rep_.actor = actor;
    return *this;
  }
  [[nodiscard]] Transaction By(std::string_view actor) && {
    return std::move(By(actor));
  }

 private:
  friend internal::Access;

  struct Assignment {
    internal::Entry* entry;  // If null, `value` is text for the option `name`.
    std::string name;
    internal::Value value;
    std::string origin;
  };
  void Add(internal::Entry* entry, std::string_view name,
           const internal::Value& value, internal::Caller origin);

  struct Rep {
    std::vector<Assignment> assignments;
    std::string actor;
  };
  Rep rep_;
};

// The values of a snapshot: immutable, cheap to copy and thread-safe. For a
// kStartup option, or an option defined after the snapshot, Get returns the
// process-wide value. A rule is also given Values, which it may use only during
// its call.
class Values {
 public:
  template <typename T>
  [[nodiscard]] T Get(const Option<T>& option) const {
    return internal::ReadFrom<T>(rep_.get(), internal::EntryOf(option));
  }

  // The same by name, which is how a rule reads an adopted flag.
  [[nodiscard]] Dynamic Get(AnyOption option) const;

 private:
  friend internal::Access;
  explicit Values(internal::LayerSetPtr rep) : rep_(std::move(rep)) {}

  internal::LayerSetPtr rep_;
};

KNOBS_INTERNAL_END_PUBLIC
