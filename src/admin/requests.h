// The JSON API, which docs/operations.md describes.

#pragma once

#include "admin/views.h"
#include "admin/writer.h"
#include "knobs/admin.h"

KNOBS_INTERNAL_BEGIN

// Both pointers are null unless ServeAdmin is running.
AdminReply AnswerRequest(const AdminRequest& request, LiveWriter* writer,
                         const RecentChanges* recent);

KNOBS_INTERNAL_END
