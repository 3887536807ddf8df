#include <algorithm>
#include <format>
#include <iterator>
#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;
using Halide::Type;

constexpr int kBitsPerVscale = 64;
constexpr int kPieceLanes = 64;

// An expression that is long becomes the one piece of it that `first_lane_` names.
class Cutter : public hl::IRMutator {
 public:
  explicit Cutter(int vscale) : vscale_(vscale) {}

 private:
  using IRMutator::visit;

  bool IsLong(Type type) const { return type.lanes() % vscale_ == 0; }
  Type Cut(Type type) const { return IsLong(type) ? type.with_lanes(kPieceLanes) : type; }

  static std::string PieceName(const std::string& name, int64_t piece) {
    return std::format("{}.piece_{}", name, piece);
  }

  std::vector<Expr> Pieces(const Expr& value) {
    if (!IsLong(value.type())) return {mutate(value)};
    std::vector<Expr> pieces;
    for (int lane = 0; lane < value.type().lanes(); lane += kPieceLanes) {
      const hl::ScopedValue<int> piece(first_lane_, lane);
      pieces.push_back(mutate(value));
    }
    return pieces;
  }

  template <typename Let, typename Body>
  Body BindPieces(const std::string& name, const Expr& value, Body body) {
    const std::vector<Expr> pieces = Pieces(value);
    for (int64_t i = std::ssize(pieces) - 1; i >= 0; --i) {
      body = Let::make(PieceName(name, i), pieces[i], body);
    }
    return body;
  }

  Expr visit(const hl::Let* op) override {
    if (!IsLong(op->value.type())) return IRMutator::visit(op);
    return BindPieces<hl::Let>(op->name, op->value, mutate(op->body));
  }

  hl::Stmt visit(const hl::LetStmt* op) override {
    if (!IsLong(op->value.type())) return IRMutator::visit(op);
    return BindPieces<hl::LetStmt>(op->name, op->value, mutate(op->body));
  }

  Expr visit(const hl::Variable* op) override {
    if (!IsLong(op->type)) return op;
    return hl::Variable::make(Cut(op->type), PieceName(op->name, first_lane_ / kPieceLanes));
  }

  // Every piece is computed before one is stored, as the result may overwrite an operand.
  hl::Stmt visit(const hl::Store* op) override {
    if (!IsLong(op->value.type())) return IRMutator::visit(op);
    const std::string name = hl::unique_name("stored");
    const std::vector<Expr> indices = Pieces(op->index), predicates = Pieces(op->predicate);
    std::vector<hl::Stmt> stores;
    for (int i = 0; i < std::ssize(indices); ++i) {
      const Expr value = hl::Variable::make(Cut(op->value.type()), PieceName(name, i));
      stores.push_back(hl::Store::make(op->name, value, indices[i], op->param, predicates[i], {}));
    }
    return BindPieces<hl::LetStmt>(name, op->value, hl::Block::make(stores));
  }

  Expr visit(const hl::Load* op) override {
    if (!IsLong(op->type)) return IRMutator::visit(op);
    return hl::Load::make(Cut(op->type), op->name, mutate(op->index), op->image, op->param,
                          mutate(op->predicate), {});
  }

  Expr visit(const hl::Shuffle* op) override {
    std::vector<Expr> vectors;
    for (const Expr& vector : op->vectors) {
      std::ranges::copy(Pieces(vector), std::back_inserter(vectors));
    }
    if (!IsLong(op->type)) return hl::Shuffle::make(vectors, op->indices);
    const auto first = op->indices.begin() + first_lane_;
    return hl::Shuffle::make(vectors, {first, first + kPieceLanes});
  }

  Expr visit(const hl::Ramp* op) override {
    if (!IsLong(op->type)) return IRMutator::visit(op);
    return hl::Ramp::make(mutate(op->base + op->stride * first_lane_), mutate(op->stride),
                          kPieceLanes);
  }

  Expr visit(const hl::Broadcast* op) override {
    if (!IsLong(op->type)) return IRMutator::visit(op);
    return hl::Broadcast::make(mutate(op->value), kPieceLanes);
  }

  Expr visit(const hl::Cast* op) override {
    return hl::Cast::make(Cut(op->type), mutate(op->value));
  }

  Expr visit(const hl::Reinterpret* op) override {
    return hl::Reinterpret::make(Cut(op->type), mutate(op->value));
  }

  Expr visit(const hl::Call* op) override {
    if (!IsLong(op->type)) return IRMutator::visit(op);
    return hl::Call::make(Cut(op->type), op->name, mutate(op->args), op->call_type);
  }

  int vscale_;
  int first_lane_ = 0;
};

}  // namespace

hl::Stmt CutLongVectors(const hl::Stmt& body, const Halide::Target& target) {
  return Cutter(target.vector_bits / kBitsPerVscale).mutate(body);
}

}  // namespace sylvite
