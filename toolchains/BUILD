load(":architectures.bzl", "ARCHITECTURES")
load(":built_compiler.bzl", "built_compiler")
load(":clang.bzl", "host_toolchain", "static_toolchain")

package(default_visibility = ["//visibility:public"])

# What a program links against: the compiler's pinned environment, or Debian's static glibc.
constraint_setting(name = "libraries")

constraint_value(
    name = "is_host",
    constraint_setting = ":libraries",
)

constraint_value(
    name = "is_static",
    constraint_setting = ":libraries",
)

[
    alias(
        name = "is_" + arch,
        actual = "@platforms//cpu:" + arch,
    )
    for arch in ARCHITECTURES
]

platform(
    name = "host",
    constraint_values = [
        ":is_host",
        ":is_x86_64",
        "@platforms//os:linux",
    ],
)

[
    platform(
        name = arch,
        constraint_values = [
            ":is_static",
            ":is_" + arch,
            "@platforms//os:linux",
        ],
    )
    for arch in ARCHITECTURES
]

filegroup(
    name = "no_files",
    visibility = ["//visibility:private"],
)

host_toolchain(name = "host_toolchain")

[
    static_toolchain(
        name = arch + "_toolchain",
        arch = arch,
    )
    for arch in ARCHITECTURES
]

built_compiler(
    name = "built_compiler",
    compiler = "//driver:sylvite",
)

toolchain(
    name = "sylvite_toolchain",
    toolchain = ":built_compiler",
    toolchain_type = "//rules:toolchain_type",
)
