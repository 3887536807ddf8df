#pragma once

#include <Halide.h>

#include <unordered_map>
#include <vector>

#include "schedule/plan.h"
#include "targets/isa.h"

namespace sylvite {

// Values that an algorithm computes in Funcs of their own, at the nest's coordinates.
using Provided = std::unordered_map<const Value*, Halide::Expr>;

// A kernel's operands, arguments and coordinates as Halide sees them.
class Operands {
 public:
  Operands(const KernelPlan& plan, const Isa& isa);

  const KernelPlan& plan() const { return plan_; }
  const Nest& nest() const { return plan_.nest; }
  // One for each axis of the nest.
  const std::vector<Halide::Var>& vars() const { return vars_; }
  std::vector<Halide::Expr> coordinates() const { return {vars_.begin(), vars_.end()}; }
  // `first`, and then the nest's axes from `from` outwards.
  std::vector<Halide::Var> ThenAxes(std::vector<Halide::Var> first, int from) const;

  Halide::Expr ExprOf(const Dim& dim) const;
  // The same for a stride, an offset or padding. See IsLargeDistance.
  Halide::Expr DistanceOf(const Dim& dim) const;
  // How far an access has moved from its offset at these coordinates.
  Halide::Expr Distance(int access, const std::vector<Axis>& axes,
                        const std::vector<Halide::Expr>& coordinates) const;
  Halide::Expr Load(int access, const Halide::Expr& distance) const;
  // What sums start from in place of their Nest::AdditionTo, whose operand lies at this distance.
  Halide::Expr StartFor(const Node& addition, const Halide::Expr& distance) const;
  // A Load where `inside` holds, and else `padding`, which is chosen before any widening.
  Halide::Expr LoadOr(int access, const Halide::Expr& distance, const Halide::Expr& inside,
                      int64_t padding) const;
  // a * b + sum: for floats fused if the CPU can, and for integers wrapping. The bits of an f16 do
  // not tell their type, so for those it must be given.
  Halide::Expr MultiplyAdd(const Halide::Expr& a, const Halide::Expr& b, const Halide::Expr& sum,
                           DType dtype = DType::kF32) const;
  // The function of operands whose last is of `dtype`.
  Halide::Expr Apply(Fn fn, DType dtype, std::vector<Halide::Expr> operands) const;
  Halide::Expr FromF16(const Halide::Expr& bits) const;
  Halide::Expr ToF16(const Halide::Expr& x) const;

  // The value at vars(), by elementwise work from loads and from what is provided.
  Halide::Expr Compute(const Value* value, Provided provided) const;
  // The Func over vars() that the kernel stores.
  Halide::Func Result(const Provided& provided) const;

  // One for each access, undefined where it reads no memory; one for each of the plan's arguments.
  const std::vector<Halide::ImageParam>& buffers() const { return buffers_; }
  const std::vector<Halide::Param<int32_t>>& arguments() const { return arguments_; }

 private:
  Halide::Expr LoadStored(int access, const Halide::Expr& distance) const;
  Halide::Expr Widened(int access, const Halide::Expr& stored) const;
  Halide::Expr Memoised(const Value* value, Provided& known) const;
  Halide::Expr Gathered(const Node& node, const Halide::Expr& index) const;

  const KernelPlan& plan_;
  const Isa& isa_;
  std::vector<Halide::Var> vars_;
  std::vector<Halide::ImageParam> buffers_;
  std::vector<Halide::Param<int32_t>> arguments_;
};

}  // namespace sylvite
