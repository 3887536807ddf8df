#!/bin/sh
set -eu
output=$("$@")
echo "$output"
echo "$output" | grep -q '^drawing 0 is a 0 '
echo "$output" | grep -q '^drawing 1 is a 7 '
