import gc
import multiprocessing
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import onnx.parser
import onnxruntime

import sylvite
from shared_test import EXAMPLES, parse


def described(args):
    return [(arg.name, arg.type, arg.shape) for arg in args]


class DigitsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.file = EXAMPLES / "digits/model.onnx"
        cls.model = sylvite.compile(cls.file, dims={"batch": (0, 64)})
        cls.peer = onnxruntime.InferenceSession(cls.file)
        cls.images = np.random.default_rng(0).random((64, 1, 8, 8), np.float32)
        (cls.want,) = cls.model.run(None, {"image": cls.images})

    def test_agrees_with_onnx_runtime(self):
        self.assertEqual(described(self.model.get_inputs()), described(self.peer.get_inputs()))
        self.assertEqual(described(self.model.get_outputs()), described(self.peer.get_outputs()))
        (want,) = self.peer.run(None, {"image": self.images})
        np.testing.assert_allclose(self.want, want, rtol=1e-3, atol=1e-7, strict=True)

    def test_takes_any_layout_and_keeps_earlier_results(self):
        misaligned = np.frombuffer(b"." + self.images.tobytes(), np.float32, offset=1)
        for images, want in [
            (self.images[::-2], self.want[::-2]),
            (np.asfortranarray(self.images), self.want),
            (misaligned.reshape(self.images.shape), self.want),
            (self.images[:3].tolist(), self.want[:3]),
            (self.images[:0], self.want[:0]),
        ]:
            (got,) = self.model.run(["probabilities"], {"image": images})
            self.assertFalse(np.shares_memory(got, self.want))
            np.testing.assert_array_equal(got, want, strict=True)

    def test_refuses_bad_calls_and_goes_on(self):
        for outputs, feed, words in [
            (None, {}, 'input "image" is missing'),
            (None, {"image": self.images, "x": 1}, 'no input "x"; .* are: "image"'),
            (["y"], {"image": self.images}, 'no output "y"; .* are: "probabilities"'),
            (None, {"image": self.images.astype(float)}, "must be float32, but is float64"),
            (None, {"image": self.images.astype(">f4")}, "must be float32, but is >f4"),
            (None, {"image": [[1], [2, 3]]}, "must be float32"),
            (None, {"image": self.images[0]}, r"shape \[batch,1,8,8\], but has \[1,8,8\]"),
            (None, {"image": self.images[..., 1:]}, r"but has \[64,1,8,7\]"),
            (None, {"image": self.images.repeat(2, 0)}, "batch must be in 0..64"),
        ]:
            with self.assertRaisesRegex(sylvite.RunError, words):
                self.model.run(outputs, feed)
        np.testing.assert_array_equal(self.model.run(None, {"image": self.images})[0], self.want)

    def test_threads_share_a_model_with_a_pool(self):
        model = sylvite.compile(self.file, dims={"batch": (0, 64)}, threads=2)
        counts = list(range(65)) * 4
        with ThreadPoolExecutor(4) as pool:
            results = pool.map(lambda n: model.run(None, {"image": self.images[:n]})[0], counts)
        for count, got in zip(counts, results, strict=True):
            np.testing.assert_array_equal(got, self.want[:count])

    def test_a_forked_child_runs_and_a_dropped_model_leaves_nothing(self):
        def held():
            return Path("/proc/self/maps").read_text().count("libmodel")

        gc.collect()
        before = held()
        # A cached library would be the one that is loaded already.
        models = [sylvite.compile(self.file, dims={"batch": (0, 64)}, threads=3, cache=False)]
        self.assertGreater(held(), before)

        def child():
            np.testing.assert_array_equal(
                models.pop().run(None, {"image": self.images})[0], self.want
            )

        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(60)
        self.assertEqual(process.exitcode, 0)
        models.clear()
        self.assertEqual(held(), before)

    def test_another_architecture_is_an_error(self):
        with self.assertRaisesRegex(sylvite.CompileError, "does not load on this machine"):
            sylvite.compile(parse("g (float x) => (float y) { y = Neg(x) }"), target="aarch64")


