// A QEMU plugin that counts the work of a guest with one thread, and tells the guest when it asks.
// A guest with scalable vectors needs the argument vlen=BITS, and a microcontroller mark=ADDRESS.

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "runtime/os/protocol.h"
#include "targets/arch/vector_work.h"

// QEMU's own names. Debian packages no header for them.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct qemu_plugin_tb;
struct qemu_plugin_insn;
size_t qemu_plugin_tb_n_insns(const qemu_plugin_tb*);
qemu_plugin_insn* qemu_plugin_tb_get_insn(const qemu_plugin_tb*, size_t);
size_t qemu_plugin_insn_size(const qemu_plugin_insn*);
const void* qemu_plugin_insn_data(const qemu_plugin_insn*);
uint64_t qemu_plugin_insn_vaddr(const qemu_plugin_insn*);
void qemu_plugin_register_vcpu_insn_exec_inline(qemu_plugin_insn*, int operation, void*, uint64_t);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, qemu_plugin_tb*));
void qemu_plugin_register_vcpu_tb_exec_inline(qemu_plugin_tb*, int operation, void*, uint64_t);
void qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_insn*, void (*)(unsigned, void*), int flags,
                                            void*);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t, void (*)(uint64_t, unsigned, int64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t));
int qemu_plugin_version = 1;
int qemu_plugin_install(uint64_t id, const void* info, int argc, char** argv);
}
// NOLINTEND(readability-identifier-naming)

namespace sylvite {
namespace {

constexpr int kAdd = 0;

int64_t work = 0;
bool has_vectors = false;
VectorWork vectors(0);

void CountVector(unsigned /*cpu*/, void* instruction) {
  work += vectors.Execute(reinterpret_cast<uintptr_t>(instruction));
}

void Instrument(uint64_t /*id*/, qemu_plugin_tb* block) {
  uint64_t plain = 0;
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    qemu_plugin_insn* instruction = qemu_plugin_tb_get_insn(block, i);
    uintptr_t bits = 0;
    if (has_vectors && qemu_plugin_insn_size(instruction) == sizeof(uint32_t)) {
      std::memcpy(&bits, qemu_plugin_insn_data(instruction), sizeof(uint32_t));
    }
    if (VectorWork::IsVector(bits)) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      void* argument = reinterpret_cast<void*>(bits);
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, CountVector, /*flags=*/0, argument);
    } else {
      ++plain;
    }
  }
  qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &work, plain);
}

uint64_t mark_address = 0;
int work_file = -1;

void AppendWork(unsigned /*cpu*/, void* /*unused*/) {
  if (write(work_file, &work, sizeof(work)) < 0) std::abort();
}

// A microcontroller may leave a block in its middle, so each instruction counts itself.
void InstrumentFirmware(uint64_t /*id*/, qemu_plugin_tb* block) {
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    qemu_plugin_insn* instruction = qemu_plugin_tb_get_insn(block, i);
    qemu_plugin_register_vcpu_insn_exec_inline(instruction, kAdd, &work, 1);
    if (qemu_plugin_insn_vaddr(instruction) == mark_address)
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, AppendWork, /*flags=*/0, nullptr);
  }
}

void Answer(uint64_t /*id*/, unsigned /*cpu*/, int64_t /*call*/, uint64_t /*from*/,
            uint64_t /*buffer*/, uint64_t /*bytes*/, uint64_t mark, uint64_t pipe, uint64_t /*a6*/,
            uint64_t /*a7*/, uint64_t /*a8*/) {
  if (mark == kAsksForWork && write(static_cast<int>(pipe), &work, sizeof(work)) < 0) std::abort();
}

}  // namespace
}  // namespace sylvite

int qemu_plugin_install(uint64_t id, const void* /*info*/, int argc, char** argv) {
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
