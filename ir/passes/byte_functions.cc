#include "ir/passes/byte_functions.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/evaluate.h"
#include "ir/fold.h"

namespace sylvite {
namespace {

// The largest math function fits.
constexpr size_t kMostNodes = 400;
constexpr int64_t kBytes = 256;

}  // namespace

const Value* ElementFunction::Apply(Builder& b, const Value* other) const {
  std::unordered_map<const Value*, const Value*> copies = {{source, other}};
  for (const Node* node : nodes) {
    Values inputs;
    for (const Value* input : node->inputs) {
      inputs.push_back(copies.contains(input)
                           ? copies.at(input)
                           : b.BroadcastTo(b.Literal(KnownSplat(input).value()), other->shape()));
    }
    copies[node->output()] = b.Emit(node->op, inputs);
  }
  return copies.at(nodes.back()->output());
}

Tensor ElementFunction::Table() const {
  Tensor bytes(source->dtype(), {kBytes});
  std::iota(bytes.mutable_data<uint8_t>(), bytes.mutable_data<uint8_t>() + kBytes, 0);
  std::unordered_map<const Value*, Tensor> tables = {{source, bytes}};
  for (const Node* node : nodes) {
    std::vector<Tensor> inputs;
    for (const Value* input : node->inputs) {
      inputs.push_back(tables.contains(input)
                           ? tables.at(input)
                           : KnownSplat(input).value().Strided({kBytes}, {0}, 0));
    }
    tables.emplace(node->output(), EvaluateOp(node->op, inputs));
  }
  return tables.at(nodes.back()->output());
}

std::optional<ElementFunction> TraceFunction(const Value* result,
                                             const std::function<bool(const Value*)>& is_source) {
  ElementFunction function = {nullptr, {}};
  std::unordered_set<const Value*> seen;
  const auto visit = [&](const Value* value, const auto& self) -> bool {
    if (KnownSplat(value) || !seen.insert(value).second) return true;
    const Node* node = value->producer;
    if (node == nullptr || !IsElementwise(node->op) || (value != result && is_source(value)))
      return std::exchange(function.source, value) == nullptr;
    const auto visit_input = [&](const Value* input) { return self(input, self); };
    if (seen.size() > kMostNodes || !std::ranges::all_of(node->inputs, visit_input)) return false;
    function.nodes.push_back(node);
    return true;
  };
  const bool is_found = visit(result, visit) && function.source != nullptr;
  return is_found && !function.nodes.empty() ? std::optional(function) : std::nullopt;
}

}  // namespace sylvite
