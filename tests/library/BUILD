load(":generate.bzl", "generate")

package(default_testonly = True)

cc_library(
    name = "models",
    srcs = ["models.cc"],
    hdrs = ["models.h"],
    deps = [
        "//driver:compile",
        "//frontend:import",
        "//frontend:testing",
        "//ir:builder",
        "//targets:files",
        "//targets:target",
    ],
)

cc_test(
    name = "library_test",
    srcs = ["library_test.cc"],
    data = [
        "bare.c",
        "bare_start.h",
        "hosted.c",
        "routines.c",
    ],
    deps = [
        ":models",
        "//driver:device",
        "//driver:runfiles",
        "@deps//:gtest_main",
    ],
)

# The same programs go through clang too, which is also how clang-tidy finds their headers.

cc_binary(
    name = "write_models",
    srcs = ["write_models.cc"],
    deps = [":models"],
)

generate(
    name = "headers",
    outs = [
        "generated/dense.h",
        "generated/lookup.h",
        "generated/search.h",
        "generated/sylvite.h",
    ],
    program = ":write_models",
)

cc_library(
    name = "programs",
    srcs = [
        "bare.c",
        "bare_start.h",
        "hosted.c",
        "routines.c",
        ":headers",
    ],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    includes = ["generated"],
)
