"""Libraries that were built earlier, and calls that are interrupted."""

import os
import shutil
import signal
import subprocess
import threading
import tomllib
from unittest import mock

import ml_dtypes
import numpy as np
import onnx

import sylvite
from shared_test import ROOT, FolderTest, parse

SCALE = "g (float[n] x) => (float[n] y) <float k = {{{}}}> {{ y = Mul(x, k) }}"
COUNT = """g (int64 n, float x) => (float y) <bool go = {1}> {
    y = Loop(n, go, x) <body = b (int64 i, bool c, float a) => (bool d, float z) {
        d = Identity(c)  e = Sin(a)  f = Cos(e)  z = Exp(f) }>
}"""


def factor_of(model):
    return model.run(None, {"x": [1.0]})[0][0]


class LoadTest(FolderTest):
    def build(self, factor, *options):
        self.save(SCALE.format(factor))
        self.sylvite("compile", "m.onnx", "--emit=shared", "-o", ".", *options)
        return self.folder / "libm.so"

    def test_a_library_loads_under_any_name_and_anew_once_rebuilt(self):
        first = sylvite.load(self.build(2), threads=2)
        second = sylvite.load(str(self.build(3)))
        third = sylvite.load(shutil.copy(self.folder / "libm.so", self.folder / "other"))
        self.assertEqual([*map(factor_of, (first, second, third))], [2, 3, 3])
        self.assertEqual(first.get_inputs(), [sylvite.NodeArg("x", "tensor(float)", ["n"])])

    def test_other_files_are_refused(self):
        (self.folder / "cut.so").write_bytes(self.build(2).read_bytes()[:5000])
        (self.folder / "empty.so").touch()
        for path, words in [
            (self.build(2, "--target=aarch64"), "is for AArch64, but this Python is for x86-64"),
            (self.folder / "cut.so", "cut short"),
            (self.folder / "empty.so", "not a shared library"),
            (self.folder / "m.onnx", "not a shared library"),
            (self.folder / "missing.so", "No such file"),
            (np._core._multiarray_umath.__file__, "holds no Sylvite model"),
        ]:
            with self.assertRaisesRegex(sylvite.LoadError, words):
                sylvite.load(path)

    def test_everything_names_one_version(self):
        version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
        self.assertEqual(sylvite.__version__, version)
        self.assertEqual(self.sylvite("--version"), f"sylvite {version}\n")
        model = sylvite.load(self.build(2))
        self.assertEqual(model._library.description.version.decode(), version)
        self.assertIn(f"Sylvite {version}", (self.folder / "m.h").read_text())


class ReuseTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, SYLVITE_CACHE=str(self.folder / "cache")))

    def expect(self, factor, model, compiles, **keywords):
        with mock.patch("subprocess.run", wraps=subprocess.run) as run:
            self.assertEqual(factor_of(sylvite.compile(model, **keywords)), factor)
        self.assertEqual(any("compile" in call.args[0] for call in run.mock_calls), compiles)

    def test_a_library_is_reused_until_something_changes(self):
        file = self.save(SCALE.format(2))
        self.expect(2, file, True)
        self.expect(2, file, False)
        self.expect(2, file.read_bytes(), False)
        self.expect(2, file, True, cache=False)
        self.expect(2, file, True, dims={"n": 1})
        for library in self.folder.glob("cache/libraries/*"):
            library.write_bytes(library.read_bytes()[:-1] + b"!")
        self.expect(2, file, True)
        self.expect(3, self.save(SCALE.format(3)), True)

    def test_the_files_that_it_reads_count_too(self):
        fixed = self.save("g (float[n] x, float[1] k) => (float[n] y) { y = Mul(x, k) }", "f.onnx")
        model = parse("g (float[n] x) => (float[n] y) { y = Mul(x, k) }")
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([0]), "k"))
        file = self.folder / "m.onnx"
        onnx.save(model, file, save_as_external_data=True, size_threshold=0, location="k")
        for factor, compiles in (2, True), (3, True), (2, False):
            value = np.float32([factor])
            value.tofile(self.folder / "k")
            self.expect(factor, file, compiles)
            self.expect(factor, fixed, compiles, fix={"k": value})


class CallTest(FolderTest):
    def interrupted(self, handler, trips):
        model = sylvite.compile(parse(COUNT))
        (want,) = model.run(None, {"n": 2, "x": 0.0})
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, handler))
        timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
        timer.start()
        try:
            model.run(None, {"n": trips, "x": 0.0})
            timer.join()
        finally:
            self.assertEqual(model.run(None, {"n": 2, "x": 0.0}), [want])

    def test_ctrl_c_ends_a_call_that_would_fail_after_minutes(self):
        with self.assertRaises(KeyboardInterrupt) as raised:
            self.interrupted(signal.default_int_handler, 2**40)
        self.assertIsNone(raised.exception.__context__)

    def test_a_handler_that_raises_nothing_lets_it_finish(self):
        handler = mock.Mock()
        self.interrupted(handler, 10**7)
        handler.assert_called_once()

    def test_integers_that_do_not_fit_are_refused(self):
        for name, value in [
            ("int32", [2**31]),
            ("int32", [np.int64(2**40)]),
            ("int32", [np.array([1, 2**32])]),
            ("int64", [np.uint64(2**63)]),
            ("uint8", [np.int8(-1)]),
        ]:
            shape = "a,b" if np.ndim(value) == 2 else "a"
            graph = f"g ({name}[{shape}] x) => ({name}[{shape}] y) {{ y = Identity(x) }}"
            with self.assertRaisesRegex(sylvite.RunError, f"must be {name}"):
                sylvite.compile(parse(graph)).run(None, {"x": value})
        graph = "g (int4[a] x) => (int4[a] y) { y = Identity(x) }"
        model = sylvite.compile(
            onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 21]>' + graph)
        )
        self.assertEqual(model.run(None, {"x": [-8]})[0], np.array(-8, ml_dtypes.int4))
        with self.assertRaisesRegex(sylvite.RunError, "must be int4"):
            model.run(None, {"x": [8]})

    def test_a_library_that_reuses_its_inputs_gets_copies(self):
        graph = """g (float[64,64] x) => (float[64,64] y) {
            a = MatMul(x, x)  b = MatMul(a, a)  y = MatMul(b, b) }"""
        x = np.ones((64, 64), np.float32)
        sylvite.compile(parse(graph), options=["--reuse-inputs"]).run(None, {"x": x})
        np.testing.assert_array_equal(x, 1)

    def test_a_default_is_a_constant_until_it_is_freed(self):
        model = parse(
            "g (float[1] k, float[n] x) => (float[n] y) <float[1] k = {2}> { y = Mul(x, k) }"
        )
        self.assertEqual(factor_of(sylvite.compile(model)), 2)
        self.assertEqual(factor_of(sylvite.compile(model, fix={"k": 4})), 4)
        self.assertEqual(sylvite.compile(model, free=["k"]).run(None, {"x": [1], "k": [3]}), [3])
        with self.assertRaisesRegex(sylvite.CompileError, 'those that do are: "k"'):
            sylvite.compile(model, free=["x"])
