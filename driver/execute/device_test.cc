// The entry code, the runtime and the runner together, on scheduled graphs with a handwritten
// kernel.

#include <algorithm>
#include <format>

#include "driver/execute/device.h"
#include "gmock/gmock.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "support/runfiles.h"
#include "targets/library/library.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Throws;
using testing::ThrowsMessage;

// Copies arguments[1] bytes from operand 0 at arguments[0], each task its share, through scratch.
constexpr std::string_view kCopyKernel = R"(
define hidden void @copy(ptr %buffers, ptr %arguments, ptr %scratch, i32 %task, i32 %tasks) nounwind {
  %pointers = load [2 x ptr], ptr %buffers
  %words = load [2 x i64], ptr %arguments
  %operand = extractvalue [2 x ptr] %pointers, 0
  %result = extractvalue [2 x ptr] %pointers, 1
  %start = extractvalue [2 x i64] %words, 0
  %bytes = extractvalue [2 x i64] %words, 1
  %i = zext i32 %task to i64
  %n = zext i32 %tasks to i64
  %scaled_begin = mul i64 %bytes, %i
  %scaled_end = add i64 %scaled_begin, %bytes
  %begin = udiv i64 %scaled_begin, %n
  %end = udiv i64 %scaled_end, %n
  %share = sub i64 %end, %begin
  %source = getelementptr i8, ptr %operand, i64 %start
  %from = getelementptr i8, ptr %source, i64 %begin
  %to = getelementptr i8, ptr %result, i64 %begin
  call void @llvm.memcpy.p0.p0.i64(ptr %scratch, ptr %from, i64 %share, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %scratch, i64 %share, i1 false)
  ret void
})";

struct Model {
  const Value* Input(const std::string& name, const Type& type) {
    graph.inputs.push_back({name, type.shape});
    return graph.body.AddParameter(type);
  }
  const Value* Add(Op op, const Values& inputs = {}) {
    const Node& node = graph.body.Append(std::move(op), inputs, "the node");
    return node.outputs.empty() ? nullptr : node.output();
  }
  const Value* Copy(const Value* from, const Dim& start, const Dim& bytes) {
    return Add(
        Call{"copy", {DType::kU8, {bytes}}, false, {start, bytes}, RoundUp(bytes, 64), bytes},
        {from});
  }
  void Output(const Value* value, bool declared = true) {
    graph.outputs.push_back({"y", declared ? std::optional(value->shape()) : std::nullopt});
    graph.body.results.push_back(value);
  }

  CompiledModel Build(const Target& target) const {
    llvm::LLVMContext context;
    llvm::SMDiagnostic error;
    const auto kernel = llvm::parseAssemblyString(kCopyKernel, error, context);
    Retarget(*kernel, target, FeatureLevel::kTarget);

    const auto bitcode = [&](const char* prefix) {
      return ReadFile(
          FindRunfile(std::format("runtime/{}_{}.bc", prefix, target.isa.architecture->name)));
    };
    const Signature signature = MakeSignature(graph, "m");
    MemoryPlan plan = PlanMemory(graph);
    plan.weight_bytes += absent_weight_bytes;
    const Library library = BuildLibrary({{{graph, plan, target}},
                                          signature,
                                          bitcode("runtime"),
                                          bitcode("os/pool"),
                                          PointerBytes(target) == 4 ? bitcode("helpers") : ""},
                                         {EmitCode(*kernel, target, CodeFormat::kObject)});
    return {signature,          &target,        System::kLinux,
            library.Archive(),  library.header, library.code_bytes,
            library.stack_bytes};
  }

  Graph graph;
  int64_t absent_weight_bytes = 0;
};

Tensor Counting(int64_t count, int64_t first = 0) {
  Tensor tensor(DType::kU8, {count});
  for (int64_t i = 0; i < count; ++i) tensor.mutable_data<uint8_t>()[i] = (first + i) % 251;
  return tensor;
}

Tensor Int(int64_t value) { return Tensor::FromInts(DType::kI64, {}, {value}); }

auto Fails(sylvite_status status, const std::string& node = "the node") {
  return Throws<RunFailed>(
      AllOf(testing::Field(&RunFailed::status, status), testing::Field(&RunFailed::node, node)));
}

const Dim kN = Dim::Symbol("n");

Model CopyTwice() {
  Model model;
  model.Output(model.Copy(model.Copy(model.Input("x", {DType::kU8, {kN}}), 0, kN), 0, kN));
  return model;
}

class EachArch : public testing::TestWithParam<const char*> {
 protected:
  Executable Link(const Model& model) { return Executable(model.Build(ResolveTarget(GetParam()))); }
};

INSTANTIATE_TEST_SUITE_P(Device, EachArch, testing::Values("host", "aarch64", "armv7", "rv64gcv"));

