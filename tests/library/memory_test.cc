// The header's figures are upper bounds, and close ones.

#include <numeric>

#include "driver/execute/device.h"
#include "gtest/gtest.h"
#include "ir/evaluate.h"
#include "tests/library/models.h"
#include "tests/library/workbench.h"

namespace sylvite {
namespace {

class MemoryContract : public testing::TestWithParam<const char*> {
 protected:
  // Using more than is stated would have ended the program.
  static void ExpectClose(const Painting& found) {
    // For the frames of a parallel launch and a copy, for alignment, and for slots left unused.
    constexpr int64_t kSpareStack = 512;
    ASSERT_EQ(found.status, 0);
    EXPECT_GE(found.workspace_used, found.workspace_stated * 95 / 100);
    EXPECT_GE(found.stack_used, found.stack_stated - kSpareStack);
  }

  Painting Paint(Graph graph, const CompileOptions& options = {}) const {
    Painting found = bench_.Paint(std::move(graph), options);
    if (target_.isa.min_vlen != 0) {
      EXPECT_EQ(found.status, 0);
      found = bench_.PaintOn("rv64,v=true,vlen=1024,vext_spec=v1.0");  // The deepest stack.
    }
    ExpectClose(found);
    return found;
  }

  const Target& target_ = ResolveTarget(GetParam());
  const Workbench bench_{target_};
};

INSTANTIATE_TEST_SUITE_P(EachArch, MemoryContract,
                         testing::Values("host", "aarch64", "armv7", "rv64gcv"));

TEST_P(MemoryContract, HoldsForARoutine) { Paint(SortingModel()); }

TEST_P(MemoryContract, HoldsForALoopAtItsBounds) { Paint(RecurrentModel()); }

TEST_P(MemoryContract, HoldsUnderABudgetWhichChangesNoBit) {
  const Painting plain = Paint(ImageModel());
  const int64_t budget = plain.workspace_stated / 2;
  const Painting lean = Paint(ImageModel(), {.max_workspace = budget});
  EXPECT_LE(lean.workspace_stated, budget);
  EXPECT_EQ(lean.hash, plain.hash);
}

TEST(OptimizeSize, SavesCodeAndWeightsAndGivesTheDirectSums) {
  const Target* target = FindTarget("aarch64");
  const CompiledModel fast = Compile(ImageModel(), {.target = target});
  const CompiledModel small = Compile(ImageModel(), {.target = target, .for_size = true});
  EXPECT_LT(small.code_bytes, fast.code_bytes * 4 / 5);
  EXPECT_LT(small.memory.weight_bytes, fast.memory.weight_bytes / 2);

  Tensor image(DType::kF32, *StaticExtents(*ImageModel().inputs[0].shape));
  std::iota(image.mutable_data<float>(), image.mutable_data<float>() + image.count(), 0.1F);
  EXPECT_TRUE(Executable(small).Run({image}) == Evaluate(ImageModel(), {image}));
}

}  // namespace
}  // namespace sylvite
