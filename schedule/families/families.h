#pragma once

#include <variant>

#include "schedule/families/blockwise/family.h"
#include "schedule/families/contraction/family.h"
#include "schedule/families/patches/family.h"
#include "schedule/families/planes/family.h"
#include "schedule/families/pointwise/family.h"
#include "schedule/families/rows/family.h"
#include "schedule/families/stencil/family.h"
#include "schedule/families/winograd/family.h"

namespace sylvite {

// Every family of kernels; see interface.h. A kernel goes to the first that takes it.
using Family =
    std::variant<Pointwise, Rows, Patches, Planes, Stencil, Contraction, Blockwise, WinogradTiles>;

}  // namespace sylvite
