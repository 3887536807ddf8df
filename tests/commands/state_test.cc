#include <gmock/gmock.h>
#include <cstdlib>
#include <string>
#include <vector>
#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::HasSubstr;

class State : public Commands {
 protected:
  // Compiles the model as "m", and runs a program that has `state` and `Call`.
  void ExpectProgramPasses(const std::string& model, std::vector<std::string> flags,
                           const std::string& program) {
    flags.insert(flags.begin(),
                 {"compile", Save("m.onnx", SerializeModel(model, 24)), "-o", Path("")});
    Succeeds(flags);
    Save("main.c", R"(
        #include <stdio.h>
        #include "m.h"
        #define CHECK(holds) if (!(holds)) return printf("%s\n", #holds)
        static char workspace[M_WORKSPACE_BYTES(1)] __attribute__((aligned(64)));
        static m_state state;
        static float y;
        static sylvite_status Call(m_inputs inputs) {
          sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
          m_outputs outputs = {&y};
          inputs.state = &state;
          return m_run(&context, &inputs, &outputs);
        }
        int main(void) {)" +
                       program + "return 0; }");
    const std::string command = "cd '" + Path("") + "' && gcc main.c libm.a -o main && ./main";
    EXPECT_EQ(std::system(command.c_str()), 0);
  }

  std::string Refusal(const std::string& model, std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"compile", Save("m.onnx", SerializeModel(model, 24)), "-o", Path("")});
    return Fails(1, flags).err;
  }
};

// `y` is the element `i` of the sums of both caches' rows.
constexpr char kTwoCaches[] = R"(
    g (float[batch,past,size] "past.a", float[batch,past,size] "past.b", float[batch,n,2] x, int64 i)
        => (float y, "next.a", "next.b") <int64[2] axes = {0,2}> {
      "next.a" = Concat<axis = 1>("past.a", x)
      twice = Add(x, x)
      "next.b" = Concat<axis = 1>("past.b", twice)
      both = Add("next.a", "next.b")
      rows = ReduceSum<keepdims = 0>(both, axes)
      y = Gather(rows, i)
    })";

TEST_F(State, GrowsUpToItsCapacityAndCanBeShortened) {
  ExpectProgramPasses(kTwoCaches,
                      {"--state", "past.*=next.*", "--dim", "past=0..4", "--dim", "n=0..3"}, R"(
      const float x[] = {1, 2, 3, 4, 5, 6};
      const int64_t first = 0, last = -1, far = 9;
      CHECK(sizeof(state.past_a) == 4 * 2 * sizeof(float));
      CHECK(Call((m_inputs){x, &last, .n = 2}) == SYLVITE_OK && y == 21 && state.past == 2);
      CHECK(Call((m_inputs){x, &far, .n = 1}) == SYLVITE_BAD_INDEX && state.past == 2);
      CHECK(Call((m_inputs){x, &far, .n = 3}) == SYLVITE_OVER_BOUND && state.past == 2);
      CHECK(Call((m_inputs){x + 2, &last, .n = 2}) == SYLVITE_OK && y == 33 && state.past == 4);
      CHECK(state.past_a[0][1][1] == 4 && state.past_b[0][3][0] == 10);
      state.past = 1;
      CHECK(Call((m_inputs){x + 4, &first, .n = 1}) == SYLVITE_OK && y == 9 && state.past == 2);
      CHECK(state.past_a[0][1][0] == 5);
      state.past = 5;
      CHECK(Call((m_inputs){x, &first, .n = 0}) == SYLVITE_BAD_ARGUMENT);)");
}

TEST_F(State, AWindowThatSlidesIsCopiedOnceAllHasGoneWell) {
  ExpectProgramPasses(R"(
      g (float[past] seen, float[1] x, int64 i) => (float y, next)
          <int64[1] from = {-2}, int64[1] to = {1000}> {
        recent = Slice(seen, from, to)
        next = Concat<axis = 0>(recent, x)
        y = Gather(next, i)
      })",
                      {"--state", "seen=next", "--dim", "past=0..3"}, R"(
      const int64_t first = 0, far = 9;
      for (float x = 1; x <= 5; ++x) CHECK(Call((m_inputs){&x, &first}) == SYLVITE_OK);
      CHECK(y == 3 && state.past == 3);
      CHECK(Call((m_inputs){&(float){7}, &far}) == SYLVITE_BAD_INDEX && state.seen[0] == 3);)");
}

