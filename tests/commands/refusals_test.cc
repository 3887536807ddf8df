// Sound files that do not fit each other, the options or the machine.

#include <gmock/gmock.h>

#include <format>

#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::HasSubstr;

class Refusals : public Commands {
 protected:
  // The messages of a command on that graph. `wrapper` starts the compiler.
  std::string Of(const std::string& graph, std::vector<std::string> arguments,
                 const std::vector<std::string>& wrapper = {}) {
    arguments.insert(arguments.begin() + 1, Save("model.onnx", SerializeModel(graph)));
    const ProcessResult result = RunSylvite(arguments, wrapper);
    EXPECT_EQ(result.status, 1) << result.err;
    return result.err;
  }

  std::string OfCompiling(const std::string& graph, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"compile", "-o", Path("out")});
    return Of(graph, options);
  }
};

constexpr char kCount[] = "g (seq(float[2]) s) => (y) { y = SequenceLength(s) }";
constexpr char kNegate[] = "g (float[2] x) => (y) { y = Neg(x) }";

TEST_F(Refusals, OfValuesThatCannotCrossTheInterface) {
  EXPECT_THAT(OfCompiling("g (seq(string[1]) s) => (y) { y = SequenceLength(s) }"),
              HasSubstr("a sequence of strings is supported only within a model"));
  EXPECT_THAT(OfCompiling("g (map(string, string) m, float x) => (y) { y = Neg(x) }"),
              HasSubstr("no operator takes"));
  EXPECT_THAT(OfCompiling("g (float[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,n] x) => (y) { y = Neg(x) }"),
              HasSubstr("has 17 axes, but one of unknown shape can have at most 16"));
}

TEST_F(Refusals, OfNodes) {
  EXPECT_THAT(OfCompiling("g (seq(float[2]) s) => (y) { y = Neg(s) }"),
              HasSubstr(R"(input "s" cannot be a sequence)"));
  EXPECT_THAT(OfCompiling("g (float[1,1,4] x, float[1,1,k] w) => (y) { y = ConvTranspose(x, w) }"),
              HasSubstr("the kernel's shape must be known when compiling"));
  EXPECT_THAT(OfCompiling(R"(g (bool c) => (y) {
      y = If<then_branch = t (bool d) => (d) {}, else_branch = e () => (c) {}>(c) })"),
              HasSubstr("then_branch has 1 inputs, but must have 0"));
  EXPECT_THAT(OfCompiling(R"(g (seq(float[2]) s) => (y) {
      y = SequenceMap<body = f (a, b) => (a) {}>(s) })"),
              HasSubstr("body has 2 inputs, but must have 1"));
  EXPECT_THAT(OfCompiling(R"(g (seq(float[2]) s) => (y) {
      y = SequenceMap<body = f (a) => (b) { b = SequenceConstruct(a) }>(s) })"),
              HasSubstr("body gives a sequence"));
  EXPECT_THAT(OfCompiling("g (map(string, float) m) => (y) { y = ai.onnx.ml.CastMap(m) }"),
              HasSubstr("its keys must be i64"));
  EXPECT_THAT(OfCompiling(R"(g (map(int64, float) m) => (y) {
      y = ai.onnx.ml.CastMap<map_form="SPARSE", max_map=0>(m) })"),
              HasSubstr("max_map must lie in 1.."));
}

TEST_F(Refusals, OfATensorOfTooManyElements) {
  EXPECT_THAT(OfCompiling(R"(g (float[n,1] a, float[n] b, float[50000] c) => (y, z) {
      y = Add(a, b)  z = MatMul(b, c) })"),
              HasSubstr("elements that one can have"));
}

TEST_F(Refusals, OfWeightsThatTheUserMayNotRead) {
  std::filesystem::permissions(Save("w.bin", "ab"), std::filesystem::perms::none);
  // In a namespace of its own, even root may not.
  EXPECT_THAT(
      Of(R"(g () => (w) <uint8[2] w = ["location": "w.bin"]> {})", {"run"}, {"unshare", "--user"}),
      HasSubstr(R"(its external data file "w.bin" cannot be read)"));
}

