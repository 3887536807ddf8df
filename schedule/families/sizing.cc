#include <bit>
#include <cmath>

#include "ir/typical_extents.h"
#include "schedule/families/sizing.h"

namespace sylvite {

int64_t Typical(const Dim& extent) {
  if (const auto known = extent.constant()) return *known;
  return std::max<int64_t>(std::min(extent.range().max, typical::kLoopExtent), 1);
}

double Steps(const Dim& extent, int step) {
  const double exact = static_cast<double>(Typical(extent)) / step;
  return extent.constant() ? std::ceil(exact) : exact + (step - 1) / (2.0 * step);
}

int AtMost(int limit, const Dim& extent) {
  return static_cast<int>(std::clamp<int64_t>(Typical(extent), 1, limit));
}

Vectors Fit(int lanes, int count, const Dim& extent) {
  if (!extent.constant()) return {lanes, count};
  lanes = AtMost(lanes, extent);
  return {lanes, AtMost(count, FloorDiv(extent, lanes))};
}

int BlockSide(int lanes, int64_t extent) {
  constexpr int kLongestSide = 16;  // A larger block would not fit the registers.
  return static_cast<int>(std::bit_floor<uint64_t>(AtMost(std::min(lanes, kLongestSide), extent)));
}

const Dot& SingleDot(const Nest& nest, int right, const Isa& isa) {
  // It takes a dozen instructions, so a small tile keeps the CPU busy.
  static const Dot kEmulatedHalves = {.name = "emulated f16",
                                      .left = DType::kF16,
                                      .right = DType::kF16,
                                      .sum = DType::kF16,
                                      .terms = 1,
                                      .shared = SharedFactor::kBroadcast,
                                      .temporaries = 8,
                                      .fused = false,
                                      .most_sums = 4};
  for (const Dot& dot : isa.dots) {
    if (dot.depth() == 1 && dot.scalar_sum == ScalarSum::kNone &&
        dot.sum == nest.accesses[right].dtype && nest.StoredBytes(right) <= ByteSize(dot.right))
      return dot;
  }
  return nest.accesses[right].dtype == DType::kF16 ? kEmulatedHalves : isa.float_dot();
}

int Sizing::Lanes() const {
  const auto computes_halves = [](const Node* node) {
    return node->output()->dtype() == DType::kF16 && node->As<Cast>() == nullptr;
  };
  const auto is_half_product = [&](const Node* node) {
    return IsProduct(node->op) && computes_halves(node);
  };
  int bytes = nest.ElementBytes();
  // A mask or an index of i64 should not halve the vectors of a product or a reduction.
  int folded_bytes = 0;
  for (const Node* node : nest.computed) {
    if (IsProduct(node->op) || node->As<Reduce>() != nullptr)
      folded_bytes = std::max({folded_bytes, ByteSize(node->output()->dtype()), 4});
  }
  if (folded_bytes > 0) bytes = std::min(bytes, folded_bytes);
  if (isa.half_dot() == nullptr) {
    if (std::ranges::any_of(nest.computed, computes_halves)) bytes = std::max(bytes, 4);
  } else if (std::ranges::any_of(nest.computed, is_half_product)) {
    bytes = 2;
  }
  return std::max(isa.vector_bytes / bytes, 1);
}

int Sizing::WideLanes() const {
  const int registers =
      nest.extent(0).constant().value_or(0) >= 16 * Lanes() ? isa.vector_registers / 8 : 2;
  const bool pays = HasLongChain() && nest.tables.empty() && TransposedAxis() == 0 &&
                    Typical(nest.extent(0)) >= 4 * Lanes();
  return pays ? std::min(Lanes() * registers, kMostLanes) : Lanes();
}

bool Sizing::HasLongChain() const {
  constexpr size_t kOperationsOfAnExponential = 20;
  return !core.overlaps_chains && nest.computed.size() >= kOperationsOfAnExponential;
}

int Sizing::TransposedAxis() const {
  constexpr int kFloatsPerLine = 16;
  for (size_t access = Nest::kResult + 1; access < nest.accesses.size(); ++access) {
    if (std::abs(Typical(nest.axes[0].strides[access])) < kFloatsPerLine) continue;
    for (int axis = 1; axis < std::ssize(nest.axes); ++axis) {
      if (nest.axes[axis].strides[access] == 1) return axis;
    }
  }
  return 0;
}

}  // namespace sylvite
