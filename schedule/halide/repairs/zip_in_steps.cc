#include <utility>
#include <vector>

#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;

class Zipper : public hl::IRMutator {
 public:
  explicit Zipper(int vector_bytes) : vector_bytes_(vector_bytes) {}

 private:
  using IRMutator::visit;
  using Lets = std::vector<std::pair<std::string, Expr>>;

  Expr visit(const hl::Shuffle* op) override {
    // Halide would store these with an instruction that 32-bit Arm has only for narrower elements.
    if (op->is_interleave() && op->type.bits() == 64)
      return hl::Reinterpret::make(op->type, IRMutator::visit(op));
    // Up to four have instructions of their own, or are lowered well.
    if (!op->is_interleave() || op->vectors.size() <= 4 || op->vectors[0].type().lanes() % 2 != 0)
      return IRMutator::visit(op);
    Lets lets;
    std::vector<Expr> vectors;
    for (const Expr& vector : op->vectors) vectors.push_back(Named(mutate(vector), lets));
    Expr result = Interleave(vectors, lets);
    for (auto let = lets.rbegin(); let != lets.rend(); ++let)
      result = hl::Let::make(let->first, let->second, result);
    return result;
  }

  static Expr Named(const Expr& value, Lets& lets) {
    return hl::Variable::make(value.type(), lets.emplace_back(hl::unique_name('z'), value).first);
  }

  // Zipping each vector of the first half with its fellow in the second halves their number.
  Expr Interleave(const std::vector<Expr>& vectors, Lets& lets) const {
    if (vectors.size() % 2 != 0) return hl::Shuffle::make_interleave(vectors);
    const Halide::Type type = vectors[0].type();
    const int parts = 2 * type.lanes() * type.bytes() > vector_bytes_ ? 2 : 1;
    const size_t half = vectors.size() / 2;
    std::vector<Expr> pieces;
    for (int part = 0; part < parts; ++part) {
      std::vector<int> lanes;
      for (int lane = part * type.lanes() / parts; lane < (part + 1) * type.lanes() / parts; ++lane)
        lanes.insert(lanes.end(), {lane, type.lanes() + lane});
      std::vector<Expr> zipped;
      for (size_t i = 0; i < half; ++i)
        zipped.push_back(Named(hl::Shuffle::make({vectors[i], vectors[half + i]}, lanes), lets));
      pieces.push_back(Interleave(zipped, lets));
    }
    return hl::Shuffle::make_concat(pieces);
  }

  int vector_bytes_;
};

}  // namespace

hl::Stmt ZipInSteps(const hl::Stmt& body, int vector_bytes) {
  return Zipper(vector_bytes).mutate(body);
}

}  // namespace sylvite
