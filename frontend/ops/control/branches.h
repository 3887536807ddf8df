#pragma once

#include <array>
#include <map>

#include "frontend/faults.h"
#include "frontend/ops/merge.h"
#include "frontend/premises.h"

namespace sylvite {

// The two arms of an If, while they are imported. One of the last two methods ends it, and gives
// what the arms' outputs have become.
class Branches {
 public:
  struct Arm {
    explicit Arm(Builder& outer) : builder(region, &outer) {}
    Region region;
    Builder builder;
    OnnxValues outputs;
    Faults faults;
  };

  Branches(Builder& b, const Value* condition)
      : b_(b), before_(b), condition_(condition), arms_{Arm(b), Arm(b)} {}

  Arm& arm(bool taken) { return arms_[taken ? 0 : 1]; }

  // `second`, a value of the second arm, with its shape spelt as that of `first`, a value of the
  // first arm. Nothing unless the two shapes agree whenever the second arm runs.
  std::optional<OnnxValue> ShapedLike(const OnnxValue& first, OnnxValue second);

  // Outputs whose ranks differ become late ones: see late_rank.h.
  OnnxValues Merge();
  // For when the other arm has faults. A call that would take that one is a bad argument.
  OnnxValues KeepOnly(bool taken, Premises& premises);

 private:
  bool Knows(const std::vector<Dim>& dims) const;
  void Reconcile(size_t index);
  const Value* Hoist(const Value* first, const Value* second) const;
  Dim MergeExtents(const Dim& first, const Dim& second);

  Builder& b_;
  const Moment before_;
  const Value* condition_;
  std::array<Arm, 2> arms_;
  std::vector<std::array<Dim, 3>> merged_extents_;
};

}  // namespace sylvite
