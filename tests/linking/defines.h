#ifndef KNOBS_TESTS_LINKING_DEFINES_H_
#define KNOBS_TESTS_LINKING_DEFINES_H_

#include <string>

std::string ReadOrderText();
bool SetOrderText(const std::string& text);

#endif  // KNOBS_TESTS_LINKING_DEFINES_H_
