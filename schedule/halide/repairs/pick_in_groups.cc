#include "schedule/halide/repairs/repairs.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;

constexpr const char* kName = "sylvite_pick_in_groups";

class Speller : public hl::IRMutator {
  using IRMutator::visit;

  Expr visit(const hl::Call* op) override {
    if (op->name != kName) return IRMutator::visit(op);
    const auto members = static_cast<int>(hl::as_const_int(op->args[1]).value());
    const auto member = static_cast<int>(hl::as_const_int(op->args[2]).value());
    Ensure(op->type.lanes() % members == 0, "a vector holds a part of a group");
    std::vector<int> lanes(op->type.lanes());
    for (int lane = 0; lane < op->type.lanes(); ++lane)
      lanes[lane] = lane / members * members + member;
    return hl::Shuffle::make({mutate(op->args[0])}, lanes);
  }
};

}  // namespace

// With the channel as an argument, the call stays a vector even where the element is padding.
Expr PickInGroups(const Expr& element, const Expr& channel, int members, const Expr& member) {
  return hl::Call::make(element.type(), kName, {element, members, member, channel},
                        hl::Call::PureExtern);
}

hl::Stmt SpellPicks(const hl::Stmt& body) { return Speller().mutate(body); }

}  // namespace sylvite
