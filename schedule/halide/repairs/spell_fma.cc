#include <format>
#include <vector>

#include "schedule/halide/repairs/repairs.h"
#include "targets/llvm/kernel_bitcode.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;

class Speller : public hl::IRMutator {
 public:
  hl::Stmt Run(const hl::Stmt& body) {
    hl::Stmt spelt = mutate(body);
    if (!found_) return body;
    for (size_t i = 0; i < constants_.size(); ++i) {
      spelt = hl::LetStmt::make(NameOf(i),
                                hl::Call::make(Halide::Float(32), std::string(kOpaqueF32),
                                               {constants_[i]}, hl::Call::PureExtern),
                                spelt);
    }
    return spelt;
  }

 private:
  using IRMutator::visit;

  static std::string NameOf(size_t constant) { return std::format("opaque{}", constant); }

  Expr Hidden(const Expr& constant) {
    size_t i = 0;
    while (i < constants_.size() && !hl::equal(constants_[i], constant)) ++i;
    if (i == constants_.size()) constants_.push_back(constant);
    return hl::Variable::make(constant.type(), NameOf(i));
  }

  Expr visit(const hl::FloatImm* op) override { return Hidden(op); }

  Expr visit(const hl::Reinterpret* op) override {
    const bool constant = op->type == Halide::Float(32) && hl::is_const(op->value);
    return constant ? Hidden(op) : IRMutator::visit(op);
  }

  Expr visit(const hl::Cast* op) override {
    const Expr cast = IRMutator::visit(op);
    if (op->type.element_of() != Halide::Float(32) || op->value.type().is_float()) return cast;
    return cast * Hidden(1.0F);
  }

  Expr visit(const hl::Call* op) override {
    if (op->name != kFmaF32 || op->type.is_scalar()) return IRMutator::visit(op);
    found_ = true;
    auto wide = [&](int i) { return hl::Cast::make(op->type.with_bits(64), mutate(op->args[i])); };
    return hl::Cast::make(op->type, wide(0) * wide(1) + wide(2));
  }

  std::vector<Expr> constants_;
  bool found_ = false;
};

}  // namespace

hl::Stmt SpellFmaInF64(const hl::Stmt& body) { return Speller().Run(body); }

}  // namespace sylvite
