#include "ir/passes/magnitudes.h"

#include <algorithm>
#include <cmath>

#include "ir/passes/patterns.h"

namespace sylvite {
namespace {

const PerChannel kUnknown = {{HUGE_VAL}};

// NaN, which stands for no bound, wins.
double Greater(double a, double b) { return a > b || std::isnan(a) ? a : b; }

double OfType(DType dtype) {
  if (!IsInteger(dtype)) return HUGE_VAL;
  return IsSignedInteger(dtype) ? std::ldexp(1, BitWidth(dtype) - 1)
                                : std::ldexp(1, BitWidth(dtype));
}

PerChannel Greatest(const PerChannel& bounds) {
  double greatest = 0;
  for (const double bound : bounds.values) greatest = Greater(greatest, bound);
  return {{greatest}};
}

}  // namespace

std::optional<PerChannel> PerChannel::Of(const Value* value) {
  value = Unbroadcast(value);
  // Folding leaves narrow integers unwidened.
  if (value->From<Cast>() != nullptr && ByteSize(value->dtype()) == 4 &&
      ByteSize(value->operand()->dtype()) < 4 && value->dtype() != DType::kU32)
    value = value->operand();
  const auto* constant = value->From<Constant>();
  if (constant == nullptr || (value->rank() > 0 && value->type.count() != value->shape().back()))
    return std::nullopt;
  PerChannel elements;
  for (int64_t i = 0; i < constant->value.count(); ++i)
    elements.values.push_back(constant->value.DoubleAt(i));
  return elements.values.empty() ? std::nullopt : std::optional(elements);
}

PerChannel PerChannel::With(const PerChannel& other, double (*combine)(double, double)) const {
  PerChannel result;
  for (size_t i = 0; i < std::max(values.size(), other.values.size()); ++i)
    result.values.push_back(combine((*this)[i], other[i]));
  return result;
}

PerChannel PerChannel::operator+(const PerChannel& other) const {
  return With(other, [](double a, double b) { return a + b; });
}

PerChannel PerChannel::operator*(const PerChannel& other) const {
  return With(other, [](double a, double b) { return a * b; });
}

PerChannel PerChannel::Abs() const {
  return With(*this, [](double a, double) { return std::abs(a); });
}

bool PerChannel::AreBelow(double limit) const { return Greatest(*this)[0] < limit; }

PerChannel Magnitudes::Of(const Value* value) {
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  // An integer wraps and a float overflows, and then only its type says anything.
  constexpr double kFarFromOverflow = 0x1p100;
  const PerChannel found = Find(value);
  const double limit = value->dtype() == DType::kF32 ? kFarFromOverflow : OfType(value->dtype());
  const bool is_known =
      (IsSignedInteger(value->dtype()) || value->dtype() == DType::kF32) && found.AreBelow(limit);
  return known_[value] = is_known ? found : PerChannel{{OfType(value->dtype())}};
}

PerChannel Magnitudes::Find(const Value* value) {
  if (const std::optional<PerChannel> constant = PerChannel::Of(value)) return constant->Abs();
  if (value->producer == nullptr || IsByte(value)) return kUnknown;
  const Node& node = *value->producer;
  const auto operand = [&](size_t index) { return Of(node.inputs[index]); };
  if (IsView(node.op)) return Greatest(operand(0));
  if (node.As<Cast>() != nullptr) return operand(0);
  if (IsProduct(node.op)) return OfProduct(node);
  if (const auto* window = node.As<Window>(); window != nullptr && window->combine == Fn::kAdd)
    return operand(0) * PerChannel{{static_cast<double>(Product(window->taps).range().max)}};
  if (const auto* reduce = node.As<Reduce>(); reduce != nullptr && reduce->combine == Fn::kAdd) {
    const Interval length = value->operand()->shape()[reduce->axis].range();
    return Greatest(operand(0)) * PerChannel{{static_cast<double>(length.max)}};
  }
  if (Is(value, Fn::kAdd) || Is(value, Fn::kSub)) return operand(0) + operand(1);
  if (Is(value, Fn::kMul)) return operand(0) * operand(1);
  if (Is(value, Fn::kFma)) return operand(0) * operand(1) + operand(2);
  if (Is(value, Fn::kMin) || Is(value, Fn::kMax)) return operand(0).With(operand(1), Greater);
  const auto divisor = Is(value, Fn::kDiv) ? PerChannel::Of(node.inputs[1]) : std::nullopt;
  if (!divisor) return kUnknown;
  return operand(0).With(*divisor, [](double a, double b) { return a / std::abs(b); });
}

PerChannel Magnitudes::OfProduct(const Node& node) {
  const auto* tiled = node.As<Winograd>();
  const Value* right = Unbroadcast(node.inputs[1]);
  if (right->From<Cast>() != nullptr) right = right->operand();
  const auto* constant = right->From<Constant>();
  if (constant == nullptr || node.As<BlockMatMul>() != nullptr || (tiled && !tiled->taps) ||
      right->rank() < 2 ||
      !std::equal(right->shape().end() - 2, right->shape().end(),
                  node.inputs[1]->shape().end() - 2) ||
      (node.As<Conv>() != nullptr && node.inputs[1]->From<Broadcast>() != nullptr))
    return kUnknown;
  PerChannel left = Greatest(Of(node.inputs[0]));
  const Tensor& weights = tiled != nullptr ? *tiled->taps : constant->value;
  if (!left.AreBelow(HUGE_VAL) || weights.count() == 0) return kUnknown;
  const int64_t columns = weights.extents().back();
  PerChannel sums = {std::vector<double>(columns)};
  for (int64_t i = 0, count = weights.count(); i < count; ++i) {
    sums.values[i % columns] +=
        std::abs(weights.dtype() == DType::kI8 ? weights.data<int8_t>()[i] : weights.DoubleAt(i));
  }
  return sums * left;
}

}  // namespace sylvite
