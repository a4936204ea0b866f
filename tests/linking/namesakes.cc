// This file is built twice. Each copy has a class of its own named Shape, and
// only the first sees Abseil's text for LogSeverity.

#include <iostream>
#include <string>

#include "knobs/config.h"

#ifdef FIRST
#include "absl/flags/marshalling.h"
#endif

namespace {

struct Shape {
  int number = 0;
};
bool AbslParseFlag(absl::string_view /*text*/, Shape* /*out*/,
                   std::string* /*error*/) {
  return true;
}
std::string AbslUnparseFlag(Shape /*shape*/) { return "shape"; }

void UseShape(const char* label) {
  knobs::Config& config = knobs::Config::Global();
  std::cout << label << config.Read<Shape>("shape").status() << "\n"
            << label << config.Update("shape", Shape()) << "\n";
}

}  // namespace

#ifdef FIRST
KNOBS_OPTION(Shape, shape, Shape(), "Help.");
KNOBS_OPTION(absl::LogSeverity, first_level, absl::LogSeverity::kInfo, "Help.");

void UseFirstShape() { UseShape("own: "); }
#else
KNOBS_OPTION(absl::LogSeverity, other_level, absl::LogSeverity::kInfo, "Help.");

void UseFirstShape();

int main() {
  UseFirstShape();
  UseShape("other: ");
  for (const char* name : {"first_level", "other_level"}) {
    std::cout << name << ": " << knobs::Config::Global().ReadText(name).value()
              << "\n";
  }
}
#endif
