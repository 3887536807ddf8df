#include "frontend/ops/nn/importers.h"

#include <format>

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/named_activations.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"

namespace sylvite {

Importer WithAlphaAndBeta(std::string_view activation) {
  return [activation](NodeContext& node) {
    return ImportActivation(node, activation, {node.Get<float>("alpha"), node.Get<float>("beta")});
  };
}

Values ImportCrop(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireExactRank(x, 4, "the input");
  const Ints border = ReadBoundedInts(node, "border", 4, 0);  // Left, top, right and bottom.
  const bool has_size = node.Find<Ints>("scale").has_value();
  const Ints size = ReadBoundedInts(node, "scale", 2, 0);  // Height and width.
  for (const int side : {0, 1}) {
    const Dim rest = x->shape()[2 + side] - border[1 - side];
    const Dim kept = has_size ? size[side] : rest - border[3 - side];
    const std::string message = std::format("it crops more than axis {} holds", 2 + side);
    b.RequireAtMost(0, kept, message);
    b.RequireAtMost(kept, rest, message);
    x = Narrow(b, x, 2 + side, border[1 - side], Max(kept, 0));
  }
  return {x};
}

Values ImportImageScaler(NodeContext& node) {
  Builder& b = node.builder();
  RequireExactRank(node.input(0), 4, "the input");
  const Formula scaled(b, ImportScale(node)[0]);
  const auto listed = node.Find<std::vector<float>>("bias");
  if (!listed) return {scaled.value()};
  const Value* bias = b.Literal(
      Tensor::FromDoubles(scaled.dtype(), {std::ssize(*listed)}, {listed->begin(), listed->end()}));
  bias = WithShape(b, bias, {node.input(0)->shape()[1]}, "bias");
  return {(scaled + Formula(b, AlongAxis(b, bias, 1, 4))).value()};
}

Values ImportScale(NodeContext& node) {
  return {(Formula(node.builder(), node.input(0)) * double{node.Get<float>("scale")}).value()};
}

}  // namespace sylvite
