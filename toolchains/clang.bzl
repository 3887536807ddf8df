"""C++ toolchains: one pinned clang, for the host and for each architecture."""

load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load("@deps//:paths.bzl", "PRECOMPILED_HEADER", "PREFIX")
load(":architectures.bzl", "ARCHITECTURES")
load(":flags.bzl", "COMPILE_FLAGS", "CXX_FLAGS", "SANITIZER_FLAGS", "host_flags")

_TOOLS = {
    "ar": "llvm-ar",
    "cpp": "clang-cpp",
    "gcc": "clang",
    "ld": "ld.lld",
    "llvm-cov": "llvm-cov",
    "nm": "llvm-nm",
    "objcopy": "llvm-objcopy",
    "objdump": "llvm-objdump",
    "strip": "llvm-strip",
}

_WITH_ANY_SANITIZER = [
    # Keeps Abseil's layouts those of the prebuilt libraries.
    "-DNDEBUG_SANITIZER",
    # The header was precompiled without the sanitizer, which instruments only after parsing.
    "-Xclang=-fno-validate-pch",
    "-fsanitize-link-c++-runtime",
    "-Qunused-arguments",
]

def _clang_toolchain(name, cpu, constraints, flags, compile_flags, link_flags, system_folders, cxx_flags = []):
    module_map = "@deps//:%s.modulemap" % name.removesuffix("_toolchain")
    cc_toolchain_config(
        name = name + "_config",
        abi_libc_version = "glibc",
        abi_version = "gnu",
        compile_flags = flags + COMPILE_FLAGS + compile_flags,
        compiler = "clang",
        cpu = cpu,
        cxx_builtin_include_directories = [PREFIX] + system_folders,
        cxx_flags = CXX_FLAGS + cxx_flags,
        host_system_name = "x86_64-linux-gnu",
        link_flags = flags + ["-fuse-ld=lld"] + link_flags,
        link_libs = ["-lstdc++", "-lm"],
        supports_start_end_lib = True,
        target_libc = "glibc",
        target_system_name = cpu + "-linux-gnu",
        tool_paths = {tool: PREFIX + "/bin/" + program for tool, program in _TOOLS.items()},
        toolchain_identifier = name,
    )
    native.cc_toolchain(
        name = name + "_cc",
        all_files = ":no_files",
        compiler_files = module_map,
        dwp_files = ":no_files",
        linker_files = ":no_files",
        module_map = module_map,
        objcopy_files = ":no_files",
        strip_files = ":no_files",
        toolchain_config = name + "_config",
    )
    native.toolchain(
        name = name,
        target_compatible_with = constraints,
        toolchain = name + "_cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )

def host_toolchain(name):
    """The compiler's own toolchain, which links against conda-forge's shared libraries."""
    sanitizing = {"//conditions:default": []}
    for sanitizer, flags in SANITIZER_FLAGS.items():
        native.config_setting(name = "sanitize_" + sanitizer, define_values = {"sanitizer": sanitizer})
        sanitizing[":sanitize_" + sanitizer] = flags + _WITH_ANY_SANITIZER
    _clang_toolchain(
        name = name,
        cpu = "x86_64",
        constraints = [":is_host"],
        flags = host_flags(PREFIX) + select(sanitizing),
        cxx_flags = ["-include-pch", PRECOMPILED_HEADER],
        compile_flags = ["-isystem" + PREFIX + "/include"],
        link_flags = ["-L" + PREFIX + "/lib", "-Wl,-rpath," + PREFIX + "/lib", "-Wl,--as-needed"],
        system_folders = [],
    )

def static_toolchain(name, arch):
    """A toolchain for `arch`'s baseline ISA, which links Debian's glibc statically."""
    _clang_toolchain(
        name = name,
        cpu = arch,
        constraints = [":is_" + arch, ":is_static"],
        flags = ["--no-default-config", "--target=" + ARCHITECTURES[arch].triple, "--sysroot=/", "--gcc-toolchain=/usr"],
        compile_flags = ARCHITECTURES[arch].flags + ["-ffunction-sections", "-fdata-sections"],
        link_flags = ["-static", "-Wl,--gc-sections"],
        system_folders = ["/usr"],
    )
