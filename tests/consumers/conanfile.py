"""The test package of the Conan recipe. It builds and runs the project in this folder."""

import os

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class Consumer(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps"

    def requirements(self):
        self.requires(self.tested_reference_str)
        self.requires("gtest/[^1.12]")

    def layout(self):
        cmake_layout(self)

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False
        toolchain.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self):
        commands = ["app --app_on file", "app_test --app_m=7"]
        if self.dependencies["knobs"].options.with_etcd:
            commands.append("fleet")
        if can_run(self):
            for command in commands:
                self.run(os.path.join(self.cpp.build.bindir, command), env="conanrun")
