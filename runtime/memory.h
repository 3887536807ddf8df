#pragma once

// In a model's library these are renamed memcpy, memmove and memset, and made local.

#include <stddef.h>

extern "C" {

void* SylviteCopy(void* to, const void* from, size_t bytes);
void* SylviteMove(void* to, const void* from, size_t bytes);
void* SylviteFill(void* to, int value, size_t bytes);
}
