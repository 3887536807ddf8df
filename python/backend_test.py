"""sylvite.backend, under ONNX's own BackendTest."""

import fnmatch
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
from onnx.backend.test import BackendTest
from onnx.backend.test.loader import load_model_tests
from onnx.reference import ReferenceEvaluator
from onnx.reference.ops import op_dequantize_packed

import sylvite.backend

SUITES = ("node", "simple")
KNOWN_FAILURES = Path(__file__).parent.parent / "tests/conformance/known_failures.txt"
# BackendTest raises on the scalar in this case's expected sequence. tests/conformance passes it.
INCOMPARABLE = "node/test_loop16_seq_none"


def types_of(case):
    graph = (case.model or onnx.load(Path(case.model_dir, "model.onnx"))).graph
    return {
        (side, value.type.WhichOneof("value"), value.type.tensor_type.elem_type)
        for side, values in enumerate([graph.input, graph.output])
        for value in values
    }


def onnx_cases(every_case):
    """A sample is each case that is the first to take or give some type."""
    lines = KNOWN_FAILURES.read_text().splitlines()
    patterns = [INCOMPARABLE] + [line.split(" | ")[0] for line in lines if not line.startswith("#")]
    with np.errstate(all="ignore"):  # ONNX's generators overflow and divide by zero on purpose.
        runner, names, seen = BackendTest(sylvite.backend), [], set()
    for suite in SUITES:
        for case in sorted(load_model_tests(kind=suite), key=lambda case: case.name):
            if any(fnmatch.fnmatch(f"{suite}/{case.name}", pattern) for pattern in patterns):
                runner.xfail(f"^{case.name}_cpu$")
            elif not every_case and types_of(case) <= seen:
                continue
            else:
                seen |= types_of(case)
            names.append(f"{case.name}_cpu")
    return map(runner.tests, names)


class RunNodeTest(unittest.TestCase):
    def test_runs_a_node_with_an_omitted_input(self):
        node = onnx.helper.make_node("Clip", ["x", "", "most"], ["y"])
        outputs = sylvite.backend.run_node(node, [np.float32([1, 5]), np.float32(2)])
        self.assertEqual(outputs["y"].tolist(), [1, 2])

    def test_refuses_too_many_inputs(self):
        text = '<ir_version: 10, opset_import: ["": 20]> g (float x) => (float y) { y = Neg(x) }'
        with self.assertRaisesRegex(sylvite.RunError, "takes 1 inputs, but was given 2"):
            sylvite.backend.run_model(onnx.parser.parse_model(text), [1.0, 2.0])

    def test_refuses_a_gpu(self):
        with self.assertRaisesRegex(sylvite.CompileError, "not on CUDA"):
            sylvite.backend.prepare(onnx.ModelProto(), "CUDA")


class DequantizePackedTest(unittest.TestCase):
    """ONNX's node tests have only four of the formats."""

    def test_each_format_agrees_with_the_reference(self):
        for name, kind in op_dequantize_packed.GGUF_FORMATS.items():
            if name.startswith(("gguf:iq1", "gguf:iq2", "gguf:iq3")):
                continue
            elements, size = op_dequantize_packed.GGUF_BLOCK_SIZES[kind]
            node = onnx.helper.make_node(
                "DequantizePacked", ["x"], ["y"], format=name, shape=[3, elements], output_dtype=1
            )
            x = np.random.default_rng(0).integers(0, 256, 3 * size, np.uint8)
            with self.subTest(name), np.errstate(all="ignore"):
                (want,) = ReferenceEvaluator(node).run(None, {"x": x})
                (got,) = sylvite.backend.run_node(node, [x])
                np.testing.assert_allclose(got, want, rtol=1e-6, strict=True)
