#include "targets/arch/vector_work.h"

#include <gtest/gtest.h>

namespace sylvite {
namespace {

constexpr uint32_t kSetE32M2 = 0x0d1072d7;     // vsetvli t0, zero, e32, m2, ta, ma
constexpr uint32_t kSetE8Mf2 = 0x0c7072d7;     // vsetvli t0, zero, e8, mf2, ta, ma
constexpr uint32_t kSetHidden = 0x80b572d7;    // vsetvl t0, a0, a1
constexpr uint32_t kMultiplyAdd = 0xb2a55457;  // vfmacc.vf v8, fa0, v10
constexpr uint32_t kLoad32 = 0x02056407;       // vle32.v v8, (a0)

TEST(VectorWork, AnInstructionCostsTheRegistersThatItTouches) {
  VectorWork work(256);
  EXPECT_EQ(work.Execute(kSetE32M2), 1);
  EXPECT_EQ(work.Execute(kMultiplyAdd), 2);
  EXPECT_EQ(work.Execute(kLoad32), 2);
  EXPECT_EQ(work.Execute(0x02050407), 1);  // vle8.v v8, (a0)
  EXPECT_EQ(work.Execute(0x62856407), 4);  // vl4re32.v v8, (a0)
  EXPECT_EQ(work.Execute(0xf6c56457), 4);  // vwmacc.vx v8, a0, v12
  EXPECT_EQ(work.Execute(0xb2c03457), 4);  // vnsrl.wi v8, v12, 0
  EXPECT_EQ(work.Execute(0x42802557), 1);  // vmv.x.s a0, v8
  EXPECT_EQ(work.Execute(0x6684a057), 1);  // vmand.mm v0, v8, v9
}

TEST(VectorWork, WhatHardwareDoesByElementsCostsMore) {
  VectorWork work(256);
  work.Execute(kSetE32M2);
  EXPECT_EQ(work.Execute(0x0ab56407), 16);  // vlse32.v v8, (a0), a1
  EXPECT_EQ(work.Execute(0x0ea61457), 16);  // vfredosum.vs v8, v10, v12
  EXPECT_EQ(work.Execute(0x32a60457), 4);   // vrgather.vv v8, v10, v12
}

TEST(VectorWork, TheCostFollowsTheType) {
  VectorWork work(128);
  work.Execute(kSetE8Mf2);
  EXPECT_EQ(work.Execute(kMultiplyAdd), 1);
  EXPECT_EQ(work.Execute(kLoad32), 2);
  work.Execute(kSetHidden);
  EXPECT_EQ(work.Execute(kMultiplyAdd), 8);
}

TEST(VectorWork, ScalarFloatsAreNotVectors) {
  EXPECT_TRUE(VectorWork::IsVector(kLoad32));
  EXPECT_FALSE(VectorWork::IsVector(0x00052507));  // flw fa0, 0(a0)
}

}  // namespace
}  // namespace sylvite
