// Reads the assembly of a matrix product's inner loop, on every row of the target table.

#include <gtest/gtest.h>

#include <algorithm>
#include <format>
#include <map>
#include <regex>
#include <sstream>

#include "driver/compile.h"
#include "ir/text.h"
#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using Lines = std::vector<std::string>;

struct Patterns {
  std::regex multiply_add, store;
};

Patterns PatternsFor(const Target& target) {
  const Isa& isa = target.isa;
  const std::map<std::string_view, Patterns> patterns = {
      // In AT&T syntax a destination in memory comes last.
      {"x86_64",
       {std::regex(!isa.float_dot().fused   ? "mulps"
                   : isa.vector_bytes == 64 ? R"(vfmadd\d+ps.*%zmm)"
                                            : R"(vfmadd\d+ps.*%ymm)"),
        std::regex(R"(^\s*(push|call)|^\s*(?!cmp|test|prefetch|nop)\w+\s[^#]*\)\s*(#.*)?$)")}},
      {"aarch64", {std::regex(R"(fmla\s+v\d+\.4s)"), std::regex(R"(^\s*(st\w+|bl)\s)")}},
      {"armv7", {std::regex(R"(vfma\.f32)"), std::regex(R"(^\s*(v?st\w+|v?push|bl)\s)")}},
      {"riscv64",
       {std::regex(isa.vector_bytes > 0 ? R"(vfm(acc|add)\.vf)" : R"(fmadd\.s)"),
        std::regex(R"(^\s*(f?s[bhwd]|vs(e|se|[uo]xei)?\d+r?\.v|call)\s)")}},
  };
  return patterns.at(isa.architecture->name);
}

int64_t Count(const Lines& lines, const std::regex& pattern) {
  return std::ranges::count_if(
      lines, [&](const std::string& line) { return std::regex_search(line, pattern); });
}

// Each stretch from a label to a branch back to it, that holds no other such stretch.
std::vector<Lines> InnermostLoops(const std::string& assembly) {
  const std::regex label(R"(^(\.LBB\w+):)");
  const std::regex branch(R"(^\s+\S+\s[^#/@]*(\.LBB\w+)\s*$)");
  std::vector<Lines> loops;
  Lines lines;
  std::map<std::string, size_t> open;
  std::istringstream stream(assembly);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
    std::smatch match;
    if (line.starts_with(".Lfunc_end")) {
      open.clear();
    } else if (std::regex_search(line, match, label)) {
      open[match[1]] = lines.size();
    } else if (std::regex_search(line, match, branch) && open.contains(match[1])) {
      loops.emplace_back(lines.begin() + static_cast<ptrdiff_t>(open[match[1]]), lines.end());
      open.clear();
    }
  }
  return loops;
}

class InnerLoopTest : public testing::TestWithParam<const Target*> {
 protected:
  static void ExpectRegisterTile(std::string_view text) {
    const Patterns patterns = PatternsFor(*GetParam());
    const std::string assembly = CompileToAssembly(Parse(text), {.target = GetParam()});
    // The patterns must be able to fail.
    ASSERT_GT(
        Count({std::sregex_token_iterator(assembly.begin(), assembly.end(), kNewline, -1), {}},
              patterns.store),
        0);
    int found = 0;
    for (const Lines& loop : InnermostLoops(assembly)) {
      if (Count(loop, patterns.multiply_add) == 0) continue;
      ++found;
      EXPECT_GE(Count(loop, patterns.multiply_add), 8) << testing::PrintToString(loop);
      EXPECT_EQ(Count(loop, patterns.store), 0) << testing::PrintToString(loop);
    }
    EXPECT_GT(found, 0) << assembly;
  }

 private:
  static inline const std::regex kNewline{"\n"};
};

TEST_P(InnerLoopTest, PackedWeights) {
  ExpectRegisterTile(R"(
    graph(%x: f32[120,200]) {
      %weights = constant value=f32[200,192]{2}
      %y = matmul(%x, %weights)
      return %y
    })");
}

TEST_P(InnerLoopTest, DynamicRows) {
  ExpectRegisterTile(R"(
    symbols m=3..9999  # With fewer there is a second, small tile.
    graph(%x: f32[m,384]) {
      %weights = constant value=f32[384,100]{2}
      %y = matmul(%x, %weights)
      return %y
    })");
}

