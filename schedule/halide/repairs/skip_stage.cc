#include "schedule/halide/repairs/skip_stage.h"

#include "support/error.h"

namespace sylvite {

Halide::Internal::Stmt SkipUnlessFlagged(const Halide::Internal::Stmt& body,
                                         const RareStage& rare) {
  using Halide::Internal::ProducerConsumer;
  using Halide::Internal::Stmt;

  class Skipper : public Halide::Internal::IRMutator {
   public:
    explicit Skipper(const RareStage& rare) : rare_(rare) {}

   private:
    using IRMutator::visit;

    Stmt visit(const ProducerConsumer* op) override {
      has_flag_ |= op->name == rare_.flag.name();
      if (!op->is_producer || op->name != rare_.stage.name()) return IRMutator::visit(op);
      Ensure(has_flag_, "a stage comes before its flag");
      const Halide::Expr flag = Halide::Internal::Load::make(
          rare_.flag.type(), rare_.flag.name(), 0, {}, {}, Halide::Internal::const_true(), {});
      return Halide::Internal::IfThenElse::make(flag != 0, op);
    }

    const RareStage& rare_;
    bool has_flag_ = false;
  };
  return Skipper(rare).mutate(body);
}

}  // namespace sylvite
