#include <gmock/gmock.h>

#include <format>
#include <string>

#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::Not;

class PrecisionOption : public Commands {
 protected:
  // Two layers, of which the first multiplies by 300. The case's input is `x`.
  std::string Layers(const std::string& tail, const std::string& x, const std::string& y) {
    Save("case/model.onnx", SerializeModel(std::format(R"(
      g (float[1,2] x) => (y)
      <float[2,2] v = {{300, 0, 0, 300}}, float[2,2] w = {{1, 0.5, 0.25, 1}}, float[2] zeros = {{0, 1}}>
      {{
        hidden = MatMul(x, v)
        active = Relu(hidden)
        scores = MatMul(active, w)
        {}
      }})",
                                                       tail)));
    SaveProto("case/test_data_set_0/input_0.pb", "float[1,2] " + x);
    SaveProto("case/test_data_set_0/output_0.pb", y);
    return Path("case");
  }
};

TEST_F(PrecisionOption, IsOffByDefaultAndRoundsWhenOn) {
  const std::string folder = Layers("y = Identity(scores)", "{1.0002, 0}", "float[1,2] {300, 150}");
  const std::vector<std::string> run = {"run", folder + "/model.onnx", "--data",
                                        folder + "/test_data_set_0"};
  EXPECT_THAT(Succeeds(run), HasSubstr("300.06"));
  std::vector<std::string> narrow = run;
  narrow.insert(narrow.end(), {"--precision", "f16"});
  EXPECT_THAT(Succeeds(narrow), HasSubstr(" 300 150"));
}

TEST_F(PrecisionOption, CompileSaysWhereItIsEmulated) {
  const std::string model =
      Layers("y = Identity(scores)", "{1, 0}", "float[1,2] {300, 150}") + "/model.onnx";
  const auto compile = [&](const char* target) {
    return Succeeds(
        {"compile", model, "-o", Path("out"), "--precision", "f16", "--target", target});
  };
  EXPECT_THAT(compile("cortex-a53"), HasSubstr("emulated"));
  EXPECT_THAT(compile("cortex-a55"), Not(HasSubstr("emulated")));
}

TEST_F(PrecisionOption, AnOverflowBehindAClassIsAStatusThatNamesItsNode) {
  const std::string folder = Layers("y = ArgMax<axis=1>(scores)", "{300, 400}", "int64[1,1] {1}");
  Succeeds({"test", folder});
  for (const char* target : {"host", "cortex-a76", "rv64gc"}) {
    const std::string report =
        Fails(1, {"test", folder, "--precision", "f16", "--target", target}).out;
    EXPECT_THAT(report, HasSubstr("(overflow)"));
    EXPECT_THAT(report, HasSubstr("hidden"));
  }
}

TEST_F(PrecisionOption, TheModelsOwnInfinitiesAreNoOverflow) {
  const std::string folder = Layers("masked = Mul(scores, zeros)\n y = Log(masked)", "{1, 0}",
                                    "float[1,2] {-inf, 5.0106}");
  Succeeds({"test", folder, "--precision", "f16"});
}

}  // namespace
}  // namespace sylvite
