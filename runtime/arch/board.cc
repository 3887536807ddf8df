// The runner as the firmware of a microcontroller that QEMU emulates. It reaches the files that
// protocol.h names by semihosting.

#include "runtime/os/machine.h"

// The linker script defines these.
extern "C" char sylvite_heap_start[], sylvite_heap_end[], sylvite_stack_top[];  // NOLINT

// QEMU's plugin writes its count whenever this runs.
extern "C" __attribute__((noinline, section(".mark"))) void SylviteAskForWork() {
  asm volatile("");
}

namespace sylvite::machine {
namespace {

enum Operation : uint8_t {
  kOpen = 0x01,
  kWriteText = 0x04,
  kWrite = 0x05,
  kRead = 0x06,
  kExit = 0x20
};
enum Mode : uint8_t { kForReading = 1, kForWriting = 5 };

constexpr int kCrashed = 70;

// Nothing here can trap a stray write, so each buffer lies between two fences of a known byte.
constexpr size_t kFenceBytes = 64;
constexpr char kFence = 0x5a;

struct Allocation {
  Allocation* earlier;
  char* data;
  size_t bytes;
};

intptr_t request, reply, work = -1;
char* heap = sylvite_heap_start;
Allocation* latest;

__attribute__((noinline)) intptr_t Semihost(Operation operation, const void* argument) {
#ifdef __arm__
  register intptr_t result asm("r0") = operation;
  register const void* block asm("r1") = argument;
  asm volatile("bkpt 0xab" : "+r"(result) : "r"(block) : "memory");
#else
  register intptr_t result asm("a0") = operation;
  register const void* block asm("a1") = argument;
  asm volatile(
      ".balign 16; .option push; .option norvc; slli zero, zero, 31; ebreak; srai zero, zero, 7;"
      ".option pop"
      : "+r"(result)
      : "r"(block)
      : "memory");
#endif
  return result;
}

template <typename... Words>
intptr_t Ask(Operation operation, Words... words) {
  const uintptr_t block[] = {(uintptr_t)words...};  // NOLINT: some are pointers.
  return Semihost(operation, block);
}

[[noreturn]] void Exit(int status, const char* message = "") {
  constexpr uintptr_t kApplicationExit = 0x20026;
  Semihost(kWriteText, message);
  for (;;) Ask(kExit, kApplicationExit, status);
}

template <size_t kBytes>
intptr_t Open(const char (&name)[kBytes], Mode mode) {
  const intptr_t file = Ask(kOpen, name, mode, kBytes - 1);
  Require(file >= 0, "open a file");
  return file;
}

void CheckFences() {
  for (const Allocation* each = latest; each != nullptr; each = each->earlier) {
    for (size_t i = 0; i < kFenceBytes; ++i) {
      if (*(each->data - 1 - i) != kFence || each->data[each->bytes + i] != kFence)
        Exit(kCrashed, "it wrote outside a buffer");
    }
  }
}

__attribute__((noinline, noreturn)) void Main() {
  request = Open(kRequestFile, kForReading);
  reply = Open(kReplyFile, kForWriting);
  Serve();
  CheckFences();
  Exit(0);
}

}  // namespace

void Require(bool holds, const char* action) {
  if (holds) return;
  Semihost(kWriteText, "cannot ");
  Exit(kRunnerLacksResources, action);
}

void ReadRequest(void* to, size_t bytes) {
  Require(bytes == 0 || Ask(kRead, request, to, bytes) == 0, "read the request");
}

void WriteReply(const void* data, size_t bytes) {
  Require(Ask(kWrite, reply, data, bytes) == 0, "write the reply");
}

char* Allocate(uint64_t bytes, Placement /*placement*/) {
  const uint64_t whole = (bytes / kFenceBytes + 4) * kFenceBytes;
  Require(whole > bytes && whole <= static_cast<size_t>(sylvite_heap_end - heap),
          "allocate memory: the emulated board has too little");
  char* data = heap + 2 * kFenceBytes;
  *reinterpret_cast<Allocation*>(heap) = {latest, data, static_cast<size_t>(bytes)};
  latest = reinterpret_cast<Allocation*>(heap);
  heap += whole;
  __builtin_memset(data - kFenceBytes, kFence, kFenceBytes);
  __builtin_memset(data + bytes, kFence, kFenceBytes);
  return data;
}

void Free(char* data, size_t /*bytes*/, Placement /*placement*/) {
  if (latest->data != data) return;
  CheckFences();
  heap = reinterpret_cast<char*>(latest);
  latest = latest->earlier;
}

void Protect(char* /*data*/, size_t /*bytes*/, Placement /*placement*/) {}

int64_t Nanoseconds() { return 0; }

int64_t Work() {
  if (work < 0) work = Open(kWorkFile, kForReading);
  SylviteAskForWork();
  int64_t count = 0;
  Require(Ask(kRead, work, &count, sizeof(count)) == 0, "count work");
  return count;
}

void StartThreads(sylvite_context& /*context*/, int /*threads*/) {}
void StopThreads(sylvite_context& /*context*/) {}

extern "C" __attribute__((aligned(4))) void SylviteFault() { Exit(kCrashed, "a fault"); }

// QEMU loads each section where it runs, into zeroed memory. A floating-point unit starts off.
#ifdef __arm__
extern "C" void SylviteReset() {
  *reinterpret_cast<volatile uint32_t*>(0xe000ed88) = 0xf << 20;  // NOLINT: CPACR.
  asm volatile("dsb; isb" ::: "memory");
  Main();
}

__attribute__((used, section(".vectors"))) const struct {
  const void* stack;
  void (*handlers[6])();
} kVectors = {sylvite_stack_top,
              {SylviteReset, SylviteFault, SylviteFault, SylviteFault, SylviteFault, SylviteFault}};
#else
extern "C" void SylviteMain() { Main(); }

extern "C" __attribute__((naked, section(".vectors"))) void SylviteReset() {
  asm("la sp, sylvite_stack_top; la t0, SylviteFault; csrw mtvec, t0;"
      "li t0, 0x2000; csrs mstatus, t0; tail SylviteMain");
}
#endif

}  // namespace sylvite::machine
