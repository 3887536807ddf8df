#include <algorithm>
#include <limits>
#include <numeric>

#include "schedule/families/planes/family.h"

namespace sylvite {
namespace {

int64_t Terms(const Planes& planes) {
  int64_t terms = planes.depth;
  for (const Side& side : planes.sides) terms *= side.taps.offset();
  return terms;
}

int64_t ScratchElements(const Planes& planes) {
  const Ints storage = planes.Storage();
  return std::accumulate(storage.begin(), storage.end(), int64_t{1}, std::multiplies());
}

// In issue slots, for the whole of the first two sides.
double Cost(const Sizing& sizing, const Planes& planes) {
  constexpr double kPerCopiedVector = 8;
  const auto& [nest, isa, core, thrift] = sizing;
  const int vectors = planes.pixels.count, outputs = static_cast<int>(nest.extent(0).offset());
  const double per_term = std::max(vectors * outputs, core.sums_in_flight) +
                          core.left_load_cost * outputs + core.right_load_cost * vectors +
                          core.loop_cost;
  const double copying = kPerCopiedVector * static_cast<double>(ScratchElements(planes)) /
                         planes.pixels.lanes * Steps(nest.extent(2), planes.rows_per_block);
  return Steps(nest.extent(1), planes.pixels.width()) *
         (per_term * static_cast<double>(Terms(planes) * Typical(nest.extent(2))) + copying);
}

}  // namespace

Ints Planes::Storage() const {
  const int64_t reach = pixels.width() + (sides[0].taps.offset() - 1) / sides[0].stride;
  Ints storage = {RoundUp(reach, pixels.lanes).offset(), depth,
                  std::min(sides[0].stride, sides[0].taps.offset())};
  for (size_t i = 1; i < sides.size(); ++i)
    storage.push_back((i == 1 ? rows_per_block - 1 : 0) * sides[i].stride + sides[i].taps.offset());
  return storage;
}

void Planes::Default(const Sizing& sizing) {
  constexpr int kMostRows = 16, kMostTileVectors = 8;
  const auto& [nest, isa, core, thrift] = sizing;
  transposes = channel_stride == 1 && depth > 1 && core.interleaves_cheaply;
  const int64_t room = std::min<int64_t>(core.l2_bytes / 4, thrift.scratch_bytes) / 4;
  const int64_t most_vectors = (isa.vector_registers - 1) / (nest.extent(0).offset() + 1);
  const int most_rows = sides.size() > 1 && sides[1].taps.offset() > sides[1].stride
                            ? AtMost(kMostRows, nest.extent(2))
                            : 1;

  pixels = Fit(std::max(isa.vector_bytes / 4, 1), 1, nest.extent(1));
  Planes tried = *this;
  double least = std::numeric_limits<double>::infinity();
  for (int count = 1; count <= AtMost(kMostTileVectors, most_vectors); ++count) {
    // A tile that is wider than a static row would have to mask its stores.
    tried.pixels = Fit(pixels.lanes, count, nest.extent(1));
    for (tried.rows_per_block = 1; tried.rows_per_block <= most_rows; ++tried.rows_per_block) {
      const double cost = Cost(sizing, tried);
      if (ScratchElements(tried) > room || cost >= least) continue;
      least = cost;
      pixels = tried.pixels;
      rows_per_block = tried.rows_per_block;
    }
  }
}

void Planes::Check(const Limits& limits) const {
  limits.CheckVectors("pixels", pixels);
  limits.CheckTile(pixels, static_cast<int>(limits.nest.extent(0).offset()), 1);
  Limits::Within("rows_per_block", rows_per_block, 1, sides.size() > 1 ? kMostVectors : 1);
}

// The loops are the tiles of a row, the blocks of rows, and then the other axes.
Footprint Planes::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  loops.erase(loops.begin());
  loops[0] = CeilDiv(loops[0], pixels.width());
  loops[1] = CeilDiv(loops[1], rows_per_block);
  Footprint footprint = {.outer_loops = loops,
                         .dims = {channel_stride, weight_channel_stride},
                         .scratch = {ScratchElements(*this) * ByteSize(DType::kF32)},
                         .multiply_adds = Product(nest.StoredExtents()) * Terms(*this),
                         .work = Terms(*this) + 4 * depth};
  AppendDims(sides, footprint.dims);
  return footprint;
}

}  // namespace sylvite
