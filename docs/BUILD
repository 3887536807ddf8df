exports_files(
    ["operators.md"],
    visibility = ["//tests/commands:__pkg__"],
)
