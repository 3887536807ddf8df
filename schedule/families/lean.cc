#include "schedule/families/lean.h"

#include <algorithm>
#include <numeric>

namespace sylvite {
namespace {

// A register tile stays, since without one a product is several times slower.
void Roll(RegisterTile& tile) {
  tile.sum_unroll = 1;
  tile.prefetch = false;
}

void Roll(PointwiseSchedule& s) { s.vectors.count = 1; }
void Roll(RowsSchedule& s) { s.vectors.count = 1; }
void Roll(WinogradSchedule& s) { Roll(s.tile); }

void Roll(StencilSchedule& s) {
  s.unroll_taps = false;
  s.unroll_stores = false;
  s.split_borders = false;
}

void Roll(ContractionSchedule& s) {
  Roll(s.tile);
  s.unroll_stores = false;
  s.few_rows = 0;
}

int64_t MostScratch(const Nest& nest, const Schedule& schedule) {
  const std::vector<Dim> sizes = ScratchSizes(nest, schedule);
  return std::accumulate(sizes.begin(), sizes.end(), Dim(0)).range().max;
}

}  // namespace

Schedule MakeLean(const Nest& nest, Schedule schedule, const Thrift& thrift) {
  if (thrift.small_code) std::visit([](auto& s) { Roll(s); }, schedule.family);
  // The other families' scratch is a row or a panel, and cannot shrink.
  if (auto* s = std::get_if<WinogradSchedule>(&schedule.family)) {
    while (s->rows_per_block > 1 && MostScratch(nest, schedule) > thrift.scratch_bytes) {
      --s->rows_per_block;
    }
  }
  return schedule;
}

}  // namespace sylvite
