#include "ir/passes/compute_in_bands.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_map>

#include "ir/passes/chains.h"
#include "ir/passes/groups.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

// The operands of the old graph's nodes, in the new graph.
using Operands = std::unordered_map<const Node*, Values>;

class BandWriter {
 public:
  BandWriter(const Chain& chain, const Operands& operands, int number)
      : chain_(chain), operands_(operands), number_(number) {}

  // With a static extent, the bands that meet an edge stand before and after the loop, so that
  // every shape and all padding stay static.
  const Value* Write(Builder& builder) const {
    const Value* result = builder.Emit(Uninitialized{chain_.result()->type}, {});
    const Dim bands = CeilDiv(chain_.extent(), chain_.height);
    if (!bands.constant()) return WriteLoop(builder, result, 0, bands);
    for (int64_t band = 0; band < bands.offset();) {
      int64_t inner = 0;
      while (IsInner(band + inner)) ++inner;
      result =
          inner > 1 ? WriteLoop(builder, result, band, inner) : WriteBand(builder, result, band);
      band += std::max<int64_t>(inner, 1);
    }
    return result;
  }

 private:
  auto RowsFor(const Dim& band) const {
    return chain_.RowsFor({band * chain_.height, (band + 1) * chain_.height});
  }

  bool IsInner(int64_t band) const {
    const auto made = RowsFor(band);
    const auto is_inside = [](const RowRange& rows, const Value* value, int axis) {
      return axis == kUncut ||
             (ProvablyAtMost(0, rows.first) && ProvablyAtMost(rows.end, value->shape()[axis]));
    };
    return std::ranges::all_of(chain_.links, [&](const Link& link) {
      const RowRange& rows = made.at(link.node);
      return is_inside(rows, link.node->output(), link.axis) &&
             is_inside(RowsRead(*link.node, link.axis, rows), link.node->inputs[0],
                       link.operand_axes[0]);
    });
  }

  const Value* WriteLoop(Builder& builder, const Value* so_far, int64_t first,
                         const Dim& count) const {
    // A range of one value would make the symbol a constant.
    const int64_t last_trip = std::max<int64_t>(count.range().max - 1, 1);
    const Loop loop{.max_trips = count,
                    .trip = Dim::Symbol(std::format("?band{}", number_), {0, last_trip}),
                    .trips = Dim::Symbol(std::format("?bands{}", number_)),
                    .results = {so_far->type}};
    const Value* go_on = builder.IntScalar(DType::kBool, 1);
    std::vector<Region> body(1);
    Builder inner(body[0], &builder);
    const Value* carried = body[0].AddParameter(so_far->type);
    body[0].results = {go_on, WriteBand(inner, carried, loop.trip + first)};
    return builder.EmitAll(loop, {go_on, so_far}, std::move(body))[0];
  }

  const Value* WriteBand(Builder& builder, const Value* so_far, const Dim& band) const {
    struct Part {
      const Value* value;
      Dim start;
    };
    const auto made = RowsFor(band);
    std::unordered_map<const Value*, Part> parts;
    for (const auto& [node, axis, operand_axes] : chain_.links | std::views::reverse) {
      builder.set_origin(node->origin);
      const RowRange read = RowsRead(*node, axis, made.at(node));
      Values inputs = operands_.at(node);
      Band operand;
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (operand_axes[i] == kUncut) continue;
        operand = BandOf(read, inputs[i]->shape()[operand_axes[i]]);
        const auto part = parts.find(node->inputs[i]);
        const Part from = part != parts.end() ? part->second : Part{inputs[i], 0};
        inputs[i] =
            Cut(builder, from.value, operand_axes[i], {operand.start - from.start, operand.count});
      }
      const Band own = BandOf(made.at(node), node->output()->shape()[axis]);
      parts[node->output()] = {builder.Emit(OpForBand(*node, axis, own, operand), inputs),
                               own.start};
    }
    const Part& last = parts.at(chain_.result());
    return builder.Emit(Insert{StartsAt(so_far, chain_.links[0].axis, last.start)},
                        {so_far, last.value});
  }

  const Chain& chain_;
  const Operands& operands_;
  int number_;
};

}  // namespace

Graph ComputeInBands(const Graph& graph, int64_t large_bytes) {
  const std::vector<Chain> chains = FindChains(graph, large_bytes);
  std::unordered_map<const Node*, int> ends;
  for (int i = 0; i < std::ssize(chains); ++i) ends[chains[i].links[0].node] = i;
  Operands operands;
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    operands[&node] = inputs;
    std::optional<Values> outputs;
    if (const auto end = ends.find(&node); end != ends.end()) {
      outputs = Values{BandWriter(chains[end->second], operands, end->second).Write(builder)};
    }
    return outputs;
  });
}

}  // namespace sylvite
