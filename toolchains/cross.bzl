"""Rules that build for another architecture from within a host build.

`arch` is a key of architectures.bzl: the platform of that name in //toolchains, with the
baseline ISA and Debian's static glibc. Each rule names its outputs after itself, so all
architectures can be in one program's `data`, at the runfiles path `sylvite/PACKAGE/OUTPUT`.

cross_archive(name, arch, deps)
    NAME.a: one static archive, with an index, of the objects (PIC) of the cc_library targets
    `deps` and of all that they depend on.

cross_bitcode(name, arch, srcs, deps = [], copts = [])
    NAME.bc: `srcs` (.c, .cc and private headers) as one LLVM module: freestanding, -O2, with no
    exceptions, RTTI, unwind tables or stack protector. `deps` are cc_library targets, and give
    headers only.

cross_libc(name, arch)
    NAME/crt1.o and so on: what a linker needs for a static C program, in this order:
        ld.lld -static crt1.o crti.o crtbeginT.o YOURS... libc.a libgcc.a libgcc_eh.a crtend.o crtn.o
    There is no libm and no libstdc++, so build C++ that goes into such a program with
    -fno-exceptions -fno-rtti and without `new`. Threads are in libc.a.

cross_test(name, arch, test)
    Builds the cc_test `test` for `arch` and runs it under QEMU, as part of a
    plain `./bazelw test //...`.

To choose sources by architecture, `select` on //toolchains:is_ARCH.
"""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@deps//:paths.bzl", "PREFIX")
load(":architectures.bzl", "ARCHITECTURES", "HOST_ONLY")

FREESTANDING_FLAGS = [
    "-O2",
    "-ffreestanding",
    "-fno-asynchronous-unwind-tables",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-stack-protector",
    "-fno-threadsafe-statics",
    "-fno-unwind-tables",
]

_ARCH = attr.string(mandatory = True, values = ARCHITECTURES.keys())

def _to_arch_impl(_settings, attr):
    return {"//command_line_option:platforms": str(Label("//toolchains:" + attr.arch))}

_to_arch = transition(
    implementation = _to_arch_impl,
    inputs = [],
    outputs = ["//command_line_option:platforms"],
)

def _outputs(ctx, files):
    return [DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files))]

def _cross_archive_impl(ctx):
    merged = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    objects = []
    for linker_input in merged.linking_context.linker_inputs.to_list():
        for library in linker_input.libraries:
            objects.extend(library.pic_objects or library.objects)
    archive = ctx.actions.declare_file(ctx.label.name + ".a")
    ctx.actions.run(
        executable = PREFIX + "/bin/llvm-ar",
        arguments = [ctx.actions.args().add("qcsD").add(archive).add_all(objects)],
        inputs = objects,
        outputs = [archive],
        mnemonic = "CrossArchive",
    )
    return _outputs(ctx, [archive])

cross_archive = rule(
    implementation = _cross_archive_impl,
    attrs = {"arch": _ARCH, "deps": attr.label_list(cfg = _to_arch, providers = [CcInfo])},
)

def _compile_to_bitcode(ctx, source, context, headers):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    action = ACTION_NAMES.c_compile if source.extension == "c" else ACTION_NAMES.cpp_compile
    output = ctx.actions.declare_file("_bitcode/%s/%s.bc" % (ctx.label.name, source.short_path))
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        source_file = source.path,
        output_file = output.path,
        user_compile_flags = ["-emit-llvm", "-iquote."] + FREESTANDING_FLAGS + ctx.attr.copts,
        include_directories = context.includes,
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        preprocessor_defines = context.defines,
        use_pic = True,
    )
    ctx.actions.run(
        executable = cc_common.get_tool_for_action(feature_configuration = features, action_name = action),
        arguments = cc_common.get_memory_inefficient_command_line(
            feature_configuration = features,
            action_name = action,
            variables = variables,
        ),
        inputs = depset([source] + headers, transitive = [context.headers]),
        outputs = [output],
        mnemonic = "CrossBitcode",
    )
    return output

def _cross_bitcode_impl(ctx):
    context = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]).compilation_context
    headers = [file for file in ctx.files.srcs if file.extension == "h"]
    modules = [_compile_to_bitcode(ctx, file, context, headers) for file in ctx.files.srcs if file not in headers]
    linked = ctx.actions.declare_file(ctx.label.name + ".bc")
    ctx.actions.run(
        executable = PREFIX + "/bin/llvm-link",
        arguments = [ctx.actions.args().add("-o", linked).add_all(modules)],
        inputs = modules,
        outputs = [linked],
        mnemonic = "LinkBitcode",
    )
    return _outputs(ctx, [linked])

cross_bitcode = rule(
    implementation = _cross_bitcode_impl,
    cfg = _to_arch,
    attrs = {
        "arch": _ARCH,
        "copts": attr.string_list(),
        "deps": attr.label_list(providers = [CcInfo]),
        "srcs": attr.label_list(allow_files = [".c", ".cc", ".h"]),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def _folder_impl(ctx):
    links = []
    for file in ctx.files.srcs:
        links.append(ctx.actions.declare_file(ctx.label.name + "/" + file.basename))
        ctx.actions.symlink(output = links[-1], target_file = file)
    return _outputs(ctx, links)

_folder = rule(implementation = _folder_impl, attrs = {"srcs": attr.label_list(allow_files = True)})

def cross_libc(name, arch, **kwargs):
    _folder(name = name, srcs = ["@deps//:libc_" + arch], **kwargs)

def _qemu_test_impl(ctx):
    test = ctx.attr.test[0][DefaultInfo]
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "#!/bin/sh\nexec %s '%s' \"$@\"\n" % (
        ARCHITECTURES[ctx.attr.arch].qemu,
        test.files_to_run.executable.short_path,
    ), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = test.default_runfiles)]

_qemu_test = rule(
    implementation = _qemu_test_impl,
    attrs = {
        "arch": _ARCH,
        "test": attr.label(mandatory = True, executable = True, cfg = _to_arch),
    },
    test = True,
)

def cross_test(name, arch, test, **kwargs):
    _qemu_test(name = name, arch = arch, test = test, target_compatible_with = HOST_ONLY, **kwargs)