TEST_P(EachArch, RunsKernelsOnInputsAndWeights) {
  Model model = CopyTwice();
  model.Output(model.Copy(model.Add(Constant{Counting(3, 7)}), 0, 3));
  model.Output(model.Copy(model.Add(Constant{Counting(5'000'000)}), 4'999'000, 1000));
  const Executable executable = Link(model);
  for (const int64_t n : {0, 1, 4097}) {
    for (const RunOptions& options : {RunOptions{1, Guard::kLow}, RunOptions{3, Guard::kHigh}}) {
      EXPECT_EQ(executable.Run({Counting(n)}, options),
                (std::vector{Counting(n), Counting(3, 7), Counting(1000, 4'999'000)}));
    }
  }
}

TEST_P(EachArch, ComputesDimsAsTheIrDoes) {
  const Dim a = Dim::Symbol("a", {-INT64_MAX, INT64_MAX}), b = Dim::Symbol("b", {-9, 9});
  const std::vector<Dim> dims = {FloorDiv(a, b), FloorDiv(a, 4), FloorDiv(a, -3),
                                 Min(a, b),      Max(a, 2 * b),  a * a * b - 3 * a + 1};
  Model model;
  model.Add(ToDim{a}, {model.Input("a", {DType::kI64, {}})});
  model.Add(ToDim{b}, {model.Input("b", {DType::kI64, {}})});
  model.Output(model.Add(FromDims{{DType::kI64, {6}}, dims}));
  model.Output(model.Add(FromDims{{DType::kBool, {2}}, {IsLess(a, b), 1}}));
  const Executable executable = Link(model);

  for (const auto& [x, y] : {std::pair(7, 2), {-7, 2}, {7, -2}, {-8, -2}, {5, 0}, {5, -1}}) {
    std::vector<int64_t> expected;
    for (const Dim& dim : dims) {
      const auto value = [&](const Dim::Atom& symbol) { return Dim(symbol.name == "a" ? x : y); };
      expected.push_back(Substitute(dim, value).constant().value());
    }
    EXPECT_EQ(executable.Run({Int(x), Int(y)}),
              (std::vector{Tensor::FromInts(DType::kI64, {6}, expected),
                           Tensor::FromInts(DType::kBool, {2}, {x < y, 1})}));
  }
  EXPECT_THAT([&] { executable.Run({Int(1), Int(10)}); }, Fails(SYLVITE_BAD_ARGUMENT));
  EXPECT_THAT([&] { executable.Run({Int(int64_t{1} << 40), Int(1)}); },
              ThrowsMessage<RunFailed>(HasSubstr("overflows")));
}

TEST_P(EachArch, GrowsTheWorkspaceAndReportsFailedChecks) {
  const Dim length = Dim::Symbol("length");
  Model model;
  const Value* x = model.Input("x", {DType::kU8, {kN}});
  model.Add(ToDim{length}, {model.Input("length", {DType::kI64, {}})});
  model.Add(Check{length, Check::Relation::kAtMost, kN, Failure::kOverBound, "too long"});
  model.Add(Assert{Failure::kBadIndex, "not fine"}, {model.Input("fine", {DType::kBool, {}})});
  model.Output(model.Copy(model.Copy(x, 0, length), 0, length), /*declared=*/false);
  model.graph.preconditions.push_back(
      {{2, Check::Relation::kAtMost, kN, Failure::kBadArgument, "too short"}, "first"});
  const Executable executable = Link(model);
  const auto run = [&](int64_t n, int64_t count, bool fine) {
    return executable.Run({Counting(n), Int(count), Tensor::FromInts(DType::kBool, {}, {fine})},
                          {.threads = 2});
  };

  EXPECT_EQ(run(900, 700, true), std::vector{Counting(700)});
  EXPECT_EQ(run(900, 0, true), std::vector{Counting(0)});
  EXPECT_THAT([&] { run(1, 1, true); }, Fails(SYLVITE_BAD_ARGUMENT, "first"));
  EXPECT_THAT([&] { run(5, 6, true); }, Fails(SYLVITE_OVER_BOUND));
  EXPECT_THAT([&] { run(5, 5, false); }, Fails(SYLVITE_BAD_INDEX));
}

TEST(Device, AnUnfitCpuIsAStatus) {
  const std::pair<const char*, std::string> cases[] = {
      {"x86-64-v3", "qemu64"},
      {"x86-64-v3", "SandyBridge"},
      {"x86-64-v3", "max,-xsave"},
      {"x86-64-v4", "max"},
      {"armv7", "cortex-a9"},
      {"rv64gcv", "rv64"},
      {"rv64gcv-256", std::string(FindTarget("rv64gcv")->isa.qemu_cpu)}};
  for (const auto& [target, cpu] : cases) {
    SCOPED_TRACE(cpu);
    const Executable executable(CopyTwice().Build(ResolveTarget(target)));
    EXPECT_THAT([&] { executable.Run({Counting(9)}, {.qemu_cpu = cpu}); },
                Fails(SYLVITE_BAD_CPU, ""));
  }
}