TEST_P(InnerLoopTest, AllDynamic) {
  ExpectRegisterTile(R"(
    symbols m=3..9999, k, n
    graph(%a: f32[m,k], %b: f32[k,n]) {
      %y = matmul(%a, %b)
      return %y
    })");
}

TEST(NeonInnerLoop, TakesTheLeftOperandByElementWhereTheDepthIsStatic) {
  const std::string assembly = CompileToAssembly(Parse(R"(
    graph(%x: f32[m,384]) {
      %weights = constant value=f32[384,100]{2}
      %y = matmul(%x, %weights)
      return %y
    })"),
                                                 {.target = FindTarget("aarch64")});
  EXPECT_TRUE(std::ranges::any_of(InnermostLoops(assembly), [](const Lines& loop) {
    return Count(loop, std::regex(R"(fmla.*\[3\])")) >= 8;
  })) << assembly;
}

TEST(IntegerInnerLoop, UsesEachTargetsBestInstruction) {
  for (const auto& [target, weight, instruction] : {std::tuple("x86-64-v3", 127, "vpmaddwd.*%ymm"),
                                                    {"x86-64-v3", 64, "vpmaddubsw.*%ymm"},
                                                    {"x86-64-v4", 127, "vpmaddwd.*%zmm"},
                                                    {"x86-64-v4", 64, "vpmaddubsw.*%zmm"},
                                                    {"x86-64-v4-vnni", 127, "vpdpbusd.*%zmm"},
                                                    {"x86-64-v3-vnni", 127, "vpdpbusd.*%ymm"},
                                                    {"aarch64", 127, "sadalp"},
                                                    {"aarch64", -128, "smlal"},
                                                    {"aarch64-i8mm", 127, "smmla"},
                                                    {"aarch64-dotprod", 127, R"(sdot.*\[)"},
                                                    {"rv64gcv", 127, R"(vwmacc\.vx)"},
                                                    {"rv64gcv", 63, R"(vw(mul\.vx|add\.wv))"}}) {
    const std::string text = std::format(R"(
      graph(%x: u8[120,400]) {{
        %weights = constant value=i8[400,192]{{{}}}
        %wide = cast(%x) to=i32
        %wide_weights = cast(%weights) to=i32
        %y = matmul(%wide, %wide_weights)
        return %y
      }})",
                                         weight);
    const Target* row = FindTarget(target);
    const std::string assembly = CompileToAssembly(Parse(text), {.target = row});
    EXPECT_TRUE(std::ranges::any_of(InnermostLoops(assembly),
                                    [&](const Lines& loop) {
                                      return Count(loop, std::regex(instruction)) >= 8 &&
                                             Count(loop, PatternsFor(*row).store) == 0;
                                    }))
        << target << " lacks " << instruction << " in\n"
        << assembly;
  }
}

TEST(HalfInnerLoop, UsesTheUnit) {
  for (const auto& [target, instruction] : {std::pair("cortex-a55", R"(fmla.*\.h\[7\])"),
                                            {"aarch64-i8mm", R"(fmla.*\.h\[7\])"},
                                            {"spacemit-x60", R"(vfm(acc|add)\.vf)"}}) {
    const std::string assembly = CompileToAssembly(Parse(R"(
      graph(%x: f16[120,64]) {
        %weights = constant value=f16[64,192]{2}
        %y = matmul(%x, %weights)
        return %y
      })"),
                                                   {.target = FindTarget(target)});
    EXPECT_TRUE(std::ranges::any_of(InnermostLoops(assembly),
                                    [&](const Lines& loop) {
                                      return Count(loop, std::regex(instruction)) >= 8 &&
                                             Count(loop, std::regex("cvt")) == 0;
                                    }))
        << target << " lacks " << instruction << " in\n"
        << assembly;
  }
}

std::vector<const Target*> EveryRow() {
  std::vector<const Target*> rows;
  for (const Target& target : AllTargets()) {
    // A microcontroller has too few registers for a tile of eight.
    if (!target.isa.architecture->is_microcontroller) rows.push_back(&target);
  }
  for (const Target& cpu : AllCpus()) rows.push_back(&cpu);
  return rows;
}

INSTANTIATE_TEST_SUITE_P(On, InnerLoopTest, testing::ValuesIn(EveryRow()), TargetTestName);

}  // namespace
}  // namespace sylvite
