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

// Some rows of a node's result.
struct Part {
  const Value* value;
  Dim start;
};

// What one band leaves for the next.
struct Progress {
  const Value* result;
  std::unordered_map<const Node*, Part> carried;
  Chain::Done done;
};

class BandWriter {
 public:
  BandWriter(const Chain& chain, const Copies& copy, int number)
      : chain_(chain), copy_(copy), number_(number) {
    const auto is_static = [](const Link& link) {
      return link.node->output()->shape()[link.axis].constant().has_value();
    };
    if (!std::ranges::all_of(chain.links, is_static)) return;
    // A symbol stands for a band that is far from either edge.
    const Dim band = Dim::Symbol("?band", {-kMaxDim, kMaxDim});
    Chain::Done done;
    for (const Link& link : chain.links) {
      if (link.is_kept) done[link.node] = RowsFor(band - 1).at(link.node).end;
    }
    const Chain::Rows needed = RowsFor(band, done);
    for (const Link& link : chain.links) {
      const int64_t rows =
          link.is_kept ? (done.at(link.node) - needed.at(link.node).first).constant().value_or(0)
                       : 0;
      if (rows > 0) shared_.emplace_back(&link, rows);
    }
    // Without the shared rows, a band at an edge may be left with padding alone to read.
    for (int64_t later = 1; later * chain.height < chain.extent().offset(); ++later) {
      if (!ReadsSomething(later)) shared_.clear();
    }
  }

  // With a static extent, the bands that meet an edge stand before and after the loop, so that
  // every shape and all padding stay static.
  const Value* Write(Builder& builder) const {
    Progress progress = {builder.Emit(Uninitialized{chain_.result()->type}, {})};
    const Dim bands = CeilDiv(chain_.extent(), chain_.height);
    if (!bands.constant()) WriteLoop(builder, progress, 0, bands);
    for (int64_t band = 0; bands.constant() && band < bands.offset();) {
      int64_t inner = 0;
      while (IsInner(band + inner)) ++inner;
      if (inner > 1) {
        WriteLoop(builder, progress, band, inner);
      } else {
        WriteBand(builder, progress, band);
      }
      band += std::max<int64_t>(inner, 1);
    }
    return progress.result;
  }

 private:
  Chain::Rows RowsFor(const Dim& band, const Chain::Done& done = {}) const {
    return chain_.RowsFor({band * chain_.height, (band + 1) * chain_.height}, done);
  }

  Chain::Done DoneBefore(const Dim& band) const {
    const Chain::Rows earlier = RowsFor(band - 1);
    Chain::Done done;
    for (const auto& [link, rows] : shared_) done[link->node] = earlier.at(link->node).end;
    return done;
  }

  bool ReadsSomething(int64_t band) const {
    const Chain::Done done = DoneBefore(band);
    const Chain::Rows made = RowsFor(band, done);
    return std::ranges::all_of(chain_.links, [&](const Link& link) {
      if (!made.contains(link.node) || link.operand_axes[0] == kUncut) return true;
      const std::optional<RowRange> fresh = FreshRows(link, made.at(link.node), done);
      if (!fresh) return true;
      const RowRange read = RowsRead(*link.node, link.axis, *fresh);
      return ProvablyAtMost(1, read.end) &&
             ProvablyAtMost(read.first + 1, link.node->inputs[0]->shape()[link.operand_axes[0]]);
    });
  }

  bool IsInner(int64_t band) const {
    if (band == 0 && !shared_.empty()) return false;  // Nothing is handed to the first.
    const Chain::Done done = DoneBefore(band);
    const Chain::Rows made = RowsFor(band, done);
    const auto is_inside = [](const RowRange& rows, const Value* value, int axis) {
      return axis == kUncut ||
             (ProvablyAtMost(0, rows.first) && ProvablyAtMost(rows.end, value->shape()[axis]));
    };
    return std::ranges::all_of(chain_.links, [&](const Link& link) {
      if (!made.contains(link.node)) return false;
      const RowRange& rows = made.at(link.node);
      const RowRange fresh = FreshRows(link, rows, done).value_or(rows);
      return is_inside(rows, link.node->output(), link.axis) &&
             is_inside(RowsRead(*link.node, link.axis, fresh), link.node->inputs[0],
                       link.operand_axes[0]);
    });
  }

  // The values that a loop carries, and what they stand for just before an inner band.
  Values Flatten(const Progress& progress) const {
    Values values = {progress.result};
    for (const auto& [link, rows] : shared_)
      values.push_back(progress.carried.at(link->node).value);
    return values;
  }

  Progress Before(const Dim& band, const Values& values) const {
    Progress progress = {.result = values[0], .done = DoneBefore(band)};
    for (size_t i = 0; i < shared_.size(); ++i) {
      const auto& [link, rows] = shared_[i];
      progress.carried[link->node] = {values[i + 1], progress.done.at(link->node) - rows};
    }
    return progress;
  }

