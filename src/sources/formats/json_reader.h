// The syntax of a config file: one JSON object, with comments.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

struct Member {
  std::string key;
  Value value;

  // Names what the member holds, if that is more than a value, or a flat list
  // or object.
  const char* nested = nullptr;
};

// Receives an object's members in order, with any repeated keys.
class MemberSink {
 public:
  virtual ~MemberSink() = default;

  // If this returns false, the member's value is neither kept nor passed on.
  virtual bool Wants(const std::string& key) = 0;
  virtual void Take(Member& member) = 0;
};

// An error gives the line and the cause, and quotes nothing from `text`, which
// may hold secrets. The sink may have been given some members by then.
absl::Status ReadJsonObject(std::string_view text, MemberSink& sink);

KNOBS_INTERNAL_END
