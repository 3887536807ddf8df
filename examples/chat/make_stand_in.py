"""Writes stand_in.onnx, which has SmolLM2's interface and no weights, to test generate.c with."""

from pathlib import Path

import onnx.checker
import onnx.parser

# Each next token is the sum of all the tokens so far, modulo 11.
MODEL = """
<ir_version: 10, opset_import: ["": 17]>
stand_in (int64[batch_size, sequence_length] input_ids,
          int64[batch_size, "past_sequence_length + sequence_length"] attention_mask,
          int64[batch_size, sequence_length] position_ids,
          int64[batch_size, past_sequence_length] "past_key_values.0")
    => (float[batch_size, sequence_length, 49152] logits, int64[batch_size, total] "present.0")
    <int64 axis = {1}, int64 modulus = {11}, int64 words = {49152}, float[2] off_on = {0, 1}>
{
    "present.0" = Concat<axis = 1>("past_key_values.0", input_ids)
    seen = Mul("present.0", attention_mask)
    sums = CumSum(seen, axis)
    own = GatherElements<axis = 1>(sums, position_ids)
    next = Mod(own, modulus)
    logits = OneHot(next, words, off_on)
}
"""


def main() -> None:
    model = onnx.parser.parse_model(MODEL)
    onnx.checker.check_model(model, full_check=True)
    Path(__file__).with_name("stand_in.onnx").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
