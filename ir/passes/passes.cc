#include "ir/passes/passes.h"

#include <functional>
#include <string_view>
#include <vector>

#include "ir/passes/append_in_place.h"
#include "ir/passes/check_halves.h"
#include "ir/passes/choose_convolutions.h"
#include "ir/passes/choose_products.h"
#include "ir/passes/compute_before_moves.h"
#include "ir/passes/compute_in_bands.h"
#include "ir/passes/dead_channels.h"
#include "ir/passes/flush_denormals.h"
#include "ir/passes/fuse.h"
#include "ir/passes/hoist.h"
#include "ir/passes/hoist_slices.h"
#include "ir/passes/keep_bytes.h"
#include "ir/passes/keep_weights_narrow.h"
#include "ir/passes/layout.h"
#include "ir/passes/learn_from_checks.h"
#include "ir/passes/lower_copies.h"
#include "ir/passes/narrow_products.h"
#include "ir/passes/read_in_place.h"
#include "ir/passes/sample_first.h"
#include "ir/passes/saturate_integers.h"
#include "ir/passes/scatter_in_place.h"
#include "ir/passes/settle_operands.h"
#include "ir/passes/tile_attention.h"
#include "ir/passes/trim_windows.h"
#include "ir/passes/use_halves.h"
#include "ir/passes/use_tables.h"
#include "ir/passes/use_winograd.h"
#include "ir/rewrite.h"
#include "ir/verify.h"
#include "support/error.h"

namespace sylvite {
namespace {

struct Pass {
  std::string_view name;
  std::function<Graph(const Graph&)> run;
  bool wanted = true;
};

// No later pass changes a bit of a result.
std::vector<Pass> RoundingPasses(const PassOptions& options, Remarks& remarks) {
  const bool halves = options.precision != Precision::kF32;
  return {
      {"fold", [](const Graph& graph) { return Rewrite(graph); }},
      {"learn-from-checks", LearnFromChecks},
      {"keep-weights-narrow", KeepWeightsNarrow},
      {"read-in-place", ReadOperandsInPlace},
      {"trim-windows", TrimWindows},
      {"winograd", [&, halves](const Graph& graph) { return UseWinograd(graph, remarks, halves); },
       options.winograd},
      {"split-taps", SplitTaps},
      {"flush-denormals", FlushDenormalWeights},
      {"layout", SinkLayoutChanges},
      {"keep-bytes", KeepBytes},
      {"narrow-products", [&](const Graph& graph) { return NarrowProducts(graph, remarks); }},
      {"halves", [&](const Graph& graph) { return UseHalves(graph, remarks); }, halves},
      {"check-halves",
       [&](const Graph& graph) {
         return CheckHalves(graph, /*everywhere=*/options.precision == Precision::kCheckedF16);
       },
       halves},
  };
}

std::vector<Pass> ExactPasses(const PassOptions& options, Remarks& remarks) {
  const bool saves_memory = options.banding.large_bytes != INT64_MAX;
  return {
      {"hoist-slices", HoistSlices},
      {"dead-channels", RemoveDeadChannels},
      {"tables",
       [&](const Graph& graph) { return UseTables(graph, options.longest_computed_chain); }},
      {"choose-products",
       [&](const Graph& graph) {
         return ChooseProducts(graph, options.dots, options.winograd, remarks);
       }},
      {"saturate", [&](const Graph& graph) { return SaturateIntegers(graph, options.has_floats); }},
      {"hoist", HoistInvariants},
      {"append-in-place", AppendInPlace},
      {"tile-attention",
       [&, saves_memory](const Graph& graph) {
         return TileAttention(graph, saves_memory, remarks);
       }},
      {"sample-first", SampleFirst},
      {"compute-before-moves", ComputeBeforeMoves},
      {"compute-in-bands",
       [&](const Graph& graph) { return ComputeInBands(graph, options.banding); }, saves_memory},
      {"choose-convolutions",
       [&](const Graph& graph) { return ChooseConvolutions(graph, options.vectors); }},
      {"settle-operands",
       [&, saves_memory](const Graph& graph) {
         return SettleOperands(graph, /*with_images=*/options.vectors.lanes > 1 && !saves_memory);
       }},
      {"lower-copies", LowerCopies},
      {"fuse",
       [](const Graph& graph) {
         Graph fused = Fuse(graph);
         ScatterInPlace(fused);
         return fused;
       }},
  };
}

Graph Run(Graph graph, decltype(RoundingPasses) list, const PassOptions& options) {
  Remarks unwanted;
  for (const Pass& pass : list(options, options.remarks != nullptr ? *options.remarks : unwanted)) {
    if (!pass.wanted) continue;
    try {
      graph = pass.run(graph);
      Verify(graph);
    } catch (const InternalError& error) {
      throw InternalError("pass {}: {}", pass.name, error.what());
    }
  }
  return graph;
}

}  // namespace

Graph SettleRounding(Graph graph, const PassOptions& options) {
  Verify(graph);
  return Run(std::move(graph), RoundingPasses, options);
}

Graph RunPasses(Graph graph, const PassOptions& options) {
  return Run(SettleRounding(std::move(graph), options), ExactPasses, options);
}

}  // namespace sylvite
