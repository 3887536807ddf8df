// Operators that prepare numeric features.

#include <algorithm>
#include <cmath>

#include "frontend/ops/indices.h"
#include "frontend/ops/ml/attributes.h"
#include "frontend/ops/ml/importers.h"
#include "frontend/ops/ml/scores.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/text/strings.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// From a list that has one value for all features, or one for each.
Formula PerFeature(const Value* x, Formula list, std::string_view name) {
  Builder& b = list.builder();
  const Dim& count = list.value()->shape()[0];
  if (count == 1) return {b, b.Emit(Reshape{}, {list.value()})};
  RequireRank(x, 1, "its input");
  b.RequireEqual(x->shape().back(), count,
                 std::format("{} has {} elements, but its input has {} features", name,
                             ToString(count), ToString(x->shape().back())));
  return list;
}

}  // namespace

Values ImportArrayFeatureExtractor(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireRank(x, 1, "its input");
  if (x->rank() == 1) x = AsSamples(b, x);
  const Value* indices = b.Emit(Reshape{{node.input(1)->type.count()}}, {node.input(1)});
  RequireIndices(b, indices, x->shape().back());
  return node.SetOutputs({WithTableOf(node.values()[0], Take(b, x, x->rank() - 1, indices))});
}

Values ImportBinarizer(NodeContext& node) {
  const Formula x(node.builder(), node.input(0));
  const double threshold = node.Get<float>("threshold");
  return {(threshold < (IsFloat(x.dtype()) ? x : x.To(DType::kF64))).To(x.dtype()).value()};
}

Values ImportFeatureVectorizer(NodeContext& node) {
  Builder& b = node.builder();
  const Ints widths = IntsOf(node, "inputdimensions");
  RequireLength("inputdimensions", widths.size(), std::ssize(node.inputs()));
  Values parts;
  for (const Value* x : node.inputs()) {
    const int64_t width = widths[parts.size()];
    if (width < 0 || width > kMaxDim) throw UserError("inputdimensions holds {}", width);
    const int leading = x->rank() < 2 ? 0 : 1;
    const Dim rows = Product(Subshape(x->shape(), 0, leading));
    const Dim given = Product(Subshape(x->shape(), leading, x->rank()));
    const Dim kept = Min(given, width);
    x = Prefix(b, b.Emit(Reshape{{rows, given}}, {Convert(b, x, DType::kF32)}), kept, 1);
    x = b.Emit(Pad{{0, 0}, {0, width - kept}}, {x, b.Scalar(DType::kF32, 0)});
    parts.push_back(b.Conform(x, {parts.empty() ? rows : parts[0]->shape()[0], width},
                              "its inputs differ in their numbers of rows"));
  }
  return {b.Emit(Concat{1}, parts)};
}

Values ImportImputer(NodeContext& node) {
  Builder& b = node.builder();
  const Formula x(b, node.input(0));
  const Tensor values = OneListOf(node, {"imputed_value_floats", "imputed_value_int64s"});
  if (IsFloat(values.dtype()) != IsFloat(x.dtype())) {
    throw UserError("its input is {}, but its imputed values are {}", ToString(x.dtype()),
                    ToString(values.dtype()));
  }
  const double real = node.Get<float>("replaced_value_float");
  const auto integer = node.Get<int64_t>("replaced_value_int64");
  const Formula is_missing = !IsFloat(x.dtype()) ? Equal(x.To(DType::kI64), integer)
                             : std::isnan(real)  ? Formula(b, IsNaN(b, x.value()))
                                                 : Equal(x, real);
  const Formula list = Formula(b, b.Literal(values)).To(x.dtype());
  return {Select(is_missing, PerFeature(x.value(), list, "the list of values"), x).value()};
}

Values ImportNormalizer(NodeContext& node) {
  Builder& b = node.builder();
  RequireRank(node.input(0), 1, "its input");
  const Formula x(b, Convert(b, node.input(0), DType::kF32));
  enum : uint8_t { kMax, kL1, kL2 };
  const int norm = ChoiceOf(node, "norm", {"MAX", "L1", "L2"});
  const Formula divisor = norm == kMax  ? OverLastAxis(Fn::kMax, x)
                          : norm == kL1 ? OverLastAxis(Fn::kAdd, Magnitude(x))
                                        : Apply(Fn::kSqrt, {OverLastAxis(Fn::kAdd, x * x)});
  return {(x / Select(Equal(divisor, 0.0), 1.0, divisor)).value()};
}

Values ImportScaler(NodeContext& node) {
  Builder& b = node.builder();
  const DType working = node.input(0)->dtype() == DType::kF64 ? DType::kF64 : DType::kF32;
  const Formula x(b, Convert(b, node.input(0), working));
  auto read = [&](const std::string& name, double otherwise) {
    const std::vector<double> list = FloatsOf(node, name);
    return list.empty() ? x.Number(otherwise)
                        : PerFeature(x.value(), Numbers(b, working, list), name);
  };
  const Formula centered = x - read("offset", 0);
  return {(centered * read("scale", 1)).To(DType::kF32).value()};
}

}  // namespace sylvite
