"""Tests that `library` fails in analysis for a platform that we do not serve, with a message that holds `words`."""

def _refused_test_impl(ctx):
    library = ctx.attr.library[0]
    causes = library[AnalysisFailureInfo].causes.to_list() if AnalysisFailureInfo in library else []
    messages = "\n".join([cause.message for cause in causes])
    return [AnalysisTestResultInfo(success = ctx.attr.words in messages, message = messages)]

def _refused_on(platform):
    return rule(
        implementation = _refused_test_impl,
        attrs = {
            "library": attr.label(cfg = analysis_test_transition(settings = {
                "//command_line_option:allow_analysis_failures": "True",
                "//command_line_option:platforms": platform,
            })),
            "words": attr.string(mandatory = True),
        },
        analysis_test = True,
    )

refused_test = _refused_on("//tests/rules:unserved")
refused_on_windows_test = _refused_on("//tests/rules:windows")
