"""Exposes the separate headers of the module tomlplusplus.

Its public target has only the amalgamated header. knobs needs the parts, because
src/files/formats/toml_library.h redefines some macros between them.
"""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "toml_headers",
    includes = ["include"],
    textual_hdrs = glob(["include/**"]),
    visibility = ["//visibility:public"],
)
"""

def _link_headers(context):
    module = context.path(context.attr._amalgamated).dirname
    context.symlink(module.get_child("include"), "include")
    context.file("BUILD.bazel", _BUILD)

toml_headers = repository_rule(
    implementation = _link_headers,
    attrs = {"_amalgamated": attr.label(default = "@tomlplusplus//:toml.hpp")},
    local = True,
)
