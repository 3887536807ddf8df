#include "schedule/families/transpose.h"

#include "schedule/families/sizing.h"

namespace sylvite {

Halide::Var TransposeInBlocks(Halide::Func copy, Halide::Func source, const BlockAxis& written,
                              const BlockAxis& read, int lanes) {
  const int width = BlockSide(lanes, written.extent), height = BlockSide(lanes, read.extent);
  const Halide::Var line("line");
  const VectorLoops loops =
      Vectorize(copy, written.var, written.extent, {width, 1}, Overlap::kAllowed);
  copy.split(read.var, read.var, line, height, TailFor(read.extent, height, Overlap::kAllowed));
  std::vector<Halide::VarOrRVar> order = {loops.lane, loops.vector, line, read.var, loops.step};
  for (const Halide::Var& other : copy.args()) {
    if (!other.same_as(written.var) && !other.same_as(read.var)) order.emplace_back(other);
  }
  copy.reorder(order).unroll(line).never_partition_all();

  // Halide turns these strided stores into shuffles, and LLVM keeps the block in registers.
  source.never_partition_all()
      .compute_at(copy, read.var)
      .bound_extent(written.var, width)
      .bound_extent(read.var, height);
  Vectorize(source.unroll(written.var), read.var, height, {height, 1}, Overlap::kForbidden);
  return loops.step;
}

}  // namespace sylvite
