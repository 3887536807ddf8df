#pragma once

// The faults of Halide 21 that are mended before LLVM sees a kernel, a file for each. Each Stmt is
// a pipeline that has been lowered.

#include <Halide.h>

#include <vector>

#include "targets/llvm/kernel_bitcode.h"

namespace sylvite {

// Halide drops a loop if it can prove that its update changes nothing. It proves that as if floats
// were real numbers, so a sum of x - x would lose its NaNs. This wraps a float in a call that
// Halide cannot see into.
Halide::Expr Veil(const Halide::Expr& value);
// Halide's bounds analysis takes exponential time on long expressions that no loop changes. A value
// that is wrapped in this call is bounded by its type alone.
Halide::Expr VeilBounds(const Halide::Expr& value);
// Halide trims a loop to the trips that a condition allows, and can then take the loop around it to
// have only the trip that it solved for. It cannot solve this form.
Halide::Expr VeilCondition(const Halide::Expr& condition);
// Unwraps them all.
Halide::Internal::Stmt Unveil(const Halide::Internal::Stmt& body);

// Computes the stage only while its flag is set. Halide's own skipping of stages gives up on any
// condition that it cannot lift out of the consumer's loops.
Halide::Internal::Stmt SkipUnlessFlagged(const Halide::Internal::Stmt& body,
                                         const Halide::Func& stage, const Halide::Func& flag);

// Halide joins strided loads, and interleaved stores, into vectors longer than any schedule's.
// Where vectors can be scalable it would make some of those so, and this cuts them into pieces.
Halide::Internal::Stmt CutLongVectors(const Halide::Internal::Stmt& body,
                                      const Halide::Target& target);

// Halide interleaves many vectors as one very long one, for which LLVM needs nearly three times the
// shuffles. This zips them two registers at a time.
Halide::Internal::Stmt ZipInSteps(const Halide::Internal::Stmt& body, int vector_bytes);

// Steers around the parts of Halide's back end for scalable vectors that give invalid LLVM, or code
// that is right for one vector length only. UsePlainVectors mends the rest in LLVM.
Halide::Internal::Stmt KeepVectorsPortable(const Halide::Internal::Stmt& body);

// For a Dot with a weight limit, or one that it stands in for. Spells each sum of four products of
// bytes as two sums of two in 16 bits, which are then added. Halide finds the instructions only in
// that form.
Halide::Internal::Stmt SpellSaturatingSums(const Halide::Internal::Stmt& body);

// For a Dot of two rows by two columns. The first multiplies the i8 `right` by `upper` where `down`
// is 0, and else by `lower`. Once those products are vectors, the second spells each square as the
// dot product of u8 that stands in for the instruction.
Halide::Expr ProductInSquare(const Halide::Expr& upper, const Halide::Expr& lower,
                             const Halide::Expr& right, const Halide::Expr& down);
Halide::Internal::Stmt SpellSquares(const Halide::Internal::Stmt& body);

// Halide finds an instruction for four bytes only in a plain sum of loaded bytes. So these work on
// 32-bit lanes, and SpellWordDots gives them that form once they are vectors. The bytes of
// `signed_word` are i8, and those of `word` are u8 unless `are_signed`.
// The first adds the four products to an i32. The second adds them in pairs to the two i16 halves
// of `pairs`, which must not overflow, and the third adds those halves.
Halide::Expr AddFourProducts(const Halide::Expr& sum, const Halide::Expr& word,
                             const Halide::Expr& signed_word);
Halide::Expr AddPairsOfProducts(const Halide::Expr& pairs, const Halide::Expr& word,
                                const Halide::Expr& signed_word);
Halide::Expr JoinPairs(const Halide::Expr& pairs);
// The word of four u8, with the first lowest.
Halide::Expr JoinBytes(const std::vector<Halide::Expr>& bytes);
Halide::Internal::Stmt SpellWordDots(const Halide::Internal::Stmt& body, bool are_signed);

// Halide would load lane by lane where the lanes of a group all read one of its members. The first
// stands for that member's `element`, and the second makes it a shuffle of the group's own. So each
// vector must hold whole groups, and `member` must be a constant by then.
Halide::Expr PickInGroups(const Halide::Expr& element, const Halide::Expr& channel, int members,
                          const Halide::Expr& member);
Halide::Internal::Stmt SpellPicks(const Halide::Internal::Stmt& body);

// The second turns each step into the product that targets/llvm/kernel_bitcode.h describes.
Halide::Expr TakeHalfStep(const Halide::Expr& x, HalfStep step);
Halide::Internal::Stmt SpellHalfSteps(const Halide::Internal::Stmt& body);

// Spells the vector multiply-adds of an f32 kernel as targets/llvm/kernel_bitcode.h describes.
Halide::Internal::Stmt SpellFmaInF64(const Halide::Internal::Stmt& body);

}  // namespace sylvite
