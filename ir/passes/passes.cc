#include "ir/passes/passes.h"

#include <functional>
#include <string_view>
#include <vector>

#include "ir/passes/append_in_place.h"
#include "ir/passes/choose_products.h"
#include "ir/passes/compute_in_bands.h"
#include "ir/passes/flush_denormals.h"
#include "ir/passes/fuse.h"
#include "ir/passes/hoist.h"
#include "ir/passes/layout.h"
#include "ir/passes/learn_from_checks.h"
#include "ir/passes/lower_copies.h"
#include "ir/passes/narrow_products.h"
#include "ir/passes/settle_operands.h"
#include "ir/passes/tile_attention.h"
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
std::vector<Pass> RoundingPasses(const PassOptions& options) {
  return {
      {"fold", [](const Graph& graph) { return Rewrite(graph); }},
      {"learn-from-checks", LearnFromChecks},
      {"winograd", UseWinograd, options.winograd},
      {"flush-denormals", FlushDenormalWeights},
      {"layout", SinkLayoutChanges},
      {"narrow-products", NarrowProducts},
  };
}

std::vector<Pass> ExactPasses(const PassOptions& options) {
  return {
      {"choose-products", [&](const Graph& graph) { return ChooseProducts(graph, options.dots); }},
      {"hoist", HoistInvariants},
      {"append-in-place", AppendInPlace},
      {"tile-attention", TileAttention},
      {"compute-in-bands",
       [&](const Graph& graph) { return ComputeInBands(graph, options.large_bytes); },
       options.large_bytes != INT64_MAX},
      {"settle-operands", SettleOperands},
      {"lower-copies", LowerCopies},
      {"fuse", Fuse},
  };
}

Graph Run(Graph graph, const std::vector<Pass>& passes) {
  for (const Pass& pass : passes) {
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
  return Run(std::move(graph), RoundingPasses(options));
}

Graph RunPasses(Graph graph, const PassOptions& options) {
  return Run(SettleRounding(std::move(graph), options), ExactPasses(options));
}

}  // namespace sylvite
