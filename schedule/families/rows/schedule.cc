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
  const bool sums_only = !along_last && nest.computed.size() <= 4 && nest.extent(0).constant();
  vectors = Fit(along_last ? sizing.WideLanes() : sizing.Lanes(),
                sums_only && !sizing.thrift.small_code ? 4 : 1, nest.extent(0));
}

void Rows::Check(const Limits& limits) const { limits.CheckVectors("vectors", vectors); }

Footprint Rows::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  if (!along_last) loops[0] = CeilDiv(loops[0], vectors.width());
  loops.erase(loops.begin() + axis());
  Footprint footprint = {.outer_loops = loops, .overwritable = FindOverwritable(nest, *this)};
  for (const Value* value : kept) {
    footprint.scratch.push_back(nest.extent(axis()) * (along_last ? 1 : vectors.width()) *
                                ByteSize(value->dtype()));
  }
  return footprint;
}

}  // namespace sylvite
