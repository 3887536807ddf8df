#include "ir/passes/estimate.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "ir/passes/patterns.h"

namespace sylvite {
namespace {

// Steps of under 2^15 leave room in an i32 for this many.
constexpr int kMostFractionBits = 15;
// With fewer, too many results would be in doubt.
constexpr int kFewestFractionBits = 7;

// A sum of integers times factors, and a constant.
struct Linear {
  // Adds `value` times `factor`, or gives false.
  bool Add(const Value* value, const PerChannel& factor) {
    constexpr int kMostRoundings = 32;
    if (const std::optional<PerChannel> known = PerChannel::Of(value)) {
      constant = constant + *known * factor;
      constants_magnitude = constants_magnitude + (*known * factor).Abs();
      return true;
    }
    if (++roundings > kMostRoundings) return false;
    if (value->From<Cast>() != nullptr) {
      terms.emplace_back(value->operand(), factor);
      return IsInteger(value->operand()->dtype()) &&
             (ByteSize(value->operand()->dtype()) < 4 || value->operand()->dtype() == DType::kI32);
    }
    if (Is(value, Fn::kAdd) || Is(value, Fn::kSub)) {
      const PerChannel sign = {{Is(value, Fn::kAdd) ? 1.0 : -1.0}};
      return Add(value->operand(), factor) && Add(value->operand(1), factor * sign);
    }
    const bool scales = Is(value, Fn::kMul) || Is(value, Fn::kDiv) || Is(value, Fn::kFma);
    const std::optional<PerChannel> by = scales ? PerChannel::Of(value->operand(1)) : std::nullopt;
    if (!by) return false;
    const PerChannel inner = Is(value, Fn::kDiv)
                                 ? factor.With(*by, [](double a, double b) { return a / b; })
                                 : factor * *by;
    // A result that is a denormal loses more than its share, which a huge factor would show.
    return factor.Abs().AreBelow(0x1p100) && Add(value->operand(), inner) &&
           (!Is(value, Fn::kFma) || Add(value->operand(2), factor));
  }

  std::vector<std::pair<const Value*, PerChannel>> terms;
  PerChannel constant = {{0}}, constants_magnitude = {{0}};
  int roundings = 0;
};

double Greatest(const PerChannel& numbers) { return std::ranges::max(numbers.Abs().values); }

// The bits that such magnitudes take.
int LengthOf(double magnitude) { return magnitude > 0 ? std::ilogb(magnitude) + 1 : INT8_MIN; }

const Value* Whole(Builder& b, const PerChannel& numbers) {
  std::vector<double> whole = numbers.values;
  for (double& number : whole) number = std::round(number);
  return b.Literal(
      Tensor::FromDoubles(DType::kI32, whole.size() > 1 ? Ints{std::ssize(whole)} : Ints{}, whole));
}

}  // namespace

// Each term is the upper word of (integer << shift) * multiplier.
std::optional<Estimate> EstimateRounded(Builder& b, const Value* steps, int64_t zero,
                                        Magnitudes& magnitudes, const Copies& copy) {
  Linear linear;
  if (!linear.Add(steps, {{1}}) || linear.terms.empty()) return std::nullopt;
  int fraction_bits = kMostFractionBits;
  std::vector<PerChannel> shifts;
  PerChannel magnitude = linear.constants_magnitude;
  for (const auto& [integers, factor] : linear.terms) {
    const PerChannel bound = magnitudes.Of(integers);
    // One shift for all channels saves a load, but a huge bias in one would cost the others their
    // digits.
    const auto fitting = [](double most, double) {
      return std::clamp(31.0 - LengthOf(most), 0.0, 30.0);
    };
    const auto bits_with = [&](const PerChannel& shift) {
      const PerChannel bits = shift.With(
          factor, [](double by, double each) { return by - 2 - LengthOf(std::abs(each)); });
      return static_cast<int>(std::ranges::min(bits.values));
    };
    shifts.push_back({{fitting(Greatest(bound), 0)}});
    if (bits_with(shifts.back()) < kMostFractionBits - 3)
      shifts.back() = bound.With(bound, fitting);
    fraction_bits = std::min(fraction_bits, bits_with(shifts.back()));
    magnitude = magnitude + bound * factor.Abs();
  }
  // With nothing to cancel, only results within a byte's range matter.
  const bool is_one_term = linear.terms.size() == 1 && Greatest(linear.constants_magnitude) == 0;
  const double float_error =
      (linear.roundings + 1) * 0x1p-24 * (is_one_term ? 512 : Greatest(magnitude));
  const double unit = std::ldexp(1, fraction_bits);
  const double error =
      std::ceil(float_error * unit + 1.25 * static_cast<double>(shifts.size()) + 0.5);
  if (fraction_bits < kFewestFractionBits || !(error < unit / 16) || !magnitude.AreBelow(INT16_MAX))
    return std::nullopt;

  const auto number = [&](double value) { return b.Scalar(DType::kI32, value); };
  const Value* sum = Whole(
      b, (linear.constant + PerChannel{{static_cast<double>(zero) + 0.5}}) * PerChannel{{unit}} +
             PerChannel{{error}});
  for (size_t i = 0; i < shifts.size(); ++i) {
    const auto& [integers, factor] = linear.terms[i];
    const Value* shifted =
        b.Apply(Fn::kShl, {b.Emit(Cast{DType::kI32}, {copy(integers)}), Whole(b, shifts[i])});
    const Value* multiplier =
        Whole(b, (factor * PerChannel{{unit}}).With(shifts[i], [](double each, double by) {
          return each * std::exp2(32 - by);
        }));
    sum = b.Apply(Fn::kAdd, {b.Apply(Fn::kMulHigh, {shifted, multiplier}), sum});
  }
  return Estimate{
      b.Apply(Fn::kShr, {sum, number(fraction_bits)}),
      b.Apply(Fn::kLe, {b.Apply(Fn::kAnd, {sum, number(unit - 1)}), number(2 * error)})};
}

}  // namespace sylvite
