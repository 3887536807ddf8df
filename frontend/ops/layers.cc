#include "frontend/ops/layers.h"

#include <algorithm>
#include <cmath>

#include "frontend/file/element_type.h"
#include "frontend/ops/indices.h"
#include "ir/math.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {

std::string ReadOneOf(NodeContext& node, const std::string& name,
                      std::initializer_list<std::string_view> choices) {
  std::string given = node.Find<std::string>(name).value_or(std::string(*choices.begin()));
  if (std::ranges::count(choices, given) != 0) return given;
  throw UserError("{} is {}, but must be one of: {}", name, Quote(given), CommaList(choices));
}

int64_t ReadCount(NodeContext& node, const std::string& name) {
  const std::optional<int64_t> count = node.Find<int64_t>(name);
  if (!count) throw UserError("it needs the attribute {}", name);
  if (*count < 1 || *count > kMaxDim) {
    throw UserError("{} is {}, which is outside 1..{}", name, *count, kMaxDim);
  }
  return *count;
}

DType ReadPrecision(NodeContext& node, const std::string& name) {
  const std::optional<int64_t> code = node.Find<int64_t>(name);
  const DType asked = code ? FromOnnxType(*code) : DType::kF32;
  if (!IsFloat(asked)) throw UserError("{} is {}, but must be a float", name, ToString(asked));
  return asked == DType::kF64 ? asked : node.input(0)->dtype();
}

DType Widen(NodeContext& node, size_t index) {
  const DType stored = node.input(index)->dtype();
  for (const Value*& input : node.inputs()) {
    if (input != nullptr && IsStorageOnly(input->dtype())) {
      input = Convert(node.builder(), input, DType::kF32);
    }
  }
  return stored;
}

void RequireExactRank(const Value* value, int rank, std::string_view what) {
  if (value->rank() != rank) {
    throw UserError("{} has the shape {}, but needs a rank of {}", what, ToString(value->shape()),
                    rank);
  }
}

const Value* WithShape(Builder& b, const Value* value, const Shape& shape, std::string_view what) {
  if (value == nullptr) throw UserError("{} is missing", what);
  return b.Conform(value, shape,
                   std::format("{} has the shape {}, but needs {}", what, ToString(value->shape()),
                               ToString(shape)));
}

Dim DivideEvenly(Builder& b, const Dim& extent, const Dim& parts, std::string_view what) {
  Dim share = ExactDiv(extent, parts).value_or(FloorDiv(extent, parts));
  b.RequireEqual(share * parts, extent,
                 std::format("{} is {}, which is not a multiple of {}", what, ToString(extent),
                             ToString(parts)));
  return share;
}

Formula Counting(Builder& b, const Dim& count, int axis, int rank) {
  return Positions(b, count, axis, rank).To(DType::kI32);
}

Formula FloorOf(Formula x) { return {x.builder(), Floor(x.builder(), x.value())}; }
Formula CeilOf(Formula x) { return {x.builder(), Ceil(x.builder(), x.value())}; }
Formula SquareRoot(Formula x) { return Apply(Fn::kSqrt, {x}); }

const Value* SoftmaxAlong(Builder& b, const Value* x, int axis, bool zeros_if_all_masked,
                          const Value* sink) {
  Formula top(b, b.Emit(Reduce{Fn::kMax, axis}, {x}));
  if (sink != nullptr) top = Apply(Fn::kMax, {top, Formula(b, sink)});
  if (zeros_if_all_masked) top = Select(Equal(top, -HUGE_VAL), 0, top);
  auto power = [&](const Value* each) {
    return Formula(b, Exp(b, (Formula(b, each) - top).value()));
  };
  const Formula powers = power(x);
  Formula sum(b, b.Emit(Reduce{Fn::kAdd, axis}, {powers.value()}));
  if (sink != nullptr) sum = sum + power(sink);
  if (zeros_if_all_masked) sum = Select(Equal(sum, 0), 1, sum);
  return (powers * (1.0 / sum)).value();
}

}  // namespace sylvite
