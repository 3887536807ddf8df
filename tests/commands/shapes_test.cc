// Models whose declared shapes are stale, or whose ranks are decided during the call.

#include <gmock/gmock.h>

#include <format>

#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Texts = std::vector<std::string>;

class Shapes : public Commands {
 protected:
  struct DataSet {
    Texts inputs, outputs;
  };

  void ExpectResults(const std::string& graph, const std::vector<DataSet>& data_sets) {
    const std::string name = std::format("case{}", cases_++);
    Save(name + "/model.onnx", SerializeModel(graph));
    for (size_t i = 0; i < data_sets.size(); ++i) {
      for (const auto& [role, tensors] :
           {std::pair("input", data_sets[i].inputs), std::pair("output", data_sets[i].outputs)}) {
        for (size_t k = 0; k < tensors.size(); ++k) {
          SaveProto(std::format("{}/test_data_set_{}/{}_{}.pb", name, i, role, k), tensors[k]);
        }
      }
    }
    Succeeds({"test", Path(name)});
  }

  std::string Header(const std::string& graph, Texts flags = {}) const {
    flags.insert(flags.begin(),
                 {"compile", Save("m.onnx", SerializeModel(graph)), "-o", Path("out")});
    Succeeds(flags);
    return ReadFile(Path("out/m.h"));
  }

 private:
  int cases_ = 0;
};

constexpr char kDoubled[] = "g (float[n] x) => (float[n] y) { y = Concat<axis=0>(x, x) }";
constexpr char kTraced[] = "g (float[n,2] x) => (float[1,2] y) { y = Neg(x) }";
constexpr char kPairs[] = R"(
    g (float[n,1] a, float[n,1] b) => (float[n,n] y) { y = Gemm<transB=1>(a, b) })";

TEST_F(Shapes, TheGraphDecidesAnOutputsShape) {
  ExpectResults(kDoubled, {{{"float[2] {1,2}"}, {"float[4] {1,2,1,2}"}}});
  ExpectResults(kTraced, {{{"float[2,2] {1,2,3,4}"}, {"float[2,2] {-1,-2,-3,-4}"}}});
  ExpectResults("g (float[3] x) => (int64[1,1] y) { y = NonZero(x) }",
                {{{"float[3] {1,0,2}"}, {"int64[1,2] {0,2}"}}});
}

TEST_F(Shapes, APointerStaysUnlessSomeInputContradictsTheDeclaration) {
  const auto is_pointer = ContainsRegex(R"(float\* y;)");
  const auto is_tensor = HasSubstr("sylvite_tensor y;");
  EXPECT_THAT(Header("g (float[n,2] x) => (float[n,2] y) { y = Neg(x) }"), is_pointer);
  EXPECT_THAT(Header(kTraced), is_tensor);
  EXPECT_THAT(Header(kDoubled), is_tensor);
  EXPECT_THAT(Header(kTraced, {"--dim", "n=1"}), is_pointer);
}

TEST_F(Shapes, TheShapeFlagAssertsAnOutputsShapeAgain) {
  EXPECT_THAT(Header(kTraced, {"--shape", "y=1x2"}), ContainsRegex(R"(float\* y;)"));
  const std::string input = "x=" + SaveProto("x.pb", "float[2,2] {1,2,3,4}");
  EXPECT_THAT(Fails(1, {"run", Path("m.onnx"), "--shape", "y=1x2", "--input", input}).err,
              HasSubstr("\"y\""));
}

TEST_F(Shapes, PlaceholdersAreNotNames) {
  for (const char* name : {"None", "?", "*", "unk"}) {
    ExpectResults(
        std::format(R"(g (float["{0}","{0}"] x) => (float["{0}","{0}"] y) {{ y = Neg(x) }})", name),
        {{{"float[1,2] {1,2}"}, {"float[1,2] {-1,-2}"}}});
  }
  EXPECT_THAT(Header("g (float[None,None] x) => (y) { y = Neg(x) }"),
              Not(HasSubstr("int64_t None")));
}

TEST_F(Shapes, InputsThatOnlyShareANameAreParted) {
  const std::string a = "float[1,1] {2}", b = "float[2,1] {3,4}";
  ExpectResults(kPairs, {{{a, a}, {"float[1,1] {4}"}}, {{a, b}, {"float[1,2] {6,8}"}}});

  const std::string model = Save("m.onnx", SerializeModel(kPairs));
  EXPECT_THAT(Succeeds({"run", model, "--input", "a=" + SaveProto("a.pb", a), "--input",
                        "b=" + SaveProto("b.pb", b)}),
              HasSubstr("f32[1,2]"));
  EXPECT_THAT(Succeeds({"inspect", model, "--shape", "a=1x1", "--shape", "b=2x1"}),
              HasSubstr("y: f32[1,2]"));
  EXPECT_THAT(Header(kPairs, {"--part", "n"}), AllOf(HasSubstr("a_0;"), HasSubstr("b_0;")));
}

