cc_library(
    name = "interface",
    hdrs = ["sylvite.h"],
    visibility = ["//visibility:public"],
)
