#pragma once

#include <Halide.h>

#include "schedule/halide/scheduled.h"

namespace sylvite {

// Makes the innermost loop that reads a panel fetch the next panel, evenly over all the
// tiles that read this one. Otherwise the first tile would wait for memory, which would then idle
// through the rest. Halide's own directive cannot spread its fetches in that way.
Halide::Internal::Stmt PrefetchPanels(const Halide::Internal::Stmt& body,
                                      const PanelStream& stream);

// Gives each cache line that is loaded from the operand a fetch of one further on. A core keeps too
// few loads in flight to use all of the memory's speed otherwise.
Halide::Internal::Stmt PrefetchAhead(const Halide::Internal::Stmt& body, const ReadAhead& ahead);

}  // namespace sylvite
