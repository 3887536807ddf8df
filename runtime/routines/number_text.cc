// Numbers to and from text. All is done in integers, so it is exact and the same on every target.

#include "runtime/routines/text_row.h"
#include "runtime/text_routines.h"

namespace sylvite {
namespace {

constexpr int kFractionBits = 52;
constexpr int kLeastExponent = -1074;  // Of the last bit of an f64.
constexpr uint64_t kSignBit = uint64_t{1} << 63;
constexpr uint64_t kInfinity = uint64_t{0x7ff} << kFractionBits;
constexpr uint64_t kNan = kInfinity | uint64_t{1} << (kFractionBits - 1);

// The number 0.DDD... * 10^point, whose first digit is not zero.
class Decimal {
 public:
  int64_t point = 0;

  bool is_zero() const { return count_ == 0; }

  void Append(uint64_t digit) {
    if (count_ == 0 && digit == 0) {
      --point;
    } else if (count_ < kMostDigits) {
      digits_[count_++] = static_cast<uint8_t>(digit);
    } else {
      is_cut_ |= digit != 0;
    }
  }

  // Adds `number` * 10^point.
  void Prepend(uint64_t number) {
    int added = 0;
    for (uint64_t rest = number; rest != 0; rest /= 10) ++added;
    for (; count_ + added > kMostDigits; --count_) is_cut_ |= digits_[count_ - 1] != 0;
    __builtin_memmove(digits_ + added, digits_, count_);
    count_ += added;
    point += added;
    for (; added-- > 0; number /= 10) digits_[added] = number % 10;
  }

  // Multiplies by 2^exponent.
  void Scale(int64_t exponent) {
    constexpr int64_t kStep = 56;
    for (; exponent > kStep; exponent -= kStep) Multiply(kStep);
    for (; exponent < -kStep; exponent += kStep) Divide(kStep);
    exponent < 0 ? Divide(-exponent) : Multiply(exponent);
  }

  // The first digits, as an integer that wraps.
  uint64_t Leading(int64_t digits) const {
    uint64_t number = 0;
    for (int64_t i = 0; i < digits; ++i) number = number * 10 + At(i);
    return number;
  }

  bool HasMoreThan(int64_t digits) const {
    for (int64_t i = digits; i < count_; ++i) {
      if (digits_[i] != 0) return true;
    }
    return is_cut_;
  }

 private:
  // A tie between two f64s has at most 768.
  static constexpr int kMostDigits = 800;

  uint64_t At(int64_t index) const { return index < count_ ? digits_[index] : 0; }

  void Multiply(int64_t bits) {
    uint64_t carry = 0;
    for (int i = count_ - 1; i >= 0; --i, carry /= 10) {
      carry += uint64_t{digits_[i]} << bits;
      digits_[i] = carry % 10;
    }
    Prepend(carry);
  }

  void Divide(int64_t bits) {
    const int count = count_;
    count_ = 0;
    uint64_t rest = 0;
    for (int i = 0; i < count || rest != 0; ++i) {
      rest = rest * 10 + (i < count ? digits_[i] : 0);
      Append(rest >> bits);
      rest &= (uint64_t{1} << bits) - 1;
    }
  }

  uint8_t digits_[kMostDigits];
  int count_ = 0;
  bool is_cut_ = false;  // Whether digits other than zeros were dropped.
};

// With a point before the last `decimals` of at least `least` digits.
void PutDigits(TextWriter& writer, uint64_t number, int least = 1, int decimals = 0) {
  uint8_t digits[kIntegerTextWidth];
  int count = 0;
  for (; number != 0 || count < least; number /= 10) digits[count++] = number % 10;
  while (count > 0) {
    if (count == decimals) writer.Put('.');
    writer.Put('0' + digits[--count]);
  }
}

void PutFloat(TextWriter& writer, uint64_t bits) {
  constexpr int kDigits = 8;
  constexpr uint64_t kOverflow = 100'000'000;
  const uint64_t magnitude = bits & ~kSignBit;
  if (magnitude > kInfinity) return writer.PutWord("NaN");
  if (bits != magnitude) writer.Put('-');
  if (magnitude == kInfinity) return writer.PutWord("INF");
  if (magnitude == 0) return writer.Put('0');

  const int64_t field = static_cast<int64_t>(magnitude >> kFractionBits);
  const int64_t steps = field == 0 ? 0 : field - 1;
  Decimal decimal;
  decimal.Prepend(magnitude - (steps << kFractionBits));
  decimal.Scale(steps + kLeastExponent);
  const uint64_t leading = decimal.Leading(kDigits + 1);
  const bool breaks_tie_up = decimal.HasMoreThan(kDigits + 1) || leading / 10 % 2 != 0;
  uint64_t digits = (leading + (breaks_tie_up ? 5 : 4)) / 10;
  int exponent = static_cast<int>(decimal.point) - 1;
  if (digits == kOverflow) {
    digits /= 10;
    ++exponent;
  }
  const bool is_plain = exponent >= -4 && exponent < kDigits;
  int decimals = kDigits - 1 - (is_plain ? exponent : 0);
  for (; decimals > 0 && digits % 10 == 0; --decimals) digits /= 10;
  PutDigits(writer, digits, decimals + 1, decimals);
  if (is_plain) return;
  writer.PutWord(exponent < 0 ? "e-" : "e+");
  PutDigits(writer, exponent < 0 ? -exponent : exponent, 2);
}

// Of the nearest f64. `decimal` is used up.
uint64_t NearestBits(Decimal& decimal) {
  if (decimal.is_zero() || decimal.point < -324) return 0;
  if (decimal.point > 309) return kInfinity;
  // 3.3219 is log2(10), so the whole part comes to have between 56 and 63 bits.
  int64_t exponent = decimal.point * 33219 / 10000 - 61;
  decimal.Scale(-exponent);
  uint64_t whole = decimal.Leading(decimal.point) | (decimal.HasMoreThan(decimal.point) ? 1 : 0);
  // Two bits stay for rounding, and the last of them sticks.
  for (; whole >> (kFractionBits + 3) != 0 || exponent + 2 < kLeastExponent; ++exponent) {
    whole = whole >> 1 | (whole & 1);
  }
  const uint64_t rounded = (whole + 1 + (whole >> 2 & 1)) >> 2;
  const uint64_t bits = (uint64_t(exponent + 2 - kLeastExponent) << kFractionBits) + rounded;
  return bits < kInfinity ? bits : kInfinity;
}

class NumberParser {
 public:
  explicit NumberParser(TextRow string) : string_(string) {}

