#include "driver/execute/firmware.h"

#include <llvm/ADT/StringExtras.h>

#include <format>

namespace sylvite {
namespace {

constexpr uint32_t kStackBytes = 1 << 18;

// A stack that overflows runs into the fences of the buffers below it.
constexpr std::string_view kScript = R"(
  ENTRY(SylviteReset)
  SECTIONS {{
    .vectors {} : {{ KEEP(*(.vectors)) }}
    .text {} : {{ KEEP(*(.mark)) *(.text*) }}
    .rodata : {{ *(.rodata* .srodata*) }}
    .data {} : {{ *(.data* .sdata*) }}
    .bss : {{ *(.bss* .sbss*) }}
    sylvite_heap_start = ALIGN(64);
    sylvite_stack_top = {};
    sylvite_heap_end = sylvite_stack_top - {};
    /DISCARD/ : {{ *(.ARM.exidx* .eh_frame) }}
  }})";

}  // namespace

std::vector<std::string> FirmwareLinkerArguments(const Target& target,
                                                 const TemporaryFolder& scratch) {
  const EmulatedBoard& board = *target.isa.board;
  const std::string script =
      std::format(kScript, board.boot_address, board.flash.start, board.ram.start,
                  board.ram.start + board.ram.bytes, kStackBytes);
  return {"--gc-sections",
          "--nmagic",
          "-T",
          scratch.Write("board.ld", script),
          "-uSylviteReset",
          "-uSylviteOnMark",
          "--defsym=memcpy=SylviteCopy",
          "--defsym=memset=SylviteFill"};
}

std::vector<std::string> BootOptions(const Target& target, const std::filesystem::path& firmware) {
  std::vector<std::string> options = {"-display",
                                      "none",
                                      "-monitor",
                                      "none",
                                      "-serial",
                                      "none",
                                      "-nic",
                                      "none",
                                      "-semihosting-config",
                                      "enable=on,target=native",
                                      "-kernel",
                                      std::filesystem::absolute(firmware)};
  for (const llvm::StringRef word : llvm::split(target.isa.board->qemu_options, ' '))
    options.emplace_back(word);
  return options;
}

}  // namespace sylvite
