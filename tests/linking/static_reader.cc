// Reads another file's option before and after main.

#include <cstdio>
#include <string>

#include "defines.h"

namespace {

struct Reader {
  Reader() { std::printf("constructor: %s\n", ReadOrderText().c_str()); }
  ~Reader() { std::printf("destructor: %s\n", ReadOrderText().c_str()); }
};
const Reader kReader;

}  // namespace

int main() { return SetOrderText(std::string(30, 's')) ? 0 : 1; }
