// onnx_benchmark's program. As in `sylvite bench`, each dimension is at its bound, floats are
// seeded noise, and other inputs are 0. Other workspaces compile it, so it keeps to C++14.

#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "sylvite.h"

extern "C" const sylvite_model BENCHMARKED_MODEL;

namespace {

const sylvite_model& kModel = BENCHMARKED_MODEL;

[[noreturn]] void Fail(const std::string& message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  std::exit(1);
}

template <typename T>
void FillWithNoise(void* data, size_t count) {
  static std::mt19937 generator(1);
  std::uniform_real_distribution<T> noise(-1, 1);
  for (size_t i = 0; i < count; ++i) static_cast<T*>(data)[i] = noise(generator);
}

class Call {
 public:
  Call() {
    for (size_t i = 0; i < kModel.dimension_count; ++i) {
      const sylvite_dimension& dimension = *kModel.dimensions[i];
      if (dimension.max >= INT32_MAX) {
        Fail(std::string("dimension \"") + dimension.name +
             "\" needs a bound in the library's dims");
      }
      std::memcpy(inputs_ + dimension.offset, &dimension.max, sizeof(dimension.max));
    }
    for (size_t i = 0; i < kModel.input_count; ++i) Provide(*kModel.inputs[i], inputs_);
    for (size_t i = 0; i < kModel.output_count; ++i) Provide(*kModel.outputs[i], outputs_);
    Reserve(kModel.workspace_bytes(inputs_, 1));
  }

  void Run() {
    while (const sylvite_status status = kModel.run(&context_, inputs_, outputs_)) {
      if (status != SYLVITE_WORKSPACE_TOO_SMALL) {
        Fail(std::string(context_.failed_node) + ": " + context_.message);
      }
      Reserve(2 * context_.workspace_needed);
    }
  }

  size_t workspace_needed() const { return context_.workspace_needed; }

 private:
  char* Allocate(size_t bytes) {
    blocks_.emplace_back(bytes + SYLVITE_WORKSPACE_ALIGNMENT);
    void* data = blocks_.back().data();
    size_t room = blocks_.back().size();
    return static_cast<char*>(std::align(SYLVITE_WORKSPACE_ALIGNMENT, bytes, data, room));
  }

  // A sylvite_tensor stays null, and so gets a view.
  void Provide(const sylvite_port& port, char* fields) {
    if (port.field != SYLVITE_FIELD_POINTER) return;
    size_t count = 1;
    for (int axis = 0; axis < port.rank; ++axis) {
      const int64_t extent = port.extents[axis];
      count *= extent >= 0 ? extent : kModel.dimensions[-1 - extent]->max;
      if (count > INT32_MAX) Fail(std::string(port.name) + " is too large at its bounds");
    }
    void* data = Allocate(count * port.element_bits / 8);
    if (port.type == SYLVITE_FLOAT32) FillWithNoise<float>(data, count);
    if (port.type == SYLVITE_FLOAT64) FillWithNoise<double>(data, count);
    std::memcpy(fields + port.offset, &data, sizeof(data));
  }

  void Reserve(size_t bytes) {
    context_ = sylvite_make_context(Allocate(bytes), bytes);
    for (size_t i = 0; i < kModel.output_count; ++i) {
      const sylvite_port& port = *kModel.outputs[i];
      if (port.field == SYLVITE_FIELD_TENSOR) std::memset(outputs_ + port.offset, 0, sizeof(void*));
    }
  }

  std::vector<std::vector<char>> blocks_;
  char* inputs_ = Allocate(kModel.inputs_bytes);
  char* outputs_ = Allocate(kModel.outputs_bytes);
  sylvite_context context_;
};

void TimeCalls(benchmark::State& state) {
  Call call;
  call.Run();
  while (state.KeepRunning()) call.Run();
  state.counters["workspace_bytes"] = static_cast<double>(call.workspace_needed());
}

BENCHMARK(TimeCalls)->Name(std::string(kModel.name) + "/" + kModel.target);

}  // namespace

BENCHMARK_MAIN();
