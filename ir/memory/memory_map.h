#pragma once

// A memory plan as people see it: the steps of a call, and what is in the workspace at each.

#include <cstddef>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "ir/memory/plan_memory.h"

namespace sylvite {

struct Tenant {
  std::string origin;
  Type type;
  Dim offset, bytes;
  size_t first_step, last_step;
};

struct MemoryMap {
  std::vector<const Node*> steps;  // The Calls and Routines, as they are written.
  // Those that are live at one step do not overlap. Tensors in the arena are left out.
  std::vector<Tenant> tenants;
};

MemoryMap MapMemory(const Graph& graph, const MemoryPlan& plan);

}  // namespace sylvite
