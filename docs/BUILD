exports_files(
    ["operators.md"],
    visibility = ["//tests/conformance:__pkg__"],
)