TEST(Device, EachRowRunsOnItsOwnQemuCpu) {
  for (const Target& target : AllTargets()) {
    if (target.isa.qemu_cpu.empty()) continue;
    const Executable executable(CopyTwice().Build(target));
    EXPECT_EQ(executable.Run({Counting(9)}, {.qemu_cpu = std::string(target.isa.qemu_cpu)}),
              std::vector{Counting(9)});
  }
}

TEST(Device, GuardPagesCatchStrayReads) {
  for (const auto& [start, guard] : {std::pair(1, Guard::kHigh), {-1, Guard::kLow}}) {
    Model model;
    model.Output(model.Copy(model.Input("x", {DType::kU8, {kN}}), start, kN));
    const Executable executable(model.Build(ResolveTarget("host")));
    EXPECT_THAT([&] { executable.Run({Counting(9)}, {.guard = guard}); },
                ThrowsMessage<InternalError>(HasSubstr("Segmentation fault")));
  }
}

TEST(Device, RefusesATensorOfTooManyElements) {
  Model model = CopyTwice();
  model.Add(Uninitialized{{DType::kU8, {kN, kN}}});
  const Executable executable(model.Build(ResolveTarget("host")));
  EXPECT_THAT([&] { executable.Run({Counting(50'000)}); }, Fails(SYLVITE_BAD_ARGUMENT));
}

TEST(Device, NamesTheInputThatDoesNotFit) {
  Model model = CopyTwice();
  model.Input("z", {DType::kU8, {kN}});
  const Executable executable(model.Build(ResolveTarget("host")));
  EXPECT_THAT([&] { executable.Run({Counting(2)}); },
              ThrowsMessage<UserError>(HasSubstr("takes 2 inputs")));
  EXPECT_THAT([&] { executable.Run({Int(1), Counting(2)}); },
              ThrowsMessage<UserError>(HasSubstr("\"x\" must be u8[n], but is i64[]")));
  EXPECT_THAT([&] { executable.Run({Counting(2), Counting(3)}); },
              ThrowsMessage<UserError>(HasSubstr("\"x\" has made n 2")));
}

TEST(Device, ThousandsOfCallsKeepASmallFrame) {
  Model model;
  const Value* value = model.Input("x", {DType::kU8, {kN}});
  for (int i = 0; i < 3000; ++i) value = model.Copy(value, 0, kN);
  model.Output(value);
  const CompiledModel compiled = model.Build(ResolveTarget("host"));
  EXPECT_LT(compiled.stack_bytes, 8192);

  const Executable executable(compiled);
  EXPECT_EQ(executable.Run({Counting(100)}), std::vector{Counting(100)});
  const Timing timing = executable.Time({Counting(100)}, {}, /*seconds=*/0);
  EXPECT_EQ(timing.milliseconds.size(), 5U);
  EXPECT_EQ(timing.workspace_bytes, 3 * 128);
}

TEST(Device, EqualModelsGiveEqualArchives) {
  const Target& host = ResolveTarget("host");
  EXPECT_TRUE(CopyTwice().Build(host).archive == CopyTwice().Build(host).archive);
}

TEST(Device, RefusesMoreWeightsThanALibraryHolds) {
  Model model = CopyTwice();
  model.absent_weight_bytes = 3'000'000'000;
  EXPECT_THAT(
      [&] { model.Build(ResolveTarget("aarch64")); },
      ThrowsMessage<UserError>(HasSubstr("a library for aarch64 can hold at most 2000000000")));
}

// Three tensors of `bytes` are alive at once.
Model HoldThreeCopies(const Dim& bytes) {
  Model model;
  const Value* x = model.Input("x", {DType::kU8, {kN}});
  for (const Value* copy :
       {model.Copy(x, 0, bytes), model.Copy(x, 0, bytes), model.Copy(x, 0, bytes)}) {
    model.Output(model.Copy(copy, 0, 1));
  }
  return model;
}

TEST(Device, AWorkspaceBeyond32BitsIsAStatus) {
  const Target& narrow = ResolveTarget("armv7");
  const CompiledModel growing = HoldThreeCopies(kN * 1'500'000).Build(narrow);
  EXPECT_THAT(growing.header, testing::Not(HasSubstr("WORKSPACE_BYTES")));
  EXPECT_THAT([&] { Executable(growing).Run({Counting(1000)}); }, Fails(SYLVITE_BAD_ARGUMENT, ""));
}

TEST(Device, RefusesATargetThatNothingHereRuns) {
  EXPECT_THAT([] { ResolveTarget("z80"); }, ThrowsMessage<UserError>(HasSubstr("unknown target")));
  Target target = ResolveTarget("rv64gc");
  target.isa.qemu_cpu = "";
  EXPECT_THAT(
      [&] { Executable(CopyTwice().Build(target)).Run({Counting(1)}); },
      ThrowsMessage<UserError>(HasSubstr("cannot run rv64gc code, and QEMU cannot emulate it")));
}

}  // namespace
}  // namespace sylvite
