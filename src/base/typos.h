// Finds misspellings among names that may well be other programs'.

#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Calls `found(i, name)`, perhaps more than once, for each name in `known` that
// is at most one slip from `given[i]`. The time is linear in the lists' sizes.
//
// Two slips would take DATABASE_HOST for DATABASE_PORT. In a short name even
// one makes another word, so short names are passed over.
void FindTypos(const std::vector<std::string_view>& given,
               const std::vector<std::string_view>& known,
               const std::function<void(size_t, std::string_view)>& found);

KNOBS_INTERNAL_END
