#include "schedule/halide/bitcode.h"

#include <Halide.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <ranges>

#include "schedule/halide/calling_convention.h"
#include "schedule/halide/prefetch.h"
#include "schedule/halide/repairs/repairs.h"
#include "support/error.h"
#include "targets/llvm/kernel_bitcode.h"

namespace sylvite {
namespace {

Halide::Internal::Stmt LowerPipeline(Scheduled scheduled, const Operands& operands,
                                     const Halide::Target& target) {
  const KernelPlan& plan = operands.plan();
  const Shape extents = plan.nest.StoredExtents();
  scheduled.result.parallel(scheduled.task_loop ? *scheduled.task_loop
                                                : scheduled.outer_loops[plan.task_loop]);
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
  if (scheduled.rare) body = SkipUnlessFlagged(body, scheduled.rare->stage, scheduled.rare->flag);
  if (scheduled.panels) body = PrefetchPanels(body, *scheduled.panels);
  if (scheduled.read_ahead) body = PrefetchAhead(body, *scheduled.read_ahead);
  return AdoptCallingConvention(body, operands, scheduled, target.bits);
}

Halide::Internal::Stmt Lower(const Family& family, const Operands& operands,
                             const Halide::Target& target) {
  if (Product(operands.nest().StoredExtents()) == 0) return Halide::Internal::Evaluate::make(0);
  Halide::Internal::Stmt body;
  const Pipelines pipelines =
      std::visit([&](const auto& each) { return each.Lower(operands); }, family);
  for (const Scheduled& pipeline : pipelines | std::views::reverse) {
    const Halide::Internal::Stmt lowered = LowerPipeline(pipeline, operands, target);
    body = body.defined() ? Halide::Internal::IfThenElse::make(pipeline.condition, lowered, body)
                          : lowered;
  }
  return body;
}

bool ComputesWithF64(const Nest& nest) {
  auto is_f64 = [](const Value* value) { return value->dtype() == DType::kF64; };
  return is_f64(nest.stored) || std::ranges::any_of(nest.computed, [&](const Node* node) {
           return std::ranges::any_of(node->inputs, is_f64);
         });
}

}  // namespace

std::string EmitBitcode(const KernelPlan& plan, const Family& family, const Isa& isa,
                        const Dot& dot) {
  // Only the guard may make vectors. The LLVM stage could not tell others from Halide's own.
  // Past the threshold LLVM takes all of a loop's accesses to alias, and compares them in cubic
  // time.
  setenv("HL_LLVM_ARGS", "-vectorize-slp=false -alias-set-saturation-threshold=1000000",
         /*overwrite=*/1);
  const Halide::Target halide_target(
      std::format("{}-strict_float-no_runtime-no_asserts-no_bounds_query", isa.halide_target));
  try {
    Halide::Internal::Stmt body = Lower(family, Operands(plan, isa), halide_target);
    body = SpellPicks(SpellHalfSteps(body));
    const bool has_f64 = ComputesWithF64(plan.nest);
    body = isa.architecture->has_scalable_vectors
               ? KeepVectorsPortable(CutLongVectors(body, halide_target))
               : ZipInSteps(body, isa.vector_bytes);
    body = SpellWordDots(body, /*are_signed=*/dot.left == DType::kI8);
    if (dot.weight_limit || dot.has_stand_in)
      body = dot.rows > 1 ? SpellSquares(body) : SpellSaturatingSums(body);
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
