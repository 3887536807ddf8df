#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;

constexpr const char* kVeil = "sylvite_veil";

class Unveiler : public hl::IRMutator {
  using IRMutator::visit;

  Halide::Expr visit(const hl::Call* op) override {
    return op->name == kVeil ? mutate(op->args[0]) : IRMutator::visit(op);
  }
};

}  // namespace

Halide::Expr Veil(const Halide::Expr& value) {
  if (!value.type().is_float()) return value;
  return hl::Call::make(value.type(), kVeil, {value}, hl::Call::PureExtern);
}

Halide::Expr VeilBounds(const Halide::Expr& value) {
  return hl::Call::make(value.type(), kVeil, {value}, hl::Call::Extern);
}

Halide::Expr VeilCondition(const Halide::Expr& condition) {
  return hl::Call::make(condition.type(), kVeil, {condition}, hl::Call::PureExtern);
}

hl::Stmt Unveil(const hl::Stmt& body) { return Unveiler().mutate(body); }

}  // namespace sylvite
