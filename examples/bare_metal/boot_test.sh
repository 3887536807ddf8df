#!/bin/sh
# The firmware prints both sentences, and all the weights lie in the flash that its script chose.
set -eu
export SYLVITE="$1"
arch=$2 flash=$3
examples/bare_metal/boot "$arch" "$TEST_TMPDIR" >"$TEST_TMPDIR/output"
cd "$TEST_TMPDIR"
printf 'Hello from bare metal.\nNo operating system here.\n' | diff - output

size=$("$arch-linux-gnu-objdump" -h libspeller.a | awk '$2 == ".rodata.sylvite_weights" { print $3 }')
"$arch-linux-gnu-objdump" -hw firmware.elf | grep -E " \.weights +$size +0*$flash .* READONLY"