class ValuesTest(unittest.TestCase):
    def test_errors_carry_the_compilers_messages(self):
        model = parse("g (float[2] a, float[3] b) => (float[3] y) { y = Add(a, b) }")
        with self.assertRaisesRegex(sylvite.CompileError, r"^model.onnx: .*do not broadcast$"):
            sylvite.compile(model)
        with self.assertRaisesRegex(sylvite.CompileError, "-missing.onnx"):
            sylvite.compile("-missing.onnx")
        with self.assertRaisesRegex(sylvite.CompileError, "n=4..2 is not of the form"):
            sylvite.compile(model, dims={"n": (4, 2)})

    def test_a_bad_index_names_its_node(self):
        graph = "g (float[n] x, int64[n] i) => (float[n] y) { [pick] y = Gather(x, i) }"
        model = sylvite.compile(parse(graph).SerializeToString())
        with self.assertRaises(sylvite.RunError) as caught:
            model.run(None, {"x": [1, 2], "i": [0, 2]})
        self.assertEqual(caught.exception.status, "bad index")
        self.assertIn("pick", caught.exception.node)
        with self.assertRaisesRegex(sylvite.RunError, "must be int64, but is float64"):
            model.run(None, {"x": [1, 2], "i": [0.5, 1]})

    def test_the_workspace_grows_for_a_size_from_data(self):
        graph = "g (int64 a, int64 n, int64 d) => (int64[k] y) { y = Range(a, n, d) }"
        model = sylvite.compile(parse(graph), fix={"a": 0, "d": np.array(2)})
        counts = (6, 1_000_000, 0, 10)
        for count, (got,) in zip(counts, [model.run(None, {"n": n}) for n in counts], strict=True):
            np.testing.assert_array_equal(got, np.arange(0, count, 2), strict=True)

    def test_state_passes_from_call_to_call(self):
        model = sylvite.compile(
            EXAMPLES / "streaming/model.onnx",
            shapes={"frame": [(1, 512)]},
            state={"level": "next_level", "streak": "next_streak"},
        )
        self.assertEqual(described(model.get_inputs()), [("frame", "tensor(float)", ["length"])])
        active = [model.run(None, {"frame": [1, -1]})[0].item() for _ in range(2)]
        self.assertEqual(
            (active, model.state["level"], model.state["streak"]), ([False, True], 0.75, 2)
        )
        model.state["streak"].fill(0)
        self.assertFalse(model.run(None, {"frame": [1, -1]})[0])

    def test_weights_are_rounded_only_when_asked(self):
        weights = np.random.default_rng(0).normal(size=(64, 48)).astype(np.float32)
        model = parse("g (float[64,64] x) => (float[64,48] y) { y = MatMul(x, w) }")
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
        for form, error in {None: 0, "f16": 2e-4, "int8": 5e-3, "int4": 8e-2}.items():
            (got,) = sylvite.compile(model, weights=form).run(None, {"x": np.eye(64, dtype="f4")})
            distance = np.linalg.norm(got - weights) / np.linalg.norm(weights)
            self.assertAlmostEqual(distance, error, delta=error / 4)

    def test_strings(self):
        graph = "g (string[n] a, string[n] b) => (string[n] y) { y = StringConcat(a, b) }"
        model = sylvite.compile(parse(graph), dims={"b.width": 4})
        (got,) = model.run(None, {"a": np.array(["", "é"]), "b": ["long", b"x"]})
        self.assertEqual(got.tolist(), ["long", "éx"])
        self.assertEqual(model.run(None, {"a": [], "b": []})[0].shape, (0,))
        for b, words in [("longer", "6 bytes, but its width is at most 4"), (1, "hold strings")]:
            with self.assertRaisesRegex(sylvite.RunError, words):
                model.run(None, {"a": [""], "b": [b]})

    def test_a_map(self):
        graph = """g (map(string, float) x) => (float[1,3] y) {
            y = ai.onnx.ml.DictVectorizer<string_vocabulary=["a", "b", "c"]>(x) }"""
        model = sylvite.compile(parse(graph))
        self.assertEqual(model.get_inputs()[0].type, "map(string,tensor(float))")
        self.assertEqual(model.run(None, {"x": {"c": 3, "a": 0.5}})[0].tolist(), [[0.5, 0, 3]])
        self.assertEqual(model.run(None, {"x": {}})[0].tolist(), [[0, 0, 0]])

    def test_optionals_and_sequences(self):
        graph = """g (optional(float[n]) a, optional(seq(float[])) b, float[n] c)
            => (optional(float[n]) x, optional(seq(float[])) y)
            { x = Identity(a) y = Identity(b) }"""
        model = sylvite.compile(parse(graph))
        self.assertEqual(model.run(None, {"b": None, "c": [1, 2]}), [None, None])
        y, x = model.run(["y", "x"], {"a": [3, 4], "b": [[[1], [2]], 5, []], "c": [1, 2]})
        self.assertEqual((x.tolist(), [t.tolist() for t in y]), ([3, 4], [[[1], [2]], 5, []]))

    def test_takes_a_constant_by_its_name_from_numpys_archive(self):
        graph = parse("g (int64[2] x) => (int64[2] y) { y = Neg(x) }")
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            options = [f"--fix=x={file.name}"]
            np.savez_compressed(file.name, w=[0, 0], x=[1, 2])
            model = sylvite.compile(graph, options=options)
            self.assertEqual(model.run(None, {})[0].tolist(), [-1, -2])
            np.savez(file.name, v=[0, 0], w=[0, 0])
            with self.assertRaisesRegex(
                sylvite.CompileError, 'it has no array "x", only: "v", "w"'
            ):
                sylvite.compile(graph, options=options)

    def test_refuses_values_of_the_wrong_kind(self):
        graph = """g (string[1] text, seq(float[]) items, map(int64, float) table) => (a, b, c) {
            a = Identity(text) b = SequenceLength(items) c = ai.onnx.ml.CastMap(table) }"""
        model = sylvite.compile(parse(graph))
        for change, words in [
            ({"text": ["a\0b"]}, "must hold strings, with no zero bytes in them"),
            ({"items": 1.0}, "must be a list of arrays"),
            ({"items": [np.ones([1] * 17, np.float32)]}, "has a tensor of more than 16 axes"),
            ({"table": [1.0]}, "must be a dict"),
        ]:
            with self.assertRaisesRegex(sylvite.RunError, words):
                model.run(None, {"text": ["a"], "items": [], "table": {}} | change)

    def test_says_why_it_cannot_compile_or_start(self):
        graph = parse("g (float[1] x) => (float[1] y) { y = Neg(x) }")
        with self.assertRaisesRegex(sylvite.CompileError, "threads must be at least 1"):
            sylvite.compile(graph, threads=0)
        with self.assertRaisesRegex(OSError, "cannot start 2147483648 threads"):
            sylvite.compile(graph, threads=2**31)
        with (
            mock.patch("sylvite._compiler.COMPILER", "/bin/false"),
            self.assertRaisesRegex(sylvite.CompileError, "the compiler ended with status 1"),
        ):
            sylvite.compile(graph)

    def test_the_seed_decides_random_numbers(self):
        model = sylvite.compile(parse("g () => (float[4] y) { y = RandomUniform<shape=[4]>() }"))
        first, second, third = (model.run(None, {}, seed=seed)[0].tolist() for seed in (1, 2, 1))
        self.assertEqual(first, third)
        self.assertNotEqual(first, second)

    def test_each_call_goes_on_with_the_stream(self):
        for attributes in "shape=[4]", "shape=[4], seed=7.0":
            graph = parse(f"g () => (float[4] y) {{ y = RandomUniform<{attributes}>() }}")
            models = sylvite.compile(graph), sylvite.compile(graph)
            first, second = ([m.run(None, {})[0].tobytes() for _ in range(3)] for m in models)
            self.assertEqual(len(set(first)), 3)
            self.assertEqual(first, second)
            self.assertEqual(models[0].run(None, {}, seed=0)[0].tobytes(), first[0])
        self.assertEqual(first[0], np.float32(np.random.RandomState(7).random(4)).tobytes())

    def test_axes_that_only_share_a_name_may_differ(self):
        inputs = "g (float[n,1] a, float[n,1] b)"
        feed = {"a": np.float32([[2], [3]]), "b": np.float32([[1], [2], [3]])}
        pairs = sylvite.compile(parse(inputs + "=> (float[n,n] y) { y = Gemm<transB=1>(a, b) }"))
        self.assertEqual(pairs.run(None, feed)[0].tolist(), [[2, 4, 6], [3, 6, 9]])
        sums = sylvite.compile(parse(inputs + "=> (float[n,1] y) { y = Add(a, b) }"))
        with self.assertRaisesRegex(sylvite.RunError, "n is already 2"):
            sums.run(None, feed)

    def test_a_call_releases_the_gil(self):
        model = sylvite.compile(
            parse("""g (int64 n, float a) => (float y) {
            y = Loop(n, "", a) <body = b (int64 i, bool go, float x) => (bool on, float z) {
                on = Identity(go) z = Cos(x) }> }""")
        )
        model.run(None, {"n": 1, "a": 0})
        # Now the thread keeps the GIL until it lets go itself, and only then can `start` return.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        done = []
        feed = {"n": np.array(10_000_000), "a": np.array(0, np.float32)}
        thread = threading.Thread(target=lambda: done.append(model.run(None, feed)))
        thread.start()
        turns = 0
        while not done:
            turns += 1
            time.sleep(0.001)
        self.assertGreater(turns, 2)
