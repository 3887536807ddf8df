// What goes wrong around a command: kills, a full disk, and other commands.

#include <gmock/gmock.h>

#include <future>

#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Faults : public Commands {
 protected:
  // Its weights take a megabyte.
  std::vector<std::string> Compile(const std::string& folder, const std::string& op = "Add") {
    Save("w.bin", std::string(1 << 20, 1));
    const std::string graph =
        R"(g (float[262144] x) => (y) <float[262144] w = ["location": "w.bin"]>)"
        "{ y = " +
        op + "(x, w) }";
    return {"compile", Save("m.onnx", SerializeModel(graph)), "-o", Path(folder)};
  }

  std::string Library(const std::string& folder) const {
    return ReadFile(Path(folder + "/libm.a"));
  }
};

TEST_F(Faults, AFullDiskSpoilsNoEarlierOutput) {
  Succeeds(Compile("out"));
  const std::string earlier = Library("out");
  // A limit on the size of files would also stop Halide's, which is in memory.
  const std::string cache = "SYLVITE_CACHE=" + Path("cache");
  ASSERT_EQ(RunSylvite(Compile("warm", "Mul"), {"env", cache}).status, 0);
  // At the kernel's object, at the linker's, and at the library.
  for (const auto& [limit, file] : {std::pair("--fsize=500", ".o"),
                                    {"--fsize=100000", "a temporary file (see TMPDIR)"},
                                    {"--fsize=500000", "libm.a"}}) {
    const ProcessResult result =
        RunSylvite(Compile("out", "Mul"), {"env", cache, "prlimit", limit});
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(result.err, HasSubstr(std::string(file) + ": File too large"));
    EXPECT_THAT(Files("out"), UnorderedElementsAre("libm.a", "m.h", "sylvite.h"));
    EXPECT_TRUE(Library("out") == earlier);
  }
}

TEST_F(Faults, AKillLeavesAWholeLibrary) {
  Succeeds(Compile("new", "Mul"));
  Succeeds(Compile("out"));
  const std::string earlier = Library("out");
  int killed = 0;
  for (double seconds = 0.005; Library("out") == earlier && seconds < 60; seconds *= 1.2) {
    const std::vector<std::string> kill = {"timeout", "--foreground", "-sKILL",
                                           std::to_string(seconds)};
    killed += RunSylvite(Compile("out", "Mul"), kill).status != 0 ? 1 : 0;
  }
  EXPECT_GT(killed, 0);
  EXPECT_TRUE(Library("out") == Library("new"));
}

TEST_F(Faults, ParallelCompilesShareACache) {
  std::vector<std::string> arguments = Compile("");
  std::vector<std::future<ProcessResult>> runs;
  for (const char* folder : {"a", "b", "c", "c"}) {
    arguments.back() = Path(folder);
    runs.push_back(std::async(std::launch::async, RunSylvite, arguments,
                              std::vector<std::string>{"env", "SYLVITE_CACHE=" + Path("cache")}));
  }
  for (auto& run : runs) EXPECT_EQ(run.get().status, 0);
  EXPECT_TRUE(Library("a") == Library("b") && Library("a") == Library("c"));
}

}  // namespace
}  // namespace sylvite
