#include "targets/arch/vector_work.h"

#include <algorithm>

namespace sylvite {
namespace {

// The fields and their values are those of the RVV 1.0 specification.
template <int kLowest, int kBits>
int Field(uint32_t instruction) {
  return static_cast<int>((instruction >> kLowest) & ((1U << kBits) - 1));
}
constexpr auto kOpcode = Field<0, 7>;
constexpr auto kFunct3 = Field<12, 3>;
constexpr auto kFunct6 = Field<26, 6>;
constexpr auto kSource1 = Field<15, 5>;
constexpr auto kSource2 = Field<20, 5>;

constexpr int kLoadFloat = 0x07;
constexpr int kStoreFloat = 0x27;
constexpr int kOpV = 0x57;

enum Category : uint8_t { kIvv, kFvv, kMvv, kIvi, kIvx, kFvf, kMvx, kConfigure };

bool Within(int value, int first, int last) { return first <= value && value <= last; }

}  // namespace

bool VectorWork::IsVector(uint32_t instruction) {
  const int opcode = kOpcode(instruction);
  // The widths 1 to 4 are those of scalar floats.
  return opcode == kOpV ||
         ((opcode == kLoadFloat || opcode == kStoreFloat) && !Within(kFunct3(instruction), 1, 4));
}

int VectorWork::Execute(uint32_t instruction) {
  if (kOpcode(instruction) != kOpV) return Access(instruction);
  if (kFunct3(instruction) != kConfigure) return Arithmetic(instruction);
  SetType(instruction);
  return 1;
}

void VectorWork::SetType(uint32_t instruction) {
  // vsetvl has the type in a register, which a plugin cannot read, so it counts as the dearest.
  const bool is_hidden = Field<30, 2>(instruction) == 0b10;
  const int group = is_hidden ? 3 : Field<20, 3>(instruction);
  log_group_ = group < 4 ? group : group - 8;
  log_element_bytes_ = is_hidden ? 0 : Field<23, 3>(instruction);
}

int VectorWork::Registers(int log_scale) const { return 1 << std::max(log_group_ + log_scale, 0); }

int VectorWork::Access(uint32_t instruction) const {
  constexpr int kWholeRegisters = 0b01000;
  constexpr int kMask = 0b01011;
  const int fields = Field<29, 3>(instruction) + 1;
  const bool unit_stride = Field<26, 2>(instruction) == 0;
  if (!unit_stride) return fields * Elements();
  if (kSource2(instruction) == kWholeRegisters || kSource2(instruction) == kMask) return fields;
  return fields * Registers(Field<12, 2>(instruction) - log_element_bytes_);
}

int VectorWork::Arithmetic(uint32_t instruction) const {
  const int category = kFunct3(instruction);
  const int code = kFunct6(instruction);
  const int variant = kSource1(instruction);
  const bool is_integer = category == kIvv || category == kIvi || category == kIvx;

  const bool moves_registers = category == kIvi && code == 0b100111;
  if (moves_registers) return variant + 1;
  const bool permutes = category == kIvv && (code == 0b001100 || code == 0b001110);
  if (permutes) return Registers() * Registers();
  const bool sums_in_order = category == kFvv && (code == 0b000011 || code == 0b110011);
  if (sums_in_order) return Elements();
  const bool moves_scalar = !is_integer && code == 0b010000;
  const bool is_on_masks = category == kMvv && (Within(code, 0b011000, 0b011111) ||
                                                (code == 0b010100 && variant < 0b10000));
  if (moves_scalar || is_on_masks) return 1;

  const bool narrows = is_integer && Within(code, 0b101100, 0b101111);
  const bool widens = !is_integer && code >= 0b110000 && !(category == kFvv && code == 0b110001);
  const bool converts_width = category == kFvv && code == 0b010010 && variant >= 0b01000;
  return Registers(narrows || widens || converts_width ? 1 : 0);
}

}  // namespace sylvite
