// The runner as a program that is linked against libc alone.

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/os/machine.h"
#include "runtime/os/pool.h"

namespace sylvite::machine {
namespace {

constexpr size_t kGuardBytes = 1 << 20;

FILE *request, *reply;

size_t RoundUp(size_t bytes, size_t multiple) {
  return (bytes + multiple - 1) / multiple * multiple;
}

size_t InPages(size_t bytes) { return RoundUp(bytes, sysconf(_SC_PAGESIZE)); }

// From the start of its first page to the start of a buffer.
size_t Slack(size_t bytes, Placement placement) {
  return placement == Placement::kAboveGuard ? 0 : InPages(bytes) - bytes;
}

}  // namespace

void Require(bool holds, const char* action) {
  if (holds) return;
  fprintf(stderr, "cannot %s: %s", action, strerror(errno));
  exit(kRunnerLacksResources);
}

void ReadRequest(void* to, size_t bytes) {
  Require(fread(to, 1, bytes, request) == bytes, "read the request");
}

void WriteReply(const void* data, size_t bytes) { fwrite(data, 1, bytes, reply); }

char* Allocate(uint64_t bytes, Placement placement) {
  errno = ENOMEM;
  Require(bytes <= PTRDIFF_MAX, "allocate memory");
  if (placement == Placement::kPlain) {
    void* data = aligned_alloc(64, RoundUp(bytes + 1, 64));
    Require(data != nullptr, "allocate memory");
    return static_cast<char*>(data);
  }
  void* mapping = mmap(nullptr, InPages(bytes) + 2 * kGuardBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Require(mapping != MAP_FAILED, "allocate memory");
  char* pages = static_cast<char*>(mapping) + kGuardBytes;
  Require(bytes == 0 || mprotect(pages, InPages(bytes), PROT_READ | PROT_WRITE) == 0,
          "allocate memory");
  return pages + Slack(bytes, placement);
}

void Free(char* data, size_t bytes, Placement placement) {
  if (placement == Placement::kPlain) return free(data);
  munmap(data - Slack(bytes, placement) - kGuardBytes, InPages(bytes) + 2 * kGuardBytes);
}

void Protect(char* data, size_t bytes, Placement placement) {
  if (placement == Placement::kPlain || bytes == 0) return;
  Require(mprotect(data - Slack(bytes, placement), InPages(bytes), PROT_READ) == 0,
          "allocate memory");
}

int64_t Nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

int64_t Work() {
  static int ends[2];
  if (ends[0] == ends[1]) Require(pipe(ends) == 0, "count work");
  int64_t work = 0;
  Require(syscall(SYS_read, ends[0], &work, sizeof(work), kAsksForWork, ends[1]) > 0, "count work");
  return work;
}

// The link makes the pool's functions the library's own.
void StartThreads(sylvite_context& context, int threads) {
  errno = SylvitePoolStart(&context, threads);
  Require(errno == 0, "start threads");
}

void StopThreads(sylvite_context& context) { SylvitePoolStop(&context); }

}  // namespace sylvite::machine

int main(int argc, char** argv) {
  namespace machine = sylvite::machine;
  if (argc != 3) {
    fprintf(stderr, "usage: runner REQUEST REPLY\n");
    return 2;
  }
  machine::request = fopen(argv[1], "rb");
  machine::reply = fopen(argv[2], "wb");
  machine::Require(machine::request != nullptr && machine::reply != nullptr,
                   "open the request or the reply");
  sylvite::Serve();
  machine::Require(ferror(machine::reply) == 0 && fclose(machine::reply) == 0, "write the reply");
  return 0;
}
