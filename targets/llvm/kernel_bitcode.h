#pragma once

// What the bitcode that schedule/ gets from Halide promises to targets/llvm/kernel_object.h.
//
// Halide 21 has no fused multiply-add, and under strict_float it never fuses one itself. So each
// is a call to kFmaF32 or kFmaF64. Halide would split a vector of such calls into lanes, so in a
// kernel with no f64 of its own, a vector of them is spelt
//   float(double(a) * double(b) + double(c))
// Lest LLVM fold a part of that, each float constant passes through kOpaqueF32, and each float that
// is made from an integer is multiplied by such a 1.

#include <cstdint>
#include <string_view>

namespace sylvite {

inline constexpr std::string_view kFmaF32 = "sylvite_fma_f32";
inline constexpr std::string_view kFmaF64 = "sylvite_fma_f64";
inline constexpr std::string_view kOpaqueF32 = "sylvite_opaque_f32";  // Gives its argument.

// Halide cannot ask every CPU for f16. Where there is arithmetic in it, each conversion is spelt as
// a product with an f32 that this call gives for a HalfStep. A half's bits are the high ones of an
// f32, so that LLVM may move a negation across.
inline constexpr std::string_view kHalfStep = "sylvite_half_step";
enum class HalfStep : uint8_t {
  kWiden,
  kRound,
  kRoundExact,  // Of a multiply-add of widened halves, which is to round only once.
};
// For a CPU that works on the two i16 of an i32. The first takes a word, and gives its bytes 0 and
// 2, widened with their signs. The second takes two such pairs and a sum, and adds their products.
inline constexpr std::string_view kEvenBytes = "sylvite_even_bytes";
inline constexpr std::string_view kAddTwoProducts = "sylvite_add_two_products";
// (i32 number of a buffer, u8 position) -> that byte of the buffer, which has 256. Halide makes one
// call for each lane.
inline constexpr std::string_view kLookUp = "sylvite_look_up";

// The function's name tells whether f64 arithmetic in it is real, or spells multiply-adds.
inline constexpr std::string_view kKernelWithF64 = "sylvite_kernel_with_f64";
inline constexpr std::string_view kKernelWithoutF64 = "sylvite_kernel_without_f64";

}  // namespace sylvite
