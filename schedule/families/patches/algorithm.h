#pragma once

#include <Halide.h>

#include "schedule/families/patches/family.h"
#include "schedule/halide/operands.h"

namespace sylvite {

// Each Func ends in the nest's axes from the third on.
struct PatchesAlgorithm {
  Halide::Func result;
  // The copy, over (term, row), and as pairs of i16 over (even or odd, row, word). One that is
  // copied from the operand is defined by updates: one for any window, and perhaps first one for a
  // window without padding. Their domains are the channels and then the taps.
  Halide::Func bytes, words;
  std::vector<Halide::RDom> copied;
  // Over (column within the panel, row, panel). `sum` may hold two columns in each element.
  Halide::Func sum, sums;
  Halide::Var panel{"panel"};
  Halide::RDom terms;
};

PatchesAlgorithm DefinePatches(const Operands& operands, const Patches& family);

}  // namespace sylvite
