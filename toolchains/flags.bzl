"""Compiler flags, which the toolchains and the precompiled header must agree on."""

# There is one compilation mode: quick to build, quick enough to run, with assertions.
COMPILE_FLAGS = [
    "-O1",
    # Results must not depend on where a C++ compiler chose to fuse a multiply and an add.
    "-ffp-contract=off",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-Wno-missing-field-initializers",
]

CXX_FLAGS = [
    "-std=c++20",
    # Bazel's layering_check adds this, so the precompiled header must be made with it too.
    "-fmodules-strict-decluse",
    # That check's module maps only say who owns a header. C++20 would try to import them.
    "-Xclang=-fno-cxx-modules",
]

def host_flags(prefix):
    """For compiling and for linking, in the environment at `prefix`."""
    return ["--no-default-config", "--sysroot=" + prefix + "/x86_64-conda-linux-gnu/sysroot", "-fPIC"]

_ADDRESS = ["-fsanitize=address,undefined", "-fno-sanitize=vptr,function", "-fno-sanitize-recover=all"]

# By the value of --define=sanitizer, for compiling and for linking the host's programs.
SANITIZER_FLAGS = {
    "address": _ADDRESS,
    "fuzzer": _ADDRESS + ["-fsanitize=fuzzer-no-link"],
    "thread": ["-fsanitize=thread"],
    "undefined": ["-fsanitize=undefined"] + _ADDRESS[1:],
}
