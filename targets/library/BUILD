cc_library(
    name = "signature",
    srcs = [
        "c_names.cc",
        "cpu_needs.cc",
        "signature.cc",
    ],
    hdrs = [
        "c_names.h",
        "c_types.h",
        "cpu_needs.h",
        "signature.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//targets:__subpackages__",
    ],
    deps = [
        "//ir:graph",
        "//runtime:interface",
        "//runtime/arch",
        "//support:errors",
        "//targets",
        "//targets/llvm",
        "@deps//:llvm",
    ],
)

cc_library(
    name = "library",
    srcs = [
        "header.cc",
        "library.cc",
        "link.cc",
    ],
    hdrs = [
        "header.h",
        "library.h",
        "link.h",
    ],
    visibility = [
        "//driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":signature",
        "//ir:graph",
        "//ir/memory",
        "//runtime:interface",
        "//support:errors",
        "//support:system",
        "//targets",
        "//targets:isa",
        "//targets/entry",
        "//targets/llvm",
        "@deps//:lld",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "library_test",
    srcs = ["header_test.cc"],
    data = ["//runtime:sylvite.h"],
    deps = [
        ":library",
        ":signature",
        "//runtime:interface",
        "//support:system",
        "@deps//:gtest_main",
    ],
)
