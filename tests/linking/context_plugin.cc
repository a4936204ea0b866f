// A plugin that defines no option, but leaves a context that names its source.

#include "knobs/context.h"
#include "library.h"

LINK_EXPORT void MakeContext(knobs::Context* out) {
  *out = *knobs::Context().WithText("link_n", "7");
}
