// Wrong files and models past the limits: each is refused with its cause, under caps on time and
// memory, and nothing is written.

#include <gmock/gmock.h>

#include <format>

#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

const std::string kLfsPointer =
    "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";

std::string NestedIfs(int depth) {
  return "g (bool c, float x) => (y0) {" +
         Chain(
             "y@ = If(c) <else_branch = e () => (z@) { z@ = Neg(x) }, then_branch = t () => (y#) {",
             depth) +
         std::format("y{} = Abs(x)", depth) + Chain("}>", depth) + "}";
}

class BadFiles : public Commands {
 protected:
  static std::vector<std::string> Caps() {
    // A sanitizer reserves terabytes of addresses, and is slow.
    if (__has_feature(address_sanitizer)) return {};
    if (__has_feature(thread_sanitizer)) return {};
    return {"prlimit", "--as=3000000000", "--cpu=10"};
  }

  std::string Refusal(const std::string& bytes, const std::string& name = "model.onnx") {
    const ProcessResult result =
        RunSylvite({"compile", Save(name, bytes), "-o", Path("out")}, Caps());
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_FALSE(std::filesystem::exists(Path("out")));
    return result.err;
  }

  std::string RefusalOfText(const std::string& graph) { return Refusal(SerializeModel(graph)); }
};

TEST_F(BadFiles, AFileThatCannotBeAModelIsNotRead) {
  EXPECT_THAT(Fails(1, {"inspect", Path("absent.onnx")}).err,
              HasSubstr("cannot open the file: No such file"));
  const std::string huge = Save("huge.onnx", SerializeModel(kSubtract));
  std::filesystem::resize_file(huge, uintmax_t{1} << 31);
  EXPECT_THAT(Fails(1, {"inspect", huge}).err, HasSubstr("an ONNX file holds at most 2 GiB"));
  EXPECT_THAT(Refusal(std::string("<ir_version: 10>") + kSubtract, "model.onnxtxt"),
              HasSubstr("the model names no opset"));
}

TEST_F(BadFiles, AnotherKindOfFileIsNamed) {
  for (const auto& [bytes, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file is empty"},
           {kLfsPointer, "a Git LFS pointer"},
           {"\n\n<!DOCTYPE html>\n<html>", "a web page"},
           {"PK\3\4archive/data.pkl", "PyTorch or Keras checkpoint"},
           {"\x80\2}q", "a Python pickle"},
           {"\x89HDF\r\n", "HDF5"},
           {"GGUF\3", "GGUF"},
           {"\x10\0\0\0\0\0\0\0{\"w\":"s, "safetensors"},
           {"\x1c\0\0\0TFL3"s, "TensorFlow Lite"},
           {"\x14\0\0\0ORTM"s, "ONNX Runtime's own format"},
           {"\x1f\x8b\x08", "gzip"},
           {"\x93NUMPY", "a NumPy array"},
           {"{\"error\": 404}", "JSON"},
           {"ir_version: 10\n", "protobuf's text form"},
           {"<ir_version: 10>", ".onnxtxt"},
           {"Entry not found", "this is not an ONNX model\n"}}) {
    EXPECT_THAT(Refusal(bytes), HasSubstr(words));
  }
  EXPECT_THAT(Refusal(kLfsPointer, "model.onnxtxt"), HasSubstr("a Git LFS pointer"));
}

TEST_F(BadFiles, AModelCutAnywhereIsRefused) {
  const std::string whole = SerializeModel(kSubtract);
  // The opsets come last, and this model needs only the first.
  const size_t needed = whole.find("com.example") - 6;
  for (size_t size = 1; size < needed; size += 7) {
    EXPECT_THAT(Refusal(whole.substr(0, size)), HasSubstr("truncated")) << size;
  }
}

TEST_F(BadFiles, APlaceholderIsNeverTakenForData) {
  Save("w.bin", kLfsPointer);
  EXPECT_THAT(RefusalOfText(R"(g () => (y) <float[2] w = ["location": "w.bin"]> { y = Neg(w) })"),
              HasSubstr(R"("w.bin" is a Git LFS pointer)"));
  const std::string folder = SaveCase("case");
  Save("case/test_data_set_0/input_1.pb", kLfsPointer);
  EXPECT_THAT(Fails(1, {"test", folder}).out, HasSubstr("input_1.pb: this is a Git LFS pointer"));
}

