#pragma once

// Small models for tests, in ONNX's text syntax.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tensor.h"

namespace sylvite {

// `graph` is as in "g (float[2] x) => (float[2] y) { y = Relu(x) }". Gives the file's bytes. The
// model also imports the domains com.example, com.microsoft and com.microsoft.nchwc, and ai.onnx.ml
// at `opset` or at most 5.
std::string SerializeModel(const std::string& graph, int opset = 17);

// Saves it as model.onnx in a new folder, and gives the file's path.
std::filesystem::path SaveModel(const std::string& graph, int opset = 17);

// `count` lines of `link`, in which @ is the line's own number and # the next.
std::string Chain(std::string_view link, int count);

// A tensor written as in "float[2] {1, 2}".
Tensor ParseTensor(const std::string& text);

struct Graph;
// As Evaluate, with strings in place of their ports' text.
std::vector<Tensor> EvaluateWithStrings(const Graph& graph, std::vector<Tensor> inputs);

// Evaluates one node, as in "y = Gemm<transA=1>(a, b)", on `inputs` called a, b, c and so on. It
// does so three times: with static inputs, with constants, and with the first input's extents
// dynamic. Throws InternalError unless all three agree.
std::vector<Tensor> EvaluateNode(const std::string& node, int opset,
                                 const std::vector<std::string>& inputs);

// The fault that this node has when its inputs are constants, without the file's and node's names.
// Empty if it has none.
std::string FaultOfNode(const std::string& node, int opset, const std::vector<std::string>& inputs);

}  // namespace sylvite