  bool Parse(uint64_t& bits, uint64_t& whole) {
    SkipSpaces();
    const bool is_negative = ReadSign();
    bits = whole = 0;
    if (Accept("nan")) {
      bits = kNan;
    } else if (Accept("infinity") || Accept("inf")) {
      bits = kInfinity;
    } else {
      Decimal decimal;
      if (!ReadDecimal(decimal)) return false;
      if (decimal.point <= kIntegerTextWidth) whole = decimal.Leading(decimal.point);
      bits = NearestBits(decimal);
    }
    if (is_negative) {
      bits |= kSignBit;
      whole = -whole;
    }
    SkipSpaces();
    return at_ == string_.length;
  }

 private:
  void SkipSpaces() {
    while (IsAsciiSpace(string_[at_])) ++at_;
  }

  bool IsAtDigit() const { return string_[at_] >= '0' && string_[at_] <= '9'; }

  // In either case.
  bool Accept(const char* word) {
    int64_t end = at_;
    for (; *word != 0; ++word, ++end) {
      if ((string_[end] | (*word >= 'a' ? 0x20 : 0)) != *word) return false;
    }
    at_ = end;
    return true;
  }

  bool ReadSign() { return !Accept("+") && Accept("-"); }

  bool ReadDecimal(Decimal& decimal) {
    bool has_digits = IsAtDigit();
    for (; IsAtDigit(); ++decimal.point) decimal.Append(string_[at_++] - '0');
    if (Accept(".")) has_digits |= IsAtDigit();
    while (IsAtDigit()) decimal.Append(string_[at_++] - '0');
    if (!has_digits || !Accept("e")) return has_digits;
    const bool is_negative = ReadSign();
    if (!IsAtDigit()) return false;
    int64_t exponent = 0;
    for (; IsAtDigit(); ++at_) {
      if (exponent < int64_t{1} << 40) exponent = exponent * 10 + string_[at_] - '0';
    }
    decimal.point += is_negative ? -exponent : exponent;
    return true;
  }

  TextRow string_;
  int64_t at_ = 0;
};

}  // namespace
}  // namespace sylvite

void SylviteFormatIntegers(void* const* buffers, const int64_t* arguments) {
  for (int64_t i = 0; i < arguments[0]; ++i) {
    const uint64_t number = static_cast<const uint64_t*>(buffers[0])[i];
    const bool is_negative = arguments[1] != 0 && number >= sylvite::kSignBit;
    sylvite::TextWriter writer(buffers[1], i, sylvite::kIntegerTextWidth);
    if (is_negative) writer.Put('-');
    sylvite::PutDigits(writer, is_negative ? -number : number);
  }
}

void SylviteFormatFloats(void* const* buffers, const int64_t* arguments) {
  for (int64_t i = 0; i < arguments[0]; ++i) {
    const double number = static_cast<const double*>(buffers[0])[i];
    sylvite::TextWriter writer(buffers[1], i, sylvite::kFloatTextWidth);
    sylvite::PutFloat(writer, __builtin_bit_cast(uint64_t, number));
  }
}

void SylviteParseNumbers(void* const* buffers, const int64_t* arguments) {
  bool are_numbers = true;
  for (int64_t i = 0; i < arguments[0]; ++i) {
    uint64_t bits = 0;
    are_numbers &= sylvite::NumberParser(sylvite::TextRow::Of(buffers[0], i, arguments[1]))
                       .Parse(bits, static_cast<uint64_t*>(buffers[2])[i]);
    static_cast<double*>(buffers[1])[i] = __builtin_bit_cast(double, bits);
  }
  *static_cast<uint8_t*>(buffers[3]) = are_numbers;
}
