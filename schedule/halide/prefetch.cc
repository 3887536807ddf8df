#include "schedule/halide/prefetch.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;
using hl::Stmt;

// Finds the offset in bytes at which a statement first reads a buffer, in terms that mean the
// same just before the statement.
class FirstAccess : public hl::IRVisitor {
 public:
  static Expr In(const Stmt& statement, const std::string& buffer) {
    FirstAccess finder(buffer);
    statement.accept(&finder);
    return finder.offset_;
  }

 private:
  explicit FirstAccess(const std::string& buffer) : buffer_(buffer) {}

  using IRVisitor::visit;

  template <typename Scope>
  void Enter(const Scope* op, const Expr& value) {
    if (offset_.defined()) return;
    IRVisitor::visit(op);
    if (offset_.defined() && hl::expr_uses_var(offset_, op->name))
      offset_ = hl::Let::make(op->name, value, offset_);
  }

  void visit(const hl::Load* op) override {
    if (op->name == buffer_ && !offset_.defined()) {
      const Expr index = op->type.is_scalar() ? op->index : hl::extract_lane(op->index, 0);
      offset_ = Halide::cast<int64_t>(index) * op->type.bytes();
    }
    IRVisitor::visit(op);
  }
  void visit(const hl::Let* op) override { Enter(op, op->value); }
  void visit(const hl::LetStmt* op) override { Enter(op, op->value); }
  void visit(const hl::For* op) override { Enter(op, op->min); }

  const std::string& buffer_;
  Expr offset_;
};

constexpr int kLineBytes = 64;

Expr FetchCall(const std::string& buffer, const Expr& offset) {
  return hl::Call::make(Halide::UInt(8), hl::Call::prefetch,
                        {hl::Variable::make(Halide::Handle(), buffer), offset, 1, 1},
                        hl::Call::Intrinsic);
}

Stmt Fetch(const std::string& buffer, const Expr& offset) {
  return hl::Evaluate::make(FetchCall(buffer, offset));
}

Stmt WithBody(const hl::For* loop, Stmt body) {
  return hl::For::make(loop->name, loop->min, loop->extent, loop->for_type, loop->partition_policy,
                       loop->device_api, std::move(body));
}

class PanelPrefetcher : public hl::IRMutator {
 public:
  explicit PanelPrefetcher(const PanelStream& stream) : stream_(stream) {}

 private:
  using IRMutator::visit;

  static constexpr const char* kCursor = "prefetch_cursor";

  static Expr Cursor() {
    return hl::Load::make(Halide::Int(64), kCursor, 0, Halide::Buffer<>(), Halide::Parameter(),
                          hl::const_true(), hl::ModulusRemainder());
  }

  static Stmt MoveCursor(const Expr& to) {
    return hl::Store::make(kCursor, to, 0, Halide::Parameter(), hl::const_true(),
                           hl::ModulusRemainder());
  }

  Stmt visit(const hl::For* op) override {
    if (op->name.ends_with("." + stream_.panel_loop) && !in_panel_) return ReadPanels(op);
    if (op->name.ends_with("." + stream_.tile_loop) && in_panel_) {
      const hl::ScopedValue<Expr> within(tiles_, hl::simplify(Halide::max(op->extent, 1)));
      if (!stream_.row_stride.defined()) return IRMutator::visit(op);
      // Each of the first tiles fetches one line of every row.
      const Expr line = Halide::min(hl::Variable::make(Halide::Int(32), op->name) - op->min,
                                    stream_.panel_bytes / kLineBytes);
      return WithBody(
          op, hl::Block::make(MoveCursor(next_panel_ + line * kLineBytes), mutate(op->body)));
    }
    if (!tiles_.defined() || op->name.find(".terms$") == std::string::npos)
      return IRMutator::visit(op);
    const Stmt body = mutate(op->body);
    if (!body.same_as(op->body)) return WithBody(op, body);  // An inner loop fetches.
    return WithBody(
        op, hl::Block::make(stream_.row_stride.defined() ? FetchRows() : FetchShare(), body));
  }

  Stmt FetchShare() const {
    const Expr step = hl::simplify((stream_.step_bytes + tiles_ - 1) / tiles_);
    std::vector<Stmt> statements;
    for (int ahead = 0; ahead < hl::as_const_int(step).value_or(1); ahead += kLineBytes) {
      statements.push_back(Fetch(stream_.operand, Cursor() + ahead));
    }
    return hl::Block::make(hl::Block::make(statements), MoveCursor(Cursor() + step));
  }

  Stmt FetchRows() const {
    const Stmt one = hl::Block::make(Fetch(stream_.operand, Cursor()),
                                     MoveCursor(Cursor() + stream_.row_stride));
    return hl::Block::make(std::vector(stream_.step_bytes / stream_.panel_bytes, one));
  }

  Stmt ReadPanels(const hl::For* loop) {
    const Expr first = FirstAccess::In(loop->body, stream_.operand);
    if (!first.defined()) return loop;
    const hl::ScopedValue<bool> within(in_panel_, true);
    next_panel_ = first + stream_.panel_bytes;
    const Stmt body = hl::Block::make(MoveCursor(next_panel_), mutate(loop->body));
    return WithBody(loop, hl::Allocate::make(kCursor, Halide::Int(64), Halide::MemoryType::Stack,
                                             {1}, hl::const_true(), body));
  }

  const PanelStream& stream_;
  bool in_panel_ = false;
  Expr next_panel_;
  Expr tiles_;  // How many read the panel at hand.
};

class AheadPrefetcher : public hl::IRMutator {
 public:
  explicit AheadPrefetcher(const ReadAhead& ahead) : ahead_(ahead) {}

 private:
  using IRMutator::visit;

  Stmt visit(const hl::For* op) override {
    const hl::ScopedValue<std::vector<Expr>> in_this_loop(fetched_, {});
    return IRMutator::visit(op);
  }

  Expr visit(const hl::Load* op) override {
    const auto* ramp = op->index.as<hl::Ramp>();
    if (op->name != ahead_.operand || ramp == nullptr) return IRMutator::visit(op);
    const Expr first = ramp->base.type().is_scalar() ? ramp->base : hl::extract_lane(ramp, 0);
    const int bytes = op->type.bytes();
    const auto shares_line = [&](const Expr& earlier) {
      const int64_t apart = hl::as_const_int(hl::simplify(first - earlier)).value_or(-1);
      return apart >= 0 && apart * bytes < kLineBytes;
    };
    if (std::ranges::any_of(fetched_, shares_line)) return op;
    fetched_.push_back(first);
    const Expr offset = (Halide::cast<int64_t>(first) + ahead_.elements) * bytes;
    return hl::Call::make(op->type, hl::Call::return_second, {FetchCall(op->name, offset), op},
                          hl::Call::Intrinsic);
  }

  const ReadAhead& ahead_;
  std::vector<Expr> fetched_;
};

}  // namespace

Stmt PrefetchAhead(const Stmt& body, const ReadAhead& ahead) {
  return AheadPrefetcher(ahead).mutate(body);
}

Stmt PrefetchPanels(const Stmt& body, const PanelStream& stream) {
  return PanelPrefetcher(stream).mutate(body);
}

}  // namespace sylvite
