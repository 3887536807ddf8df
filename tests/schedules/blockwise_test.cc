#include <format>
#include <string>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using BlockwiseTest = DifferentialTest;

struct Matrix {
  int bits, block, blocks, columns;
  bool is_exact;
  const char* scales = "f32";
  bool has_zeros = true;
};

std::string Product(const Matrix& matrix) {
  const int depth = matrix.block * matrix.blocks, panels = (matrix.columns + 15) / 16;
  const std::string per_block = std::format("[{},{},16]", panels, matrix.blocks);
  return std::format(
      R"(
    symbols m
    graph(%bits: {0}[m,{1}], %weights_bits: u32[{2},{3},16], %weights_scales: {4}{5},
          %weights_zeros: u8{6}, %left_scales: f32[m,{7}], %more: f32[m,{8}]) {{
      %wide = cast(%bits) to=i32
      %by_blocks = reshape(%wide) shape=[m,{7},{11}]
      %totals = reduce(%by_blocks) combine=add axis=2
      %sums = reshape(%totals) shape=[m,{7}]
      %scales = cast(%weights_scales) to=f32
      %zeros = broadcast(%weights_zeros) shape={5}
      %product = block_matmul(%bits, %weights_bits, %scales, %zeros{9}) bits={10} block={11} columns={8}
      %y = map(%product, %more) fn=add
      return %y
    }})",
      matrix.is_exact ? "i8" : "f32", depth, panels, depth * matrix.bits / 32, matrix.scales,
      per_block, matrix.has_zeros ? per_block : "[1,1,1]", matrix.blocks, matrix.columns,
      matrix.is_exact ? ", %left_scales, %sums" : "", matrix.bits, matrix.block);
}

TEST_P(BlockwiseTest, ExactBlocksOfFourBitsWithAnyNumberOfRows) {
  Check(Product({4, 32, 3, 101, true}), {},
        {{{"m", 0}}, {{"m", 1}}, {{"m", 2}}, {{"m", 3}}, {{"m", 11}}});
}

TEST_P(BlockwiseTest, WidenedWeightsWithAnyNumberOfRows) {
  Check(Product({4, 16, 3, 70, false}), {}, {{{"m", 1}}, {{"m", 2}}, {{"m", 9}}});
}

TEST_P(BlockwiseTest, OtherWidthsAndBlocks) {
  for (const bool is_exact : {true, false}) {
    CheckStatic(Product({8, 16, 2, 17, is_exact}), {{"m", 5}});
    CheckStatic(Product({2, 64, 2, 3, is_exact}), {{"m", 1}});
  }
  CheckStatic(Product({4, 128, 2, 32, true}), {{"m", 4}});
  CheckStatic(Product({8, 512, 1, 16, true}), {{"m", 1}});
}

TEST_P(BlockwiseTest, ScalesOfHalvesAndOneZero) {
  CheckStatic(Product({4, 8, 130, 33, true, "bf16", false}), {{"m", 1}});
  CheckStatic(Product({4, 8, 130, 33, false, "f16", false}), {{"m", 3}});
}

TEST_P(BlockwiseTest, NoScheduleChangesAResult) {
  Check(Product({4, 32, 2, 50, true}), {}, {{{"m", 1}}, {{"m", 7}}}, /*moves=*/5);
}

SYLVITE_ON_EACH_TARGET(BlockwiseTest);

}  // namespace

}  // namespace sylvite
