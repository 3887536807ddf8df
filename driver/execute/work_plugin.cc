// A QEMU plugin that counts the work of a guest with one thread, and tells the guest when it asks.
// A guest with scalable vectors needs the argument vlen=BITS, and a microcontroller mark=ADDRESS.

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "driver/execute/qemu_plugin.h"
#include "runtime/os/protocol.h"
#include "targets/arch/vector_work.h"

namespace sylvite {
namespace {

constexpr int kAdd = 0;

int64_t work = 0;
qemu_plugin_u64 counter =
    {};  // From version 2 on, QEMU's own code adds to this in place of `work`.
int qemu_version = 1;
bool has_vectors = false;
VectorWork vectors(0);

void WriteWork(int file) {
  const uint64_t all = work + (counter.score != nullptr ? qemu_plugin_u64_sum(counter) : 0);
  if (write(file, &all, sizeof(all)) < 0) std::abort();
}

uint32_t BitsOf(const qemu_plugin_insn* instruction) {
  uint32_t bits = 0;
  const void* bytes = qemu_plugin_insn_data(instruction, &bits, sizeof(bits));
  if (qemu_version <= 2) std::memcpy(&bits, bytes, sizeof(bits));
  return bits;
}

void CountVector(unsigned /*cpu*/, void* instruction) {
  work += vectors.Execute(reinterpret_cast<uintptr_t>(instruction));
}

void Instrument(uint64_t /*id*/, qemu_plugin_tb* block) {
  uint64_t plain = 0;
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    qemu_plugin_insn* instruction = qemu_plugin_tb_get_insn(block, i);
    const bool may_be_vector =
        has_vectors && qemu_plugin_insn_size(instruction) == sizeof(uint32_t);
    const uintptr_t bits = may_be_vector ? BitsOf(instruction) : 0;
    if (VectorWork::IsVector(bits)) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      void* argument = reinterpret_cast<void*>(bits);
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, CountVector, /*flags=*/0, argument);
    } else {
      ++plain;
    }
  }
  if (counter.score != nullptr) {
    qemu_plugin_register_vcpu_tb_exec_inline_per_vcpu(block, kAdd, counter, plain);
  } else {
    qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &work, plain);
  }
}

uint64_t mark_address = 0;
int work_file = -1;

void AppendWork(unsigned /*cpu*/, void* /*unused*/) { WriteWork(work_file); }

// A microcontroller may leave a block in its middle, so each instruction counts itself.
void InstrumentFirmware(uint64_t /*id*/, qemu_plugin_tb* block) {
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    qemu_plugin_insn* instruction = qemu_plugin_tb_get_insn(block, i);
    if (counter.score != nullptr) {
      qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(instruction, kAdd, counter, 1);
    } else {
      qemu_plugin_register_vcpu_insn_exec_inline(instruction, kAdd, &work, 1);
    }
    if (qemu_plugin_insn_vaddr(instruction) == mark_address)
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, AppendWork, /*flags=*/0, nullptr);
  }
}

void Answer(uint64_t /*id*/, unsigned /*cpu*/, int64_t /*call*/, uint64_t /*from*/,
            uint64_t /*buffer*/, uint64_t /*bytes*/, uint64_t mark, uint64_t pipe, uint64_t /*a6*/,
            uint64_t /*a7*/, uint64_t /*a8*/) {
  if (mark == kAsksForWork) WriteWork(static_cast<int>(pipe));
}

}  // namespace
}  // namespace sylvite

// QEMU reads this once it has loaded the plugin, and takes only a version that it still serves.
int qemu_plugin_version = qemu_plugin_scoreboard_new != nullptr ? 2 : 1;

int qemu_plugin_install(uint64_t id, const qemu_info_t* info, int argc, char** argv) {
  sylvite::qemu_version = info->version;
  if (qemu_plugin_version > 1)
    sylvite::counter.score = qemu_plugin_scoreboard_new(sizeof(uint64_t));
  if (argc > 0 && std::string_view(argv[0]).starts_with("mark=")) {
    sylvite::mark_address = std::strtoull(argv[0] + std::strlen("mark="), nullptr, 10);
    sylvite::work_file = creat(sylvite::kWorkFile, 0600);
    qemu_plugin_register_vcpu_tb_trans_cb(id, sylvite::InstrumentFirmware);
    return sylvite::work_file < 0 ? 1 : 0;
  }
  if (argc > 0) {
    sylvite::has_vectors = true;
    sylvite::vectors = sylvite::VectorWork(std::atoi(argv[0] + std::strlen("vlen=")));
  }
  qemu_plugin_register_vcpu_tb_trans_cb(id, sylvite::Instrument);
  qemu_plugin_register_vcpu_syscall_cb(id, sylvite::Answer);
  return 0;
}