TEST_F(Shapes, SqueezeWithoutAxesDropsWhateverIsOne) {
  ExpectResults("g (float[n,m] x) => (float[n,m] y) { y = Squeeze(x) }",
                {{{"float[2,2] {1,2,3,4}"}, {"float[2,2] {1,2,3,4}"}},
                 {{"float[1,2] {1,2}"}, {"float[2] {1,2}"}},
                 {{"float[1,1] {1}"}, {"float {1}"}}});
  ExpectResults(
      R"(g (float[3] x) => (y) { at = NonZero(x) flat = Squeeze(at) y = Gather(x, flat) })",
      {{{"float[3] {5,0,7}"}, {"float[2] {5,7}"}},
       {{"float[3] {0,0,7}"}, {"float {7}"}},
       {{"float[3] {0,0,0}"}, {"float[0] {}"}}});
}

TEST_F(Shapes, ArmsMayGiveTwoRanks) {
  ExpectResults(R"(g (bool c, float[2] x) => (y, rank) {
        z = If<then_branch = t () => (a) { a = ReduceSum<keepdims=0>(x) },
               else_branch = e () => (b) { b = Neg(x) }>(c)
        y = Abs(z)
        extents = Shape(z)
        rank = Size(extents) })",
                {{{"bool {1}", "float[2] {1,2}"}, {"float {3}", "int64 {0}"}},
                 {{"bool {0}", "float[2] {1,2}"}, {"float[2] {1,2}", "int64 {1}"}}});
}

TEST_F(Shapes, ACarriedValueMayChangeRank) {
  ExpectResults(R"(g (int64 n, float x) => (y) {
        y = Loop(n, , x) <body = b (int64 i, bool c, v) => (bool go, next) {
          go = Identity(c)
          one = Constant<value=float[1] {1}>()
          next = Add(v, one) }> })",
                {{{"int64 {3}", "float {1}"}, {"float[1] {4}"}},
                 {{"int64 {0}", "float {1}"}, {"float {1}"}}});
}

TEST_F(Shapes, AComputedExtentMayComeToMinusOne) {
  ExpectResults(R"(g (float[n,2] x) => (y) {
        n = Shape<end=1>(x)
        two = Constant<value_ints=[2]>()
        rest = Sub(n, two)
        shape = Concat<axis=0>(two, rest)
        y = Reshape(x, shape) })",
                {{{"float[1,2] {1,2}"}, {"float[2,1] {1,2}"}}});
}

TEST_F(Shapes, AListOfAxesMayHaveAnyLength) {
  ExpectResults("g (float[2,2] x, int64[k] axes) => (y) { y = ReduceSum<keepdims=0>(x, axes) }",
                {{{"float[2,2] {1,2,3,4}", "int64[1] {1}"}, {"float[2] {3,7}"}},
                 {{"float[2,2] {1,2,3,4}", "int64[2] {0,1}"}, {"float {10}"}}});
}

TEST_F(Shapes, ATupleOfIndicesMayHaveAnyLength) {
  ExpectResults("g (float[2,2] x, int64[1,k] at) => (y) { y = GatherND(x, at) }",
                {{{"float[2,2] {1,2,3,4}", "int64[1,1] {1}"}, {"float[1,2] {3,4}"}},
                 {{"float[2,2] {1,2,3,4}", "int64[1,2] {1,0}"}, {"float[1] {3}"}}});
}

TEST_F(Shapes, APositionInASequenceMayDecideARank) {
  ExpectResults(R"(g (float a, float[2] b, int64 i) => (float[2] y) {
        both = SequenceConstruct(a, b)
        one = SequenceAt(both, i)
        y = Neg(one) })",
                {{{"float {1}", "float[2] {2,3}", "int64 {0}"}, {"float {-1}"}},
                 {{"float {1}", "float[2] {2,3}", "int64 {1}"}, {"float[2] {-2,-3}"}}});
}

TEST_F(Shapes, StridesTooLargeForAVectorCompile) {
  const std::string model = Save("m.onnx", SerializeModel(R"(
      g (float[b,2048,151936] logits) => (float[b] y) {
        last = Constant<value_int=-1>()
        row = Gather<axis=1>(logits, last)
        y = Gather<axis=1>(row, last) })"));
  for (const char* target : {"x86-64-v4", "aarch64", "rv64gcv"}) {
    Succeeds({"compile", model, "-o", Path("out"), "--target", target});
  }
  ExpectResults(R"(g (float[n] x) => (y) <int64[1] zero={0}, int64[1] end={2000000000},
                       int64[1] step={1000000000}> { y = Slice(x, zero, end, zero, step) })",
                {{{"float[3] {5,6,7}"}, {"float[1] {5}"}}});
}

}  // namespace
}  // namespace sylvite
