#include <algorithm>
#include <numeric>

#include "schedule/families/patches/algorithm.h"
#include "schedule/families/registers.h"
#include "schedule/guard.h"
#include "schedule/halide/scheduled.h"

namespace sylvite {
namespace {

using Halide::Func;
using Halide::Var;

// Copies one row after another. A window that takes few instructions and no tests needs no loop.
void CopyRows(Func copy, const Patches& family, const PatchesAlgorithm& algorithm,
              const Loops& inner, const Var& row) {
  constexpr int kMostUnrolled = 40, kLongestRun = 4;
  const bool has_vectors = family.form() == ScalarSum::kAcrossLanes && family.channel_stride == 1;
  for (int update = 0; update < std::ssize(algorithm.copied); ++update) {
    const Halide::RDom& copied = algorithm.copied[update];
    const auto extent = [&](int axis) {
      return static_cast<int>(Halide::Internal::as_const_int(copied[axis].extent()).value());
    };
    const int lanes = !has_vectors                    ? 1
                      : extent(0) < family.dot->terms ? extent(0)
                                                      : std::gcd(extent(0), family.dot->terms);
    int pieces = extent(0) / lanes;
    const bool is_plain = update + 1 < std::ssize(algorithm.copied);
    const Halide::RVar lane("lane"), run("run"), runs("runs");
    Halide::Stage stage = copy.update(update).allow_race_conditions().never_partition_all();
    stage.split(copied.x, runs, lane, lanes);
    if (lanes > 1) VectorizeCopy(stage, lane);
    const bool is_one_run = pieces <= (is_plain ? kMostUnrolled / 2 : kLongestRun);
    stage.split(runs, runs, run, is_one_run ? pieces : std::gcd(pieces, kLongestRun)).unroll(run);
    Loops order = inner;
    for (const Halide::VarOrRVar& each : inner) stage.unroll(each);
    order.insert(order.end(), {lane, run, runs});
    for (int i = 1; i < copied.dimensions(); ++i) {
      pieces *= extent(i);
      if (is_plain && is_one_run && pieces <= kMostUnrolled) stage.unroll(copied[i]);
      order.emplace_back(copied[i]);
    }
    order.emplace_back(row);
    stage.reorder(order);
  }
}

}  // namespace

Pipelines Patches::Lower(const Operands& operands) const {
  PatchesAlgorithm a = DefinePatches(operands, *this);
  const Nest& nest = operands.nest();
  // Packed weights are aligned, so their words can be loaded in pairs.
  Halide::ImageParam(operands.buffers()[rhs]).set_host_alignment(8);
  const Var &column = operands.vars()[0], &row = operands.vars()[1];
  const Var within("within"), tiles("tiles"), part("part");
  const VectorLoops loops =
      Vectorize(a.result, column, nest.extent(0), tile.columns, Overlap::kForbidden);
  a.result
      .split(row, tiles, within, tile.rows, TailFor(nest.extent(1), tile.rows, Overlap::kAllowed))
      .reorder(loops.lane, loops.vector, within, loops.step, tiles)
      .never_partition_all();
  if (unroll_stores) a.result.unroll(within);
  Scheduled scheduled = {a.result, operands.ThenAxes({loops.step, tiles}, 2)};

  const int depth = static_cast<int>(SumLength().offset());
  if (a.bytes.defined()) {
    scheduled.scratch.push_back(a.bytes.compute_at(a.result, tiles));
    a.bytes.bound(a.bytes.args()[0], 0, depth).bound_extent(row, tile.rows);
    if (dot->terms == 1) a.bytes.reorder_storage(row, a.bytes.args()[0]);
    CopyRows(a.bytes, *this, a, {}, row);
  }
  if (a.words.defined()) {
    const Var half = a.words.args()[0];
    scheduled.scratch.push_back(a.words.compute_at(a.result, tiles));
    a.words.bound(half, 0, 2).bound(a.words.args()[2], 0, depth / 4).bound_extent(row, tile.rows);
    if (copies_words()) {
      CopyRows(a.words, *this, a, {half}, row);
    } else {
      a.words.unroll(half).unroll(row);
    }
  }

  a.sums.compute_at(a.result, loops.step).bound(column, 0, tile.columns.width());
  a.sums.bound_extent(row, tile.rows).bound_extent(a.panel, 1);
  a.sums.split(column, part, column, columns_at_once)
      .reorder(column, row, part)
      .unroll(column)
      .unroll(row)
      .unroll(part);
  a.sum.compute_at(a.sums, part).unroll(column).unroll(row);
  Loops order = LoopsOf(a.terms);
  const Halide::RVar unrolled("unrolled");
  a.sum.update().split(order.back(), order.back(), unrolled, tile.sum_unroll).unroll(unrolled);
  order.insert(order.end() - 1, {column, row, unrolled});
  a.sum.update().reorder(order).unroll(column).unroll(row);
  if (form() == ScalarSum::kAcrossLanes) VectorizeTerms(a.sum.update(), a.terms.x);
  return {scheduled};
}

}  // namespace sylvite
