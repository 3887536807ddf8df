"""Writes model.onnx, y = x * scale + bias with `scale` as external data, and its test data."""

import os
from pathlib import Path

import numpy as np
import onnx.parser

os.chdir(Path(__file__).parent)
model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 17]>
    g (float[2] x, float[2] bias) => (float[2] y)
    { scaled = Mul(x, scale) y = Add(scaled, bias) }""")
model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([2, 3]), "scale"))
Path("weights.bin").unlink(missing_ok=True)
onnx.save(model, "model.onnx", save_as_external_data=True, location="weights.bin", size_threshold=0)
np.save("bias.npy", np.float32([10, 20]))
Path("data").mkdir(exist_ok=True)
for name, values in {"input_0": [1, 2], "output_0": [12, 26]}.items():
    onnx.save_tensor(onnx.numpy_helper.from_array(np.float32(values)), f"data/{name}.pb")
