#include "runtime/arena.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "runtime/call.h"

namespace sylvite {
namespace {

constexpr size_t kPlanned = 128;

class ArenaTest : public testing::Test {
 protected:
  void Open(size_t workspace_bytes) {
    context.workspace_bytes = workspace_bytes;
    ASSERT_EQ(SylviteReserve(&context, kPlanned, 0, ""), SYLVITE_OK);
    SylviteOpenArena(&arena, &context);
  }
  char* Allocate(int64_t bytes) { return static_cast<char*>(SylviteAllocate(&arena, bytes, "it")); }

  alignas(64) char workspace[1 << 16] = {};
  sylvite_context context = sylvite_make_context(workspace, 0);
  Arena arena = {};
};

TEST_F(ArenaTest, NeighbouringGapsJoin) {
  Open(sizeof(workspace));
  char* first = Allocate(64);
  char* second = Allocate(64);
  Allocate(1);
  SylviteRelease(&arena, first);
  SylviteRelease(&arena, second);
  EXPECT_EQ(Allocate(192), first);
  EXPECT_EQ(context.workspace_needed, kPlanned + 384);
}

TEST_F(ArenaTest, ABlockLastsUntilItsLastRelease) {
  Open(sizeof(workspace));
  char* shared = Allocate(0);
  SylviteRetain(shared);
  SylviteRelease(&arena, shared);
  EXPECT_NE(Allocate(0), shared);
  SylviteRelease(&arena, shared);
  EXPECT_EQ(Allocate(0), shared);
}

TEST_F(ArenaTest, AsksForWhatIsMissingOrTwiceTheArena) {
  Open(kPlanned + 256);
  EXPECT_EQ(Allocate(1000), nullptr);
  EXPECT_EQ(context.workspace_needed, kPlanned + 64 + 1024);
  EXPECT_STREQ(context.failed_node, "it");
  Open(kPlanned + 256);
  EXPECT_EQ(Allocate(192), workspace + kPlanned + 64);
  EXPECT_EQ(Allocate(0), nullptr);
  EXPECT_EQ(context.workspace_needed, kPlanned + 512);
  EXPECT_EQ(SylviteAllocateWider(&arena, "", INT64_MAX, 0, INT64_MAX, ""), nullptr);
  EXPECT_GE(context.workspace_needed, std::min<uint64_t>(uint64_t{1} << 59, SIZE_MAX));
}

TEST_F(ArenaTest, ScratchIsForEachThread) {
  context.parallel_for = [](void*, sylvite_task, void*, int32_t) {};
  context.threads = 3;
  Open(sizeof(workspace));
  EXPECT_NE(SylviteAllocateScratch(&arena, 128, ""), nullptr);
  EXPECT_EQ(context.workspace_needed, kPlanned + 64 + 384);
}

TEST_F(ArenaTest, WideningKeepsEachRow) {
  Open(sizeof(workspace));
  const auto* wide = static_cast<char*>(SylviteAllocateWider(&arena, "abcdef", 3, 2, 3, ""));
  EXPECT_EQ(std::string(wide, 8), std::string("ab\0cd\0ef", 8));
}

TEST_F(ArenaTest, ALoneBlockWidensWhereItLies) {
  Open(sizeof(workspace));
  char* narrow = Allocate(6);
  std::memcpy(narrow, "abcdef", 6);
  char* wide = static_cast<char*>(SylviteWiden(&arena, narrow, 3, 2, 100, ""));
  EXPECT_EQ(wide, narrow);
  EXPECT_EQ(std::string(wide, 2) + std::string(wide + 100, 2) + std::string(wide + 200, 2),
            "abcdef");

  SylviteRetain(wide);
  const char* copy = static_cast<char*>(SylviteWiden(&arena, wide, 3, 100, 101, ""));
  EXPECT_EQ(std::string(copy + 202, 2), "ef");
  EXPECT_EQ(std::string(wide + 200, 2), "ef");
}

TEST_F(ArenaTest, BlocksStayIntactAndUseDoesNotCreep) {
  Open(sizeof(workspace));
  struct Held {
    char* memory;
    int64_t bytes;
  };
  std::vector<Held> held(8);
  std::mt19937 random(7);
  for (int step = 0; step < 5000; ++step) {
    const auto index = static_cast<char>(random() % held.size());
    auto& [memory, bytes] = held[static_cast<unsigned char>(index)];
    if (memory != nullptr) {
      ASSERT_EQ(std::count(memory, memory + bytes, index), bytes);
      SylviteRelease(&arena, memory);
    }
    bytes = static_cast<int64_t>(random() % 961);
    memory = Allocate(bytes);
    ASSERT_NE(memory, nullptr);
    ASSERT_EQ((memory - workspace) % 64, 0);
    std::memset(memory, index, bytes);
  }
  // At worst, a gap just too small lies below each block.
  EXPECT_LE(context.workspace_needed, kPlanned + 2 * held.size() * 1024);
}

}  // namespace
}  // namespace sylvite
