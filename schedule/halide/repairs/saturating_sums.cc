#include "schedule/halide/repairs/repairs.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;

class Splitter : public hl::IRMutator {
  using IRMutator::visit;

  Expr visit(const hl::VectorReduce* op) override {
    const int lanes = op->type.lanes();
    if (op->value.type().lanes() != 4 * lanes) return IRMutator::visit(op);
    // lossless_cast would take the product apart, and a prefetch in it then hides its form.
    const Halide::Type narrow = Halide::Int(16, 4 * lanes);
    const auto* cast = op->value.as<hl::Cast>();
    const Expr products = cast != nullptr && cast->value.type() == narrow
                              ? cast->value
                              : hl::lossless_cast(narrow, op->value);
    Ensure(products.defined(), "four terms in a lane are not products of bytes");
    const Expr pairs = hl::VectorReduce::make(
        hl::VectorReduce::SaturatingAdd,
        products.as<hl::Call>() != nullptr ? products : hl::find_intrinsics(products), 2 * lanes);
    return hl::VectorReduce::make(hl::VectorReduce::Add,
                                  hl::Cast::make(op->type.with_lanes(2 * lanes), pairs), lanes);
  }
};

}  // namespace

hl::Stmt SpellSaturatingSums(const hl::Stmt& body) { return Splitter().mutate(body); }

}  // namespace sylvite
