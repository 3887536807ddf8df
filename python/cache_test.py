"""State that grows, as chat models keep their caches."""

import itertools
import unittest

import numpy as np
import onnx.parser
import onnxruntime

import sylvite

STATE = {"past.*": "present.*"}
CALLS = (5, 1, 1, 20, 1)  # The new tokens of each.

# Four heads of 16 share the two of the cache.
GROUP_QUERY = """
    g (float[batch,n,64] q, float[batch,n,32] k, float[batch,n,32] v, int32[batch] last,
       int32 total, float[batch,2,past,size] "past.k", float[batch,2,past,size] "past.v")
        => (float[batch,n,64] y, float[batch,2,all,size] "present.k",
            float[batch,2,all,size] "present.v") {
      y, "present.k", "present.v" = com.microsoft.GroupQueryAttention
          <num_heads = 4, kv_num_heads = 2>(q, k, v, "past.k", "past.v", last, total)
    }"""
STANDARD = """
    g (float[batch,n,64] q, float[batch,n,32] k, float[batch,n,32] v,
       float[batch,2,past,16] "past.k", float[batch,2,past,16] "past.v")
        => (float[batch,n,64] y, float[batch,2,all,16] "present.k",
            float[batch,2,all,16] "present.v") {
      y, "present.k", "present.v" =
          Attention<q_num_heads = 4, kv_num_heads = 2>(q, k, v, "", "past.k", "past.v")
    }"""


def parse(graph):
    opsets = '<ir_version: 10, opset_import: ["": 23, "com.microsoft": 1]>'
    return onnx.parser.parse_model(opsets + graph)


def feed_for(model, start, count):
    random = np.random.default_rng([start, count])
    feed = {
        "q": random.normal(size=(1, count, 64)).astype(np.float32),
        "k": random.normal(size=(1, count, 32)).astype(np.float32),
        "v": random.normal(size=(1, count, 32)).astype(np.float32),
        "last": np.array([start + count - 1], np.int32),
        "total": np.array(start + count, np.int32),
    }
    return {port.name: feed[port.name] for port in model.get_inputs() if port.name in feed}


def expected_calls(graph):
    """Yields the start and the count of each call, with ONNX Runtime's outputs."""
    session = onnxruntime.InferenceSession(parse(graph).SerializeToString())
    keys = values = np.zeros((1, 2, 0, 16), np.float32)
    for start, count in zip(itertools.accumulate(CALLS, initial=0), CALLS, strict=False):
        feed = feed_for(session, start, count) | {"past.k": keys, "past.v": values}
        y, keys, values = session.run(None, feed)
        yield start, count, y, keys


class CacheTest(unittest.TestCase):
    def expect_agreement(self, model, graph):
        for start, count, want, keys in expected_calls(graph):
            (got,) = model.run(None, feed_for(model, start, count))
            np.testing.assert_allclose(got, want, atol=1e-5)
            np.testing.assert_array_equal(model.state["past.k"][:, :, : start + count], keys)

    def test_a_cache_grows_and_starts_again(self):
        for graph in GROUP_QUERY, STANDARD:
            model = sylvite.compile(parse(graph), state=STATE, dims={"past": (0, 40)})
            self.assertEqual(model.state["past.k"].shape, (1, 2, 40, 16))
            for _ in range(2):
                self.expect_agreement(model, graph)
                self.assertEqual(model.state["past"], sum(CALLS))
                model.reset()

    def test_a_cache_of_fixed_size_is_written_over(self):
        model = sylvite.compile(parse(GROUP_QUERY), state=STATE, dims={"batch": 1, "past": 40})
        self.expect_agreement(model, GROUP_QUERY)
        with self.assertRaises(sylvite.RunError) as raised:
            model.run(None, feed_for(model, 28, 13))
        self.assertEqual(raised.exception.status, "over bound")

    def test_tokens_are_taken_back_and_a_full_cache_changes_nothing(self):
        model = sylvite.compile(parse(GROUP_QUERY), state=STATE, dims={"past": (0, 8)})
        model.run(None, feed_for(model, 0, 5))
        (first,) = model.run(None, feed_for(model, 5, 1))
        model.state["past"][...] = 5
        model.run(None, feed_for(model, 5, 3))
        full = model.state["past.v"].copy()
        with self.assertRaises(sylvite.RunError) as raised:
            model.run(None, feed_for(model, 8, 1))
        self.assertEqual((raised.exception.status, model.state["past"]), ("over bound", 8))
        np.testing.assert_array_equal(model.state["past.v"], full)
        model.state["past"][...] = 5
        np.testing.assert_array_equal(model.run(None, feed_for(model, 5, 1))[0], first)

    def test_lengths_that_disagree_with_the_cache_are_refused(self):
        model = sylvite.compile(parse(GROUP_QUERY), state=STATE, dims={"past": (0, 8)})
        model.run(None, feed_for(model, 0, 5))
        with self.assertRaisesRegex(sylvite.RunError, "must count the state's entries"):
            model.run(None, feed_for(model, 2, 1))