TEST_F(BadFiles, ACycleIsNotAnUndefinedValue) {
  EXPECT_THAT(RefusalOfText("g (float x) => (b) { a = Add(x, b)  b = Neg(a) }"),
              HasSubstr(R"(a cycle: node "a" (Add, opset 17) and node "b" (Neg, opset 17))"));
  EXPECT_THAT(RefusalOfText("g (float x) => (a) { a = Add(x, a) }"),
              HasSubstr("needs its own result"));
  EXPECT_THAT(RefusalOfText("g (float x) => (a) { a = Add(x, b) }"),
              HasSubstr(R"("b" is undefined)"));
}

TEST_F(BadFiles, NodesOutOfOrderAreSorted) {
  const std::string folder = SaveCase("case");
  Save("case/model.onnx", SerializeModel(R"(g (float[n] a, float[n] b) => (y) <bool c = {1}> {
      y = If(c) <then_branch = t () => (r) { r = Identity(s)  s = Add(a, minus) },
                 else_branch = e () => (r) { r = Identity(a) }>
      minus = Neg(b) })"));
  Succeeds({"test", folder});
}

TEST_F(BadFiles, NestingHasALimit) {
  Succeeds({"compile", Save("deep.onnx", SerializeModel(NestedIfs(64))), "-o", Path("deep")});
  for (const int depth : {65, 90}) {
    EXPECT_THAT(RefusalOfText(NestedIfs(depth)), HasSubstr("nest more than 64 deep"));
  }
  EXPECT_THAT(Refusal(NestedIfs(50'000), "model.onnxtxt"), HasSubstr("nest too deep"));
}

TEST_F(BadFiles, NodesHaveALimit) {
  // Protobuf joins messages that follow one another. This is a graph of a hundred bare nodes.
  std::string more = "\x3a\xc8\x01";
  for (int i = 0; i < 100; ++i) more += "\x0a\0"s;
  std::string bytes = SerializeModel(kSubtract);
  for (int i = 0; i < 10'000; ++i) bytes += more;
  EXPECT_THAT(Refusal(bytes), HasSubstr("more than 1000000 nodes"));
}

TEST_F(BadFiles, FunctionsHaveALimit) {
  const std::string heading =
      R"(<domain: "com.example", opset_import: ["": 17, "com.example": 1]>)";
  const std::string graph = "g (float x) => (y) { y = com.example.F0(x) }";
  const std::string twice = "F@ (a) => (c) { b = com.example.F#(a)  c = com.example.F#(b) }";
  EXPECT_THAT(RefusalOfText(graph + Chain(heading + twice, 40)), HasSubstr("expand to over"));
  EXPECT_THAT(
      RefusalOfText(graph + Chain(heading + "F@ (a) => (c) { c = com.example.F#(a) }", 300)),
      HasSubstr("nest more than 256 deep"));
}

TEST_F(BadFiles, TensorsHaveLimits) {
  const auto of_rank = [](int rank) {
    return SerializeModel(std::format("g (float[{0}3] x) => (float[{0}3] y) {{ y = Neg(x) }}",
                                      Chain("1,", rank - 1)));
  };
  Succeeds({"compile", Save("high.onnx", of_rank(32)), "-o", Path("high")});
  EXPECT_THAT(Refusal(of_rank(33)), HasSubstr("has rank 33, but the limit is 32"));
  EXPECT_THAT(RefusalOfText("g (float[65536,32768] x) => (y) { y = Neg(x) }"),
              HasSubstr("more than 2147483647 elements"));
  EXPECT_THAT(RefusalOfText("g () => (x40) <float[1] x0 = {1}> {" +
                            Chain("x# = Concat<axis=0>(x@, x@)", 40) + "}"),
              HasSubstr("more than 2147483647 elements"));
}

TEST_F(BadFiles, TheFormulaOfASizeHasALimit) {
  const auto padded = [](int rank) {
    return SerializeModel(
        std::format("g (float[{}n] x) => (y) <int64[{}] pads = {{{}1,1}}> {{ p = Pad(x, pads) y = "
                    "Flatten(p) }}",
                    Chain("d@,", rank - 1), 2 * rank, Chain("1,1,", rank - 1)));
  };
  Succeeds({"compile", Save("padded.onnx", padded(6)), "-o", Path("padded")});
  EXPECT_THAT(Refusal(padded(24)),
              HasSubstr("(Pad, opset 17): multiplied out, the formula of a size names dynamic "
                        "dimensions more than 16384 times"));
}

TEST_F(BadFiles, FoldedConstantsHaveALimit) {
  EXPECT_THAT(RefusalOfText("g () => (y900) <double[1] x0 = {1}> {" +
                            Chain("x# = Concat<axis=0>(x@, x@)", 22) + "y0 = Identity(x22)" +
                            Chain("y# = Concat<axis=0>(y@, x0)", 900) + "}"),
              HasSubstr("the constants that the model computes take more than 512 MiB"));
}

}  // namespace
}  // namespace sylvite
