#!/bin/sh
# Each of the stand-in's tokens is the sum of those before, modulo 11, and a 2 ends its turn.
set -eu
[ "$("$1" 1 3)" = "4 8 5 10 9 7 3 6 1 " ]

# A prompt of 300 takes three calls. Its sum is 45,150.
# shellcheck disable=SC2046
[ "$("$1" $(seq 300))" = "6 1 " ]

# Zeros never end, so they fill the cache.
[ "$("$1" 0 | wc -w)" = 2048 ]
