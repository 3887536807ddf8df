#include "ir/passes/skip_zero_points.h"

#include <algorithm>
#include <optional>

#include "ir/fold.h"
#include "ir/passes/patterns.h"
#include "ir/passes/quantizing.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

// Where `centered` only widens quantised bytes and takes their zero point off, this gives the bits
// that they were rounded in.
const Value* BeforeZeroPoint(const Value* centered) {
  if (!Is(centered, Fn::kSub) || centered->dtype() != DType::kI32 ||
      centered->operand()->From<Cast>() == nullptr)
    return nullptr;
  const std::optional<Quantizing> form = MatchQuantizing(centered->operand()->operand());
  const std::optional<Tensor> zero = KnownSplat(centered->operand(1));
  return form && zero && zero->IntAt(0) == form->zero ? form->bits : nullptr;
}

}  // namespace

Graph SkipZeroPoints(const Graph& graph) {
  Users users = FindUsers(graph.body);
  // Where the bytes are read as they are too, they are the cheapest form to keep.
  auto is_sole_reader = [&](const Value* centered) {
    const Value* wide = centered->operand();
    return users[wide].size() == 1 && users[wide->operand()].size() == 1;
  };
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    // What reads them as floats can take them from the bytes, in half the memory.
    const auto wants_floats = [](const Node* user) {
      return user != nullptr && user->op == Op(Cast{DType::kF32});
    };
    const bool applies =
        node.outputs.size() == 1 && !std::ranges::all_of(users[node.output()], wants_floats) &&
        node.op == Op(Cast{DType::kI16}) && BeforeZeroPoint(node.inputs[0]) != nullptr &&
        is_sole_reader(node.inputs[0]);
    const Value* bits = applies ? BeforeZeroPoint(inputs[0]) : nullptr;
    return bits != nullptr ? std::optional(builder.EmitAll(node.op, {bits})) : std::nullopt;
  });
}

}  // namespace sylvite
