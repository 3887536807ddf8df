#include "ir/passes/settle_operands.h"

#include <unordered_set>

#include "ir/rewrite.h"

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

}  // namespace

Graph SettleOperands(const Graph& graph) {
  Nodes transposes;
  ForEachNode(graph.body, [&](const Node& node) {
    if (const auto* loop = node.As<Loop>()) FindOuterTransposes(*loop, node.regions[0], transposes);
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
