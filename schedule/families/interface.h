#pragma once

// What each family of kernels provides. A family is a struct in FOLDER/family.h, which holds what
// it adds to the nest, and its schedule. It has these members:
//
//   nest.cc       Arrange   Takes a kernel whose leader suits it, and arranges the nest.
//   family.h      Fields    The settings of its schedule.
//   schedule.cc   Default   Chooses those.
//                 Check     Throws UserError if they are not legal.
//                 Measure   What the rest of the compiler needs to know.
//   apply.cc      Lower     Has algorithm.cc define the Funcs, and schedules them.
//
// algorithm.cc fixes the order of every sum as ir/ops.h states it, and makes no scheduling call.
// apply.cc defines no Func. Only those two include Halide.

#include <optional>
#include <vector>

#include "schedule/families/limits.h"  // IWYU pragma: export
#include "schedule/families/sizing.h"  // IWYU pragma: export
#include "schedule/nest_builder.h"     // IWYU pragma: export
#include "schedule/plan.h"             // IWYU pragma: export
#include "schedule/settings.h"         // IWYU pragma: export

namespace sylvite {

class Operands;
struct Scheduled;

// A kernel runs the first of its pipelines whose condition holds. Most have just one.
using Pipelines = std::vector<Scheduled>;

}  // namespace sylvite
