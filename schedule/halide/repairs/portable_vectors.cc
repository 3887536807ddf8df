#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;

// Behind a name, the back end no longer sees the form of `value` and so does not act on it.
template <typename Use>
Expr Disguised(const Expr& value, Use use) {
  const std::string name = hl::unique_name("disguised");
  return hl::Let::make(name, value, use(hl::Variable::make(value.type(), name)));
}

class Steerer : public hl::IRMutator {
  using IRMutator::visit;

  // It would pass one scalar as the mask of a vector select.
  Expr visit(const hl::Select* op) override {
    if (op->type.is_scalar()) return IRMutator::visit(op);
    Expr condition = mutate(op->condition);
    if (condition.type().is_scalar()) condition = hl::Broadcast::make(condition, op->type.lanes());
    return Disguised(condition, [&](const Expr& mask) {
      return hl::Select::make(mask, mutate(op->true_value), mutate(op->false_value));
    });
  }

  // It would divide by a constant with a widening multiply. LLVM does the same, portably.
  template <typename Division>
  Expr Divide(const Division* op) {
    if (op->type.is_scalar() || op->type.is_float()) return IRMutator::visit(op);
    // The simplifier makes this of a mask or a shift, and the back end turns it into that again.
    if (hl::is_const_power_of_two_integer(op->b)) return IRMutator::visit(op);
    return Disguised(mutate(op->b),
                     [&](const Expr& by) { return Division::make(mutate(op->a), by); });
  }
  Expr visit(const hl::Div* op) override { return Divide(op); }
  Expr visit(const hl::Mod* op) override { return Divide(op); }
};

}  // namespace

hl::Stmt KeepVectorsPortable(const hl::Stmt& body) {
  // Widening and halving intrinsics become scalable vectors, so they are spelt out again.
  return Steerer().mutate(hl::lower_intrinsics(body));
}

}  // namespace sylvite
