#include <map>
#include <string>

#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;

// The number of the step follows this.
constexpr std::string_view kPrefix = "sylvite_take_half_step_";

class Speller : public hl::IRMutator {
 public:
  // Each mark is made once, before all else, so that no loop or branch holds a call.
  hl::Stmt Run(const hl::Stmt& body) {
    hl::Stmt spelt = mutate(body);
    for (const auto& [name, step] : marks_) {
      const Expr mark =
          hl::Call::make(Halide::Float(32), std::string(kHalfStep), {step}, hl::Call::PureExtern);
      spelt = hl::LetStmt::make(name, mark, spelt);
    }
    return spelt;
  }

 private:
  using IRMutator::visit;

  Expr visit(const hl::Call* op) override {
    if (!op->name.starts_with(kPrefix)) return IRMutator::visit(op);
    marks_[op->name] = std::stoi(op->name.substr(kPrefix.size()));
    return mutate(op->args[0]) * hl::Variable::make(Halide::Float(32), op->name);
  }

  std::map<std::string, int> marks_;
};

}  // namespace

Expr TakeHalfStep(const Expr& x, HalfStep step) {
  return hl::Call::make(x.type(), std::string(kPrefix) + std::to_string(static_cast<int>(step)),
                        {x}, hl::Call::PureExtern);
}

hl::Stmt SpellHalfSteps(const hl::Stmt& body) { return Speller().Run(body); }

}  // namespace sylvite
