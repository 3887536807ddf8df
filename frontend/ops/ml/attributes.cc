#include "frontend/ops/ml/attributes.h"

#include <algorithm>

#include "frontend/file/string_tensor.h"
#include "frontend/ops/layers.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

Tensor ListOf(NodeContext& node, const std::string& name) {
  if (name.ends_with("_tensor")) {
    const Tensor tensor = node.Find<Tensor>(name).value_or(Tensor());
    return tensor.Reshaped({tensor.count()});
  }
  if (name.find("string") != std::string::npos) {
    return MakeStrings(
        node.Find<std::vector<std::string>>(name).value_or(std::vector<std::string>()));
  }
  if (name.ends_with("_floats")) {
    const std::vector<double> floats = FloatsOf(node, name);
    return Tensor::FromDoubles(DType::kF32, {std::ssize(floats)}, floats);
  }
  const Ints integers = IntsOf(node, name);
  return Tensor::FromInts(DType::kI64, {std::ssize(integers)}, integers);
}

}  // namespace

Ints IntsOf(NodeContext& node, const std::string& name) {
  return node.Find<Ints>(name).value_or(Ints());
}

std::vector<double> DoublesOf(const Tensor& tensor) {
  if (tensor.dtype() == DType::kString) throw UserError("it has strings in place of numbers");
  std::vector<double> values(tensor.count());
  for (int64_t i = 0; i < tensor.count(); ++i) values[i] = tensor.DoubleAt(i);
  return values;
}

std::vector<double> FloatsOf(NodeContext& node, const std::string& name) {
  const auto floats = node.Find<std::vector<float>>(name).value_or(std::vector<float>());
  const auto tensor = node.Find<Tensor>(name + "_as_tensor");
  if (!tensor || tensor->count() == 0) return {floats.begin(), floats.end()};
  if (!floats.empty()) throw UserError("it has both {0} and {0}_as_tensor", name);
  return DoublesOf(*tensor);
}

Tensor OneListOf(NodeContext& node, std::initializer_list<std::string> names) {
  std::vector<Tensor> given;
  for (const std::string& name : names) {
    if (Tensor list = ListOf(node, name); list.count() > 0) given.push_back(std::move(list));
  }
  if (given.size() != 1) throw UserError("it needs exactly one of: {}", CommaList(names));
  return given[0];
}

int ChoiceOf(NodeContext& node, const std::string& name,
             std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, ReadOneOf(node, name, choices));
  return static_cast<int>(found - choices.begin());
}

void RequireLength(std::string_view name, size_t length, int64_t needed) {
  if (static_cast<int64_t>(length) != needed) {
    throw UserError("{} has {} elements, but needs {}", name, length, needed);
  }
}

Formula Numbers(Builder& b, DType dtype, const std::vector<double>& values) {
  return {b, b.Literal(Tensor::FromDoubles(dtype, {std::ssize(values)}, values))};
}

const Value* AsSamples(Builder& b, const Value* x) {
  if (x->rank() != 1 && x->rank() != 2) {
    throw UserError("its input must have the shape [N,C] or [C], not {}", ToString(x->shape()));
  }
  return x->rank() == 2 ? x : b.Emit(Reshape{{1, x->shape()[0]}}, {x});
}

}  // namespace sylvite
