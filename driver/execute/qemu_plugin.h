#pragma once

// What the work plugin uses of QEMU's interface, for which Debian packages no header. QEMU 9
// replaced the functions for counting, so both sets are weak, and the plugin uses the one that it
// finds.

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

struct qemu_plugin_tb;
struct qemu_plugin_insn;
struct qemu_plugin_scoreboard;

struct qemu_info_t {
  const char* target_name;
  int least_version, version;
};

struct qemu_plugin_u64 {
  qemu_plugin_scoreboard* score;
  size_t offset;
};

int qemu_plugin_install(uint64_t id, const qemu_info_t* info, int argc, char** argv);

size_t qemu_plugin_tb_n_insns(const qemu_plugin_tb*);
qemu_plugin_insn* qemu_plugin_tb_get_insn(const qemu_plugin_tb*, size_t);
size_t qemu_plugin_insn_size(const qemu_plugin_insn*);
// Up to version 2 it returns the bytes, and ignores the other arguments. Later ones copy them.
const void* qemu_plugin_insn_data(const qemu_plugin_insn*, void* copy, size_t bytes);
uint64_t qemu_plugin_insn_vaddr(const qemu_plugin_insn*);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, qemu_plugin_tb*));
void qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_insn*, void (*)(unsigned, void*), int flags,
                                            void*);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t, void (*)(uint64_t, unsigned, int64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t));

// Version 1.
[[gnu::weak]] void qemu_plugin_register_vcpu_insn_exec_inline(qemu_plugin_insn*, int operation,
                                                              void*, uint64_t);
[[gnu::weak]] void qemu_plugin_register_vcpu_tb_exec_inline(qemu_plugin_tb*, int operation, void*,
                                                            uint64_t);

// From version 2 on.
[[gnu::weak]] qemu_plugin_scoreboard* qemu_plugin_scoreboard_new(size_t element_bytes);
[[gnu::weak]] uint64_t qemu_plugin_u64_sum(qemu_plugin_u64);
[[gnu::weak]] void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(qemu_plugin_insn*,
                                                                       int operation,
                                                                       qemu_plugin_u64, uint64_t);
[[gnu::weak]] void qemu_plugin_register_vcpu_tb_exec_inline_per_vcpu(qemu_plugin_tb*, int operation,
                                                                     qemu_plugin_u64, uint64_t);
}
// NOLINTEND(readability-identifier-naming)
