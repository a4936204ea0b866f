"""The recipe for Conan 2. docs/building.md says how to use it."""

import os
import re

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, load
from conan.tools.scm import Version

required_conan_version = ">=2.6"


class Knobs(ConanFile):
    name = "knobs"
    description = "Typed options with variables, flags, files and scoped overrides"
    license = "Apache-2.0"
    package_type = "library"
    settings = "os", "arch", "compiler", "build_type"
    options = {
        "shared": [True, False],
        "with_yaml": [True, False],
        "with_toml": [True, False],
        "with_ini": [True, False],
        "with_admin": [True, False],
        "with_etcd": [True, False],
        "with_gflags": [True, False],
    }
    default_options = {
        "shared": False,
        "with_yaml": True,
        "with_toml": True,
        "with_ini": True,
        "with_admin": False,
        "with_etcd": False,
        "with_gflags": False,
    }
    exports_sources = "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "src/*", "testing/*"
    test_package_folder = "tests/consumers"
    # Abseil's ABI depends on the standard, so a binary serves only its own.
    extension_properties = {"compatibility_cppstd": False}

    def set_version(self):
        header = load(self, os.path.join(self.recipe_folder, "include/knobs/version.h"))
        number = int(re.search(r"^#define KNOBS_VERSION (\d+)", header, re.MULTILINE)[1])
        self.version = f"{number // 10000}.{number // 100 % 100}.{number % 100}"

    def requirements(self):
        self.requires("abseil/[>=20220623]", transitive_headers=True, transitive_libs=True)
        self.requires("nlohmann_json/[^3.11]")
        if self.options.with_yaml:
            self.requires("libyaml/[~0.2.5]")
        if self.options.with_toml:
            self.requires("tomlplusplus/[^3.3]")
        if self.options.with_ini:
            self.requires("inih/[>=55]")
        if self.options.with_admin:
            self.requires("cpp-httplib/[>=0.11.4 <1]")
            self.requires("cli11/[^2.1]")
        if self.options.with_etcd:
            self.requires("libcurl/[>=7.68 <9]")
        if self.options.with_gflags:
            self.requires("gflags/[^2.2]", transitive_headers=True, transitive_libs=True)

    def validate(self):
        check_min_cppstd(self, 17)
        if self.settings.os == "Windows":
            raise ConanInvalidConfiguration("For Windows, build knobs with CMake.")
        version = self.settings.get_safe("os.version")
        if self.settings.os == "Macos" and version and Version(version) < "13.3":
            raise ConanInvalidConfiguration("knobs needs macOS 13.3 or later.")
        # A static Abseil would be copied into each library and into the program.
        if self.options.shared and self.dependencies["abseil"].package_type == "static-library":
            raise ConanInvalidConfiguration("A shared knobs needs -o 'abseil/*:shared=True'.")

    def layout(self):
        cmake_layout(self, build_folder="build/conan")

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(
            FETCHCONTENT_FULLY_DISCONNECTED=True,
            KNOBS_BUILD_EXAMPLES=False,
            KNOBS_BUILD_TESTS=False,
            KNOBS_WITH_ADMIN=bool(self.options.with_admin),
            KNOBS_WITH_ETCD=bool(self.options.with_etcd),
            KNOBS_WITH_GFLAGS=bool(self.options.with_gflags),
            KNOBS_WITH_INI=bool(self.options.with_ini),
            KNOBS_WITH_TOML=bool(self.options.with_toml),
            KNOBS_WITH_YAML=bool(self.options.with_yaml),
        )
        toolchain.generate()
        dependencies = CMakeDeps(self)
        dependencies.set_property("libcurl", "cmake_config_version_compat", "AnyNewerVersion")
        dependencies.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))
        copy(self, "ConanTesting.cmake", os.path.join(self.source_folder, "cmake"),
             os.path.join(self.package_folder, "lib/cmake/knobs"))

    def package_info(self):
        # Conan's target for a whole package would otherwise take the name knobs::knobs.
        self.cpp_info.set_property("cmake_target_name", "knobs::all")
        self.cpp_info.set_property("pkg_config_name", "knobs-all")
        self.cpp_info.set_property("cmake_build_modules", ["lib/cmake/knobs/ConanTesting.cmake"])

        core = self._add_library("core", "knobs_core", [])
        if self.settings.os == "Linux":
            core.system_libs = ["dl", "m", "pthread"]
        knobs = self._add_library("knobs", "knobs", ["core", "nlohmann_json::nlohmann_json"])
        if self.options.with_yaml:
            knobs.requires.append("libyaml::libyaml")
        if self.options.with_toml:
            knobs.requires.append("tomlplusplus::tomlplusplus")
        if self.options.with_ini:
            knobs.requires.append("inih::inih")
        if self.options.with_admin:
            self._add_library("admin", "knobs_admin", ["knobs", "cpp-httplib::cpp-httplib", "cli11::cli11"])
        if self.options.with_etcd:
            self._add_library("etcd", "knobs_etcd", ["core", "libcurl::libcurl"])
        if self.options.with_gflags:
            self._add_library("gflags", "knobs_gflags", ["knobs", "gflags::gflags"])
        self.cpp_info.components["testing"].requires = ["core"]
        self.cpp_info.components["testing_main"].requires = ["knobs", "testing"]

    def _add_library(self, name, library, requires):
        """Adds a component, with the parts of Abseil that CMake listed for pkg-config."""
        package = library.replace("_", "-")
        listed = load(self, os.path.join(self.package_folder, f"lib/pkgconfig/{package}.pc"))
        component = self.cpp_info.components[name]
        component.libs = [library]
        component.requires = requires + [f"abseil::{part}" for part in re.findall(r"absl_\w+", listed)]
        component.set_property("pkg_config_name", package)
        return component
