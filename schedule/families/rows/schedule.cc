#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "schedule/families/rows/family.h"

namespace sylvite {
namespace {

// What the pass that stores a row computes or loads.
std::unordered_set<const Value*> LastPass(const Nest& nest, const Rows& rows) {
  std::unordered_set<const Value*> needed = {nest.stored};
  for (const Node* node : nest.computed | std::views::reverse) {
    const bool is_ready =
        node->As<Reduce>() != nullptr || std::ranges::count(rows.kept, node->output()) > 0;
    if (needed.contains(node->output()) && !is_ready)
      needed.insert(node->inputs.begin(), node->inputs.end());
  }
  return needed;
}

// An operand that the kernel has finished with by the time it writes each row, as a softmax has
// with its input once the exponentials are saved.
const Value* FindOverwritable(const Nest& nest, const Rows& rows) {
  if (!rows.along_last || nest.folded_axis) return nullptr;
  const std::unordered_set<const Value*> last_pass = LastPass(nest, rows);
  for (int index = Nest::kResult + 1; index < std::ssize(nest.accesses); ++index) {
    const Access& access = nest.accesses[index];
    auto walks_with_result = [&](const Axis& axis) {
      return axis.strides[index] == axis.strides[Nest::kResult];
    };
    auto is_loaded_last = [&](const auto& load) {
      return load.second == index && last_pass.contains(load.first);
    };
    if (access.base->producer == nullptr && access.base->type == nest.stored->type &&
        access.offset == 0 && nest.tables.empty() &&
        std::ranges::count(nest.accesses, access.base, &Access::base) == 1 &&
        std::ranges::all_of(nest.axes, walks_with_result) &&
        std::ranges::none_of(nest.loads, is_loaded_last)) {
      return access.base;
    }
  }
  return nullptr;
}

}  // namespace

void Rows::Default(const Sizing& sizing) {
  const Nest& nest = sizing.nest;
  // Down a column each sum waits for the one before, so several vectors go together.
  const bool is_short = !along_last && nest.computed.size() <= 16 && nest.extent(0).constant();
  vectors = Fit(along_last ? sizing.WideLanes() : sizing.Lanes(),
                is_short && !sizing.thrift.small_code ? 4 : 1, nest.extent(0));

  // The rows that go together stay in a part of L1.
  constexpr int kMostTogether = 8;
  const int64_t row_bytes = Typical(nest.extent(0)) * nest.ElementBytes();
  const bool waits = along_last && !sizing.core.overlaps_chains && !sizing.thrift.small_code;
  rows_together = !waits
                      ? 1
                      : std::min(AtMost(kMostTogether, nest.extent(1)),
                                 AtMost(kMostTogether, sizing.core.l1_bytes / 4 / (row_bytes + 1)));
}

void Rows::Check(const Limits& limits) const {
  limits.CheckVectors("vectors", vectors);
  Limits::Within("rows_together", rows_together, 1, along_last ? kMostVectors : 1);
}

Footprint Rows::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  const int together = along_last ? rows_together : vectors.width();
  loops.erase(loops.begin() + axis());
  loops[0] = CeilDiv(loops[0], together);
  Footprint footprint = {.outer_loops = loops, .overwritable = FindOverwritable(nest, *this)};
  for (const Value* value : kept) {
    footprint.scratch.push_back(nest.extent(axis()) * together * ByteSize(value->dtype()));
  }
  return footprint;
}

}  // namespace sylvite
