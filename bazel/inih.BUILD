load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "inih",
    srcs = ["ini.c"],
    hdrs = ["ini.h"],
    includes = ["."],
    visibility = ["//visibility:public"],
)
