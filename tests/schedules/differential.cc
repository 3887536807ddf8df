#include "tests/schedules/differential.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "ir/evaluate.h"
#include "ir/passes/passes.h"
#include "ir/passes/read_in_place.h"
#include "ir/rewrite.h"
#include "ir/text.h"
#include "schedule/kernels.h"
#include "tests/bits/first_difference.h"

namespace sylvite {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr auto kSpecialFloats = std::to_array<double>(
    {std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity, 0.0, -0.0, 1e-42, -1e-42, 1,
     -1, 127.5, -128.5, 255.5, 0x1p31, -0x1p31, 0x1p32, 0x1p63, -0x1p63, 0x1p64, 3e38});

int64_t SpecialInteger(DType dtype, std::mt19937& random) {
  const uint64_t top = uint64_t{1} << (8 * ByteSize(dtype) - 1);
  const auto choices =
      std::to_array<uint64_t>({0, 1, ~uint64_t{0}, top, top - 1, 8U * ByteSize(dtype),
                               random() * uint64_t{0x9E3779B97F4A7C15}});
  return static_cast<int64_t>(choices[random() % choices.size()]);
}

Tensor RandomTensor(const Port& port, DType dtype, const std::vector<int64_t>& extents,
                    std::mt19937& random) {
  const int64_t count = Product(ToShape(extents)).constant().value();
  auto special = [&] {
    return port.name.find("special") != std::string::npos && random() % 3 == 0;
  };
  if (IsFloat(dtype)) {
    std::vector<double> values(count);
    for (double& value : values) {
      value = special() ? kSpecialFloats[random() % kSpecialFloats.size()]
                        : std::normal_distribution<>()(random);
    }
    return Tensor::FromDoubles(dtype, extents, values);
  }
  std::vector<int64_t> values(count);
  for (int64_t& value : values) {
    value = dtype == DType::kBool         ? static_cast<int64_t>(random() % 2)
            : port.name.ends_with("bits") ? static_cast<int64_t>(random())
            : special()                   ? SpecialInteger(dtype, random)
                                          : static_cast<int64_t>(random() % 19) - 9;
  }
  return Tensor::FromInts(dtype, extents, values);
}

Substitution Fixing(const Extents& extents) {
  return [&extents](const Dim::Atom& symbol) -> std::optional<Dim> {
    const auto found = extents.find(symbol.name);
    return found == extents.end() ? std::nullopt : std::optional<Dim>(found->second);
  };
}

Shape Fixed(Shape shape, const Extents& extents) {
  for (Dim& extent : shape) extent = Substitute(extent, Fixing(extents));
  return shape;
}

// RISC-V vector code also runs at each longer VLEN.
std::vector<RunOptions> WaysToRun(const Target& target) {
  const int threads = target.isa.architecture->is_microcontroller ? 1 : 3;
  std::vector<RunOptions> ways = {{.threads = 1, .guard = Guard::kHigh},
                                  {.threads = threads, .guard = Guard::kLow}};
  for (int vlen = 2 * target.isa.min_vlen; vlen > 0 && vlen <= 1024; vlen *= 2) {
    // Of two settings, QEMU takes the last.
    ways.push_back({.qemu_cpu = std::format("{},vlen={}", target.isa.qemu_cpu, vlen)});
  }
  return ways;
}

}  // namespace

std::vector<const Target*> TestedTargets() {
  static const Target kWideOnAvx2 = [] {
    Target target = *FindTarget("x86-64-v3");
    target.name = "x86-64-v4-schedules";
    target.isa.vector_bytes = FindTarget("x86-64-v4")->isa.vector_bytes;
    target.isa.vector_registers = FindTarget("x86-64-v4")->isa.vector_registers;
    return target;
  }();
  std::vector<const Target*> targets;
  for (const Target& target : AllTargets()) {
    // Their floats differ, so ONNX's suites check those.
    if (!target.isa.float_dot().fused || target.isa.flushes_denormals) continue;
    if (target.isa.architecture->is_microcontroller) continue;  // Each boot takes too long.
    // Nothing emulates it. inner_loop_test reads its code.
    if (target.name.ends_with("-vnni") && !CanRun(target)) continue;
    targets.push_back(target.name == "x86-64-v4" && !CanRun(target) ? &kWideOnAvx2 : &target);
  }
  return targets;
}

std::vector<const Target*> SmallTargets() {
  std::vector<const Target*> targets;
  for (const Target& target : AllTargets()) {
    if (target.isa.architecture->is_microcontroller || target.isa.flushes_denormals) {
      targets.push_back(&target);
    }
  }
  return targets;
}

std::string TargetTestName(const testing::TestParamInfo<const Target*>& info) {
  std::string name(info.param->name);
  std::ranges::replace(name, '-', '_');
  return name;
}

