// Built several times, each with its own LIBRARY_NAME.

#include "library.h"

#include "shared_options.h"

namespace {

bool Set(int n) { return link_n.Set(n).ok(); }

std::string UnderGuards(std::string (*read)()) {
  const knobs::Override n(link_n, 9);
  const knobs::Override text(link_text, "guarded");
  return read();
}

}  // namespace

LINK_EXPORT const Library LIBRARY_NAME = {&ReadHere, &Set, &UnderGuards};
