"""What the module's tests share."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import onnx.parser

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def parse(graph):
    return onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 20, "ai.onnx.ml": 3]>' + graph
    )


class FolderTest(unittest.TestCase):
    """Runs the `sylvite` command in a folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, graph, name="m.onnx"):
        onnx.save(parse(graph), self.folder / name)
        return self.folder / name

    def sylvite(self, *arguments, status=0, **keywords):
        """Gives all that it prints."""
        result = subprocess.run(
            [sys.executable, "-m", "sylvite", *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **keywords,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout
