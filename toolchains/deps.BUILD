# The BUILD file of @deps. The host toolchain has these libraries' headers on its system include
# path, under a folder named by the pins, so they are not inputs of each action.

load("@sylvite//toolchains:architectures.bzl", "ARCHITECTURES", "HOST_ONLY")
load(":paths.bzl", "ABSEIL_LIBRARIES", "HALIDE", "LIBC_FILES", "PREFIX", "STATIC_LLVM_FLAGS")

package(default_visibility = ["//visibility:public"])

exports_files(["sshd"] + glob(["*.modulemap"]))

config_setting(
    name = "for_a_package",
    define_values = {"package": "yes"},
)

# The shared library links faster, and the static ones make a package smaller.
cc_library(
    name = "llvm",
    linkopts = select({
        ":for_a_package": STATIC_LLVM_FLAGS,
        "//conditions:default": ["-lLLVM-21"],
    }),
    target_compatible_with = HOST_ONLY,
)

cc_library(
    name = "lld",
    linkopts = [
        "-llldELF",
        "-llldCommon",
        "-l:libz.so.1",
        "-lzstd",
    ],
    deps = [":llvm"],
)

cc_library(
    name = "halide",
    hdrs = ["halide/Halide.h"],
    defines = [
        "HALIDE_ENABLE_RTTI",
        "HALIDE_WITH_EXCEPTIONS",
    ],
    includes = ["halide"],
    linkopts = [
        HALIDE + "/lib64/libHalide.so",
        "-Wl,-rpath," + HALIDE + "/lib64",
    ],
    target_compatible_with = HOST_ONLY,
)

_ONNX_PROTOS = [
    "onnx/onnx-data",
    "onnx/onnx-ml",
    "onnx/onnx-operators-ml",
]

genrule(
    name = "onnx_protos",
    srcs = [name + ".proto" for name in _ONNX_PROTOS],
    outs = [name + suffix for name in _ONNX_PROTOS for suffix in (".pb.cc", ".pb.h")],
    cmd = PREFIX + "/bin/protoc -Iexternal/deps --cpp_out=$(RULEDIR) $(SRCS)",
)

# conda-forge's libonnx lags the standard, so this is built from the sources in ONNX's own wheel.
cc_library(
    name = "libonnx",
    srcs = [name + ".pb.cc" for name in _ONNX_PROTOS] + ["onnx/checker.cc"] + glob(["onnx/*/**/*.cc"]),
    hdrs = [name + ".pb.h" for name in _ONNX_PROTOS] + glob(["onnx/**/*.h"]),
    copts = ["-w"],
    defines = [
        "ONNX_ML=1",
        "ONNX_NAMESPACE=onnx",
        "PROTOBUF_USE_DLLS",
        "__ONNX_NO_DOC_STRINGS",
    ],
    includes = ["."],
    linkopts = ["-lprotobuf"] + ["-l:" + name for name in ABSEIL_LIBRARIES],
    target_compatible_with = HOST_ONLY,
)

cc_library(
    name = "cli11",
    target_compatible_with = HOST_ONLY,
)

cc_library(
    name = "miniz",
    linkopts = ["-lminiz"],
    target_compatible_with = HOST_ONLY,
)

cc_library(
    name = "pictures",
    srcs = [
        "pictures/libexif.a",
        "pictures/stb_image.c",
    ],
    hdrs = ["pictures/stb_image.h"] + glob(["pictures/libexif/*.h"]),
    copts = ["-w"],
    includes = ["pictures"],
    local_defines = [
        "STBI_FAILURE_USERMSG",
        "STBI_MAX_DIMENSIONS=16384",
        "STBI_ONLY_JPEG",
        "STBI_ONLY_PNG",
    ],
    target_compatible_with = HOST_ONLY,
)

cc_library(
    name = "json",
    target_compatible_with = HOST_ONLY,
)

cc_library(
    name = "benchmark_main",
    linkopts = [
        "-lbenchmark_main",
        "-lbenchmark",
    ],
    target_compatible_with = HOST_ONLY,
)

alias(
    name = "gtest_main",
    actual = select({
        "@sylvite//toolchains:is_host": ":installed_gtest_main",
        "//conditions:default": ":built_gtest_main",
    }),
)

cc_library(
    name = "installed_gtest_main",
    linkopts = [
        "-lgmock_main",
        "-lgmock",
        "-lgtest",
    ],
    target_compatible_with = HOST_ONLY,
    visibility = ["//visibility:private"],
)

cc_library(
    name = "built_gtest_main",
    srcs = [
        "googletest/googlemock/src/gmock-all.cc",
        "googletest/googlemock/src/gmock_main.cc",
        "googletest/googletest/src/gtest-all.cc",
    ],
    copts = [
        "-O0",
        "-w",
    ],
    includes = [
        "googletest/googlemock",
        "googletest/googlemock/include",
        "googletest/googletest",
        "googletest/googletest/include",
    ],
    textual_hdrs = glob([
        "googletest/*/include/**/*.h",
        "googletest/*/src/*",
    ]),
    visibility = ["//visibility:private"],
)

[
    filegroup(
        name = "libc_" + arch,
        srcs = ["libc/%s/%s" % (arch, name) for name in LIBC_FILES],
    )
    for arch in ARCHITECTURES
]
