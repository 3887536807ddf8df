#include "ir/passes/fuse.h"

#include <unordered_set>

#include "ir/passes/groups.h"

namespace sylvite {
namespace {

using ValueMap = std::unordered_map<const Value*, const Value*>;

bool IsFreeView(const Node& node, const Groups& groups) {
  return (IsView(node.op) || node.As<Iota>() != nullptr || IsWidening(node) ||
          IsDequantizing(node)) &&
         !groups.contains(&node);
}

// Fills of a run-time length that take their value from memory can all share one kernel.
bool IsRunTimeFill(const Node& node) {
  if (node.As<Insert>() == nullptr) return false;
  const Value* part = node.inputs[1];
  return part->From<Broadcast>() != nullptr && !StaticExtents(part->shape()) &&
         part->producer->inputs[0]->From<Constant>() != nullptr;
}

// Copies one group into a region of its own.
class Outliner {
 public:
  Outliner(const Node& root, const Groups& groups) : root_(root), groups_(groups) {
    origin = root.origin;
    region.results = {Copy(root.output(), /*from_memory=*/false)};
  }

  Region region;
  Values operands;
  std::string origin;

 private:
  bool Belongs(const Node* node, bool from_memory) const {
    if (node == nullptr) return false;
    if (const auto* constant = node->As<Constant>()) {
      return constant->value.count() == 1 && !from_memory;
    }
    const auto group = groups_.find(node);
    return group != groups_.end() ? group->second == &root_ : IsFreeView(*node, groups_);
  }

  // Operands are visited in order, so the memory that an Insert fills becomes parameter 0.
  const Value* Copy(const Value* value, bool from_memory) {
    ValueMap& copies = from_memory ? memory_copies_ : copies_;
    if (const auto known = copies.find(value); known != copies.end()) return known->second;
    const Node* node = value->producer;
    if (!Belongs(node, from_memory)) {
      operands.push_back(value);
      return copies[value] = region.AddParameter(value->type);
    }
    Values inputs;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      inputs.push_back(
          Copy(node->inputs[i], from_memory || ReadsFromMemory(*node, i) || IsRunTimeFill(*node)));
    }
    if (IsProduct(node->op)) origin = node->origin;
    return copies[value] = region.Append(node->op, inputs, node->origin).output();
  }

  const Node& root_;
  const Groups& groups_;
  ValueMap copies_, memory_copies_;
};

const Value* AppendKernel(Region& region, Region body, Values operands, std::string origin) {
  std::vector<Region> regions;
  regions.push_back(std::move(body));
  return region.Append(Kernel{}, std::move(operands), std::move(origin), std::move(regions))
      .output();
}

Region FuseRegion(const Region& old, const Groups& groups, ValueMap& replacements) {
  auto replaced = [&](Values values) {
    for (const Value*& value : values) value = replacements.at(value);
    return values;
  };
  Region region;
  for (const auto& parameter : old.parameters) {
    replacements[parameter.get()] = region.AddParameter(parameter->type);
  }
  for (const auto& node : old.nodes) {
    if (const auto group = groups.find(node.get()); group != groups.end()) {
      if (group->second != node.get()) continue;
      Outliner kernel(*node, groups);
      replacements[node->output()] =
          AppendKernel(region, std::move(kernel.region), replaced(kernel.operands), kernel.origin);
    } else if (!IsFreeView(*node, groups)) {
      std::vector<Region> regions;
      for (const Region& inner : node->regions) {
        regions.push_back(FuseRegion(inner, groups, replacements));
      }
      const Node& copy =
          region.Append(node->op, replaced(node->inputs), node->origin, std::move(regions));
      for (size_t i = 0; i < node->outputs.size(); ++i) {
        replacements[node->outputs[i].get()] = copy.outputs[i].get();
      }
    }
  }
  region.results = replaced(old.results);
  return region;
}

void GiveResultsTheirOwnMemory(Graph& graph) {
  Region& body = graph.body;
  std::unordered_set<const Value*> taken;
  for (size_t port = 0; port < body.results.size(); ++port) {
    const Value*& result = body.results[port];
    const bool has_own = result->From<Kernel>() || result->From<Loop>() ||
                         result->From<Routine>() ||
                         (result->From<If>() && graph.outputs[port].growth);
    if (has_own && taken.insert(result).second) continue;
    Region copy;
    copy.results = {copy.AddParameter(result->type)};
    result = AppendKernel(body, std::move(copy), {result},
                          result->producer != nullptr ? result->producer->origin : "");
  }
}

}  // namespace

Graph Fuse(const Graph& graph) {
  ValueMap replacements;
  Graph fused{graph.inputs, graph.outputs, graph.preconditions,
              FuseRegion(graph.body, FindGroups(graph), replacements)};
  GiveResultsTheirOwnMemory(fused);
  RemoveDeadNodes(fused.body);
  return fused;
}

}  // namespace sylvite
