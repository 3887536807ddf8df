#!/bin/sh
# With either float ABI the firmware names each word, and the model has no variables of its own.
set -eu
export SYLVITE="$1"
for abi in hard softfp; do
  examples/keyword_spotter/boot "$TEST_TMPDIR" $abi >"$TEST_TMPDIR/output"
  printf 'up\nsilence\ndown\n' | diff - "$TEST_TMPDIR/output"
done
arm-none-eabi-size --totals "$TEST_TMPDIR/libspotter.a" | tail -n 1 | awk '{ exit !($1 > 0 && $2 + $3 == 0) }'
