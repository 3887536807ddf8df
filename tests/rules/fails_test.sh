#!/bin/sh
# The onnx_test $1 fails, and says where.
"$1" >"$TEST_TMPDIR/output" && exit 1
grep 'output "y"' "$TEST_TMPDIR/output"
