#!/bin/sh
# The whole archive, with its thread pool, links against musl, and the program works.
set -eu
cd examples/digits
x86_64-linux-musl-gcc -static -Idigits.sylvite classify.c -o "$TEST_TMPDIR/classify" \
  -Wl,--fatal-warnings,--whole-archive digits.sylvite/libdigits.a -Wl,--no-whole-archive
./classify_test.sh "$TEST_TMPDIR/classify"
