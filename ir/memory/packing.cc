#include "ir/memory/packing.h"

#include <algorithm>

#include "ir/memory/upper_bounds.h"

namespace sylvite {
namespace {

// Room that pieces of symbolic size take turns in.
struct Slot {
  bool FreeFor(const Piece& piece) const {
    return std::ranges::none_of(members,
                                [&](const Piece* own) { return own->live.Overlaps(piece.live); });
  }

  Largest size;
  std::vector<Piece*> members;
};

// Among the free slots: one of the same size, else one that covers the piece, else any. Later
// slots are the smaller ones.
Slot& FindSlot(std::vector<Slot>& slots, const Piece& piece) {
  Slot* covering = nullptr;
  Slot* any = nullptr;
  for (Slot& slot : slots) {
    if (!slot.FreeFor(piece)) continue;
    if (slot.size.Holds(piece.bytes)) return slot;
    if (slot.size.Covers(piece.bytes)) covering = &slot;
    if (any == nullptr) any = &slot;
  }
  if (covering != nullptr) return *covering;
  return any != nullptr ? *any : slots.emplace_back();
}

// Largest first, each into the lowest gap among those that are live with it.
int64_t PackFixed(const std::vector<Piece*>& pieces) {
  struct Block {
    Piece* piece;
    int64_t bytes;
    int64_t offset = 0;
  };
  std::vector<Block> blocks;
  for (Piece* piece : pieces) {
    blocks.push_back({piece, RoundUp(piece->bytes, kMemoryAlignment).constant().value()});
  }
  std::ranges::stable_sort(blocks, std::greater(), &Block::bytes);

  int64_t top = 0;
  std::vector<Block> placed;  // By offset.
  for (Block block : blocks) {
    for (const Block& other : placed) {
      if (!other.piece->live.Overlaps(block.piece->live)) continue;
      if (block.offset + block.bytes <= other.offset) break;
      block.offset = std::max(block.offset, other.offset + other.bytes);
    }
    placed.insert(std::ranges::upper_bound(placed, block.offset, {}, &Block::offset), block);
    block.piece->offset = block.offset;
    top = std::max(top, block.offset + block.bytes);
  }
  return top;
}

// Whole slots, rather than gaps, keep the offsets short expressions.
Dim PackSymbolic(const std::vector<Piece*>& pieces, Dim top) {
  std::vector<std::pair<int64_t, Piece*>> by_size;
  for (Piece* piece : pieces) by_size.emplace_back(TypicalValue(piece->bytes), piece);
  std::ranges::stable_sort(by_size, std::greater(), &std::pair<int64_t, Piece*>::first);

  std::vector<Slot> slots;
  for (const auto& [typical_bytes, piece] : by_size) {
    Slot& slot = FindSlot(slots, *piece);
    slot.size.Add(piece->bytes);
    slot.members.push_back(piece);
  }
  for (const Slot& slot : slots) {
    for (Piece* member : slot.members) member->offset = top;
    top = top + RoundUp(slot.size.value(), kMemoryAlignment);
  }
  return top;
}

}  // namespace

void LiveRange::Add(int first, int last) {
  std::erase_if(spans_, [&](const auto& span) {
    if (span.second < first || last < span.first) return false;
    first = std::min(first, span.first);
    last = std::max(last, span.second);
    return true;
  });
  spans_.emplace_back(first, last);
}

void LiveRange::Add(const LiveRange& other) {
  for (const auto& [first, last] : other.spans_) Add(first, last);
}

bool LiveRange::Overlaps(const LiveRange& other) const {
  for (const auto& [first, last] : spans_) {
    for (const auto& [other_first, other_last] : other.spans_) {
      if (first <= other_last && other_first <= last) return true;
    }
  }
  return false;
}

bool Largest::Holds(const Dim& size) const {
  return std::ranges::find(sizes_, size) != sizes_.end();
}

bool Largest::Covers(const Dim& size) const {
  return std::ranges::any_of(sizes_, [&](const Dim& own) { return ProvablyAtMost(size, own); });
}

void Largest::Add(const Dim& size) {
  if (Holds(size) || Covers(size)) return;
  std::erase_if(sizes_, [&](const Dim& own) { return ProvablyAtMost(own, size); });
  sizes_.push_back(size);
}

Dim Largest::value() const {
  Dim largest = sizes_.empty() ? Dim(0) : sizes_.front();
  for (size_t i = 1; i < sizes_.size(); ++i) largest = Max(largest, sizes_[i]);
  return largest;
}

Dim Pack(const std::vector<Piece*>& pieces) {
  std::vector<Piece*> fixed, symbolic;
  for (Piece* piece : pieces) (piece->bytes.constant() ? fixed : symbolic).push_back(piece);
  return PackSymbolic(symbolic, PackFixed(fixed));
}

}  // namespace sylvite
