#pragma once

// Memory for what has no bound before the call, in the part of the workspace above all that is
// planned. A block goes into the lowest gap that fits it, so where it lies does not depend on the
// size of the workspace, and a loop that frees what it takes does not creep upwards.

#include "runtime/sylvite.h"

namespace sylvite {

// What lies just below the memory of each block in use.
struct alignas(SYLVITE_WORKSPACE_ALIGNMENT) Block {
  Block* below;
  Block* above;
  size_t bytes;  // With this header.
  int64_t references;
};

// It lies on the stack of one call, so a failure need not release anything.
struct Arena {
  sylvite_context* context;
  size_t start;  // In the workspace.
  Block* lowest;
};

}  // namespace sylvite

extern "C" {

// Begins above what SylviteReserve took. The context's `workspace_needed` then follows the peak.
void SylviteOpenArena(sylvite::Arena* arena, sylvite_context* context);

// A block with one reference. Null means that the workspace is too small, as the context then says.
void* SylviteAllocate(sylvite::Arena* arena, int64_t bytes, const char* node);
// The same, with `bytes` for each thread.
void* SylviteAllocateScratch(sylvite::Arena* arena, int64_t bytes, const char* node);
// The same, filled with `rows` rows of `source`, which now lie `new_row_bytes` apart.
void* SylviteAllocateWider(sylvite::Arena* arena, const char* source, int64_t rows,
                           int64_t row_bytes, int64_t new_row_bytes, const char* node);
// The same, but the reference to `source`, a block, is given up. If that was its last, the new
// block may overlap it, so a lone buffer grows where it lies.
void* SylviteWiden(sylvite::Arena* arena, char* source, int64_t rows, int64_t row_bytes,
                   int64_t new_row_bytes, const char* node);

void SylviteRetain(void* memory);
void SylviteRelease(sylvite::Arena* arena, void* memory);
}
