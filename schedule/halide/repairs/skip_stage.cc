#include "schedule/halide/repairs/repairs.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;

class Skipper : public hl::IRMutator {
 public:
  Skipper(const Halide::Func& stage, const Halide::Func& flag) : stage_(stage), flag_(flag) {}

 private:
  using IRMutator::visit;

  hl::Stmt visit(const hl::ProducerConsumer* op) override {
    has_flag_ |= op->name == flag_.name();
    if (!op->is_producer || op->name != stage_.name()) return IRMutator::visit(op);
    Ensure(has_flag_, "a stage comes before its flag");
    const Halide::Expr flag =
        hl::Load::make(flag_.type(), flag_.name(), 0, {}, {}, hl::const_true(), {});
    return hl::IfThenElse::make(flag != 0, op);
  }

  const Halide::Func &stage_, &flag_;
  bool has_flag_ = false;
};

}  // namespace

hl::Stmt SkipUnlessFlagged(const hl::Stmt& body, const Halide::Func& stage,
                           const Halide::Func& flag) {
  return Skipper(stage, flag).mutate(body);
}

}  // namespace sylvite
