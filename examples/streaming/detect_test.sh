#!/bin/sh
# Each level is the mean of the one before and the frame's squared amplitude.
set -eu
"$1" >"$TEST_TMPDIR/output"
diff - "$TEST_TMPDIR/output" <<END
frame 0: level 0.000, quiet
frame 1: level 0.125, quiet
frame 2: level 0.062, quiet
frame 3: level 0.031, quiet
frame 4: level 0.516, quiet
frame 5: level 0.758, active
frame 6: level 0.379, active
frame 7: level 0.189, active
frame 8: level 0.095, quiet
frame 9: level 0.047, quiet
END
