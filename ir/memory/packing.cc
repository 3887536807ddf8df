#include "ir/memory/packing.h"

#include <algorithm>

#include "ir/typical_extents.h"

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

struct Block {
  int64_t end() const { return offset + bytes; }

  Piece* piece;
  int64_t bytes;
  int64_t offset = 0;
};

using Blocks = std::vector<Block>;

Blocks BlocksOf(const std::vector<Piece*>& pieces) {
  Blocks blocks;
  for (Piece* piece : pieces)
    blocks.push_back({piece, RoundUp(piece->bytes, kMemoryAlignment).constant().value()});
  return blocks;
}

int64_t Top(const Blocks& blocks) {
  return blocks.empty() ? 0 : std::ranges::max(blocks, {}, &Block::end).end();
}

// Largest first, each into the lowest gap among those that are live with it. One that would pass
// `limit` is left out.
Blocks PackBySize(Blocks blocks, int64_t limit) {
  std::ranges::stable_sort(blocks, std::greater(), &Block::bytes);
  Blocks placed;  // By offset.
  for (Block block : blocks) {
    for (const Block& other : placed) {
      if (!other.piece->live.Overlaps(block.piece->live)) continue;
      if (block.end() <= other.offset) break;
      block.offset = std::max(block.offset, other.end());
    }
    if (block.offset + block.piece->bytes.offset() > limit) continue;
    placed.insert(std::ranges::upper_bound(placed, block.offset, {}, &Block::offset), block);
  }
  return placed;
}

// In order of time, each as high as it can lie, since those that follow it can only lie lower.
// Nothing if they do not fit under `top`.
std::optional<Blocks> PackByTime(Blocks blocks, int64_t top) {
  std::ranges::stable_sort(blocks, {},
                           [](const Block& block) { return block.piece->live.ends().first; });
  for (auto block = blocks.begin(); block != blocks.end(); ++block) {
    Blocks others;
    std::copy_if(blocks.begin(), block, std::back_inserter(others), [&](const Block& other) {
      return other.piece->live.Overlaps(block->piece->live);
    });
    std::ranges::sort(others, std::greater(), &Block::end);
    block->offset = top - block->bytes;
    for (size_t i = 0; i < others.size(); ++i) {
      const Block& other = others[i];
      const int64_t lead = other.piece == block->piece->follows
                               ? RoundUp(block->piece->lead, kMemoryAlignment).offset()
                               : block->bytes;
      const int64_t highest = other.offset - std::min(lead, block->bytes);
      if (block->offset < other.end() && block->offset > highest) block->offset = highest;
    }
    if (block->offset < 0) return std::nullopt;
  }
  return blocks;
}

int64_t PackFixed(const std::vector<Piece*>& pieces) {
  Blocks best = PackBySize(BlocksOf(pieces), INT64_MAX);
  const bool overlaps = std::ranges::any_of(pieces, &Piece::follows);
  for (int64_t too_low = -kMemoryAlignment; overlaps && Top(best) - too_low > kMemoryAlignment;) {
    const int64_t top = RoundUp((too_low + Top(best)) / 2, kMemoryAlignment).offset();
    if (top >= Top(best)) break;
    if (const std::optional<Blocks> packed = PackByTime(BlocksOf(pieces), top)) {
      best = *packed;
    } else {
      too_low = top;
    }
  }
  for (const Block& block : best) block.piece->offset = block.offset;
  return Top(best);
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

std::pair<int, int> LiveRange::ends() const {
  std::pair ends(INT32_MAX, INT32_MIN);
  for (const auto& [first, last] : spans_)
    ends = {std::min(ends.first, first), std::max(ends.second, last)};
  return ends;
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

std::vector<Piece*> PackInto(int64_t bytes, const std::vector<Piece*>& pieces) {
  std::vector<Piece*> placed;
  for (const Block& block : PackBySize(BlocksOf(pieces), bytes))
    placed.emplace_back(block.piece)->offset = block.offset;
  return placed;
}

Dim Pack(const std::vector<Piece*>& pieces) {
  std::vector<Piece*> fixed, symbolic;
  for (Piece* piece : pieces) (piece->bytes.constant() ? fixed : symbolic).push_back(piece);
  return PackSymbolic(symbolic, PackFixed(fixed));
}

}  // namespace sylvite
