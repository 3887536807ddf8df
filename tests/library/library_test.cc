// Compiled libraries in C programs, built by Debian's gcc and GNU ld.

#include <sys/wait.h>

#include <cstdlib>
#include <format>

#include "driver/compile.h"
#include "driver/device.h"
#include "driver/runfiles.h"
#include "gtest/gtest.h"
#include "ir/builder.h"

namespace sylvite {
namespace {

// y = (x * x) W, where W[k][j] = k - j.
Graph Dense() {
  const Dim rows = Dim::Symbol("rows", {1, 8});
  Graph graph = {.inputs = {{"x", Shape{rows, 5}}}, .outputs = {{"y", Shape{rows, 37}}}};
  std::vector<int64_t> weights;
  for (int i = 0; i < 5 * 37; ++i) weights.push_back(i / 37 - i % 37);

  Builder builder(graph.body);
  const Value* x = graph.body.AddParameter({DType::kF32, {rows, 5}});
  graph.body.results = {
      builder.Emit(MatMul{}, {builder.Apply(Fn::kMul, {x, x}),
                              builder.Literal(Tensor::FromInts(DType::kF32, {5, 37}, weights))})};
  return graph;
}

// values = {10, 20, 30}[indices], with no declared shape.
Graph Lookup() {
  const Dim count = Dim::Symbol("count");
  Graph graph = {.inputs = {{"indices", Shape{count}}}, .outputs = {{"values"}}};
  Builder builder(graph.body);
  builder.set_origin("Gather");
  const Value* indices = graph.body.AddParameter({DType::kI64, {count}});
  const Value* largest = builder.Emit(Reduce{Fn::kMax, 0}, {indices});
  builder.EmitAll(Assert{Failure::kBadIndex, "an index is out of range"},
                  {builder.Apply(Fn::kLt, {largest, builder.IntScalar(DType::kI64, 3)})});
  const Value* table = builder.Literal(Tensor::FromInts(DType::kI32, {3}, {10, 20, 30}));
  graph.body.results = {builder.Emit(Gather{0}, {table, indices})};
  return graph;
}

class LibraryTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    for (const CompiledModel& model :
         {Compile(Dense(), {"dense", &target_}), Compile(Lookup(), {"lookup", &target_})}) {
      WriteLibrary(model, folder_ / "");
      WriteLibrary(model, folder_ / "", LibraryKind::kShared);
    }
  }

  // Runs in the folder with the libraries, and gives the exit status.
  int Shell(const std::string& command) const {
    const int status =
        std::system(std::format("cd '{}' && {}", (folder_ / "").string(), command).c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int BuildAndRun(const std::string& source, const std::string& flags) const {
    folder_.Write(source, ReadFile(FindRunfile("tests/library/" + source)));
    EXPECT_EQ(Shell(std::format("{}-linux-gnu-gcc -std=c99 -pedantic -Wall -Werror -O1 "
                                "-Wl,--fatal-warnings {} {} -o program",
                                arch_, source, flags)),
              0);
    if (RunsNatively(target_)) return Shell("./program");
    return Shell(
        std::format("qemu-{0} -L /usr/{0}-linux-gnu -cpu {1} ./program", arch_, target_.qemu_cpu));
  }

  const Target& target_ = ResolveTarget(GetParam());
  const std::string_view arch_ = ArchName(target_.arch);
  const TemporaryFolder folder_;
};

INSTANTIATE_TEST_SUITE_P(EachArch, LibraryTest, testing::Values("host", "aarch64", "rv64gcv"));

TEST_P(LibraryTest, TwoModelsRunWithoutLibc) {
  EXPECT_EQ(BuildAndRun("bare.c", "-nostdlib -static libdense.a liblookup.a"), 0);
}

TEST_P(LibraryTest, TwoPoolsLinkIntoOneProgram) {
  EXPECT_EQ(BuildAndRun("hosted.c", "-pthread libdense.a liblookup.a"), 0);
  EXPECT_EQ(BuildAndRun("hosted.c", "-pthread libdense.so liblookup.so -Wl,-rpath,."), 0);
}

TEST_P(LibraryTest, ExportsOnlyTheModelsNames) {
  ASSERT_EQ(
      Shell(std::format("{}-linux-gnu-nm -gj --defined-only libdense.a | sort > names", arch_)), 0);
  EXPECT_EQ(ReadFile(folder_ / "names"),
            "dense_model\ndense_pool_start\ndense_pool_stop\ndense_run\ndense_workspace_bytes\n");
}

}  // namespace
}  // namespace sylvite
