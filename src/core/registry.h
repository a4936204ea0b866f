// The list of options and the table of their names. Both only grow, and neither
// is ever destroyed, so they serve static destructors and threads at exit.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/name_table.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Lookups in this table take no lock.
const NameTable& Names();

// Every entry in the order of registration, the retired ones too.
absl::Span<Entry* const> EntriesLocked()
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

// Makes and registers the entry of a KNOBS_OPTION.
void AddOptionLocked(const Handle& handle)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Joins a handle to its entry. The entry's first handle registers it.
void AddHandleLocked(Entry& entry, const Handle& handle)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Gives the option's name, and its aliases if they are known, to `owner`, which
// is the option or null.
void AssignNamesLocked(const Entry& entry, Entry* owner)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Leaves a forked child with a registry that works. Call this before the
// program's own calls of pthread_atfork. The program's handlers then run
// outside knobs' locks, and may use options.
void InstallForkHandlers();

KNOBS_INTERNAL_END
