"""Runs a program that fills a folder. A genrule would build the compiler a second time."""

def _generate_impl(ctx):
    ctx.actions.run(
        executable = ctx.attr.program[DefaultInfo].files_to_run,
        arguments = [ctx.outputs.outs[0].dirname],
        outputs = ctx.outputs.outs,
    )

generate = rule(
    implementation = _generate_impl,
    attrs = {"outs": attr.output_list(), "program": attr.label(executable = True, cfg = "target")},
)
