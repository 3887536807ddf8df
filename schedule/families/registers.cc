#include "schedule/families/registers.h"
#include "schedule/guard.h"

namespace sylvite {

using Halide::Func;
using Halide::Var;

void StartInRegisters(Func accumulator, const Dim& width, Vectors vectors, int height) {
  accumulator.bound_extent(accumulator.args()[1], height);
  Vectorize(accumulator, accumulator.args()[0], width, vectors, Overlap::kForbidden);
  accumulator.unroll(accumulator.args()[1]);
}

void UpdateInRegisters(Func accumulator, int update, const Dim& width, Vectors vectors,
                       const Loops& terms, Loops within_lane) {
  const Var down = accumulator.args()[1];
  const VectorLoops loops = Vectorize(accumulator.update(update), accumulator.args()[0], width,
                                      vectors, Overlap::kForbidden);
  Loops order = std::move(within_lane);
  order.insert(order.end(), {loops.lane, loops.vector, down});
  order.insert(order.end(), terms.begin(), terms.end());
  order.emplace_back(loops.step);
  accumulator.update(update).reorder(order).unroll(down);
}

Loops LoopsOf(const Halide::RDom& domain) {
  Loops loops;
  for (int i = 0; i < domain.dimensions(); ++i) loops.emplace_back(domain[i]);
  return loops;
}

void SumInRegisters(Func sum, const Halide::RDom& domain, const TiledProduct& product) {
  const RegisterTile& tile = product.tile;
  Loops terms = LoopsOf(domain);
  Loops within_lane;
  if (product.dot->terms > 1) {
    within_lane = {terms[0]};
    terms.erase(terms.begin());
    VectorizeTerms(sum.update(), domain.x);
  }
  if (tile.sum_unroll > 1) {
    const Halide::RVar unrolled("unrolled");
    sum.update().split(terms[0], terms[0], unrolled, tile.sum_unroll).unroll(unrolled);
    terms.insert(terms.begin(), unrolled);
  }
  sum.bound(sum.args()[0], 0, tile.columns.width());
  StartInRegisters(sum, tile.columns.width(), tile.columns, tile.rows);
  UpdateInRegisters(sum, 0, tile.columns.width(), tile.columns, terms, within_lane);
}

std::optional<PanelStream> StreamOf(const Operands& operands, const TiledProduct& product,
                                    const Var& panel_loop, const Var& tile_loop, const Dim& depth) {
  const RegisterTile& tile = product.tile;
  // A tile that spans several panels, or a part of one, has no single next panel.
  const bool reads_one_panel =
      !product.panel.is_packed || product.panel.width == tile.columns.width();
  if (!tile.prefetch || !reads_one_panel) return std::nullopt;
  const Halide::ImageParam& weights = operands.buffers()[product.rhs];
  const int row_bytes = tile.columns.width() * weights.type().bytes();
  PanelStream stream = {weights.name(), panel_loop.name(), tile_loop.name(), row_bytes,
                        row_bytes * tile.sum_unroll * product.dot->depth()};
  if (product.panel.is_packed) {
    stream.panel_bytes *= static_cast<int>(depth.constant().value());
  } else {
    stream.row_stride =
        Halide::cast<int64_t>(operands.ExprOf(product.sums[0].strides[product.rhs])) *
        weights.type().bytes();
  }
  return stream;
}

}  // namespace sylvite
