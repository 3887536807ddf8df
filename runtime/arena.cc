#include "runtime/arena.h"

#include "runtime/arguments.h"

namespace sylvite {
namespace {

// Beyond any workspace, yet far from overflowing.
constexpr uint64_t kAbsurdBytes = uint64_t{1} << 60;

Block* HeaderOf(void* memory) { return static_cast<Block*>(memory) - 1; }

uint64_t CappedProduct(uint64_t a, uint64_t b) {
  uint64_t product;
  return __builtin_mul_overflow(a, b, &product) || product > kAbsurdBytes ? kAbsurdBytes : product;
}

// Asks for at least twice the arena, so that a caller who follows the advice retries few times.
void ReportShortage(const Arena& arena, uint64_t end, const char* node) {
  sylvite_context& context = *arena.context;
  const uint64_t doubled = 2 * uint64_t{context.workspace_bytes} - arena.start;
  context.workspace_needed = CappedSize(end > doubled ? end : doubled);
  Fail(context, SYLVITE_WORKSPACE_TOO_SMALL, node, "the workspace is too small");
}

void* Allocate(Arena& arena, uint64_t count, uint64_t item_bytes, const char* node) {
  sylvite_context& context = *arena.context;
  char* workspace = static_cast<char*>(context.workspace);
  const uint64_t lines = (CappedProduct(count, item_bytes) + sizeof(Block) - 1) / sizeof(Block);
  const uint64_t bytes = (lines + 1) * sizeof(Block);

  size_t offset = arena.start;
  Block* below = nullptr;
  Block* above = arena.lowest;
  for (; above != nullptr; below = above, above = above->above) {
    const size_t taken = reinterpret_cast<char*>(above) - workspace;
    if (offset + bytes <= taken) break;
    offset = taken + above->bytes;
  }
  if (offset + bytes > context.workspace_bytes) {
    ReportShortage(arena, offset + bytes, node);
    return nullptr;
  }
  if (offset + bytes > context.workspace_needed) context.workspace_needed = offset + bytes;

  auto* block = reinterpret_cast<Block*>(workspace + offset);
  block->below = below;
  block->above = above;
  block->bytes = bytes;
  block->references = 1;
  (below != nullptr ? below->above : arena.lowest) = block;
  if (above != nullptr) above->below = block;
  return block + 1;
}

}  // namespace
}  // namespace sylvite

void SylviteOpenArena(sylvite::Arena* arena, sylvite_context* context) {
  *arena = {context, context->workspace_needed, nullptr};
}

void* SylviteAllocate(sylvite::Arena* arena, int64_t bytes, const char* node) {
  return sylvite::Allocate(*arena, 1, bytes, node);
}

void* SylviteAllocateScratch(sylvite::Arena* arena, int64_t bytes, const char* node) {
  return sylvite::Allocate(*arena, sylvite::ThreadsOf(*arena->context), bytes, node);
}

void* SylviteAllocateWider(sylvite::Arena* arena, const char* source, int64_t rows,
                           int64_t row_bytes, int64_t new_row_bytes, const char* node) {
  auto* memory = static_cast<char*>(sylvite::Allocate(*arena, rows, new_row_bytes, node));
  if (memory == nullptr || row_bytes == 0) return memory;
  for (int64_t row = 0; row < rows; ++row) {
    __builtin_memcpy(memory + row * new_row_bytes, source + row * row_bytes, row_bytes);
  }
  return memory;
}

void* SylviteWiden(sylvite::Arena* arena, char* source, int64_t rows, int64_t row_bytes,
                   int64_t new_row_bytes, const char* node) {
  SylviteRelease(arena, source);
  // A gap that holds the source starts at or below it, so the new header spares the data.
  auto* memory = static_cast<char*>(sylvite::Allocate(*arena, rows, new_row_bytes, node));
  if (memory == nullptr || row_bytes == 0) return memory;
  if (memory != source) __builtin_memmove(memory, source, rows * row_bytes);
  for (int64_t row = rows - 1; row > 0; --row) {
    __builtin_memmove(memory + row * new_row_bytes, memory + row * row_bytes, row_bytes);
  }
  return memory;
}

void SylviteRetain(void* memory) { ++sylvite::HeaderOf(memory)->references; }

void SylviteRelease(sylvite::Arena* arena, void* memory) {
  sylvite::Block* block = sylvite::HeaderOf(memory);
  if (--block->references != 0) return;
  (block->below != nullptr ? block->below->above : arena->lowest) = block->above;
  if (block->above != nullptr) block->above->below = block->below;
}
