#include "ir/passes/chains.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <unordered_set>

#include "ir/passes/groups.h"

namespace sylvite {
namespace {

using Nodes = std::unordered_set<const Node*>;

// Bands that hold more of their tensors than this save too little to pay for a loop.
constexpr double kMostShare = 2.0 / 3;

double MostBytes(const Value* value) {
  double bytes = ByteSize(value->dtype());
  for (const Dim& extent : value->shape()) bytes *= static_cast<double>(extent.range().max);
  return bytes;
}

// No primitive can make a band from padding alone.
bool EveryBandReadsSomething(const Chain& chain) {
  const auto top = chain.RowsFor({0, 1});
  const auto bottom = chain.RowsFor({chain.extent() - 1, chain.extent()});
  return std::ranges::all_of(chain.links, [&](const Link& link) {
    if (link.operand_axes[0] == kUncut) return true;
    const Dim& extent = link.node->inputs[0]->shape()[link.operand_axes[0]];
    return (extent == chain.extent() || ProvablyAtMost(1, extent)) &&
           ProvablyAtMost(1, RowsRead(*link.node, link.axis, top.at(link.node)).end) &&
           ProvablyAtMost(RowsRead(*link.node, link.axis, bottom.at(link.node)).first + 1, extent);
  });
}

class Finder {
 public:
  Finder(const Graph& graph, int64_t large_bytes, int64_t band_bytes)
      : users_(FindUsers(graph.body)),
        groups_(FindGroups(graph)),
        large_bytes_(static_cast<double>(large_bytes)),
        band_bytes_(static_cast<double>(band_bytes)) {}

  void Search(const Region& region) {
    const std::span nodes = region.nodes;
    for (size_t count = nodes.size(); count > 0; --count) {
      const Node& last = *nodes[count - 1];
      for (const Region& inner : last.regions) Search(inner);
      if (last.outputs.size() != 1 || taken_.contains(&last)) continue;
      if (!IsStored(last) && !IsOnlyInserted(last)) continue;
      Chain best;
      double most_saved = 0;
      for (int axis = 0; axis < last.output()->rank(); ++axis) {
        Chain chain = Trimmed(Grown(nodes.first(count), axis));
        if (const double saved = ChooseHeight(chain); saved > most_saved) {
          most_saved = saved;
          best = std::move(chain);
        }
      }
      for (const Link& link : best.links) taken_.insert(link.node);
      if (most_saved > 0) chains.push_back(std::move(best));
    }
  }

  std::vector<Chain> chains;

 private:
  bool IsFused(const Node* node) const {
    return groups_.contains(node) && groups_.at(node) != node;
  }

  bool IsReadThrough(const Node& node) const {
    return !groups_.contains(&node) && (IsView(node.op) || IsWidening(node));
  }

  // Whether the result takes room in the workspace.
  bool IsStored(const Node& node) const {
    return !IsFused(&node) && !IsReadThrough(node) && !node.inputs.empty();
  }

  // As a tile of attention's result is.
  bool IsOnlyInserted(const Node& node) const {
    return IsFused(&node) && users_.at(node.output()).front()->As<Insert>() != nullptr;
  }

  // Whether the value is, or is a view of, a large tensor in the workspace.
  bool IsLarge(const Value* value) const {
    const Node* node = value->producer;
    if (node == nullptr) return false;
    if (IsReadThrough(*node)) return IsLarge(node->inputs[0]);
    return IsStored(*node) && MostBytes(value) > large_bytes_;
  }

  bool IsUsedOnlyBy(const Node& node, const Nodes& nodes) const {
    return std::ranges::all_of(users_.at(node.output()),
                               [&](const Node* user) { return nodes.contains(user); });
  }

  // Goes back from the last of `nodes`. A small tensor ends the chain, unless a large one that
  // bypasses it is still to come.
  Chain Grown(std::span<const std::unique_ptr<Node>> nodes, int last_axis) const {
    Chain chain;
    Nodes linked;
    std::unordered_map<const Value*, int> wanted = {{nodes.back()->output(), last_axis}};
    for (const auto& node : nodes | std::views::reverse) {
      if (wanted.empty()) break;
      if (node->outputs.size() != 1 || !wanted.contains(node->output())) continue;
      const bool large_is_wanted =
          std::ranges::any_of(wanted, [&](const auto& entry) { return IsLarge(entry.first); });
      const int axis = wanted.extract(node->output()).mapped();
      if (!linked.empty() && (axis == kUncut || !IsUsedOnlyBy(*node, linked) ||
                              (IsStored(*node) && !large_is_wanted))) {
        continue;
      }
      const std::optional<std::vector<int>> axes = OperandAxes(*node, axis);
      if (!axes) continue;
      // Rows of padding alone could not be made, nor a part of a step.
      const bool is_kept = !linked.empty() && IsStored(*node) && node->As<Pad>() == nullptr &&
                           RowsPerStep(*node, axis) == 1;
      chain.links.push_back({node.get(), axis, *axes, is_kept});
      linked.insert(node.get());
      for (size_t i = 0; i < axes->size(); ++i) {
        if (node->inputs[i]->producer == nullptr) continue;
        int& known = wanted.emplace(node->inputs[i], (*axes)[i]).first->second;
        if (known != (*axes)[i]) known = kUncut;
      }
    }
    return chain;
  }

