"""Runs `sylvite compile` in the build. A genrule would build the compiler a second time."""

def _compile_model_impl(ctx):
    # The default target is this machine's CPU, so the result must not go to a shared cache.
    ctx.actions.run_shell(
        command = 'HOME=$(mktemp -d); export HOME; trap \'rm -r "$HOME"\' EXIT; "$@" >/dev/null',
        arguments = [ctx.executable._compiler.path, "compile", ctx.file.model.path, "-o", ctx.outputs.outs[0].dirname] + ctx.attr.options,
        inputs = [ctx.file.model],
        tools = [ctx.attr._compiler[DefaultInfo].files_to_run],
        outputs = ctx.outputs.outs,
        execution_requirements = {"no-cache": ""},
        mnemonic = "SylviteCompile",
    )

compile_model = rule(
    implementation = _compile_model_impl,
    attrs = {
        "model": attr.label(allow_single_file = [".onnx"]),
        "options": attr.string_list(),
        "outs": attr.output_list(),
        "_compiler": attr.label(default = "//driver:sylvite", executable = True, cfg = "target"),
    },
)
