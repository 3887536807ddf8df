#pragma once

// The primitives of the IR. Each is a plain struct of attributes whose comment fixes its result to
// the bit. `Fields` lists the attributes once, for the text form and for rewriting dimensions.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ir/dim.h"
#include "ir/tensor.h"
#include "ir/type.h"

namespace sylvite {

using Ints = std::vector<int64_t>;

// Scalar functions. Floats are IEEE, rounded to nearest; integers wrap; nothing traps. Of the
// storage types, f16 takes all but kFma, and the others take only kSelect.
enum class Fn : uint8_t {
  kAdd,  // These four take numbers, not bools.
  kSub,
  kMul,
  kDiv,  // Integers truncate, and x / 0 is 0.
  kMin,  // b < a or b is NaN ? b : a. So NaN spreads, and a tie between zeros keeps a.
  kMax,  // b > a or b is NaN ? b : a.
  kAnd,  // These three take integers or bools.
  kOr,
  kXor,
  kShl,  // The count is read as unsigned. From the width up, every bit is shifted out.
  kShr,  // Arithmetic on signed types.
  kEq,   // These three give bools.
  kLt,
  kLe,
  kSqrt,     // Floats only, as is kFma.
  kFma,      // a * b + c, rounded once.
  kMulHigh,  // The upper half of the product of two i32.
  kSelect,   // a ? b : c, bit for bit.
};

// How a call of the compiled model fails.
enum class Failure : uint8_t { kBadArgument, kBadIndex, kOverBound, kOverflow };

// Sources.

struct Constant {
  static constexpr std::string_view kName = "constant";
  Tensor value;
  static void Fields(auto& op, auto&& visit) { visit("value", op.value); }
  bool operator==(const Constant&) const = default;
};

// A small integer or bool tensor of static shape whose elements are expressions.
struct FromDims {
  static constexpr std::string_view kName = "from_dims";
  Type type;
  std::vector<Dim> elements;
  static void Fields(auto& op, auto&& visit) {
    visit("type", op.type);
    visit("elements", op.elements);
  }
  bool operator==(const FromDims&) const = default;
};

// The i64 vector 0, 1, ..., count - 1.
struct Iota {
  static constexpr std::string_view kName = "iota";
  Dim count;
  static void Fields(auto& op, auto&& visit) { visit("count", op.count); }
  bool operator==(const Iota&) const = default;
};

// The u64 scalar that the caller gives for random numbers.
struct Seed {
  static constexpr std::string_view kName = "seed";
  static void Fields(auto&, auto&&) {}
  bool operator==(const Seed&) const = default;
};

// Elementwise. All operands have one shape.

struct Map {
  static constexpr std::string_view kName = "map";
  Fn fn;
  static void Fields(auto& op, auto&& visit) { visit("fn", op.fn); }
  bool operator==(const Map&) const = default;
};

// To bool is x != 0. Float to integer truncates and saturates, and NaN gives 0. Of the storage
// types, f16 and bf16 can become f32, and f32 can become f16.
struct Cast {
  static constexpr std::string_view kName = "cast";
  DType to;
  static void Fields(auto& op, auto&& visit) { visit("to", op.to); }
  bool operator==(const Cast&) const = default;
};

// Between types of one size, other than bool.
struct Bitcast {
  static constexpr std::string_view kName = "bitcast";
  DType to;
  static void Fields(auto& op, auto&& visit) { visit("to", op.to); }
  bool operator==(const Bitcast&) const = default;
};

// Views and other moves. Where types cannot show that one is in range, a Check before it does.

struct Reshape {
  static constexpr std::string_view kName = "reshape";
  Shape shape;
  static void Fields(auto& op, auto&& visit) { visit("shape", op.shape); }
  bool operator==(const Reshape&) const = default;
};

// Axis i of the result is axis order[i] of the operand.
struct Transpose {
  static constexpr std::string_view kName = "transpose";
  Ints order;
  static void Fields(auto& op, auto&& visit) { visit("order", op.order); }
  bool operator==(const Transpose&) const = default;
};

// Keeps the rank. Each extent of the operand is 1 or the result's; which may show only at run time.
struct Broadcast {
  static constexpr std::string_view kName = "broadcast";
  Shape shape;
  static void Fields(auto& op, auto&& visit) { visit("shape", op.shape); }
  bool operator==(const Broadcast&) const = default;
};

// result[i...] = operand[starts + i * steps]. Steps may be negative.
struct Slice {
  static constexpr std::string_view kName = "slice";
  std::vector<Dim> starts, steps;
  Shape shape;
  static void Fields(auto& op, auto&& visit) {
    visit("starts", op.starts);
    visit("steps", op.steps);
    visit("shape", op.shape);
  }
  bool operator==(const Slice&) const = default;
};

// Surrounds operand 0 with the scalar operand 1. No amount is negative.
struct Pad {
  static constexpr std::string_view kName = "pad";
  std::vector<Dim> before, after;
  static void Fields(auto& op, auto&& visit) {
    visit("before", op.before);
    visit("after", op.after);
  }
  bool operator==(const Pad&) const = default;
};

struct Concat {
  static constexpr std::string_view kName = "concat";
  int64_t axis;
  static void Fields(auto& op, auto&& visit) { visit("axis", op.axis); }
  bool operator==(const Concat&) const = default;
};

// Picks from operand 0 along `axis` by the i32 or i64 operand 1, which has the result's shape.
// The two agree on every other axis. A negative index counts from the end; one that is still out
// of range is clamped, so an Assert must come first to report it.
struct Gather {
  static constexpr std::string_view kName = "gather";
  int64_t axis;
  static void Fields(auto& op, auto&& visit) { visit("axis", op.axis); }
  bool operator==(const Gather&) const = default;
};

// Folds. Each starts from Identity() and takes acc = combine(acc, element) in the order stated.

inline constexpr int kReduceLanes = 16;

// Leaves `axis` with extent 1; `combine` is kAdd, kMul, kMin or kMax. Elements go in index order,
// except on the last axis. There, element i of each whole block of kReduceLanes goes into partial
// result i; the partials are halved, p[i] = combine(p[i], p[i + half]), until one is left; and
// that one takes the remaining elements in order.
struct Reduce {
  static constexpr std::string_view kName = "reduce";
  Fn combine;
  int64_t axis;
  static void Fields(auto& op, auto&& visit) {
    visit("combine", op.combine);
    visit("axis", op.axis);
  }
  bool operator==(const Reduce&) const = default;
};

// [batch..., m, k] by [batch..., k, n]. Starts from zero and goes up k; floats use kFma. A sum of
// f16 is as ir/half_sums.h says, and is rounded to f16 at the end.
struct MatMul {
  static constexpr std::string_view kName = "matmul";
  // The target's instruction for several terms at once, if it has one (ir/dot.h). It is exact.
  // A kernel rounds the terms up to whole instructions, with weights of zero. So the left operand's
  // memory must go on for that many elements after its last row.
  std::optional<std::string> dot;
  // While this is not 0, an f32 sum takes another order, which vectorises along k. Term i of each
  // whole block of kReduceLanes goes into partial sum i; neighbouring partial sums are added in
  // pairs until one is left; and that one takes the remaining terms in order.
  std::optional<Dim> in_lanes;
  static void Fields(auto& op, auto&& visit) {
    visit("dot", op.dot);
    visit("in_lanes", op.in_lanes);
  }
  bool operator==(const MatMul&) const = default;
};

// [rows..., k] by a matrix whose weights are (code - zero) * scale, and gives f32[rows...,
// columns]. A code is an unsigned number of 2, 4 or 8 `bits`. Each run of `block` terms of a column
// has its own zero and scale. The matrix lies in panels of kPanel columns:
//   words          u32[panels, k * bits / 32, kPanel]. Term 4 * f + j of a word is field f of its
//                  byte j, so one shift and one mask give four neighbouring terms as bytes.
//   scales, zeros  [panels, k / block, kPanel]. Scales are f32, and zeros are u8 or f32.
// With four operands, `left` is f32. Each weight is rounded to f32, and the sum is a MatMul's.
//
// With six, `left` holds the values of an i8, as i8 or as f32. Two more operands of the shape
// [rows..., k / block] give the f32 scale and the i32 sum of each of its blocks. For each block in
// turn, the exact sum of left * (code - zero) goes into one kFma with the product of the two
// scales.
struct BlockMatMul {
  static constexpr std::string_view kName = "block_matmul";
  static constexpr int64_t kPanel = 16;
  // With six operands, so that f32 holds a block's sum exactly.
  static constexpr int64_t kLongestExactBlock = 512;
  enum Operand : uint8_t { kLeft, kWords, kScales, kZeros, kLeftScales, kLeftSums };
  int64_t bits, block, columns;
  std::optional<std::string> dot;  // As a MatMul's.
  static void Fields(auto& op, auto&& visit) {
    visit("bits", op.bits);
    visit("block", op.block);
    visit("columns", op.columns);
    visit("dot", op.dot);
  }
  bool operator==(const BlockMatMul&) const = default;

