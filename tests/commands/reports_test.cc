// What the commands say of a case or a tool that is not quite right.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "driver/data/npy.h"
#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Reports = Commands;

TEST_F(Reports, AMisspeltToleranceIsNamedAndNotesAreNot) {
  Save("c/case.json", R"({"rtoll": 1, "dims": {}, "macs": 2, "why": "a note"})");
  const ProcessResult result = RunSylvite({"test", SaveCase("c")});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr(R"("rtoll" is ignored)"));
  EXPECT_EQ(std::ranges::count(result.err, '\n'), 1);
}

TEST_F(Reports, AToleranceMayBeAShareOfThePeak) {
  const std::string folder = SaveCase("c", "float[2] {4.4,5}");
  Save("c/case.json", R"({"of_peak": 0.07})");
  Fails(1, {"test", folder});
  Save("c/case.json", R"({"of_peak": 0.09})");
  Succeeds({"test", folder});
}

TEST_F(Reports, ACaseThatFailsEverywhereTakesFewLines) {
  const std::string folder = SaveCase("c", "float[2] {0,0}");
  for (int i = 1; i < 40; ++i)
    std::filesystem::copy(folder + "/test_data_set_0",
                          std::format("{}/test_data_set_{}", folder, i));
  const std::string report = Fails(1, {"test", folder}).out;
  EXPECT_THAT(report, AllOf(HasSubstr("test_data_set_0: output"), HasSubstr("and 30 more lines")));
  EXPECT_EQ(std::ranges::count(report, '\n'), 13);
}

TEST_F(Reports, AnExtensionMayBeInCapitals) {
  const std::string model = Save("m.onnx", SerializeModel(kSubtract));
  const std::string a = Save("A.NPY", EncodeNpy(ParseTensor("float[1] {5}")));
  EXPECT_THAT(Succeeds({"run", model, "--input", "a=" + a, "--fix",
                        "b=" + SaveProto("B.Pb", "float[1] {2}")}),
              HasSubstr(" 3\n"));
}

// Debian 13's qemu-user answers so.
TEST_F(Reports, AQemuWithoutPluginsIsNoBugOfOurs) {
  const std::string qemu =
      Save("bin/qemu-aarch64", "#!/bin/sh\necho \"qemu: unknown option 'plugin'\" >&2; exit 1\n");
  std::filesystem::permissions(qemu, std::filesystem::perms::owner_all);
  setenv("PATH", (Path("bin") + ":/usr/bin:/bin").c_str(), 1);
  EXPECT_THAT(
      Fails(1, {"bench", SaveCase("c") + "/model.onnx", "--dim", "n=2", "--target", "aarch64"}).err,
      AllOf(HasSubstr("needs a QEMU that loads plugins"), Not(HasSubstr("internal"))));
}

// A later one refuses a CPU that has no NEON but keeps its registers.
TEST_F(Reports, ALaterQemuGetsItsOwnSettings) {
  const std::string qemu = Save("bin/qemu-arm", R"(#!/bin/sh
      [ "$1" = --version ] && echo 'qemu-arm version 10.0.2 (Debian)' && exit
      [ "$2" = cortex-a7,neon=off,vfp-d32=off ] && shift 2 && exec /usr/bin/qemu-arm "$@")");
  std::filesystem::permissions(qemu, std::filesystem::perms::owner_all);
  setenv("PATH", (Path("bin") + ":/usr/bin:/bin").c_str(), 1);
  Succeeds({"test", SaveCase("c"), "--target", "armv7"});
}

TEST_F(Reports, AndroidDefaultsToAPhoneAndIsNoMicrocontrollersSystem) {
  std::vector<std::string> command = {
      "compile", SaveCase("c") + "/model.onnx", "-o", Path("out"), "--os", "android"};
  EXPECT_THAT(Succeeds(command), HasSubstr("target     aarch64\n"));
  command.insert(command.end(), {"--target", "cortex-m4"});
  EXPECT_THAT(Fails(1, command).err, HasSubstr("is a microcontroller"));
}

}  // namespace
}  // namespace sylvite
