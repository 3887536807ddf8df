"""The @deps repository: what ./bazelw has installed, as Bazel targets (see deps.BUILD)."""

load(":architectures.bzl", "ARCHITECTURES")
load(":flags.bzl", "COMPILE_FLAGS", "CXX_FLAGS", "host_flags")

_WHEELS = "/lib/python3.11/site-packages"

_LIBC_FILES = ["crt1.o", "crti.o", "crtbeginT.o", "libc.a", "libgcc.a", "libgcc_eh.a", "crtend.o", "crtn.o"]

_LLVM_BACK_ENDS = ["AArch64", "ARM", "RISCV", "X86"]

_HOST_HEADERS = ["/include", "/lib/gcc", "/x86_64-conda-linux-gnu/sysroot/usr/include"]

# Parsing these takes over half of a typical source file's time. Sources still include what they
# use: clang-tidy runs without the precompiled header.
_STANDARD_HEADERS = "algorithm array cmath filesystem format functional iostream map memory numeric optional random ranges set span sstream string unordered_map unordered_set variant vector"

def _precompile_standard_headers(ctx, prefix):
    """Makes it once for each environment, so that all checkouts share cached actions."""
    flags = host_flags(prefix) + COMPILE_FLAGS + CXX_FLAGS
    header = "%s/include/sylvite_standard_%x.h" % (prefix, hash(_STANDARD_HEADERS + str(flags)) & 0xffffffff)
    precompiled = header + ".pch"
    if not ctx.path(precompiled).exists:
        ctx.file("standard.h", "".join(["#include <%s>\n" % name for name in _STANDARD_HEADERS.split(" ")]))
        compile = [prefix + "/bin/clang", "-xc++-header", "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"]
        ctx.execute(["cp", "standard.h", header])
        result = ctx.execute(compile + flags + [header, "-o", precompiled])
        if result.return_code != 0:
            fail(result.stderr)
    return precompiled

def _write_module_map(ctx, name, folders):
    """Lists the headers that layering_check lets any source of one toolchain include."""
    found = ctx.execute(["find", "-L"] + folders + ["-type", "f", "-not", "-name", "sylvite_*"])
    lines = ['  textual header "%s"\n' % path for path in sorted(found.stdout.splitlines())]
    ctx.file(name + ".modulemap", 'module "crosstool" [system] {\n%s}\n' % "".join(lines))

def _link_libc(ctx, arch):
    for name in _LIBC_FILES:
        found = ctx.execute(["/usr/bin/%s-gcc" % ARCHITECTURES[arch].triple, "-print-file-name=" + name])
        path = found.stdout.strip()
        if not path.startswith("/"):
            fail("Debian's gcc for %s has no %s. %s" % (arch, name, found.stderr))
        ctx.symlink(ctx.path(path).realpath, "libc/%s/%s" % (arch, name))

def _static_llvm_flags(ctx, prefix):
    """Links just the parts of LLVM that the compiler uses, which are under two thirds of the shared library."""
    config = prefix + "/bin/llvm-config"
    parts = [name.lower() for name in _LLVM_BACK_ENDS] + ["lto", "objcopy", "option", "passes"]
    flags = ctx.execute([config, "--link-static", "--libs"] + parts).stdout.strip().split(" ")

    # lld starts every back end. For those that are left out, it registers x86 once more.
    for name in ctx.execute([config, "--targets-built"]).stdout.strip().split(" "):
        if name not in _LLVM_BACK_ENDS:
            for part in ("TargetInfo", "Target", "TargetMC", "AsmParser", "AsmPrinter"):
                flags.append("-Wl,--defsym=LLVMInitialize%s%s=LLVMInitializeX86TargetInfo" % (name, part))
    return flags + ["-l:libz.so.1", "-lzstd", "-Wl,--gc-sections,--icf=all"]

def _installed_dependencies_impl(ctx):
    prefix = ctx.getenv("SYLVITE_PREFIX")
    if not prefix:
        fail("Run Bazel through ./bazelw, which installs the dependencies.")
    wheels = prefix + _WHEELS
    libraries = [path.basename for path in ctx.path(prefix + "/lib").readdir()]
    constants = {
        "ABSEIL_LIBRARIES": sorted([name for name in libraries if name.startswith("libabsl_") and name.endswith(".so")]),
        "HALIDE": wheels + "/halide",
        "LIBC_FILES": _LIBC_FILES,
        "PRECOMPILED_HEADER": _precompile_standard_headers(ctx, prefix),
        "PREFIX": prefix,
        "PYTORCH_CASES": ctx.getenv("SYLVITE_PYTORCH_CASES") + _WHEELS + "/onnx/backend/test/data",
        "STATIC_LLVM_FLAGS": _static_llvm_flags(ctx, prefix),
    }
    ctx.file("paths.bzl", "".join(["%s = %r\n" % item for item in constants.items()]))
    ctx.symlink(ctx.attr._build_file, "BUILD")
    ctx.symlink(wheels + "/onnx", "onnx")
    ctx.symlink(wheels + "/halide/include", "halide")
    builtin = prefix + "/lib/clang/21/include"
    _write_module_map(ctx, "host", [builtin] + [prefix + folder for folder in _HOST_HEADERS])
    ctx.symlink("/usr/include/stb/stb_image.h", "pictures/stb_image.h")
    ctx.symlink("/usr/include/libexif", "pictures/libexif")
    ctx.symlink("/usr/lib/x86_64-linux-gnu/libexif.a", "pictures/libexif.a")
    ctx.file("pictures/stb_image.c", "#define STB_IMAGE_IMPLEMENTATION\n#include <stb_image.h>\n")
    ctx.symlink("/usr/src/googletest", "googletest")
    ctx.symlink(ctx.getenv("SYLVITE_SSHD"), "sshd")
    for arch in ARCHITECTURES:
        _link_libc(ctx, arch)
        _write_module_map(ctx, arch, [builtin, "/usr/include", "/usr/%s/include" % ARCHITECTURES[arch].triple])

installed_dependencies = repository_rule(
    implementation = _installed_dependencies_impl,
    attrs = {"_build_file": attr.label(default = "//toolchains:deps.BUILD")},
    local = True,
)
