// A plugin that defines no option, but leaves objects that name its source. It
// is built twice, so that each object alone must outlive its copy.

#include "knobs/config.h"
#include "knobs/context.h"
#include "library.h"

LINK_EXPORT void MakeContext(knobs::Context* out) {
  *out = *knobs::Context().WithText("link_n", "7");
}

LINK_EXPORT void MakeTransaction(knobs::Transaction* out) {
  out->SetText("link_n", "8");
}
