cc_library(
    name = "sylvite_process",
    testonly = True,
    srcs = ["sylvite_process.cc"],
    hdrs = ["sylvite_process.h"],
    data = ["//driver:sylvite"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//support:system"],
)

cc_library(
    name = "fixture",
    testonly = True,
    hdrs = ["fixture.h"],
    deps = [
        ":sylvite_process",
        "//frontend:testing",
        "//frontend/file",
        "//support:system",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "board_test",
    srcs = ["board_test.cc"],
    data = ["@deps//:sshd"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "commands_test",
    srcs = ["commands_test.cc"],
    deps = [
        ":fixture",
        "//driver/data",
        "//frontend:testing",
        "//frontend/file",
        "//support:system",
        "@deps//:gtest_main",
        "@deps//:json",
    ],
)

cc_test(
    name = "precision_test",
    srcs = ["precision_test.cc"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "refusals_test",
    srcs = ["refusals_test.cc"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "schedules_test",
    srcs = ["schedules_test.cc"],
    data = ["version_1.schedules"],
    deps = [
        ":fixture",
        "//schedule:schedule_file",
        "//support:system",
        "@deps//:gtest_main",
        "@deps//:llvm",
    ],
)

cc_test(
    name = "shapes_test",
    srcs = ["shapes_test.cc"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "memory_test",
    srcs = ["memory_test.cc"],
    deps = [
        ":sylvite_process",
        "//frontend:testing",
        "//support:system",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "bad_files_test",
    srcs = ["bad_files_test.cc"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "faults_test",
    srcs = ["faults_test.cc"],
    linkopts = ["-pthread"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "state_test",
    srcs = ["state_test.cc"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "microcontroller_test",
    srcs = ["microcontroller_test.cc"],
    deps = [
        ":fixture",
        "@deps//:gtest_main",
    ],
)

cc_test(
    name = "reports_test",
    srcs = ["reports_test.cc"],
    deps = [
        ":fixture",
        "//driver/data",
        "@deps//:gtest_main",
    ],
)
