"""Builds one of knobs' libraries from the sources that CMake lists for it."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def knobs_library(name, cmake_target, srcs = [], implementation_deps = [], **kwargs):
    """Defines a library whose sources are compiled as one file, as in CMake.

    One file takes a third of the time. It is also one object, so a program that
    links it has all of its constructors, and all of its code to export to plugins.

    Args:
      name: The name of the library.
      cmake_target: The first argument of a knobs_library call in src/CMakeLists.txt.
      srcs: Further sources, each of which is compiled by itself.
      implementation_deps: As for cc_library.
      **kwargs: As for cc_library.
    """
    native.genrule(
        name = name + "_as_one_file",
        srcs = ["src/CMakeLists.txt"],
        outs = [cmake_target + "_unity.cc"],
        cmd = r"""sed -n '/^ *knobs_library(%s /,/)/s/^ *\(.*\.cc\).*/#include "\1"/p' $< >$@ &&
            test -s $@""" % cmake_target,
        visibility = ["//visibility:private"],
    )
    cc_library(
        name = name,
        srcs = [name + "_as_one_file"] + srcs,
        copts = [
            # src/CMakeLists.txt says why the symbols must be visible.
            "-fvisibility=default",
            "-fvisibility-inlines-hidden",
            # Abseil's flags call a deprecated function for an optional Duration.
            "-Wno-deprecated-declarations",
        ],
        # Abseil lets no other module name the targets of its flags' internals.
        features = [
            "-layering_check",
            "-parse_headers",
        ],
        implementation_deps = [":sources"] + implementation_deps,
        **kwargs
    )
