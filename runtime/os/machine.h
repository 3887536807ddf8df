#pragma once

// What the runner needs of the machine. linux.cc provides it, or else runtime/arch/board.cc.

#include <stddef.h>
#include <stdint.h>

#include "runtime/os/protocol.h"
#include "runtime/sylvite.h"

namespace sylvite {

// The runner itself, which the machine's entry point calls once the request and the reply are open.
void Serve();

namespace machine {

// Ends the program with kRunnerLacksResources unless it holds.
void Require(bool holds, const char* action);

void ReadRequest(void* to, size_t bytes);
void WriteReply(const void* data, size_t bytes);

// Aligned to 64 bytes, unless it must end at a guard. It lasts until Free or the end of the
// program.
char* Allocate(uint64_t bytes, Placement placement);
void Free(char* data, size_t bytes, Placement placement);
// A write to it from now on is a fault, where the machine can see to that.
void Protect(char* data, size_t bytes, Placement placement);

int64_t Nanoseconds();
// As QEMU's plugin counts it.
int64_t Work();

void StartThreads(sylvite_context& context, int threads);
void StopThreads(sylvite_context& context);

}  // namespace machine
}  // namespace sylvite
