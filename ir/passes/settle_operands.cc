#include "ir/passes/settle_operands.h"

#include <unordered_set>

#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

using Nodes = std::unordered_set<const Node*>;

// So many trips repay a copy that only brings the rows together.
constexpr int64_t kManyTrips = 8;

// Adds the Transposes outside a loop that scatter a right operand within it.
void FindOuterTransposes(const Loop& loop, const Region& body, Nodes& found) {
  Nodes inside;
  ForEachNode(body, [&](const Node& node) {
    inside.insert(&node);
    // A sum in lanes wants its operand just as it lies.
    if (node.As<MatMul>() == nullptr || node.As<MatMul>()->in_lanes) return;
    const Value* right = node.inputs[1];
    while (right->From<Slice>() != nullptr) right = right->operand();
    const auto* transpose = right->From<Transpose>();
    if (transpose == nullptr || inside.contains(right->producer)) return;
    if (transpose->order.back() != right->rank() - 1 ||
        loop.max_trips.constant().value_or(0) >= kManyTrips) {
      found.insert(right->producer);
    }
  });
}

// How many times the node reads each element of operand 0, in vectors along its last axis.
int64_t ReadsOfImage(const Node& node) {
  const auto* gather = node.As<Gather>();
  const bool has_window =
      node.As<Window>() != nullptr || IsDepthwise(node) || HasNarrowGroups(node);
  if (!has_window && (gather == nullptr || gather->axis + 1 == node.output()->rank())) return 0;
  const Dim reads = node.output()->type.count() * (has_window ? Product(TapsOf(node)) : 1);
  return TypicalValue(reads) /
         std::max<int64_t>(TypicalValue(Unbroadcast(node.inputs[0])->type.count()), 1);
}

// Adds the Transpose that would make the node load its image lane by lane, again and again.
void FindScatteredImage(const Node& node, Nodes& found) {
  if (ReadsOfImage(node) < 2 || TypicalValue(node.inputs[0]->shape().back()) < 4) return;
  const Value* image = node.inputs[0];
  while (IsViewed(image) && image->From<Transpose>() == nullptr) image = image->operand();
  const auto* transpose = image->From<Transpose>();
  if (transpose != nullptr && transpose->order.back() != image->rank() - 1)
    found.insert(image->producer);
}

}  // namespace

Graph SettleOperands(const Graph& graph, bool with_images) {
  Nodes transposes;
  ForEachNode(graph.body, [&](const Node& node) {
    if (const auto* loop = node.As<Loop>()) FindOuterTransposes(*loop, node.regions[0], transposes);
    if (with_images) FindScatteredImage(node, transposes);
  });
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (transposes.contains(&node)) {
      const Value* view = builder.Emit(node.op, inputs);
      outputs = builder.EmitAll(Insert{Shape(view->rank(), 0)},
                                {builder.Emit(Uninitialized{view->type}, {}), view});
    }
    return outputs;
  });
}

}  // namespace sylvite
