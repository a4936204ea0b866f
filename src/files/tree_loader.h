// Finds the options among the nested keys of a JSON, YAML or TOML file.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/keys.h"
#include "files/formats/tree_readers.h"

KNOBS_INTERNAL_BEGIN

// A *section* is a map whose keys continue the key above it.
class TreeLoader final : public TreeSink {
 public:
  explicit TreeLoader(KeyLoader& keys) : keys_(keys) {}

  void Key(std::string_view key, int line) override;
  void SkippedKey(std::string_view key, int line) override;
  void Scalar(Value value, std::string_view as_float) override;
  void Flaw(const char* why) override;
  void Begin(Kind list_or_map) override;
  void End() override;

 private:
  struct Section {
    size_t path_size;
    bool has_keys = false;
  };

  // Each of these ends the value of the last key.
  void Finish(TakeLater take = nullptr);
  void FinishEmptySection();

  KeyLoader& keys_;
  std::vector<Section> sections_;  // Those that are open.

  // The last key of a section, and what has been read of its value.
  std::string path_;
  int line_ = 0;
  Entry* entry_ = nullptr;
  Value value_;
  const char* flaw_ = nullptr;
  size_t depth_ = 0;  // The number of open lists and maps in the value.
  std::string item_key_;
};

KNOBS_INTERNAL_END
