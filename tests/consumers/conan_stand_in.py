"""Offers an installed library to Conan, under the names that its usual recipe has."""

import subprocess

from conan import ConanFile

# Each recipe has a CMake package, a CMake target and the libraries to link.
RECIPES = {
    "abseil": ("absl", "abseil::abseil", []),
    "cli11": ("CLI11", "CLI11::CLI11", []),
    "cpp-httplib": ("httplib", "httplib::httplib", ["-lcpp-httplib"]),
    "gflags": ("gflags", "gflags::gflags", ["-lgflags"]),
    "gtest": ("GTest", "GTest::gtest", ["gtest"]),
    "inih": ("inih", "inih::inih", ["-linih"]),
    "libcurl": ("CURL", "CURL::libcurl", ["curl"]),
    "libyaml": ("yaml", "yaml", ["-lyaml"]),  # CMake would take "yaml" for the target.
    "nlohmann_json": ("nlohmann_json", "nlohmann_json::nlohmann_json", []),
    "tomlplusplus": ("tomlplusplus", "tomlplusplus::tomlplusplus", []),
}


def pkg_config(*arguments):
    return subprocess.check_output(["pkg-config", *arguments], text=True).split()


class StandIn(ConanFile):
    def config_options(self):
        has_code = self.name not in ("cli11", "nlohmann_json", "tomlplusplus")
        self.package_type = "shared-library" if has_code else "header-library"

    def package_info(self):
        package, target, self.cpp_info.system_libs = RECIPES[self.name]
        self.cpp_info.set_property("cmake_file_name", package)
        self.cpp_info.set_property("cmake_target_name", target)
        self.cpp_info.includedirs = []
        if self.name == "cpp-httplib":
            self.cpp_info.defines = [flag[2:] for flag in pkg_config("--cflags-only-other", self.name)]
        if self.name != "abseil":
            return
        for name in pkg_config("--list-package-names"):
            if name.startswith("absl_"):
                component = self.cpp_info.components[name]
                component.set_property("cmake_target_name", name.replace("_", "::", 1))
                component.includedirs = []
                component.system_libs = [flag[2:] for flag in pkg_config("--libs-only-l", name)]
