#pragma once

#include <Halide.h>

#include "schedule/families/planes/family.h"
#include "schedule/halide/operands.h"

namespace sylvite {

struct PlanesAlgorithm {
  Halide::Func result;
  // The padded input, over the axes of Planes::Storage and then the nest's others. Pixel x of a
  // phase lies at x * stride + phase, so that a tap reads neighbouring pixels at any stride.
  Halide::Func padded{"padded"};
  // Over the nest's axes, with the first two swapped. It is defined beyond the end of a row.
  Halide::Func sum{"sum"};
  Halide::RDom terms;
};

PlanesAlgorithm DefinePlanes(const Operands& operands, const Planes& planes);

}  // namespace sylvite
