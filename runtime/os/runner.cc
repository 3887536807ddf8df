// Runs or times any model, as protocol.h describes. It is linked against libc alone.

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/os/pool.h"
#include "runtime/os/protocol.h"
#include "runtime/ports.h"

// The link makes this NAME_model, and the pool's functions the library's own.
extern "C" const sylvite_model kSylviteModel;

namespace sylvite {
namespace {

constexpr int kPoison = 0xff;  // NaN in every float type, which spreads to the results.
constexpr size_t kGuardBytes = 1 << 20;
constexpr size_t kMinSamples = 5;
constexpr size_t kMaxSamples = 1 << 20;

void Require(bool holds, const char* action) {
  if (holds) return;
  fprintf(stderr, "cannot %s: %s", action, strerror(errno));
  exit(kRunnerLacksResources);
}

size_t RoundUp(size_t bytes, size_t multiple) {
  return (bytes + multiple - 1) / multiple * multiple;
}

// Poisoned memory, which lasts until Free or the end of the process.
struct Buffer {
  Buffer(uint64_t bytes, Placement placement) {
    errno = ENOMEM;
    Require(bytes <= PTRDIFF_MAX, "allocate memory");
    if (placement == Placement::kPlain) {
      data = static_cast<char*>(aligned_alloc(64, RoundUp(bytes + 1, 64)));
      Require(data != nullptr, "allocate memory");
    } else {
      page_bytes = RoundUp(bytes, sysconf(_SC_PAGESIZE));
      void* mapping = mmap(nullptr, page_bytes + 2 * kGuardBytes, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      Require(mapping != MAP_FAILED, "allocate memory");
      pages = static_cast<char*>(mapping) + kGuardBytes;
      Protect(PROT_READ | PROT_WRITE);
      data = placement == Placement::kAboveGuard ? pages : pages + page_bytes - bytes;
    }
    memset(data, kPoison, bytes);
  }

  void Protect(int access) const {
    Require(page_bytes == 0 || mprotect(pages, page_bytes, access) == 0, "allocate memory");
  }

  void Free() const {
    if (pages == nullptr) return free(data);
    munmap(pages - kGuardBytes, page_bytes + 2 * kGuardBytes);
  }

  char* data;
  char* pages = nullptr;
  size_t page_bytes = 0;
};

int64_t Nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

int work_pipe[2];

int64_t Work() {
  int64_t work = 0;
  Require(syscall(SYS_read, work_pipe[0], &work, sizeof(work), kAsksForWork, work_pipe[1]) > 0,
          "count work");
  return work;
}

int64_t (*read_meter)() = Nanoseconds;

// The cost from each mark to the next goes to the step that it names.
class Profile {
 public:
  void Start(size_t steps) {
    steps_ = steps;
    current_ = static_cast<StepCost*>(calloc(2 * steps + 1, sizeof(StepCost)));
    Require(current_ != nullptr, "allocate memory");
    least_ = current_ + steps;
  }

  void Mark(int64_t step, int64_t multiply_adds) {
    Leave();
    running_ = current_ + step;
    ++running_->launches;
    running_->multiply_adds += multiply_adds;
  }

  void EndCall(bool succeeded) {
    if (steps_ != 0) Leave();
    for (size_t i = 0; i < steps_; ++i) {
      if (succeeded && (least_[i].launches == 0 || current_[i].cost < least_[i].cost))
        least_[i] = current_[i];
      current_[i] = {};
    }
  }

  const StepCost* least() const { return least_; }

 private:
  void Leave() {
    const int64_t now = read_meter();
    if (running_ != nullptr) running_->cost += now - since_;
    running_ = nullptr;
    since_ = now;
  }

  size_t steps_ = 0;
  StepCost* current_ = nullptr;
  StepCost* least_ = nullptr;
  StepCost* running_ = nullptr;
  int64_t since_ = 0;
};

Profile profile;

class Runner {
 public:
  Runner(const char* request, const char* reply)
      : in_(fopen(request, "rb")), out_(fopen(reply, "wb")) {
    Require(in_ != nullptr && out_ != nullptr, "open the request or the reply");
    Require(inputs_ != nullptr && outputs_ != nullptr, "allocate memory");
  }

  void Serve() {
    Read(&request_, sizeof(request_));
    ReadInputs();
    profile.Start(request_.steps);
    if (request_.counts_work != 0) {
      Require(pipe(work_pipe) == 0, "count work");
      read_meter = Work;
    }
    errno = SylvitePoolStart(&context_, static_cast<int>(request_.threads));
    Require(errno == 0, "start threads");
    context_.seed = request_.seed;

    const sylvite_status status = CallWithEnoughWorkspace();
    WriteWord(status);
    WriteWord(context_.workspace_needed);
    WriteBlob(context_.failed_node, strlen(context_.failed_node));
    WriteBlob(context_.message, strlen(context_.message));
    if (status == SYLVITE_OK) {
      for (size_t i = 0; i < model_.output_count; ++i) WriteOutput(*model_.outputs[i]);
      WriteState();
      Time();
    }
    SylvitePoolStop(&context_);
    Require(ferror(out_) == 0 && fclose(out_) == 0, "write the reply");
  }

 private:
  void Read(void* to, size_t bytes) {
    Require(fread(to, 1, bytes, in_) == bytes, "read the request");
  }
  void WriteWord(int64_t word) { fwrite(&word, sizeof(word), 1, out_); }
  void WriteBlob(const void* data, size_t bytes) {
    WriteWord(static_cast<int64_t>(bytes));
    if (bytes != 0) fwrite(data, 1, bytes, out_);
  }

