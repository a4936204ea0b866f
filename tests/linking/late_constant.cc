#include <string>

extern const std::string kCacheDir = "/a/folder/with/a/long/name";