TEST_F(Refusals, OfNodesInPreview) {
  const auto of = [&](const std::string& graph, int opset = 1) {
    const std::string header = std::format(R"(<ir_version: 10, opset_import:
        ["": 23, "ai.onnx.preview": {}, "ai.onnx.preview.training": 1]>)",
                                           opset);
    return Fails(1, {"run", Save("model.onnxtxt", header + graph)}).err;
  };
  EXPECT_THAT(of(R"(g (float r, int64 t, float[2] x) => (y) {
      y = ai.onnx.preview.training.Adagrad(r, t, x, x, x) })"),
              HasSubstr("each tensor needs 3 inputs after R and T, and 2 outputs"));
  const std::string attention = R"(g (float[1,1,2,2] x) => (y) {
      y = ai.onnx.preview.FlexAttention<score_mod = m (s) => (n) { n = IsNaN(s) }>(x, x, x) })";
  EXPECT_THAT(of(attention), HasSubstr("score_mod must give one tensor of type f32"));
  EXPECT_THAT(of(attention, 95),
              HasSubstr("opset 95 of ai.onnx.preview, but Sylvite knows opsets 1 to 1"));
}

TEST_F(Refusals, OfChecksThatContradictEachOther) {
  EXPECT_THAT(OfCompiling(R"(g (float[n] x, float[2] a, float[3] b) => (y, z) {
      y = MatMul(x, a)  z = MatMul(x, b) })"),
              HasSubstr("no input shape passes this check and the model's others"));
}

TEST_F(Refusals, OfOptions) {
  EXPECT_THAT(OfCompiling("g (float[n,m] x) => (y) { y = Neg(x) }", {"--fix", "x=1,2"}),
              HasSubstr(R"(--fix: input "x": f32[n,m] needs a file)"));
  EXPECT_THAT(OfCompiling("g (float[99999,99999] x) => (y) { y = Neg(x) }", {"--fix", "x=1"}),
              HasSubstr("f32[99999,99999] is too large"));
  EXPECT_THAT(OfCompiling(kNegate, {"--fix", "x=" + SaveProto("x.pb", "float[1] {1}")}),
              HasSubstr("it is f32[2], not f32[1]"));
  EXPECT_THAT(OfCompiling("g (float[0] x) => (y) { y = Neg(x) }", {"--state", "x=y"}),
              HasSubstr(R"(input "x" has no elements)"));
  EXPECT_THAT(OfCompiling(kNegate, {"--schedules", Path("absent.json")}), HasSubstr("cannot read"));
  EXPECT_THAT(
      Of(kNegate, {"tune", "--target", "rv64gc", "--threads", "2", "-o", Path("tuned.json")}),
      HasSubstr("work is counted on one thread only"));
  EXPECT_THAT(OfCompiling(kSubtract, {"--fix", "a=1,2,3", "--fix", "b=1,2"}),
              HasSubstr(R"(dimension "n" cannot be both 3 and 2)"));
  EXPECT_THAT(OfCompiling("g (x) => (y) { y = Neg(x) }", {"--fix", "x=1"}),
              HasSubstr("its element type is not declared, so it needs a file"));
  EXPECT_THAT(Of("g (float[n,n] x) => (y) { y = Neg(x) }", {"bench", "--dim", "n=1..99999"}),
              HasSubstr("at its bounds, an input has more than 2147483647 elements"));
  EXPECT_THAT(OfCompiling(kSubtract, {"--fix", "a=1,2,3", "--dim", "n=1..2"}),
              HasSubstr(R"(--fix makes dimension "n" 3, which --dim excludes)"));
  EXPECT_THAT(OfCompiling("g (float[2] a, float[2] b) => (y) { y = Add(a, b) }",
                          {"--state", "a=y", "--state", "b=y"}),
              HasSubstr(R"(output "y" is the next value of another input)"));
  EXPECT_THAT(OfCompiling("g (float[2,2] x) => (y) { a = MatMul(x, x)  y = MatMul(a, a) }",
                          {"--max-workspace", "1"}),
              HasSubstr("--max-workspace is 1 bytes, but the leanest plan needs"));
}

