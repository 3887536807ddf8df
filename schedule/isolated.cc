#include <algorithm>
#include <format>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "schedule/isolated.h"

namespace sylvite {
namespace {

constexpr size_t kFewTerms = 2;

// Whether the parameter is the memory that the kernel writes into, and nothing else.
bool IsOnlyFilled(const Region& region, const Value* parameter) {
  const Value* result = region.results[0];
  return result->From<Insert>() != nullptr && result->producer->inputs[0] == parameter &&
         FindUsers(region)[parameter].size() == 1;
}

// Weights are packed at compile time, so where they are sliced must stay known.
std::unordered_set<const Node*> ViewsOfWeights(const Region& region) {
  std::unordered_set<const Node*> views;
  for (const auto& node : region.nodes) {
    for (size_t i = 1; IsProduct(node->op) && i < node->inputs.size(); ++i) {
      for (const Node* step = node->inputs[i]->producer; step != nullptr && !step->inputs.empty();
           step = step->inputs[0]->producer)
        views.insert(step);
    }
  }
  return views;
}

}  // namespace

Isolated::Isolated(const Region& region) {
  std::unordered_map<const Value*, const Value*> copies;
  for (const auto& parameter : region.parameters) {
    Type type = parameter->type;
    const bool is_filled = IsOnlyFilled(region, parameter.get());
    for (Dim& extent : type.shape) {
      // Which term of a Concat's length is this part's own does not matter to the copy.
      if (is_filled && extent.terms().size() > kFewTerms) {
        extent = NewArgument(extent);
      } else {
        Rename(extent);
      }
    }
    graph->inputs.push_back({"", type.shape});
    copies[parameter.get()] = graph->body.AddParameter(type);
  }
  const std::unordered_set<const Node*> on_weights = ViewsOfWeights(region);
  for (const auto& node : region.nodes) {
    Op op = node->op;
    if (auto* insert = std::get_if<Insert>(&op)) {
      for (Dim& start : insert->starts) start = start == 0 ? start : NewArgument(start);
    } else {
      ForEachDim(op, [&](Dim& dim) { Rename(dim); });
    }
    if (auto* slice = std::get_if<Slice>(&op);
        slice != nullptr && !on_weights.contains(node.get())) {
      // As arguments the starts cost nothing, and more kernels are then equal.
      for (Dim& start : slice->starts) start = start == 0 ? start : NewArgument(Restore(start));
    }
    Values inputs;
    for (const Value* input : node->inputs) inputs.push_back(copies.at(input));
    copies[node->output()] = graph->body.Append(op, inputs).output();
  }
  graph->outputs.emplace_back();
  graph->body.results = {copies.at(region.results[0])};
}

Dim Isolated::Restore(const Dim& dim) const {
  return Substitute(
      dim, [&](const Dim::Atom& symbol) { return originals_[std::stoul(symbol.name.substr(1))]; });
}

Dim Isolated::NewArgument(const Dim& original) {
  originals_.push_back(original);
  return Dim::Symbol(std::format("d{}", originals_.size() - 1));
}

void Isolated::Rename(Dim& dim) {
  CollectSymbols(dim, originals_);
  dim = Substitute(dim, [&](const Dim::Atom& symbol) {
    const auto original = std::ranges::find(originals_, Dim::Symbol(symbol.name, symbol.range));
    return Dim::Symbol(std::format("d{}", original - originals_.begin()), symbol.range);
  });
}

}  // namespace sylvite
