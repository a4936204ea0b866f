#pragma once

#include <string>

std::string ReadOrderText();
bool SetOrderText(const std::string& text);