TEST_F(State, GrowsUnderAnIf) {
  ExpectProgramPasses(R"(
      g (float[past] seen, float[1] x, bool keeps) => (float y, next) {
        next = If<then_branch = t () => (a) { a = Concat<axis = 0>(seen, x) },
                  else_branch = e () => (c) { c = Identity(seen) }>(keeps)
        y = ReduceSum<keepdims = 0>(next)
      })",
                      {"--state", "seen=next", "--dim", "past=0..2"}, R"(
      const float x = 4;
      const uint8_t yes = 1, no = 0;
      CHECK(Call((m_inputs){&x, (void*)&yes}) == SYLVITE_OK && y == 4);
      CHECK(Call((m_inputs){&x, (void*)&no}) == SYLVITE_OK && y == 4 && state.past == 1);
      CHECK(Call((m_inputs){&x, (void*)&yes}) == SYLVITE_OK && y == 8);
      CHECK(Call((m_inputs){&x, (void*)&yes}) == SYLVITE_OVER_BOUND && state.past == 2);)");
}

TEST_F(State, AScatterWorksInPlaceAndAFailedCallUndoesIt) {
  ExpectProgramPasses(R"(
      g (float[1,5000,1] cache, float[1,2,1] x, int64[1] at, int64 i) => (float y, next)
          <int64[1] flat = {-1}> {
        next = TensorScatter(cache, x, at)
        all = Reshape(next, flat)
        y = Gather(all, i)
      })",
                      {"--state", "cache=next"}, R"(
      const float x[] = {1, 2, 3};
      const int64_t two = 2, three = 3, far = 9000;
      CHECK(sizeof(workspace) < 1000);
      CHECK(Call((m_inputs){x, &two, &three}) == SYLVITE_OK && y == 2);
      CHECK(Call((m_inputs){x + 1, &three, &far}) == SYLVITE_BAD_INDEX);
      CHECK(state.cache[0][2][0] == 1 && state.cache[0][3][0] == 2 && state.cache[0][4][0] == 0);)");
}

TEST_F(State, CommandsTakeAndGiveTheEntriesInUse) {
  Save("case/model.onnx", SerializeModel(kTwoCaches));
  const std::vector<std::string> inputs = {"float[1,1,2] {1,1}", "float[1,1,2] {2,2}",
                                           "float[1,1,2] {3,4}", "int64 {0}"};
  const std::vector<std::string> outputs = {"float {6}", "float[1,2,2] {1,1,3,4}",
                                            "float[1,2,2] {2,2,6,8}"};
  for (size_t i = 0; i < inputs.size(); ++i)
    SaveProto("case/test_data_set_0/input_" + std::to_string(i) + ".pb", inputs[i]);
  for (size_t i = 0; i < outputs.size(); ++i)
    SaveProto("case/test_data_set_0/output_" + std::to_string(i) + ".pb", outputs[i]);
  Succeeds({"test", Path("case"), "--state", "past.*=next.*", "--dim", "past=0..8"});
}

TEST_F(State, RefusalsNameTheCause) {
  EXPECT_THAT(Refusal(kTwoCaches, {"--state", "past.*=next.*"}), HasSubstr("--dim NAME=0..2048"));
  EXPECT_THAT(Refusal(kTwoCaches, {"--state", "old.*=next.*"}), HasSubstr("no input matches"));
  EXPECT_THAT(Refusal(kTwoCaches, {"--state", "past.*=next.a"}), HasSubstr("same number of *"));
  EXPECT_THAT(Refusal(kTwoCaches, {"--state", "past.*=new.*", "--dim", "past=0..4"}),
              HasSubstr("there is no output \"new.a\""));
}

}  // namespace

}  // namespace sylvite
