"""`sylvite check`."""

import os

import numpy as np
import onnx

from shared_test import EXAMPLES, FolderTest, parse

# The two engines draw different random numbers.
DEPARTS = """g (float[n,4] x) => (float[n,4] y, float[n,4] z) {
    [first] a = Relu(x)
    [noise] b = RandomNormalLike(a)
    [last] y = Add(a, b)
    z = Neg(a)
}"""


class CheckTest(FolderTest):
    def test_a_model_that_agrees_becomes_a_case(self):
        model = EXAMPLES / "digits/model.onnx"
        printed = self.sylvite("check", model, "--target=host", "--target=aarch64", "-o", "case")
        for words in "seeded", "times as fast", "M work", "workspace", "2 passed, 0 failed":
            self.assertIn(words, printed)
        self.assertIn("1 passed", self.sylvite("test", "case"))

    def test_the_first_node_to_depart_is_named_here_and_in_the_case(self):
        self.save(DEPARTS)
        cause = 'the first node to depart is node "noise"'
        printed = self.sylvite("check", "m.onnx", "-o", "case", status=1)
        self.assertIn(cause, printed)
        self.assertIn("z: f32[1,4], error at most 0 ", printed)
        self.assertIn(cause, self.sylvite("test", "case", status=1))
        self.sylvite("check", "m.onnx", "--outputs=z[:,-1:]", "-o", "case")
        self.sylvite("test", "case", "--outputs=z[:,-1:]")
        self.sylvite("check", "m.onnx", "--tolerance=100")

    def test_given_fixed_and_camera_inputs_reach_both_engines(self):
        self.save("""g (float[1,3,4,4] x, float k, float[4] v) => (float[1,3,4,4] y) {
            a = Mul(x, k)  y = Add(a, v) }""")
        np.save(self.folder / "v.npy", np.float32([1, 2, 3, 4]))
        np.save(self.folder / "x.npy", np.full((6, 8), 235, np.uint8))
        options = "--camera=x=nv12", "--fix=k=100"
        inputs = "--input=x=x.npy", "--input=v=v.npy"
        self.assertIn("up to 104,", self.sylvite("check", "m.onnx", *options, *inputs, "-o", "c"))
        self.sylvite("test", "c", *options)

    def test_scores_by_label_and_external_data(self):
        model = parse("""g (float[n,2] x) => (seq(map(int64,float)) y) {
            a = Add(x, w)  y = ai.onnx.ml.ZipMap<classlabels_int64s = [7, 3]>(a) }""")
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([1, 2]), "w"))
        onnx.save(model, self.folder / "m.onnx", save_as_external_data=True, size_threshold=0)
        self.sylvite("check", "m.onnx", "-o", "case")
        self.sylvite("test", "case")

    def test_the_users_own_files_are_kept(self):
        self.save(DEPARTS)
        own = self.save("g (float x) => (float y) { y = Neg(x) }", "model.onnx")
        before = own.read_bytes()
        for _ in range(2):
            self.assertIn("give -o another", self.sylvite("check", "m.onnx", "-o", ".", status=1))
            self.sylvite("check", "model.onnx", "-o", ".")
        self.assertEqual(own.read_bytes(), before)
        (added := self.folder / "test_data_set_0/inner_logits.pb").touch()
        self.sylvite("check", "model.onnx", "-o", ".")
        self.assertTrue(added.exists())

    def test_it_says_what_to_install(self):
        self.save(DEPARTS)
        (self.folder / "onnxruntime.py").write_text("raise ImportError('not here')")
        hidden = os.environ | {"PYTHONPATH": f"{self.folder}:{os.environ['PYTHONPATH']}"}
        printed = self.sylvite("check", "m.onnx", env=hidden, status=1)
        self.assertIn("pip install onnxruntime", printed)
