#include "ir/rewrite.h"

#include <unordered_map>

namespace sylvite {
namespace {

class Rewriter {
 public:
  Rewriter(const FarRule& rule, const Substitution& substitution)
      : rule_(rule), substitution_(substitution) {}

  Region Rebuild(const Region& old, Builder* outer) {
    Region region;
    Builder builder(region, outer);
    for (const auto& parameter : old.parameters) {
      Type type = parameter->type;
      for (Dim& extent : type.shape) Update(extent);
      replacements_[parameter.get()] = region.AddParameter(std::move(type));
    }
    for (const auto& node : old.nodes) {
      builder.set_origin(node->origin);
      const Values inputs = Replaced(node->inputs);
      std::optional<Values> outputs = rule_(builder, *node, inputs, copy_);
      if (!outputs) outputs = Copy(builder, *node, inputs);
      for (size_t i = 0; i < node->outputs.size(); ++i) {
        replacements_[node->outputs[i].get()] = outputs->at(i);
      }
    }
    region.results = Replaced(old.results);
    return region;
  }

 private:
  void Update(Dim& dim) const {
    if (substitution_) dim = Substitute(dim, substitution_);
  }

  Values Replaced(const Values& values) const {
    Values replaced;
    for (const Value* value : values) replaced.push_back(replacements_.at(value));
    return replaced;
  }

  Values Copy(Builder& builder, const Node& node, const Values& inputs) {
    Op op = node.op;
    ForEachDim(op, [&](Dim& dim) { Update(dim); });
    // A kernel's region must not come to share outer values.
    Builder* outer = node.As<Kernel>() != nullptr ? nullptr : &builder;
    std::vector<Region> regions;
    for (const Region& region : node.regions) regions.push_back(Rebuild(region, outer));
    return builder.EmitAll(std::move(op), inputs, std::move(regions));
  }

  const FarRule& rule_;
  const Copies copy_ = [this](const Value* old) { return replacements_.at(old); };
  const Substitution& substitution_;
  std::unordered_map<const Value*, const Value*> replacements_;
};

}  // namespace

Graph Rewrite(const Graph& graph, const Rule& rule, const Substitution& substitution) {
  const auto near = [&](Builder& builder, const Node& node, const Values& inputs, const Copies&) {
    return rule ? rule(builder, node, inputs) : std::nullopt;
  };
  return RewriteFar(graph, near, substitution);
}

Graph RewriteFar(const Graph& graph, const FarRule& rule, const Substitution& substitution) {
  Graph result{graph.inputs, graph.outputs, graph.preconditions,
               Rewriter(rule, substitution).Rebuild(graph.body, nullptr)};
  RemoveDeadNodes(result.body);
  return result;
}

}  // namespace sylvite
