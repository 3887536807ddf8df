"""//rules' toolchain within this repository. With `cfg = "exec"` the compiler would be built twice."""

_to_host = transition(
    implementation = lambda _settings, _attr: {"//command_line_option:platforms": str(Label(":host"))},
    inputs = [],
    outputs = ["//command_line_option:platforms"],
)

def _built_compiler_impl(ctx):
    program = ctx.attr.compiler[0][DefaultInfo]
    return [platform_common.ToolchainInfo(
        compiler = program.files_to_run.executable,
        files = program.default_runfiles.files,
        tool = program.files_to_run,
    )]

built_compiler = rule(
    implementation = _built_compiler_impl,
    attrs = {"compiler": attr.label(executable = True, cfg = _to_host)},
)
