#include <gtest/gtest.h>

#include <format>
#include <string>
#include <vector>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"

namespace sylvite {
namespace {

// Each model takes a count of trips and a row of 64 floats. The evaluator copies every value, so it
// is the oracle for what compiled code does in place.
void ExpectLinear(const std::string& body, bool is_linear = true) {
  const auto path =
      SaveModel(R"(g (int64 n, float[1,64] x) => (y) <int64 one = {1}, int64 two = {2},
      int64 three = {3}, int64 zero = {0}, int64[1] first = {0}, int64[1] last = {-1},
      int64[1] end = {1000000000}, int64[2] column = {1,1}, int64[1] width = {64}> {)" +
                body + "}");
  const Graph graph = ImportModel(path).graph;
  const Executable executable(Compile(ImportModel(path).graph, {.target = FindTarget("aarch64")}));
  std::vector<double> row(64);
  for (size_t i = 0; i < row.size(); ++i) row[i] = static_cast<double>(i) / 8;
  const auto inputs = [&](int64_t trips) {
    return std::vector{Tensor::FromInts(DType::kI64, {}, {trips}),
                       Tensor::FromDoubles(DType::kF32, {1, 64}, row)};
  };
  for (const int64_t trips : {0, 1, 2, 7, 40}) {
    EXPECT_TRUE(executable.Run(inputs(trips), {.guard = Guard::kHigh}) ==
                Evaluate(graph, inputs(trips)))
        << trips << " trips";
  }
  const auto work = [&](int64_t trips) { return executable.Time(inputs(trips)).work.value(); };
  if (is_linear) EXPECT_LT(work(1000), 13 * work(100));
}

constexpr char kRow[] = "t = Cast<to = 1>(i)  row = Add(x, t)  more = Identity(go)\n";
constexpr char kEveryThird[] = "rest = Mod(i, three)  is_third = Equal(rest, two)\n";

TEST(LinearTime, AppendingUnderAnIf) {
  ExpectLinear(std::format(R"(
    y = Loop<body = b (int64 i, bool go, float[?,64] v) => (more, next) {{ {} {}
      next = If<then_branch = t () => (a) {{ a = Concat<axis = 0>(v, row) }},
                else_branch = e () => (c) {{ c = Identity(v) }}>(is_third)
    }}>(n, "", x))",
                           kRow, kEveryThird));
}

TEST(LinearTime, AppendingInAnInnerLoop) {
  ExpectLinear(std::format(R"(
    y = Loop<body = b (int64 i, bool go, float[?,64] v) => (more, next) {{ {} {}
      next = Loop<body = c (int64 j, bool on, float[?,64] w) => (still, longer) {{
        still = Identity(on)
        longer = Concat<axis = 0>(w, row)
      }}>(rest, "", v)
    }}>(n, "", x))",
                           kRow, kEveryThird));
}

TEST(LinearTime, WritingOneRowOnEachTrip) {
  ExpectLinear(std::format(R"(
    count = Reshape(n, last)
    shape = Concat<axis = 0>(count, width)
    start = ConstantOfShape(shape)
    y = Loop<body = b (int64 i, bool go, float[?,64] v) => (more, next) {{ {}
      place = Reshape(i, column)
      next = ScatterND(v, place, row)
    }}>(n, "", start))",
                           kRow));
}

TEST(LinearTime, WritingARowUnderAnIf) {
  ExpectLinear(std::format(R"(
    count = Reshape(n, last)
    shape = Concat<axis = 0>(count, width)
    start = ConstantOfShape(shape)
    y = Loop<body = b (int64 i, bool go, float[?,64] v) => (more, next) {{ {} {}
      place = Reshape(i, column)
      next = If<then_branch = t () => (a) {{ a = ScatterND(v, place, row) }},
                else_branch = e () => (c) {{ c = Identity(v) }}>(is_third)
    }}>(n, "", start))",
                           kRow, kEveryThird));
}

TEST(LinearTime, PoppingFromASequence) {
  ExpectLinear(std::format(R"(
    empty = SequenceEmpty()
    full = Loop<body = b (int64 i, bool go, seq(float[1,64]) s) => (more, longer) {{ {}
      longer = SequenceInsert(s, row)
    }}>(n, "", empty)
    rest, y = Loop<body = c (int64 j, bool on, seq(float[1,64]) r, float[1,64] sum) => (still, shorter, next) {{
      still = Identity(on)
      end_position = Neg(one)
      top = SequenceAt(r, end_position)
      shorter = SequenceErase(r)
      next = Sub(top, sum)
    }}>(n, "", full, x))",
                           kRow));
}

// What is popped is used only after something else has been pushed in its place.
TEST(LinearTime, AStackThatIsPushedAndPopped) {
  ExpectLinear(std::format(R"(
    stack, sum = Loop<body = b (int64 i, bool go, float[?,64] v, float[1,64] s) => (more, next, total) {{
      {} {}
      top = Slice(v, last, end, first)
      below = Slice(v, first, last, first)
      next = If<then_branch = t () => (a) {{ a = Concat<axis = 0>(below, row) }},
                else_branch = e () => (c) {{ c = Concat<axis = 0>(below, row, x) }}>(is_third)
      top_sum = ReduceSum(top, first)
      total = Sub(top_sum, s)
    }}>(n, "", x, x)
    y = Concat<axis = 0>(stack, sum))",
                           kRow, kEveryThird));
}

TEST(InPlace, AValueThatIsReadAgainIsNotOverwritten) {
  ExpectLinear(std::format(R"(
    count = Reshape(n, last)
    shape = Concat<axis = 0>(count, width)
    start = ConstantOfShape<value = float[1] {{5}}>(shape)
    written = Loop<body = b (int64 i, bool go, float[?,64] v) => (more, next) {{ {}
      place = Reshape(i, column)
      changed = ScatterND(v, place, row)
      again = ScatterND(start, place, row)
      both = Add(changed, again)
      next = Sub(both, v)
    }}>(n, "", start)
    y = Add(written, start))",
                           kRow),
               /*is_linear=*/false);
  ExpectLinear(std::format(R"(
    grown = Loop<body = b (int64 i, bool go, float[?,64] v) => (more, next) {{ {}
      next = Concat<axis = 0>(v, row)
    }}>(n, "", x)
    changed = Loop<body = c (int64 j, bool on, float[?,64] w) => (still, other) {{
      still = Identity(on)
      below = Slice(w, first, last, first)
      other = Concat<axis = 0>(below, x, x)
    }}>(n, "", grown)
    y = Concat<axis = 0>(grown, changed))",
                           kRow));
}

}  // namespace

}  // namespace sylvite
