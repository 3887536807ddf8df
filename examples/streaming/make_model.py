"""Writes model.onnx, a detector of sustained sound that works on one frame at a time."""

from pathlib import Path

import onnx.checker
import onnx.parser

MODEL = """
<ir_version: 10, opset_import: ["": 17]>
detector (float[length] frame, float level, int64 streak)
    => (bool active, float next_level, int64 next_streak)
    <float rate = {0.5}, float threshold = {0.1}, int64 zero = {0}, int64 one = {1}>
{
    # The level moves towards the frame's power.
    squares = Mul(frame, frame)
    power = ReduceMean<keepdims=0>(squares)
    gap = Sub(power, level)
    step = Mul(gap, rate)
    next_level = Add(level, step)

    # The sound is active from the second loud frame in a row.
    loud = Greater(next_level, threshold)
    longer = Add(streak, one)
    next_streak = Where(loud, longer, zero)
    active = Greater(next_streak, one)
}
"""


def main() -> None:
    model = onnx.parser.parse_model(MODEL)
    onnx.checker.check_model(model, full_check=True)
    Path(__file__).with_name("model.onnx").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
