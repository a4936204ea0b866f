// Finds the options among the nested keys of a JSON, YAML, TOML or INI file.

#pragma once

#include "core/keys.h"
#include "files/expansion.h"
#include "files/formats/readers.h"

KNOBS_INTERNAL_BEGIN

// `root` is the map that the format's reader gave.
void LoadTree(const Value& root, Format format, Expander& expander,
              KeyLoader& keys);

KNOBS_INTERNAL_END
