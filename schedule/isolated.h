#pragma once

#include <memory>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// A kernel's region as a graph of its own, with its symbols numbered, so that kernels which differ
// only in names, or in where their slices start, are equal.
class Isolated {
 public:
  explicit Isolated(const Region& region);

  // The same Dim in the caller's symbols.
  Dim Restore(const Dim& dim) const;

  // Shared with the job that compiles the kernel, which outlives this.
  std::shared_ptr<Graph> graph = std::make_shared<Graph>();

 private:
  Dim NewArgument(const Dim& original);
  void Rename(Dim& dim);

  std::vector<Dim> originals_;
};

}  // namespace sylvite
