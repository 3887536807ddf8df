#pragma once

// The scheduling calls that keep a tile of sums in registers.

#include <Halide.h>
#include <optional>
#include <vector>

#include "schedule/families/product.h"
#include "schedule/halide/operands.h"
#include "schedule/halide/scheduled.h"

namespace sylvite {

using Loops = std::vector<Halide::VarOrRVar>;

Loops LoopsOf(const Halide::RDom& domain);

// Starts one register tile of `accumulator`, whose first two axes it spans.
void StartInRegisters(Halide::Func accumulator, const Dim& width, Vectors vectors, int height);
// Holds that tile while all the `terms` of an update run over it. `within_lane` are terms too.
void UpdateInRegisters(Halide::Func accumulator, int update, const Dim& width, Vectors vectors,
                       const Loops& terms, Loops within_lane = {});
// Both, for a product's sum over `domain`.
void SumInRegisters(Halide::Func sum, const Halide::RDom& domain, const TiledProduct& product);

// How the product walks its panels, if it is to prefetch them. `depth` is how many terms one has.
std::optional<PanelStream> StreamOf(const Operands& operands, const TiledProduct& product,
                                    const Halide::Var& panel_loop, const Halide::Var& tile_loop,
                                    const Dim& depth);

}  // namespace sylvite