  int64_t terms_per_word() const { return 32 / bits; }
  // Where the code of a term starts in its word.
  int64_t ShiftOf(int64_t term) const { return term % 4 * 8 + term % terms_per_word() / 4 * bits; }
};

// How a window moves over the spatial axes of [batch, spatial..., channels]. On each, result i
// and tap t read position i * stride + t * dilation - before; outside the operand lies padding.
struct Sliding {
  Ints strides, dilations;
  std::vector<Dim> before;  // Not negative.
  Shape extents;            // Of the result.
  static void Fields(auto& op, auto&& visit) {
    visit("strides", op.strides);
    visit("dilations", op.dilations);
    visit("before", op.before);
    visit("extents", op.extents);
  }
  bool operator==(const Sliding&) const = default;
};

// Weights are [taps..., input channels / groups, output channels]. Sums as MatMul does, over
// their leading axes in row-major order. Padding is multiplied like any element.
struct Conv {
  static constexpr std::string_view kName = "conv";
  Sliding sliding;
  int64_t groups;
  std::optional<std::string> dot;  // As a MatMul's.
  std::optional<Dim>
      padding;  // Its value, if the kernel supplies it. The operand's stored type holds it.
  static void Fields(auto& op, auto&& visit) {
    Sliding::Fields(op.sliding, visit);
    visit("groups", op.groups);
    visit("dot", op.dot);
    visit("padding", op.padding);
  }
  bool operator==(const Conv&) const = default;
};

// A Conv with a square window, in one group and with unit strides and dilations, with fewer
// products. Its weights are transformed, and are [side, side, input channels, output channels] for
// tiles of side - window + 1 results each way. Only f32 may have another window than 3.
// ir/winograd.h fixes its arithmetic.
struct Winograd {
  static constexpr std::string_view kName = "winograd";
  Sliding sliding;
  // The Conv's own weights, for the tiles that are summed directly. Those of f16 never are.
  std::optional<Tensor> taps;
  static void Fields(auto& op, auto&& visit) {
    Sliding::Fields(op.sliding, visit);
    visit("taps", op.taps);
  }
  bool operator==(const Winograd&) const = default;
};

// Pooling: folds the taps of each channel in row-major order. Padding is the identity.
struct Window {
  static constexpr std::string_view kName = "window";
  Fn combine;
  Shape taps;
  Sliding sliding;
  static void Fields(auto& op, auto&& visit) {
    visit("combine", op.combine);
    visit("taps", op.taps);
    Sliding::Fields(op.sliding, visit);
  }
  bool operator==(const Window&) const = default;
};

// Checks. They have no results, and hold for every node after them.

struct Check {
  static constexpr std::string_view kName = "check";
  enum class Relation : uint8_t { kEqual, kAtMost };
  Dim lhs;
  Relation relation;
  Dim rhs;
  Failure failure;
  std::string message;  // What is wrong, should it fail.
  static void Fields(auto& op, auto&& visit) {
    visit("lhs", op.lhs);
    visit("relation", op.relation);
    visit("rhs", op.rhs);
    visit("failure", op.failure);
    visit("message", op.message);
  }
  bool operator==(const Check&) const = default;
};

// Fails unless its operand, one bool, is true.
struct Assert {
  static constexpr std::string_view kName = "assert";
  Failure failure;
  std::string message;
  static void Fields(auto& op, auto&& visit) {
    visit("failure", op.failure);
    visit("message", op.message);
  }
  bool operator==(const Assert&) const = default;
};

// Defines `symbol` as its operand, one i64. Outside the symbol's range it is a bad argument.
struct ToDim {
  static constexpr std::string_view kName = "to_dim";
  Dim symbol;
  static void Fields(auto& op, auto&& visit) { visit("symbol", op.symbol); }
  bool operator==(const ToDim&) const = default;
};

// Control. These regions may use outer values. An extent of a result or of a region's parameter
// that is a symbol not yet in scope is defined there, by the tensor that arrives.

// Runs region 0 if its operand, one bool, is true, and region 1 otherwise.
struct If {
  static constexpr std::string_view kName = "if";
  std::vector<Type> results;
  static void Fields(auto& op, auto&& visit) { visit("results", op.results); }
  bool operator==(const If&) const = default;
};

// Operands are (go on, carried...). While "go on" is true and fewer than `max_trips` are made, the
// region takes the carried values and gives (go on, carried...). The results are the last ones.
// It defines two symbols: `trip`, from 0, within the region, and `trips`, how many were made, after
// it. A parameter's extent may be an expression in `trip`: then it is the operand's at 0, the
// region's result's at trip + 1, and the loop's result's at `trips`.
struct Loop {
  static constexpr std::string_view kName = "loop";
  Dim max_trips;  // kMaxDim is no limit: a loop that would go on past that is over its bound.
  Dim trip, trips;
  std::vector<Type> results;
  static void Fields(auto& op, auto&& visit) {
    visit("max_trips", op.max_trips);
    visit("trip", op.trip);
    visit("trips", op.trips);
    visit("results", op.results);
  }
  bool operator==(const Loop&) const = default;
};

// Work that is not a loop nest, such as sorting: the plain C++ function
//   void name(void* const* buffers, const int64_t* arguments);
// of runtime/routines.h, which says what each takes. `buffers` are the operands and then the
// results. One that finds how many elements there are fills a result of the largest size, and
// gives the count as another, for a ToDim.
struct Routine {
  static constexpr std::string_view kName = "routine";
  std::string name;
  std::vector<Dim> arguments;
  std::vector<Type> results;
  // If set, its first result is the memory of operand 0, which nothing reads afterwards.
  std::optional<bool> in_place;
  static void Fields(auto& op, auto&& visit) {
    visit("name", op.name);
    visit("arguments", op.arguments);
    visit("results", op.results);
    visit("in_place", op.in_place);
  }
  bool operator==(const Routine&) const = default;
};

// The routine that writes over a state. Its second result lets a call that fails undo that.
inline constexpr std::string_view kUndoableScatter = "SylviteScatterUndoably";

// Made by passes, on the way to code.

// Memory for Inserts to fill.
struct Uninitialized {
  static constexpr std::string_view kName = "uninitialized";
  Type type;
  static void Fields(auto& op, auto&& visit) { visit("type", op.type); }
  bool operator==(const Uninitialized&) const = default;
};

// Its operand with room to grow: the extent on `axis` is `capacity`, a symbol that this defines,
// and at least `needed`. If the operand has that much, this is the same memory. Otherwise it is a
// copy of Grown() length, whose new part is uninitialized.
struct Reserve {
  static constexpr std::string_view kName = "reserve";
  int64_t axis;
  Dim needed, capacity;
  static void Fields(auto& op, auto&& visit) {
    visit("axis", op.axis);
    visit("needed", op.needed);
    visit("capacity", op.capacity);
  }
  bool operator==(const Reserve&) const = default;
};

// Operand 0 with operand 1 written over it at `starts`. It works in place, so nothing else may read
// that part of operand 0, which comes from Uninitialized, Reserve, another Insert or a state that
// grows, perhaps by way of a Loop or an If.
struct Insert {
  static constexpr std::string_view kName = "insert";
  std::vector<Dim> starts;
  static void Fields(auto& op, auto&& visit) { visit("starts", op.starts); }
  bool operator==(const Insert&) const = default;
};

// A fused group. Its region takes the operands as parameters, uses no outer value and has one
// result. If that is an Insert, it writes into operand 0.
struct Kernel {
  static constexpr std::string_view kName = "kernel";
  static void Fields(auto&, auto&&) {}
  bool operator==(const Kernel&) const = default;
};

// A scheduled kernel, which is the function
//   void symbol(void* const* buffers, const int64_t* arguments, void* scratch, int32_t task,
//               int32_t tasks);
// `buffers` are the operands and then the result; if `in_place`, the result is operand 0. It is
// called once for each task in 0..tasks-1, in any order, each with 64-byte-aligned scratch of its
// own. No more than `useful_tasks` pay, but any number is right unless that is 1. When it is 0
// there is nothing to write, and it must not be called.
struct Call {
  static constexpr std::string_view kName = "call";
  std::string symbol;
  Type result;
  bool in_place;
  std::vector<Dim> arguments;
  Dim scratch_bytes;  // A multiple of 64.
  Dim useful_tasks;
  // If nothing else needs the operand of this number, the result may overlap it, from at least
  // `lead` bytes below its start.
  std::optional<Dim> follows, lead;
  static void Fields(auto& op, auto&& visit) {
    visit("symbol", op.symbol);
    visit("result", op.result);
    visit("in_place", op.in_place);
    visit("arguments", op.arguments);
    visit("scratch_bytes", op.scratch_bytes);
    visit("useful_tasks", op.useful_tasks);
    visit("follows", op.follows);
    visit("lead", op.lead);
  }
  bool operator==(const Call&) const = default;
};

using Op = std::variant<Constant, FromDims, Iota, Seed, Map, Cast, Bitcast, Reshape, Transpose,
                        Broadcast, Slice, Pad, Concat, Gather, Reduce, MatMul, BlockMatMul, Conv,
                        Winograd, Window, Check, Assert, ToDim, If, Loop, Routine, Uninitialized,
                        Reserve, Insert, Kernel, Call>;

std::string_view NameOf(const Op& op);
bool IsElementwise(const Op& op);  // Map, Cast or Bitcast.
bool IsView(const Op& op);         // Reshape, Transpose, Broadcast or Slice.
bool IsProduct(const Op& op);      // MatMul, BlockMatMul, Conv or Winograd.

// Fails unless a state that grows has room for this length.
Check RoomCheck(const Dim& length, const Dim& capacity);

// The capacity that a Reserve gives once `needed` has outgrown the old one.
Dim Grown(const Dim& needed);

// `dim` with the loop's `trip` replaced.
Dim AtTrip(const Dim& dim, const Loop& loop, const Dim& trip);

// The scalar that a fold starts from: 0, 1, or the top or bottom of `dtype` (infinite for floats).
Tensor Identity(Fn combine, DType dtype);

// Calls `visit` on each Dim among the attributes, which it may change.
void ForEachDim(Op& op, const std::function<void(Dim&)>& visit);

}  // namespace sylvite
