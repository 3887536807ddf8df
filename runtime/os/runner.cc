// Runs or times any model, as protocol.h describes, with only what machine.h offers.

#include "runtime/os/machine.h"
#include "runtime/ports.h"

// The link makes this NAME_model.
extern "C" const sylvite_model kSylviteModel;

namespace sylvite {
namespace {

using machine::Nanoseconds;

constexpr int kPoison = 0xff;  // NaN in every float type, which spreads to the results.
constexpr size_t kMinSamples = 5;
constexpr size_t kMaxSamples = 1 << 20;

char* Filled(uint64_t bytes, int byte, Placement placement = Placement::kPlain) {
  char* data = machine::Allocate(bytes, placement);
  __builtin_memset(data, byte, bytes);
  return data;
}

int64_t (*read_meter)() = Nanoseconds;

// The cost from each mark to the next goes to the step that it names.
class Profile {
 public:
  void Start(size_t steps) {
    steps_ = steps;
    current_ = reinterpret_cast<StepCost*>(Filled(2 * steps * sizeof(StepCost), 0));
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
  void Serve() {
    Read(&request_, sizeof(request_));
    ReadInputs();
    profile.Start(request_.steps);
    if (request_.counts_work != 0) read_meter = machine::Work;
    machine::StartThreads(context_, static_cast<int>(request_.threads));
    context_.seed = request_.seed;

    const sylvite_status status = CallWithEnoughWorkspace();
    WriteWord(status);
    WriteWord(context_.workspace_needed);
    WriteText(context_.failed_node);
    WriteText(context_.message);
    if (status == SYLVITE_OK) {
      for (size_t i = 0; i < model_.output_count; ++i) WriteOutput(*model_.outputs[i]);
      WriteState();
      Time();
    }
    machine::StopThreads(context_);
  }

 private:
  static void Read(void* to, size_t bytes) { machine::ReadRequest(to, bytes); }
  static void WriteWord(int64_t word) { machine::WriteReply(&word, sizeof(word)); }

  static void WriteBlob(const void* data, size_t bytes) {
    WriteWord(static_cast<int64_t>(bytes));
    if (bytes != 0) machine::WriteReply(data, bytes);
  }

  static void WriteText(const char* text) {
    size_t bytes = 0;
    while (text[bytes] != 0) ++bytes;
    WriteBlob(text, bytes);
  }

  void ReadInputs() {
    for (size_t i = 0; i < model_.dimension_count; ++i) {
      Read(&FieldAt<int64_t>(inputs_, model_.dimensions[i]->offset), sizeof(int64_t));
    }
    for (size_t i = 0; i < model_.input_count; ++i) {
      uint64_t bytes;
      Read(&bytes, sizeof(bytes));
      char* data = machine::Allocate(bytes, request_.placement);
      Read(data, bytes);
      const int32_t role = model_.inputs[i]->role;
      if (role == SYLVITE_ROLE_STATE) KeepState(data, bytes);
      if (role != SYLVITE_ROLE_STATE && model_.reuses_inputs == 0)
        machine::Protect(data, bytes, request_.placement);
      FieldAt<void*>(inputs_, model_.inputs[i]->offset) = data;
    }
  }

  void KeepState(char* state, uint64_t bytes) {
    state_ = state;
    first_state_ = machine::Allocate(bytes, Placement::kPlain);
    __builtin_memcpy(first_state_, state, bytes);
  }

  // A scalar may be the length of a cache, which repeated calls would otherwise fill.
  void RewindState() {
    for (size_t i = 0; i < model_.state_count; ++i) {
      const sylvite_port& port = *model_.states[i];
      if (port.rank == 0)
        __builtin_memcpy(state_ + port.offset, first_state_ + port.offset, BytesOf(port, 1));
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
        data = Filled(BytesOf(port, count), kPoison, request_.placement);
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
      PrepareOutputs();
      char* workspace = Filled(bytes, kPoison, request_.placement);
      context_.workspace = workspace;
      context_.workspace_bytes = bytes;
      const int64_t start = read_meter();
      const sylvite_status status = Call();
      first_cost_ = read_meter() - start;
      if (status != SYLVITE_WORKSPACE_TOO_SMALL) return status;
      machine::Free(workspace, bytes, request_.placement);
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
    int64_t* samples = &first_cost_;
    size_t count = 0;
    if (request_.counts_work != 0) {
      count = 1;
    } else if (request_.nanoseconds >= 0) {
      samples = reinterpret_cast<int64_t*>(
          machine::Allocate(kMaxSamples * sizeof(int64_t), Placement::kPlain));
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
  RunnerRequest request_ = {};
  char* state_ = nullptr;
  char* first_state_ = nullptr;
  int64_t first_cost_ = 0;
  sylvite_context context_ = sylvite_make_context(nullptr, 0);
  void* inputs_ = Filled(model_.inputs_bytes, 0);
  void* outputs_ = Filled(model_.outputs_bytes, 0);
};

}  // namespace

void Serve() { Runner().Serve(); }

}  // namespace sylvite

extern "C" void SylviteOnMark(int64_t step, int64_t multiply_adds) {
  sylvite::profile.Mark(step, multiply_adds);
}
