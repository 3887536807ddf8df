#include "schedule/families/product.h"

#include <algorithm>
#include <format>
#include <limits>
#include <numeric>

#include "ir/half_sums.h"

namespace sylvite {
namespace {

// The lanes of a vector from which an instruction can take its shared factor.
int TermsPerLoad(const Dot& dot) { return dot.left == DType::kF16 ? 8 : 4; }

// How many of the innermost sum's `trips` share their loads of the left operand.
int TripsTogether(const Nest& nest, const Dot& dot, int64_t trips) {
  constexpr int kShortSum = 24;
  if (dot.shared != SharedFactor::kLane) return 1;
  // Such a trip takes half of a load, or a quarter.
  if (dot.rows > 1 || dot.chain > 1)
    return static_cast<int>(std::gcd<int64_t>(trips, 8 / dot.depth() * dot.rows));
  const int per_load = TermsPerLoad(dot);
  // A loop of at least two trips keeps LLVM from lifting every load out of the loop around it.
  const bool whole = trips > 0 && trips <= kShortSum && trips % per_load != 0;
  // With more, LLVM would load so far ahead that it spills.
  const int most = !nest.extent(1).constant() ? per_load : dot.sum_registers > 1 ? 8 : 16;
  const int wanted = std::min(most, trips > 32 ? 16 : trips > 8 ? 8 : per_load);
  return static_cast<int>(whole ? trips : std::gcd<int64_t>(trips, wanted));
}

// The registers that a tile needs beside its sums.
int OperandRegisters(const Dot& dot, int rows, int vectors, int together) {
  // Each load of the right operand meets all the rows, and is then done with.
  if (dot.rows > 1) return rows / dot.rows * together + dot.temporaries;
  if (dot.chain > 1 && dot.shared == SharedFactor::kScalar)
    return vectors * dot.chain / 4 + dot.temporaries;
  if (dot.chain > 1) return vectors / dot.sum_registers * dot.chain + dot.chain + dot.temporaries;
  // Trips that share their loads keep one for each row, and make the next two early.
  return (rows == 1 ? 1 : vectors) + (together > 1 ? rows + 2 : dot.temporaries);
}

}  // namespace

void TiledProduct::AddSum(const NestBuilder& builder, const Dim& extent, const Dim& left,
                          const Dim& right) {
  Axis& axis = sums.emplace_back(builder.UnitAxis());
  axis.extent = extent;
  axis.strides[lhs] = left;
  axis.strides[rhs] = right;
}

void TiledProduct::CutIntoStretches(const Node& node) {
  if (result->dtype() != DType::kF16) return;
  const Shape terms = TermsOf(node.op, node.inputs[1]->shape());
  int64_t left = StretchOf(terms);
  if (left == Product(terms)) return;
  for (; left > 1; left /= sums[stretch_axes++].extent.offset()) {
    Axis outer = sums[stretch_axes];
    if (outer.extent.offset() <= left) continue;
    outer.extent = FloorDiv(outer.extent, left);
    for (Dim& stride : outer.strides) stride = stride * left;
    sums[stretch_axes].extent = left;
    sums.insert(sums.begin() + stretch_axes + 1, outer);
  }
}

void TiledProduct::Feed(const Nest& nest, const Tensor* weights, const Isa& isa) {
  panel.is_packed = weights != nullptr && in_lanes == 0 && Panel::CanPack(nest, *this, *weights);
  // An instruction can take several terms only where both operands have them side by side.
  const auto chosen = std::ranges::find(isa.dots, chosen_dot.value_or(""), &Dot::name);
  const bool is_fed = chosen != isa.dots.end() && panel.is_packed && sums[0].strides[lhs] == 1 &&
                      nest.accesses[lhs].stored == chosen->left &&
                      nest.StoredBytes(rhs) <= ByteSize(chosen->right);
  dot = is_fed ? &*chosen : &SingleDot(nest, rhs, isa);
  spare_terms = (RoundUp(sums[0].extent, dot->depth()) - sums[0].extent).offset();
  sums[0].extent = sums[0].extent + spare_terms;
}

Dim TiledProduct::SumLength() const {
  Dim length = 1;
  for (const Axis& sum : sums) length = length * sum.extent;
  return length;
}

bool TiledProduct::HasPlainRows(const Nest& nest) const {
  return sums.size() == 1 && nest.axes[0].strides[rhs] == 1;
}

bool TiledProduct::CanTransposePanel(const Sizing& sizing) const {
  return !panel.is_packed && sizing.nest.axes[0].strides[rhs] != 1 && sums[0].strides[rhs] == 1 &&
         sums[0].extent.constant().value_or(0) >= 4 && sizing.core.interleaves_cheaply &&
         !sizing.thrift.small_code;
}

std::pair<RegisterTile, double> TiledProduct::BestTile(const Sizing& sizing,
                                                       const TileSearch& search) const {
  const auto& [nest, isa, core, thrift] = sizing;
  const int lanes = sizing.Lanes(), group = dot->sum_registers;
  const int64_t trips = sums[0].extent.constant().value_or(1) / dot->depth();
  const int together = search.has_terms_in_line ? TripsTogether(nest, *dot, trips) : 1;
  const double per_load = std::min(together, TermsPerLoad(*dot));
  // A transposed operand is copied to its panel by shuffles, or else one element at a time.
  const bool gathers = !panel.is_packed && nest.axes[0].strides[rhs] != 1;
  const double copy_cost = !gathers ? 0 : CanTransposePanel(sizing) ? 8 : 4.0 * lanes;
  RegisterTile best;
  double least = std::numeric_limits<double>::infinity();
  for (int rows = dot->rows; rows <= std::max(search.most_rows, dot->rows); rows += dot->rows) {
    for (int vectors = group; vectors <= search.most_vectors; vectors += group) {
      const int operands = OperandRegisters(*dot, rows, vectors, together);
      if (rows * vectors + operands > isa.vector_registers || rows * vectors > dot->most_sums)
        break;
      const double overhead = core.left_load_cost * rows / per_load +
                              core.right_load_cost * vectors + core.loop_cost / per_load;
      const double step = std::max(rows * vectors, core.sums_in_flight) + overhead;
      // With few rows, only a wide tile has enough sums in flight.
      const double wait = search.few_rows > 0
                              ? 1 + 0.3 / std::min(vectors, core.sums_in_flight / search.few_rows)
                              : 1;
      const double cost = wait * (step * search.tiles_of_rows(rows) + copy_cost * vectors) *
                          Steps(nest.extent(0), vectors * lanes);
      if (cost < least) {
        least = cost;
        best = {.columns = {lanes * group, vectors / group}, .rows = rows};
      }
    }
  }
  best.sum_unroll = together;
  const int sums_held = best.rows * best.columns.count;
  if (together == 1 && dot->fused && dot->depth() == 1 && sums_held <= core.largest_unrolled_tile) {
    const bool has_room = sums_held + 2 * best.columns.count <= isa.vector_registers ||
                          dot->shared != SharedFactor::kScalar;
    best.sum_unroll = trips % 2 == 0 ? 2 : trips % 3 == 0 && has_room ? 3 : 1;
  }
  // The tile itself stays in small code, since without one a product is several times slower.
  if (thrift.small_code) best.sum_unroll = 1;
  return {best, least};
}

std::vector<Setting> TiledProduct::TileFields(const std::vector<Setting>& others) {
  std::vector<Setting> all = {{"columns", &tile.columns},
                              {"rows", &tile.rows},
                              {"sum_unroll", &tile.sum_unroll},
                              {"prefetch", &tile.prefetch}};
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

void TiledProduct::CheckTile(const Limits& limits) const {
  limits.CheckVectors("columns", tile.columns);
  Limits::Within("rows", tile.rows, 1, kMostVectors);
  Limits::Within("sum_unroll", tile.sum_unroll, 1, kMostVectors);
  Limits::Require(!tile.prefetch || panel.is_packed || HasPlainRows(limits.nest),
                  "prefetch is only for constant weights, or a matrix that is not transposed");
  const Dim trips = FloorDiv(sums[0].extent, dot->depth());
  Limits::Require(
      trips.constant().value_or(1) % tile.sum_unroll == 0,
      trips.constant()
          ? std::format("sum_unroll must divide the {} trips of the innermost sum", ToString(trips))
          : "sum_unroll must be 1, as the sum's length is not static");
  Limits::Require(tile.rows % dot->rows == 0 && tile.columns.lanes % dot->rows == 0,
                  std::format("{} needs an even number of rows and of lanes", dot->name));
  limits.CheckTile(tile.columns, tile.rows, tile.sum_unroll * dot->chain);
}

}  // namespace sylvite
