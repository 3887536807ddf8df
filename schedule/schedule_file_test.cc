#include "schedule/schedule_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/error.h"

namespace sylvite {
namespace {

constexpr char kVersion1[] = R"(sylvite-schedules 1

target cortex-a76

# f32[8] of node "b"
kernel ff pointwise vectors=2x4

kernel 0a rows
)";

std::string Reprinted(std::string_view text) {
  return PrintScheduleFile(ParseScheduleFile(text, "s"));
}

TEST(ScheduleFile, KeepsOrderAndComments) { EXPECT_EQ(Reprinted(kVersion1), kVersion1); }

TEST(ScheduleFile, ReadsWhatEditorsSave) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string text = "\xEF\xBB\xBFsylvite-schedules  1 " + end +
                             "\ttarget cortex-a76 # The Pi" + end + "#f32[8] of node \"b\"" + end +
                             "kernel\tff pointwise vectors=2x4 " + end + "kernel 0a rows";
    EXPECT_EQ(Reprinted(text), kVersion1);
  }
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string_view(kVersion1)) utf16 += {c, 0};
  EXPECT_EQ(Reprinted(utf16), kVersion1);
}

TEST(ScheduleFile, MayMixLineEnds) {
  const std::string text = "sylvite-schedules 1\r\ntarget aarch64\n# One\rkernel ff rows\r\n";
  EXPECT_EQ(ParseScheduleFile(text, "s").at("aarch64").at("ff").place, "s:4");
}

TEST(ScheduleFile, ACommentStaysOnItsLine) {
  const ScheduleFile file = {
      {"aarch64", {{"ff", {.schedule = "rows", .comment = "a\nkernel 0a rows\r"}}}}};
  EXPECT_EQ(ParseScheduleFile(PrintScheduleFile(file), "s").at("aarch64").size(), 1U);
}

TEST(ScheduleFile, AFaultHasItsLine) {
  const std::string start = "sylvite-schedules 1\ntarget aarch64\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {" \n", "s: the schedule file is empty"},
           {"\xFF\xFEs", "s:1: a schedule file is UTF-8"},
           {"sylvite-schedules 2", "s:1: this Sylvite reads version 1"},
           {"sylvite-schedules 1\nkernel ff rows", "s:2: a line \"target NAME\" must come"},
           {start + "target z80", "s:3: unknown target \"z80\""},
           {start + "kernel ff", "s:3: a kernel needs"},
           {start + "rows=2", "s:3: a line starts with"},
           {start + "kernel ff rows\n\nkernel ff rows", "s:5: kernel ff is also given at s:3"}}) {
    EXPECT_THAT([&] { Reprinted(text); },
                testing::ThrowsMessage<UserError>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace sylvite
