// Times each family of kernels, as a share of this core's multiply-add peak and of the bandwidth
// that a plain loop reads memory with. Caches, and several streams at once, can exceed the latter.

#include <benchmark/benchmark.h>

#include <format>
#include <string>
#include <vector>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "driver/execute/peak.h"
#include "ir/text.h"

namespace sylvite {
namespace {

void Kernel(benchmark::State& state, const std::string& text) {
  static const Target& target = ResolveTarget("host");
  static const double peak = MeasureMultiplyAddPeak(target);
  static const double bandwidth = MeasureMemoryBandwidth();

  Graph graph = Parse(text);
  std::vector<Tensor> inputs;
  int64_t bytes = graph.body.results[0]->type.bytes().constant().value();
  for (const auto& parameter : graph.body.parameters) {
    inputs.emplace_back(parameter->dtype(), StaticExtents(parameter->shape()).value());
    bytes += std::ssize(inputs.back().bytes());
  }
  const CompiledModel model = Compile(std::move(graph), {.target = &target, .profile = true});
  bytes += model.memory.weight_bytes;
  const Executable executable(model);

  while (state.KeepRunning()) {
    const Timing timing = executable.Time(inputs, {}, /*seconds=*/0.5);
    const double seconds = timing.milliseconds.front() / 1e3;
    int64_t multiply_adds = 0;
    for (const StepCost& step : timing.steps) multiply_adds += step.multiply_adds;
    state.SetIterationTime(seconds);
    state.counters["of_peak"] = static_cast<double>(multiply_adds) / seconds / peak;
    state.counters["of_bandwidth"] = static_cast<double>(bytes) / seconds / bandwidth;
  }
}

std::string Dense(int rows, int depth, int columns) {
  return std::format(R"(graph(%x: f32[{0},{1}]) {{
      %w = constant value=f32[{1},{2}]{{1}}
      %y = matmul(%x, %w)
      return %y
    }})",
                     rows, depth, columns);
}

std::string Convolution(int size, int channels, int groups, int stride) {
  return std::format(R"(graph(%x: f32[1,{0},{0},{1}]) {{
      %w = constant value=f32[3,3,{2},{1}]{{1}}
      %y = conv(%x, %w) strides=[{3},{3}] dilations=[1,1] before=[1,1] extents=[{4},{4}] groups={5}
      return %y
    }})",
                     size, channels, channels / groups, stride, size / stride, groups);
}

constexpr const char* kIntegers = R"(graph(%x: u8[128,768]) {
    %w = constant value=i8[768,768]{1}
    %wide_x = cast(%x) to=i32
    %wide_w = cast(%w) to=i32
    %y = matmul(%wide_x, %wide_w)
    return %y
  })";

constexpr const char* kRows = R"(graph(%x: f32[32768,1024]) {
    %total = reduce(%x) combine=add axis=1
    %totals = broadcast(%total) shape=[32768,1024]
    %y = map(%x, %totals) fn=sub
    return %y
  })";

constexpr const char* kPointwise = R"(graph(%a: f32[33554432], %b: f32[33554432]) {
    %y = map(%a, %b) fn=add
    return %y
  })";

// The model runs in another process, which reports the least time of its calls.
#define SYLVITE_BENCHMARK(name, text)   \
  BENCHMARK_CAPTURE(Kernel, name, text) \
      ->UseManualTime()                 \
      ->Iterations(1)                   \
      ->Unit(benchmark::kMicrosecond)

SYLVITE_BENCHMARK(matmul, Dense(128, 768, 768));
SYLVITE_BENCHMARK(matmul_of_short_sums, Dense(3136, 24, 144));
SYLVITE_BENCHMARK(matrix_by_vector, Dense(1, 1024, 32768));
SYLVITE_BENCHMARK(matmul_of_bytes, kIntegers);
SYLVITE_BENCHMARK(direct_convolution, Convolution(56, 64, 1, 2));
SYLVITE_BENCHMARK(winograd, Convolution(28, 128, 1, 1));
SYLVITE_BENCHMARK(depthwise, Convolution(28, 192, 192, 1));
SYLVITE_BENCHMARK(rows, kRows);
SYLVITE_BENCHMARK(pointwise, kPointwise);

}  // namespace
}  // namespace sylvite