TEST_F(Refusals, OfInputs) {
  const std::string pair = SaveProto("pair.pb", "float[2] {1,2}");
  Succeeds({"run", Save("negate.onnx", SerializeModel(kNegate)), "--input", pair, "-o", Path("")});
  const std::string array = Path("y.npy");

  SaveProto("data/input_1.pb", "float[2] {1,2}");
  EXPECT_THAT(Of(kNegate, {"run", "--data", Path("data")}),
              HasSubstr("input_1.pb: one file too many"));
  EXPECT_THAT(Of(kNegate, {"run", "--data", Path("absent")}), HasSubstr("there is no such folder"));
  EXPECT_THAT(
      Of("g (float[n] x) => (y) { y = Neg(x) }", {"run", "--input", pair, "--dim", "n=3..4"}),
      HasSubstr("n must be in 3..4"));
  EXPECT_THAT(
      Of("g (string[1] x) => (y) { y = Identity(x) }",
         {"run", "--dim", "x.width=2", "--input", SaveProto("word.pb", R"(string[1] {"abc"})")}),
      HasSubstr(R"(input "x" has a string of 3 bytes, but its width is at most 2)"));

  EXPECT_THAT(Of(kCount, {"bench"}), HasSubstr(R"(input "s" is a sequence; give --data DIR)"));
  EXPECT_THAT(Of(kCount, {"run", "--input", "s=" + array}),
              HasSubstr("a sequence must be a .pb, or a .npz with an array for each tensor"));
  EXPECT_THAT(Of("g (map(int64, float) m) => (y) { y = ai.onnx.ml.CastMap(m) }",
                 {"run", "--input", "m=" + array}),
              HasSubstr("a map must be a .pb, or a .npz with the arrays keys and values"));
  EXPECT_THAT(Of("g (string[2] x) => (y) { y = Identity(x) }", {"run", "--input", pair}),
              HasSubstr(R"(input "x" must be string[2], but is f32[2])"));
}

TEST_F(Refusals, OfAMachineThatLacksSomething) {
  const std::vector<std::string> no_programs = {"env", "PATH=" + Path("")};
  EXPECT_THAT(Of(kNegate, {"bench", "--target", "aarch64"}, no_programs),
              HasSubstr("running aarch64 code needs qemu-aarch64 on the PATH"));
  std::filesystem::permissions(Save("qemu-aarch64", "not a program"),
                               std::filesystem::perms::owner_all);
  EXPECT_THAT(Of(kNegate, {"bench", "--target", "aarch64"}, no_programs),
              HasSubstr("cannot start " + Path("qemu-aarch64")));
  EXPECT_THAT(Of(kNegate, {"bench", "--on", "ssh://127.0.0.1"}, no_programs),
              HasSubstr("this needs ssh on the PATH"));
  EXPECT_THAT(Of(kNegate, {"bench"}, {"env", "TMPDIR=" + Path("absent")}),
              HasSubstr("cannot make a temporary folder (see TMPDIR)"));
  EXPECT_THAT(Of(kNegate, {"inspect"}, {"sh", "-c", R"(exec "$0" "$@" >/dev/full)"}),
              HasSubstr("cannot write to standard output"));
}

// A sanitizer's terabytes of addresses are too many for QEMU, and for a cap.
#if defined(__x86_64__) && !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
TEST_F(Refusals, OfARunWithoutTheMemory) {
  EXPECT_THAT(Of("g (float[40000,1] a, float[40000] b) => (y) { y = Add(a, b) }", {"bench"},
                 {"prlimit", "--as=3000000000"}),
              HasSubstr("the model's process cannot"));
}

TEST_F(Refusals, OfTheHostOnAnOldCpu) {
  EXPECT_THAT(Of(kNegate, {"bench"}, {"qemu-x86_64", "-cpu", "qemu64"}),
              HasSubstr("this CPU runs no target natively; choose from"));
}
#endif

}  // namespace
}  // namespace sylvite
