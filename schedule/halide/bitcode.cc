#include "schedule/halide/bitcode.h"

#include <sys/mman.h>
#include <unistd.h>

#include <Halide.h>

#include <algorithm>
#include <cstdlib>
#include <format>

#include "schedule/families/apply.h"
#include "schedule/halide/calling_convention.h"
#include "schedule/halide/prefetch.h"
#include "schedule/halide/repairs/cut_long_vectors.h"
#include "schedule/halide/repairs/portable_vectors.h"
#include "schedule/halide/repairs/quads_in_pairs.h"
#include "schedule/halide/repairs/skip_stage.h"
#include "schedule/halide/repairs/spell_fma.h"
#include "schedule/halide/repairs/veil.h"
#include "support/error.h"
#include "targets/llvm/kernel_bitcode.h"

namespace sylvite {
namespace {

Scheduled DefineAndSchedule(const KernelPlan& plan, const Operands& operands) {
  const auto& family = plan.nest.family;
  const auto& schedule = plan.schedule.family;
  if (const auto* rows = std::get_if<Rows>(&family)) {
    return Apply(std::get<RowsSchedule>(schedule), DefineRows(operands, *rows), operands);
  }
  if (const auto* contraction = std::get_if<Contraction>(&family)) {
    const auto& tiling = std::get<ContractionSchedule>(schedule);
    return Apply(tiling, DefineContraction(operands, *contraction, tiling.tile.columns.width()),
                 operands);
  }
  if (const auto* tiles = std::get_if<WinogradTiles>(&family)) {
    const auto& tiling = std::get<WinogradSchedule>(schedule);
    return Apply(tiling, DefineWinograd(operands, *tiles, tiling.tile.columns.width()), operands);
  }
  if (const auto* stencil = std::get_if<Stencil>(&family)) {
    const auto& tiling = std::get<StencilSchedule>(schedule);
    return Apply(tiling, DefineStencil(operands, *stencil, tiling.split_borders), operands);
  }
  return Apply(std::get<PointwiseSchedule>(schedule), operands.Result({}), operands);
}

Halide::Internal::Stmt Lower(const KernelPlan& plan, const Halide::Target& target, bool has_fma) {
  const Shape extents = plan.nest.StoredExtents();
  if (Product(extents) == 0) return Halide::Internal::Evaluate::make(0);

  const Operands operands(plan, has_fma);
  Scheduled scheduled = DefineAndSchedule(plan, operands);
  scheduled.result.parallel(scheduled.outer_loops[plan.schedule.task_loop]);
  for (int i = 0; i < std::ssize(extents); ++i) {
    scheduled.result.output_buffer()
        .dim(i)
        .set_bounds(0, operands.ExprOf(extents[i]))
        .set_stride(operands.DistanceOf(plan.nest.axes[i].strides[Nest::kResult]));
  }
  // Halide would not find an argument that only a schedule uses.
  std::vector<Halide::Argument> arguments(operands.arguments().begin(), operands.arguments().end());
  for (const Halide::ImageParam& buffer : operands.buffers()) {
    if (buffer.defined()) arguments.emplace_back(buffer);
  }
  const Halide::Module lowered = scheduled.result.compile_to_module(arguments, "lowered", target);
  Halide::Internal::Stmt body = Unveil(lowered.get_conceptual_stmt());
  if (scheduled.rare) body = SkipUnlessFlagged(body, *scheduled.rare);
  if (scheduled.panels) body = PrefetchPanels(body, *scheduled.panels);
  return AdoptCallingConvention(body, plan, operands, scheduled);
}

// A contraction may have a second, lower tile.
Halide::Internal::Stmt LowerEachCase(const KernelPlan& plan, const Halide::Target& target,
                                     bool has_fma) {
  const auto* schedule = std::get_if<ContractionSchedule>(&plan.schedule.family);
  if (schedule == nullptr || schedule->few_rows == 0 || schedule->few_rows >= schedule->tile.rows) {
    return Lower(plan, target, has_fma);
  }
  KernelPlan low = plan;
  RegisterTile& tile = std::get<ContractionSchedule>(low.schedule.family).tile;
  tile.rows = schedule->few_rows;
  tile.prefetch = false;
  const Halide::Internal::Stmt usual = Lower(plan, target, has_fma);
  return Halide::Internal::IfThenElse::make(WideValue(plan, plan.nest.axes[1].extent) > tile.rows,
                                            usual, Lower(low, target, has_fma));
}

bool ComputesWithF64(const Nest& nest) {
  auto is_f64 = [](const Value* value) { return value->dtype() == DType::kF64; };
  return is_f64(nest.stored) || std::ranges::any_of(nest.computed, [&](const Node* node) {
           return std::ranges::any_of(node->inputs, is_f64);
         });
}

}  // namespace

std::string EmitBitcode(const KernelPlan& plan, const Target& target) {
  // Only the guard may make vectors. The LLVM stage could not tell others from Halide's own.
  // Past the threshold LLVM takes all of a loop's accesses to alias, and compares them in cubic
  // time.
  setenv("HL_LLVM_ARGS", "-vectorize-slp=false -alias-set-saturation-threshold=1000000",
         /*overwrite=*/1);
  const Halide::Target halide_target(std::format(
      "{}-strict_float-no_runtime-no_asserts-no_bounds_query", target.isa.halide_target));
  try {
    Halide::Internal::Stmt body = LowerEachCase(plan, halide_target, target.isa.has_fma);
    const bool has_f64 = ComputesWithF64(plan.nest);
    if (target.isa.architecture->has_scalable_vectors)
      body = KeepVectorsPortable(CutLongVectors(body, halide_target));
    if (target.isa.integers.quad_weight_limit < INT8_MAX) body = SumQuadsInPairs(body);
    if (!has_f64) body = SpellFmaInF64(body);

    const std::string name(has_f64 ? kKernelWithF64 : kKernelWithoutF64);
    Halide::Module module(name, halide_target);
    module.set_any_strict_float(true);
    module.append(Halide::Internal::LoweredFunc(name, KernelArguments(), body,
                                                Halide::LinkageType::External));
    // Halide writes only to a path. This one is in memory, which a full disk does not trouble.
    const int file = memfd_create("bitcode", MFD_CLOEXEC);
    const std::string path = std::format("/proc/self/fd/{}", file);
    module.compile({{Halide::OutputFileType::bitcode, path}});
    const std::vector<char> bytes = Halide::Internal::read_entire_file(path);
    close(file);
    return {bytes.begin(), bytes.end()};
  } catch (const Halide::Error& error) {
    throw InternalError("Halide: {}", error.what());
  }
}

}  // namespace sylvite