  void ReadInputs() {
    for (size_t i = 0; i < model_.dimension_count; ++i) {
      Read(&FieldAt<int64_t>(inputs_, model_.dimensions[i]->offset), sizeof(int64_t));
    }
    for (size_t i = 0; i < model_.input_count; ++i) {
      uint64_t bytes;
      Read(&bytes, sizeof(bytes));
      const Buffer buffer(bytes, request_.placement);
      Read(buffer.data, bytes);
      if (model_.inputs[i]->role == SYLVITE_ROLE_STATE) KeepState(buffer.data, bytes);
      if (model_.inputs[i]->role != SYLVITE_ROLE_STATE) buffer.Protect(PROT_READ);
      FieldAt<void*>(inputs_, model_.inputs[i]->offset) = buffer.data;
    }
  }

  void KeepState(char* state, uint64_t bytes) {
    state_ = state;
    first_state_ = Buffer(bytes, Placement::kPlain).data;
    memcpy(first_state_, state, bytes);
  }

  // A scalar may be the length of a cache, which repeated calls would otherwise fill.
  void RewindState() {
    for (size_t i = 0; i < model_.state_count; ++i) {
      const sylvite_port& port = *model_.states[i];
      if (port.rank == 0)
        memcpy(state_ + port.offset, first_state_ + port.offset, BytesOf(port, 1));
    }
  }

  // Outputs of unknown shape are taken as views.
  void PrepareOutputs() {
    for (size_t i = 0; i < model_.output_count; ++i) {
      const sylvite_port& port = *model_.outputs[i];
      if (port.field == SYLVITE_FIELD_TENSOR) {
        FieldAt<sylvite_tensor>(outputs_, port.offset).data = nullptr;
        continue;
      }
      void*& data = FieldAt<void*>(outputs_, port.offset);
      const int64_t count = CountOf(model_, port, inputs_);
      // The model refuses one that is too large.
      if (data == nullptr && count <= kMaxElements) {
        data = Buffer(BytesOf(port, count), request_.placement).data;
      }
    }
  }

  sylvite_status Call() {
    RewindState();
    const sylvite_status status = model_.run(&context_, inputs_, outputs_);
    profile.EndCall(status == SYLVITE_OK);
    return status;
  }

  sylvite_status CallWithEnoughWorkspace() {
    for (uint64_t bytes = model_.workspace_bytes(inputs_, context_.threads);;) {
      const Buffer workspace(bytes, request_.placement);
      context_.workspace = workspace.data;
      context_.workspace_bytes = bytes;
      PrepareOutputs();
      const int64_t start = read_meter();
      const sylvite_status status = Call();
      first_cost_ = read_meter() - start;
      if (status != SYLVITE_WORKSPACE_TOO_SMALL) return status;
      workspace.Free();
      // Doubling keeps the tries few when one tensor after another asks for more.
      bytes = context_.workspace_needed > 2 * bytes ? context_.workspace_needed : 2 * bytes;
    }
  }

  void WriteOutput(const sylvite_port& port) {
    if (port.field == SYLVITE_FIELD_TENSOR) {
      const auto& tensor = FieldAt<sylvite_tensor>(outputs_, port.offset);
      WriteBlob(tensor.dims, tensor.rank * sizeof(int64_t));
      WriteBlob(tensor.data, tensor.bytes);
      return;
    }
    WriteWord(port.rank * int64_t{sizeof(int64_t)});
    for (int axis = 0; axis < port.rank; ++axis) WriteWord(ExtentOf(model_, port, axis, inputs_));
    WriteBlob(FieldAt<void*>(outputs_, port.offset), BytesOf(port, CountOf(model_, port, inputs_)));
  }

  void WriteState() {
    if (model_.state_count == 0) return;
    const sylvite_port& port = *model_.inputs[model_.input_count - 1];
    WriteBlob(FieldAt<void*>(inputs_, port.offset), BytesOf(port, CountOf(model_, port, inputs_)));
  }

  void Time() {
    static int64_t samples[kMaxSamples];
    size_t count = 0;
    if (request_.counts_work != 0) {
      samples[count++] = first_cost_;
    } else if (request_.nanoseconds >= 0) {
      const int64_t warm = Nanoseconds() + request_.nanoseconds / 10;
      while (Nanoseconds() < warm) Call();
      int64_t now = Nanoseconds();
      const int64_t end = now + request_.nanoseconds;
      while (count < kMinSamples || (now < end && count < kMaxSamples)) {
        const int64_t start = now;
        Call();
        now = Nanoseconds();
        samples[count++] = now - start;
      }
    }
    WriteBlob(samples, count * sizeof(int64_t));
    WriteBlob(profile.least(), request_.steps * sizeof(StepCost));
  }

  const sylvite_model& model_ = kSylviteModel;
  FILE* in_;
  FILE* out_;
  RunnerRequest request_ = {};
  char* state_ = nullptr;
  char* first_state_ = nullptr;
  int64_t first_cost_ = 0;
  sylvite_context context_ = sylvite_make_context(nullptr, 0);
  void* inputs_ = calloc(1, model_.inputs_bytes);
  void* outputs_ = calloc(1, model_.outputs_bytes);
};

}  // namespace
}  // namespace sylvite

extern "C" void SylviteOnMark(int64_t step, int64_t multiply_adds) {
  sylvite::profile.Mark(step, multiply_adds);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: runner REQUEST REPLY\n");
    return 2;
  }
  sylvite::Runner(argv[1], argv[2]).Serve();
  return 0;
}