  // Without the small tensors that no large one leads to.
  Chain Trimmed(const Chain& chain) const {
    Nodes after_large, kept;
    for (const Link& link : chain.links | std::views::reverse) {
      const auto follows = [&](const Value* input) {
        return after_large.contains(input->producer);
      };
      if ((IsStored(*link.node) && IsLarge(link.node->output())) ||
          std::ranges::any_of(link.node->inputs, follows)) {
        after_large.insert(link.node);
      }
    }
    Chain trimmed;
    for (const Link& link : chain.links) {
      if (kept.empty() || (IsUsedOnlyBy(*link.node, kept) &&
                           (!IsStored(*link.node) || after_large.contains(link.node)))) {
        kept.insert(link.node);
        trimmed.links.push_back(link);
      }
    }
    return trimmed;
  }

  // Of the tensors that no longer reach memory whole, less those that the chain forces there.
  double BytesAvoided(const Chain& chain) const {
    double bytes = 0;
    std::unordered_set<const Value*> inputs;
    for (const Link& link : chain.links) {
      inputs.insert(link.node->inputs.begin(), link.node->inputs.end());
      if (inputs.erase(link.node->output()) != 0 && IsStored(*link.node)) {
        bytes += MostBytes(link.node->output());
      }
    }
    for (const Value* input : inputs) bytes -= IsFused(input->producer) ? MostBytes(input) : 0;
    return bytes;
  }

  // Gives the bytes saved, less those by which a band is larger than it should be.
  double ChooseHeight(Chain& chain) const {
    const double avoided = BytesAvoided(chain);
    if (avoided <= 0 || !EveryBandReadsSomething(chain)) return 0;
    int64_t step = 1;
    for (const Link& link : chain.links) step = std::lcm(step, RowsPerStep(*link.node, link.axis));

    // A band of n steps needs n * advance + overlap rows of each tensor.
    struct Growth {
      double row_bytes;
      int64_t advance, overlap, extent;
    };
    std::vector<Growth> tensors;
    const auto first = chain.RowsFor({0, step}), second = chain.RowsFor({step, 2 * step});
    for (const auto& [node, axis, operand_axes, is_kept] : chain.links | std::views::drop(1)) {
      const RowRange &a = first.at(node), &b = second.at(node);
      const int64_t advance = (b.end - a.end).constant().value();
      if (b.first - a.first != advance) return 0;  // It is read at two strides.
      if (!IsStored(*node)) continue;
      const int64_t extent = node->output()->shape()[axis].range().max;
      tensors.push_back({MostBytes(node->output()) / static_cast<double>(extent), advance,
                         (a.end - a.first).constant().value() - advance, extent});
    }

    const int64_t all_steps = (chain.extent().range().max + step - 1) / step;
    int64_t most = all_steps, least = 1;
    for (const Growth& tensor : tensors) {
      const auto rows = static_cast<int64_t>(band_bytes_ / std::max(tensor.row_bytes, 1.0));
      most = std::min(most, (rows - tensor.overlap) / tensor.advance);
      // Overlaps that are computed again must not more than double the work. Those that are handed
      // on only make more bands meet the edge, each with kernels of its own.
      const int64_t rows_per_step = tensor.advance * (chain.extent().constant() ? 2 : 1);
      least = std::max(least, (tensor.overlap + rows_per_step - 1) / rows_per_step);
    }
    const int64_t bands = (all_steps + std::max(most, least) - 1) / std::max(most, least);
    if (bands < 2) return 0;
    const int64_t steps = (all_steps + bands - 1) / bands;
    chain.height = steps * step;

    double largest = 0, largest_band = 0;
    for (const Growth& tensor : tensors) {
      const int64_t rows = std::min(steps * tensor.advance + tensor.overlap, tensor.extent);
      largest = std::max(largest, tensor.row_bytes * static_cast<double>(tensor.extent));
      largest_band = std::max(largest_band, tensor.row_bytes * static_cast<double>(rows));
    }
    if (largest_band > kMostShare * largest) return 0;
    return avoided - std::max(largest_band, band_bytes_);
  }

  const Users users_;
  const Groups groups_;
  const double large_bytes_, band_bytes_;
  Nodes taken_;
};

}  // namespace

std::optional<RowRange> FreshRows(const Link& link, RowRange needed, const Chain::Done& done) {
  const auto end = done.find(link.node);
  if (end == done.end()) return needed;
  needed.first = Max(needed.first, end->second);
  const bool is_empty =
      ProvablyAtMost(Min(needed.end, link.node->output()->shape()[link.axis]), needed.first);
  return is_empty ? std::nullopt : std::optional(needed);
}

Chain::Rows Chain::RowsFor(const RowRange& rows, const Done& done) const {
  Rows made = {{links[0].node, rows}};
  for (const Link& link : links) {
    const auto& [node, axis, operand_axes, is_kept] = link;
    if (!made.contains(node)) continue;
    RowRange& own = made.at(node);
    const int64_t step = RowsPerStep(*node, axis);
    own = {FloorDiv(own.first, step) * step, RoundUp(own.end, step)};
    const std::optional<RowRange> fresh = FreshRows(link, own, done);
    if (!fresh) continue;
    const RowRange read = RowsRead(*node, axis, *fresh);
    for (size_t i = 0; i < operand_axes.size(); ++i) {
      if (operand_axes[i] == kUncut) continue;
      RowRange& all = made.emplace(node->inputs[i]->producer, read).first->second;
      all = {Min(all.first, read.first), Max(all.end, read.end)};
    }
  }
  return made;
}

std::vector<Chain> FindChains(const Graph& graph, int64_t large_bytes, int64_t band_bytes) {
  Finder finder(graph, large_bytes, band_bytes);
  finder.Search(graph.body);
  return std::move(finder.chains);
}

}  // namespace sylvite
