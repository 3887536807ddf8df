"""onnx_library: a model as a C library for the target platform."""

load("@sylvite_cc_rules//:defs.bzl", CcInfo = "Info", cc_common = "common")
load(":command.bzl", "OnnxModelInfo", "TOOLCHAIN", "compiler_command", "files_of", "quote", "stage_model")

_CC = "@bazel_tools//tools/cpp:toolchain_type"

# Never `host`, which would make the output depend on the machine that builds it.
_DEFAULT_TARGETS = {
    "aarch64": "aarch64",
    "armv6-m": "cortex-m0plus",
    "armv7": "armv7",
    "armv7-m": "cortex-m3",
    "armv7e-m": "cortex-m3",  # The platform has no FPU.
    "armv7e-mf": "cortex-m4",
    "riscv32": "rv32imc",
    "riscv64": "rv64gc",
    "x86_64": "x86-64-v3",
}

# These need other kinds of object file, or have never been tried.
_UNSERVED_SYSTEMS = ["freebsd", "fuchsia", "ios", "netbsd", "openbsd", "osx", "qnx", "tvos", "vxworks", "wasi", "watchos", "windows"]

_CONSTRAINTS = {cpu: "@platforms//cpu:" + cpu for cpu in _DEFAULT_TARGETS} | {
    system: "@platforms//os:" + system
    for system in _UNSERVED_SYSTEMS + ["android"]
}

def _attribute_of(constraint):
    return "_" + constraint.replace("-", "_")

def _platform_has(ctx, constraint):
    return ctx.target_platform_has_constraint(getattr(ctx.attr, _attribute_of(constraint))[platform_common.ConstraintValueInfo])

def _c_name(name):
    """The compiler's rule for a model's name, which decides those of its files."""
    spaced = "".join([c if c.isalnum() else " " for c in name.elems()])
    words = "_".join([word for word in spaced.split(" ") if word])
    is_fine = words[:1].isalpha() and words.lower() not in ("sylvite", "stddef", "stdint", "features")
    return words if is_fine else "x" + words

def _targets(ctx):
    if "host" in ctx.attr.targets:
        fail("the target \"host\" depends on the machine that builds; name one that `sylvite targets` lists")
    if ctx.attr.targets:
        return ctx.attr.targets
    for cpu, target in _DEFAULT_TARGETS.items():
        if _platform_has(ctx, cpu):
            return [target]
    fail("there is a default target for %s, and the platform's CPU is none of them; set `targets`" % ", ".join(_DEFAULT_TARGETS))

def _system_flags(ctx):
    for system in _UNSERVED_SYSTEMS:
        if _platform_has(ctx, system):
            fail("Sylvite makes libraries for Linux, Android and firmware, but the platform's operating system is " + system)
    return ["--os=android"] if _platform_has(ctx, "android") else []

def _describe(ctx):
    attr = ctx.attr
    flags = _system_flags(ctx) + ["--target=" + target for target in _targets(ctx)]
    for flag, pairs in {"dim": attr.dims, "fix": attr.fix, "shape": attr.shapes, "state": attr.state}.items():
        flags += ["--%s=%s=%s" % (flag, name, value) for name, value in pairs.items()]
    flags += ["--outputs=" + name for name in attr.outputs]
    file_flags = [("--fix=%s=" % name, target.files.to_list()[0]) for target, name in attr.fix_files.items()]
    return OnnxModelInfo(
        c_name = _c_name(ctx.label.name),
        external_data = ctx.files.external_data,
        file_flags = file_flags + [("--schedules=", file) for file in ctx.files.schedules],
        flags = flags + attr.options,
        model = ctx.file.model,
    )

def _action_path(file):
    return file.path

def _compilation_context(ctx, headers):
    folders = [headers[0].dirname]
    if not ctx.toolchains[_CC]:
        return cc_common.create_compilation_context(headers = depset(headers), quote_includes = depset(folders))

    # Only this way declares who owns the headers, which a workspace with layering_check requires.
    cc = ctx.toolchains[_CC].cc
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = cc, requested_features = ctx.features, unsupported_features = ctx.disabled_features)
    return cc_common.compile(
        name = ctx.label.name,
        actions = ctx.actions,
        cc_toolchain = cc,
        feature_configuration = features,
        public_hdrs = headers,
        quote_includes = folders,
    )[0]

def _onnx_library_impl(ctx):
    info = _describe(ctx)
    archive, header, common_header = [
        ctx.actions.declare_file("%s.sylvite/%s" % (ctx.label.name, name))
        for name in ("lib%s.a" % info.c_name, info.c_name + ".h", "sylvite.h")
    ]
    compile = 'compile "$case"/model.onnx --name %s -o %s' % (info.c_name, quote(archive.dirname))

    # The action has no HOME, so the compiler keeps no cache of its own.
    ctx.actions.run_shell(
        command = "\n".join(stage_model(info, _action_path) + [compiler_command(ctx, compile, info, _action_path) + " >/dev/null"]),
        inputs = files_of(info),
        tools = [ctx.toolchains[TOOLCHAIN].tool],
        outputs = [archive, header, common_header],
        mnemonic = "SylviteCompile",
        progress_message = "Compiling the ONNX model %{label}",
        toolchain = TOOLCHAIN,
    )

    library = cc_common.create_library_to_link(actions = ctx.actions, pic_static_library = archive)
    linker_input = cc_common.create_linker_input(owner = ctx.label, libraries = depset([library]))
    return [
        info,
        DefaultInfo(files = depset([archive, header, common_header])),
        CcInfo(
            compilation_context = _compilation_context(ctx, [header, common_header]),
            linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input])),
        ),
    ]

onnx_library = rule(
    implementation = _onnx_library_impl,
    attrs = {
        "dims": attr.string_dict(),
        "external_data": attr.label_list(allow_files = True),
        "fix": attr.string_dict(),
        "fix_files": attr.label_keyed_string_dict(allow_files = True),
        "model": attr.label(allow_single_file = True, mandatory = True),
        "options": attr.string_list(),
        "outputs": attr.string_list(),
        "schedules": attr.label(allow_single_file = True),
        "shapes": attr.string_dict(),
        "state": attr.string_dict(),
        "targets": attr.string_list(),
    } | {_attribute_of(name): attr.label(default = label) for name, label in _CONSTRAINTS.items()},
    provides = [CcInfo],
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN, config_common.toolchain_type(_CC, mandatory = False)],
)
