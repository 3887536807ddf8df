#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "driver/data/npy.h"
#include "frontend/file/tensor_file.h"
#include "frontend/testing.h"
#include "support/files.h"
#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

constexpr char kTwoFaults[] = R"(
    g (float[2,3] a, float[2,4] b) => (y, z) { ["sum"] y = Add(a, b) ["cot"] z = Cot(a) })";

TEST_F(Commands, CompileWritesEachForm) {
  const std::string model = SaveCase("minus") + "/model.onnx";
  EXPECT_THAT(Succeeds({"compile", model, "-o", Path("a"), "--target", "aarch64"}),
              AllOf(ContainsRegex("target +aarch64"), HasSubstr("workspace"), HasSubstr("stack")));
  EXPECT_THAT(Files("a"), UnorderedElementsAre("libminus.a", "minus.h", "sylvite.h"));
  for (const char* form : {"shared", "ir", "asm"}) {
    Succeeds({"compile", model, "-o", Path("b"), "--name", "net", "--emit", form});
  }
  EXPECT_THAT(Files("b"),
              UnorderedElementsAre("libnet.so", "net.h", "sylvite.h", "net.ir", "net.s"));
}

TEST_F(Commands, TakeSequencesAndOptionals) {
  const Container sequence = {.is_sequence = true};
  const std::string model = Save("case/model.onnx", SerializeModel(R"(
      g (seq(float[?]) s, optional(float) o) => (y, has) {
        y = SequenceErase(s)
        has = OptionalHasElement(o) })"));
  const Tensor first = ParseTensor("float[2] {1,2}");
  const Tensor second = ParseTensor("float[1] {3}");
  const std::string input =
      Save("case/test_data_set_0/input_0.pb", EncodeValueProto({"", {first, second}}, sequence));
  EXPECT_THAT(Succeeds({"inspect", model}),
              AllOf(HasSubstr("s: seq(f32[?])"), HasSubstr("o: optional(f32[])")));
  EXPECT_THAT(Succeeds({"run", model, "--input", "s=" + input, "-o", Path("out")}),
              AllOf(HasSubstr("y: a sequence of 1"), HasSubstr("false")));
  EXPECT_TRUE(DecodeValueProto(ReadFile(Path("out/y.pb")), sequence, {}).tensors ==
              std::vector{first});

  Save("case/test_data_set_0/input_1.pb",
       EncodeValueProto({"", {ParseTensor("float {1}")}}, {true}));
  Save("case/test_data_set_0/output_0.pb", EncodeValueProto({"", {second}}, sequence));
  SaveProto("case/test_data_set_0/output_1.pb", "bool {1}");
  EXPECT_THAT(RunSylvite({"test", Path("case")}).out,
              HasSubstr("output \"y\": tensor 0: got f32[2], want f32[1]"));
}

TEST_F(Commands, StateOutlastsAFailedCall) {
  const std::string model = Save("count.onnx", SerializeModel(R"(
      g (int64[2] sum, int64 i) => (next, int64 y) { next = Add(sum, i) y = Gather(next, i) })"));
  Succeeds({"compile", model, "-o", Path(""), "--state", "sum=next"});
  Save("main.c", R"(
      #include "count.h"
      static char workspace[COUNT_WORKSPACE_BYTES(1)] __attribute__((aligned(64)));
      static int64_t y;
      static sylvite_status Call(count_state* state, int64_t i) {
        sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
        count_inputs inputs = {&i, state};
        count_outputs outputs = {&y};
        return count_run(&context, &inputs, &outputs);
      }
      int main(void) {
        count_state state = {{0}};
        return Call(&state, 1) != SYLVITE_OK || Call(&state, 2) != SYLVITE_BAD_INDEX ||
               state.sum[0] != 1 || Call(0, 1) != SYLVITE_BAD_ARGUMENT ||
               Call(&state, 1) != SYLVITE_OK || y != 2 || state.sum[1] != 2;
      })");
  const std::string command = "cd '" + Path("") + "' && gcc main.c libcount.a -o main && ./main";
  EXPECT_EQ(std::system(command.c_str()), 0);
}

TEST_F(Commands, CompileReportsEveryFaultAndWritesNothing) {
  const std::string model = Save("bad.onnx", SerializeModel(kTwoFaults));
  EXPECT_EQ(Fails(1, {"compile", model, "-o", Path("out")}).err,
            "error: " + model +
                ": node \"sum\" (Add, opset 17): shapes [2,3] and [2,4] do not broadcast\n" +
                "error: " + model +
                ": node \"cot\" (Cot, opset 17): ONNX has no such operator in this opset\n");
  EXPECT_FALSE(fs::exists(Path("out")));
}

TEST_F(Commands, WrongUsageIsStatusTwo) {
  Fails(2, {});
  Fails(2, {"transpile"});
  Fails(2, {"compile", "m.onnx"});
  Fails(2, {"run", "m.onnx", "--data", "d", "--input", "a=b.npy"});
  Fails(2, {"run", "m.onnx", "--target", "host", "--target", "aarch64"});
  Fails(2, {"run", "m.onnx", "--threads", "0"});
  EXPECT_THAT(Fails(2, {"run", "m.onnx", "--target", "z80"}).err, HasSubstr("rv64gcv"));
  for (const char* dim : {"n", "n=", "n=-1", "n=3..2", "n=1.5", "n=99999999999"}) {
    EXPECT_THAT(Fails(2, {"inspect", "m.onnx", "--dim", dim}).err, HasSubstr("NAME=1..256"));
  }
  Fails(2, {"inspect", "m.onnx", "--shape", "a=1xx2"});
  EXPECT_THAT(Succeeds({"run", "--help"}), HasSubstr("--input"));
}

TEST_F(Commands, RunTakesNamedFilesAndKeepsOutputsInItsFolder) {
  const std::string model = Save("m.onnx", SerializeModel(kSubtract));
  const std::string a = Save("k=v.npy", EncodeNpy(ParseTensor("float[2] {5,7}")));
  const std::string b = SaveProto("b.pb", "float[2] {1,2}", "b");
  EXPECT_THAT(Succeeds({"run", "--input", b, "--input", "a=" + a, model, "-o", Path("out")}),
              HasSubstr("../y: f32[2]\n  4 5\n"));
  ASSERT_EQ(Files("out").size(), 1);
  EXPECT_EQ(DecodeNpy(ReadFile(Path("out/" + Files("out")[0]))), ParseTensor("float[2] {4,5}"));
}

TEST_F(Commands, RunMatchesADataSetByNameWhereItCan) {
  const std::string model = Save("m.onnx", SerializeModel(kSubtract));
  SaveProto("data/input_0.pb", "float[1] {1}", "b");
  SaveProto("data/input_1.pb", "float[1] {5}", "a");
  Succeeds({"run", model, "--data", Path("data"), "--threads", "2", "-o", Path("out")});
  const NamedTensor output = DecodeTensorProto(ReadFile(Path("out/output_0.pb")), {});
  EXPECT_EQ(output.name, "../y");
  EXPECT_EQ(output.tensor, ParseTensor("float[1] {4}"));
}

TEST_F(Commands, RunRefusesBadInputsAndWritesNothing) {
  const std::string model = Save("m.onnx", SerializeModel(kSubtract));
  const std::string good = SaveProto("good.pb", "float[2] {1,2}");
  auto error_with = [&](const std::string& input) {
    return Fails(1, {"run", model, "-o", Path("out"), "--input", "a=" + good, "--input", input})
        .err;
  };
  EXPECT_THAT(error_with("a=" + good), HasSubstr("\"a\" is given twice"));
  EXPECT_THAT(error_with("c=" + good), HasSubstr(R"(inputs are: "a", "b")"));
  EXPECT_THAT(error_with(good), HasSubstr("use --input NAME=FILE"));
  EXPECT_THAT(error_with("b=" + Path("absent.npy")), HasSubstr("No such file"));
  EXPECT_THAT(error_with("b=" + Save("b.csv", "1,2")), HasSubstr(".npy, .npz or .pb"));
  EXPECT_THAT(error_with("b=" + Save("b.pb", "")), HasSubstr("not an ONNX TensorProto"));
  EXPECT_THAT(error_with("b=" + SaveProto("wide.pb", "double[2] {1,2}")), HasSubstr("f64"));
  EXPECT_THAT(error_with("b=" + SaveProto("long.pb", "float[3] {1,2,3}")), HasSubstr("\"b\""));
  EXPECT_THAT(Fails(1, {"run", model}).err, HasSubstr("input \"a\" is not given"));
  EXPECT_FALSE(fs::exists(Path("out")));
}

TEST_F(Commands, RunNamesTheNodeWithABadIndex) {
  const std::string model = Save("m.onnx", SerializeModel(R"(
      g (int64[1] i) => (float[1] y) <float[2] t = {1,2}> { ["lookup"] y = Gather(t, i) })"));
  EXPECT_THAT(Fails(1, {"run", model, "--input", SaveProto("i.pb", "int64[1] {2}")}).err,
              HasSubstr("node \"lookup\""));
}

TEST_F(Commands, TestRunsEveryDataSetOnEveryTarget) {
  const std::string good = SaveCase("good");
  EXPECT_THAT(Succeeds({"test", good, "--target", "host", "--target", "rv64gcv"}),
              EndsWith("2 passed, 0 failed\n"));
  SaveProto("good/test_data_set_1/input_0.pb", "float[3] {1,2,3}");
  SaveProto("good/test_data_set_1/input_1.pb", "float[3] {0,0,0}");
  SaveProto("good/test_data_set_1/output_0.pb", "float[3] {1,2,4}");
  EXPECT_THAT(Fails(1, {"test", good}).out,
              HasSubstr("test_data_set_1: output \"../y\": at [2]: got 3, want 4"));
}

TEST_F(Commands, TestGoesOnAfterAFailureAndNeverPassesAnEmptyCase) {
  Save(fs::path(SaveCase("broken")) / "model.onnx", SerializeModel(kTwoFaults));
  Save("no_data/model.onnx", SerializeModel(kSubtract));
  fs::remove(SaveCase("no_output") + "/test_data_set_0/output_0.pb");
  EXPECT_THAT(Fails(1, {"test", Path("broken"), Path("absent"), Path("no_data"), Path("no_output"),
                        SaveCase("good")})
                  .out,
              AllOf(HasSubstr("node \"cot\""), HasSubstr("holds model.onnx"),
                    HasSubstr("no test_data_set_K"), EndsWith("1 passed, 4 failed\n")));
}

TEST_F(Commands, TestNamesTheFirstNodeThatDeparts) {
  const std::string folder = SaveCase("case");
  Save("case/model.onnx", SerializeModel(R"(g (float[n] a, float[n] b) => (y) {
      ["flip"] z = Neg(b)  ["join"] sum = Add(a, z)  y = Abs(sum) })"));
  const auto expect = [&](const std::string& z, const std::string& sum) {
    SaveProto("case/test_data_set_0/inner_0.pb", "float[2] " + sum, "sum");
    SaveProto("case/test_data_set_0/inner_1.pb", "float[2] " + z, "z");
  };
  expect("{-1,-2}", "{4,5}");
  Succeeds({"test", folder});
  expect("{-1,-2}", "{4,9}");
  EXPECT_THAT(Fails(1, {"test", folder}).out,
              HasSubstr(R"(the first node to depart is node "join" (Add, opset 17), in "sum")"));
  expect("{-1,2}", "{4,9}");
  EXPECT_THAT(Fails(1, {"test", folder}).out, HasSubstr(R"(to depart is node "flip")"));

  for (const auto& [name, words] : {std::pair("z", "is given twice"),
                                    {"", "needs its name"},
                                    {"w", R"(gives the inner value "w")"}}) {
    SaveProto("case/test_data_set_0/inner_2.pb", "float {0}", name);
    EXPECT_THAT(Fails(1, {"test", folder}).out, HasSubstr(words));
  }
}

TEST_F(Commands, TestTakesTheCasesTolerance) {
  const std::string rough = SaveCase("rough", "float[2] {4,5.1}");
  Fails(1, {"test", rough});
  Save("rough/data.json", R"({"rtol": 0.1})");
  Succeeds({"test", rough});
  Save("rough/case.json", R"({"atol": 1, "l2": 0.001})");
  EXPECT_THAT(Fails(1, {"test", rough}).out, HasSubstr("l2 allows"));
  Save("rough/case.json", "{");
  EXPECT_THAT(Fails(1, {"test", rough}).out, HasSubstr("case.json"));
}

TEST_F(Commands, BenchTimesOnTheHost) {
  const std::string model = Save("m.onnx", SerializeModel(kSubtract));
  const std::string line = Succeeds({"bench", model, "--dim", "n=1..64", "--json"});
  for (const std::string key : {"target", "threads", "compile_s", "code_bytes", "weight_bytes",
                                "workspace_bytes", "min_ms", "median_ms"}) {
    EXPECT_THAT(line, HasSubstr('"' + key + "\":"));
  }
  EXPECT_THAT(Fails(1, {"bench", model}).err, HasSubstr("--dim n=1"));
}

TEST_F(Commands, BenchCountsWorkUnderQemu) {
  const std::string model = Save("m.onnx", SerializeModel(kSubtract));
  auto bench = [&](const char* target, const char* length) {
    return nlohmann::json::parse(
        Succeeds({"bench", model, "--dim", length, "--target", target, "--json", "--profile"}));
  };
  for (const char* target : {"cortex-a53", "rv64gcv"}) {
    const nlohmann::json row = bench(target, "n=4096");
    EXPECT_FALSE(row.contains("min_ms"));
    EXPECT_EQ(row["work"], bench(target, "n=4096")["work"]);
    // Each four elements take two loads, a subtraction and a store, of which some may be paired.
    const int kernel = row["profile"][0]["work"];
    EXPECT_THAT(kernel, AllOf(testing::Gt(2 * 1024), testing::Lt(10 * 1024),
                              testing::Lt(row["work"].get<int>())));
  }
  EXPECT_THAT(Succeeds({"bench", model, "--dim", "n=9", "--target", "host", "--target", "rv64gc"}),
              AllOf(ContainsRegex("x86-64.* +1 +[0-9.]+ +[0-9.]+ +- "),
                    ContainsRegex("rv64gc +1 +- +- +[0-9.]+ ")));
  EXPECT_THAT(
      Fails(1, {"bench", model, "--dim", "n=9", "--target", "aarch64", "--threads", "2"}).err,
      HasSubstr("one thread"));
}

TEST_F(Commands, InspectDescribesAModelEvenIfItCannotCompile) {
  const std::string model =
      Save("m.onnx", SerializeModel("g (float[n,3] a, float[3,5] b) => (y) { y = MatMul(a, b) }"));
  EXPECT_THAT(Succeeds({"inspect", model, "--dim", "n=1..8"}),
              AllOf(HasSubstr("y: f32[n,5]"), HasSubstr("n: 1..8"), HasSubstr("15*n")));
  EXPECT_THAT(Succeeds({"inspect", model, "--shape", "a=2x3", "--json"}),
              HasSubstr(R"("operators":{"MatMul":1},"multiply_adds":30,)"));
  EXPECT_THAT(Fails(1, {"inspect", Save("bad.onnx", SerializeModel(kTwoFaults))}).out,
              AllOf(HasSubstr("a: f32[2,3]"), HasSubstr("\"sum\""), HasSubstr("\"cot\"")));
}

TEST_F(Commands, TargetsListsTheTable) {
  EXPECT_THAT(Succeeds({"targets"}),
              AllOf(HasSubstr("as host"), ContainsRegex("rv64gcv-256 +under QEMU"),
                    ContainsRegex("cortex-a76 .*Raspberry Pi 5")));
}

}  // namespace
}  // namespace sylvite