  void WriteLoop(Builder& builder, Progress& progress, int64_t first, const Dim& count) const {
    // A range of one value would make the symbol a constant.
    const int64_t last_trip = std::max<int64_t>(count.range().max - 1, 1);
    Loop loop{.max_trips = count,
              .trip = Dim::Symbol(std::format("?band{}", number_), {0, last_trip}),
              .trips = Dim::Symbol(std::format("?bands{}", number_))};
    const Value* go_on = builder.IntScalar(DType::kBool, 1);
    std::vector<Region> body(1);
    Builder inner(body[0], &builder);
    Values operands = Flatten(progress), parameters;
    for (const Value* operand : operands)
      parameters.push_back(body[0].AddParameter(loop.results.emplace_back(operand->type)));
    Progress within = Before(loop.trip + first, parameters);
    WriteBand(inner, within, loop.trip + first);
    body[0].results = Flatten(within);
    body[0].results.insert(body[0].results.begin(), go_on);
    operands.insert(operands.begin(), go_on);
    progress = Before(count + first, builder.EmitAll(loop, operands, std::move(body)));
  }

  using Parts = std::unordered_map<const Node*, Part>;

  Part Make(Builder& builder, const Link& link, const RowRange& rows, const Parts& parts) const {
    const Node& node = *link.node;
    const RowRange read = RowsRead(node, link.axis, rows);
    Values inputs;
    Band operand;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Value* whole = inputs.emplace_back(copy_(node.inputs[i]));
      const int axis = link.operand_axes[i];
      if (axis == kUncut) continue;
      operand = BandOf(read, whole->shape()[axis]);
      const auto part = parts.find(node.inputs[i]->producer);
      const Part from = part != parts.end() ? part->second : Part{whole, 0};
      inputs[i] = Cut(builder, from.value, axis, {operand.start - from.start, operand.count});
    }
    const Band own = BandOf(rows, node.output()->shape()[link.axis]);
    return {builder.Emit(OpForBand(node, link.axis, own, operand), inputs), own.start};
  }

  void WriteBand(Builder& builder, Progress& progress, const Dim& band) const {
    const Chain::Rows needed = RowsFor(band, progress.done);
    Parts parts = progress.carried;
    for (const Link& link : chain_.links | std::views::reverse) {
      if (!needed.contains(link.node)) continue;
      const std::optional<RowRange> fresh = FreshRows(link, needed.at(link.node), progress.done);
      if (!fresh) continue;
      builder.set_origin(link.node->origin);
      Part part = Make(builder, link, *fresh, parts);
      if (progress.done.contains(link.node) && progress.done.at(link.node) == fresh->first) {
        const Part& before = progress.carried.at(link.node);
        part = {builder.Emit(Concat{link.axis}, {before.value, part.value}), before.start};
      }
      HandOn(builder, link, parts[link.node] = part, progress);
    }
    const Part& last = parts.at(chain_.links[0].node);
    progress.result =
        builder.Emit(Insert{StartsAt(progress.result, chain_.links[0].axis, last.start)},
                     {progress.result, last.value});
  }

  // The rows are copied at once, so that the whole part need not outlive its readers.
  void HandOn(Builder& builder, const Link& link, const Part& part, Progress& progress) const {
    const auto shared = std::ranges::find(shared_, &link, &std::pair<const Link*, int64_t>::first);
    if (shared == shared_.end()) return;
    const Dim held = part.value->shape()[link.axis], count = Min(held, shared->second);
    progress.carried[link.node] = {Cut(builder, part.value, link.axis, {held - count, count}),
                                   part.start + held - count};
    progress.done[link.node] = part.start + held;
  }

  const Chain& chain_;
  const Copies& copy_;
  int number_;
  // How many rows of each the next band needs.
  std::vector<std::pair<const Link*, int64_t>> shared_;
};

}  // namespace

Graph ComputeInBands(const Graph& graph, const Banding& banding) {
  const std::vector<Chain> chains =
      FindChains(graph, banding.large_bytes, banding.large_bytes / banding.bands_per_large);
  std::unordered_map<const Node*, int> ends;
  for (int i = 0; i < std::ssize(chains); ++i) {
    if (!banding.skipped.contains(i)) ends[chains[i].links[0].node] = i;
  }
  return RewriteFar(
      graph, [&](Builder& builder, const Node& node, const Values&, const Copies& copy) {
        std::optional<Values> outputs;
        if (const auto end = ends.find(&node); end != ends.end()) {
          outputs = Values{BandWriter(chains[end->second], copy, end->second).Write(builder)};
        }
        return outputs;
      });
}

}  // namespace sylvite
