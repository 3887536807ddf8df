load(":generate.bzl", "generate")

package(default_testonly = True)

PROGRAMS = [
    "backtrace.c",
    "bare.c",
    "bare_start.h",
    "choice.c",
    "draft_vectors.c",
    "frame.c",
    "hosted.c",
    "paint.c",
    "routines.c",
]

cc_library(
    name = "models",
    srcs = ["models.cc"],
    hdrs = ["models.h"],
    deps = [
        "//driver",
        "//frontend:import",
        "//frontend:testing",
        "//ir:builder",
        "//ir:graph",
        "//support:system",
        "//targets",
    ],
)

cc_test(
    name = "library_test",
    srcs = [
        "fleet_test.cc",
        "hardware_test.cc",
        "library_test.cc",
        "memory_test.cc",
        "systems_test.cc",
        "workbench.cc",
        "workbench.h",
    ],
    data = PROGRAMS,
    shard_count = 2,
    deps = [
        ":models",
        "//driver",
        "//driver/execute",
        "//ir:evaluate",
        "//runtime:interface",
        "//support:errors",
        "//support:system",
        "//targets",
        "//targets/library",
        "@deps//:gtest_main",
    ],
)

# The same programs go through clang too, which is also how clang-tidy finds their headers.

cc_binary(
    name = "write_models",
    srcs = ["write_models.cc"],
    deps = [
        ":models",
        "//driver",
    ],
)

generate(
    name = "headers",
    outs = [
        "generated/dense.h",
        "generated/framed.h",
        "generated/lookup.h",
        "generated/painted.h",
        "generated/search.h",
        "generated/sylvite.h",
    ],
    program = ":write_models",
)

cc_library(
    name = "programs",
    srcs = PROGRAMS + [":headers"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    includes = ["generated"],
)