int64_t DifferentialTest::lanes() const { return std::max(target_.isa.vector_bytes / 4, 4); }

Graph DifferentialTest::Load(std::string_view text, const Extents& fixed, uint32_t seed) const {
  Graph graph = Rewrite(Parse(text), {}, Fixing(fixed));
  for (Port& port : graph.inputs) port.shape = Fixed(port.shape.value(), fixed);
  for (Port& port : graph.outputs) port.shape.reset();

  // Each constant takes over its parameter's Value, and so its uses.
  std::mt19937 random(seed);
  for (auto i = std::ssize(graph.inputs); i-- > 0;) {
    if (!graph.inputs[i].name.starts_with("weights")) continue;
    auto node = std::make_unique<Node>();
    Value& value = *node->outputs.emplace_back(std::move(graph.body.parameters[i]));
    node->op = Constant{
        RandomTensor(graph.inputs[i], value.dtype(), StaticExtents(value.shape()).value(), random)};
    value.producer = node.get();
    graph.body.nodes.insert(graph.body.nodes.begin(), std::move(node));
    graph.body.parameters.erase(graph.body.parameters.begin() + i);
    graph.inputs.erase(graph.inputs.begin() + i);
  }
  return graph;
}

ScheduleEntries DifferentialTest::Wander(const Graph& graph, int moves, std::string_view to) {
  ScheduleEntries entries;
  for (int i = 0; i < moves; ++i) {
    const Graph fused = RunPasses(Rewrite(graph), PassOptionsFor(target_));
    for (const KernelUse& use : ScheduleKernels(fused, target_, entries).uses) {
      const auto choices = to.empty() ? use.neighbours() : std::vector{std::string(to)};
      if (!choices.empty()) entries[use.id].schedule = choices[random_() % choices.size()];
    }
  }
  return entries;
}

void DifferentialTest::Check(std::string_view text, const Extents& fixed,
                             const std::vector<Extents>& runs, int moves, std::string_view to) {
  const auto seed = static_cast<uint32_t>(random_());
  const Graph graph = Load(text, fixed, seed);
  // This pass picks the order of some sums, from the shapes alone.
  const Graph settled = ReadOperandsInPlace(graph);
  const CompileOptions chosen = {.target = &target_, .schedules = Wander(graph, moves, to)};
  SCOPED_TRACE(PrintScheduleFile({{std::string(target_.name), chosen.schedules}}));
  const Executable executable(Compile(Load(text, fixed, seed), chosen));
  for (const Extents& extents : runs) {
    SCOPED_TRACE(testing::PrintToString(fixed) + " " + testing::PrintToString(extents));
    std::vector<Tensor> inputs;
    for (size_t i = 0; i < graph.inputs.size(); ++i) {
      const Type& type = graph.body.parameters[i]->type;
      inputs.push_back(RandomTensor(graph.inputs[i], type.dtype,
                                    StaticExtents(Fixed(type.shape, extents)).value(), random_));
    }
    const std::vector<Tensor> want = Evaluate(settled, inputs);
    for (const RunOptions& options : WaysToRun(target_)) {
      SCOPED_TRACE(options.qemu_cpu);
      const std::vector<Tensor> got = executable.Run(inputs, options);
      ASSERT_EQ(got.size(), want.size());
      for (size_t i = 0; i < got.size(); ++i) {
        ASSERT_TRUE(SameBits(got[i], want[i]))
            << graph.outputs[i].name << ": " << FirstDifference(got[i], want[i]);
      }
    }
  }
}

void DifferentialTest::CheckStatic(std::string_view text, const Extents& extents) {
  Check(text, extents, {{}});
}

void DifferentialTest::CheckDynamic(std::string_view text) {
  std::vector<Dim> symbols;
  for (const Port& port : Parse(text).inputs) {
    for (const Dim& extent : port.shape.value()) CollectSymbols(extent, symbols);
  }
  ASSERT_FALSE(symbols.empty());
  auto within = [](const Dim& symbol, int64_t value) {
    return std::clamp(value, symbol.range().min, symbol.range().max);
  };
  std::vector<Extents> runs;
  for (const Dim& varied : symbols) {
    std::vector<int64_t> values = {0, 1, lanes() - 1, lanes(), lanes() + 1, 4 * lanes() + 3};
    for (int64_t& value : values) value = within(varied, value);
    values.erase(std::ranges::unique(values).begin(), values.end());
    for (const int64_t value : values) {
      Extents& extents = runs.emplace_back();
      for (const Dim& symbol : symbols) {
        extents[symbol.symbol()->name] =
            symbol == varied ? value : within(symbol, 2 + static_cast<int64_t>(random_() % 18));
      }
    }
  }
  Check(text, {}, runs);
}

}  // namespace sylvite
