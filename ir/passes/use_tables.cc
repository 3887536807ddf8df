#include "ir/passes/use_tables.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/fold.h"
#include "ir/passes/byte_functions.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

using ValueSet = std::unordered_set<const Value*>;

// The bytes at which a function must start or end. Those between two such are mere steps.
ValueSet FindEnds(const Graph& graph) {
  // For each value that is a function of bytes, the earliest of those.
  std::unordered_map<const Value*, const Value*> roots;
  const auto root_of = [&](const Value* value) -> const Value* {
    const auto found = roots.find(value);
    return found != roots.end() ? found->second : IsByte(value) ? value : nullptr;
  };
  std::vector<const Value*> derived;
  ValueSet ends;
  ForEachNode(graph.body, [&](const Node& node) {
    if (!IsElementwise(node.op)) return;
    ValueSet sources;
    for (const Value* input : node.inputs) {
      if (!KnownSplat(input)) sources.insert(root_of(input));
    }
    if (sources.size() != 1 || *sources.begin() == nullptr) return;
    ends.insert(roots[node.output()] = *sources.begin());
    derived.push_back(node.output());
  });

  const Users users = FindUsers(graph.body);
  ValueSet wanted;  // By more than further steps.
  for (const Value* value : derived | std::views::reverse) {
    const bool is_wanted = std::ranges::any_of(users.at(value), [&](const Node* user) {
      return user == nullptr || !IsElementwise(user->op) || !roots.contains(user->output()) ||
             wanted.contains(user->output());
    });
    if (is_wanted) (IsByte(value) ? ends : wanted).insert(value);
  }
  return ends;
}

const Value* LookUp(Builder& b, const Tensor& table, const Value* bytes) {
  Shape shape = bytes->shape();
  shape.back() = table.count();
  const Value* index = b.Emit(Cast{DType::kI32}, {b.Emit(Bitcast{DType::kU8}, {bytes})});
  return b.Emit(Gather{bytes->rank() - 1}, {b.BroadcastTo(b.Literal(table), shape), index});
}

bool IsIdentity(const Tensor& table) {
  return std::ranges::equal(std::span(table.data<uint8_t>(), table.count()),
                            std::views::iota(0, static_cast<int>(table.count())));
}

}  // namespace

Graph UseTables(const Graph& graph, size_t longest_computed_chain) {
  const ValueSet ends = FindEnds(graph);
  return RewriteFar(graph,
                    [&](Builder& b, const Node& node, const Values&,
                        const Copies& copy) -> std::optional<Values> {
                      if (!IsElementwise(node.op) || !ends.contains(node.output()))
                        return std::nullopt;
                      const std::optional<ElementFunction> function = TraceFunction(
                          node.output(), [&](const Value* value) { return ends.contains(value); });
                      if (!function || !IsByte(function->source)) return std::nullopt;
                      const Value* source = copy(function->source);
                      const Tensor table = function->Table();
                      if (IsIdentity(table))
                        return Values{b.Emit(Bitcast{table.dtype()}, {source})};
                      // A table would be larger than so few elements.
                      if (function->nodes.size() <= longest_computed_chain ||
                          ProvablyAtMost(source->type.count(), table.count()))
                        return std::nullopt;
                      return Values{LookUp(b, table, source)};
                    });
}

}  // namespace sylvite
