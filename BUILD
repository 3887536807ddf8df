# The repository root has no targets: each folder has its own BUILD file.
