#pragma once

#include <functional>
#include <optional>

#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// Sees each node of the old graph with its operands in the new one. Gives the values that replace
// its results, or nothing to have it copied.
using Rule = std::function<std::optional<Values>(Builder&, const Node&, const Values& inputs)>;

// The same for a rule that reaches further back. It may ask what has become of any earlier value.
using Copies = std::function<const Value*(const Value* old)>;
using FarRule = std::function<std::optional<Values>(Builder&, const Node&, const Values& inputs,
                                                    const Copies& copy)>;

// Builds the graph anew through a Builder, so it comes out simplified and folded, and without dead
// nodes. `substitution` applies to the parameters' types and the attributes of copied nodes.
Graph Rewrite(const Graph& graph, const Rule& rule = {}, const Substitution& substitution = {});
Graph RewriteFar(const Graph& graph, const FarRule& rule, const Substitution& substitution = {});

}  // namespace sylvite
