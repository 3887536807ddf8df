#include "targets/library/link.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <format>
#include <mutex>
#include <utility>

#include "lld/Common/Driver.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
#include "support/error.h"
#include "support/files.h"

LLD_HAS_DRIVER(elf)

namespace sylvite {
namespace {

namespace fs = std::filesystem;

void Succeed(llvm::Error error) {
  if (error) throw InternalError("{}", llvm::toString(std::move(error)));
}

template <typename T>
T Unwrap(llvm::Expected<T> expected) {
  Succeed(expected.takeError());
  return std::move(*expected);
}

std::unique_ptr<llvm::object::ELFObjectFileBase> ParseObject(std::string_view object) {
  return llvm::cast<llvm::object::ELFObjectFileBase>(
      Unwrap(llvm::object::ObjectFile::createELFObjectFile({object, "object"})));
}

// Makes the section of that name `bytes` long, from `start` in the file. False if there is none.
template <typename Elf>
bool MoveSection(std::string& object, std::string_view name, size_t start, int64_t bytes) {
  const auto file = Unwrap(llvm::object::ELFFile<Elf>::create(object));
  for (const auto& header : Unwrap(file.sections())) {
    if (std::string_view(Unwrap(file.getSectionName(header))) != name) continue;
    auto& writable = const_cast<Elf::Shdr&>(header);
    writable.sh_offset = start;
    writable.sh_size = bytes;
    return true;
  }
  return false;
}

// lld maps its output, so a disk that fills up under it is a crash. The output is at most the
// inputs and a little more.
void RequireRoom(const fs::path& output, const std::vector<std::string>& arguments) {
  uintmax_t bytes = 128 << 10;
  for (const std::string& argument : arguments) {
    std::error_code not_a_file;
    const uintmax_t size = fs::file_size(argument, not_a_file);
    if (!not_a_file) bytes += size;
  }
  const int file = open(output.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const int error = file < 0 ? errno : posix_fallocate(file, 0, static_cast<off_t>(bytes));
  if (file >= 0) close(file);
  unlink(output.c_str());
  if (error != 0) {
    throw UserError("cannot write a temporary file (see TMPDIR): {}", std::strerror(error));
  }
}

}  // namespace

void RunLinker(const fs::path& output, const std::vector<std::string>& arguments) {
  // lld has global state. It gets no threads, since this process forks.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  RequireRoom(output, arguments);
  std::vector<const char*> command = {"ld.lld", "--threads=1", "-o", output.c_str()};
  for (const std::string& argument : arguments) command.push_back(argument.c_str());
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  if (lld::lldMain(command, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0) {
    throw InternalError("{}", messages);
  }
}

std::string MergeObjects(const std::vector<std::string_view>& objects) {
  const TemporaryFolder folder;
  std::vector<std::string> arguments = {"-r"};
  for (size_t i = 0; i < objects.size(); ++i) {
    arguments.push_back(folder.Write(std::format("{}.o", i), objects[i]));
  }
  RunLinker(folder / "merged.o", arguments);

  return ReadFile(folder / "merged.o");
}

std::set<std::string> UndefinedSymbols(std::string_view object) {
  std::set<std::string> names;
  const auto parsed = ParseObject(object);
  for (const llvm::object::ELFSymbolRef symbol : parsed->symbols()) {
    const bool undefined = (Unwrap(symbol.getFlags()) & symbol.SF_Undefined) != 0;
    if (undefined && symbol.getBinding() == llvm::ELF::STB_GLOBAL)
      names.emplace(Unwrap(symbol.getName()));
  }
  // The linker itself defines this one, from which far weights are reached.
  names.erase("_GLOBAL_OFFSET_TABLE_");
  return names;
}

std::string SealObject(std::string_view object, const Architecture& architecture) {
  llvm::objcopy::ConfigManager config;
  config.ELF.LocalizeHidden = true;
  std::vector<std::string_view> dropped = architecture.dropped_sections;
  dropped.emplace_back(".comment");
  for (const std::string_view section : dropped) {
    Succeed(config.Common.ToRemove.addMatcher(llvm::objcopy::NameOrPattern::create(
        section, llvm::objcopy::MatchStyle::Literal, [](llvm::Error error) { return error; })));
  }
  std::string sealed;
  llvm::raw_string_ostream stream(sealed);
  Succeed(llvm::objcopy::executeObjcopyOnBinary(config, *ParseObject(object), stream));
  return sealed;
}

int64_t LoadedBytes(std::string_view object) {
  const auto parsed = ParseObject(object);
  uint64_t bytes = 0;
  for (const llvm::object::ELFSectionRef section : parsed->sections()) {
    if ((section.getFlags() & llvm::ELF::SHF_ALLOC) != 0) bytes += section.getSize();
  }
  return static_cast<int64_t>(bytes);
}

// A section's contents may lie anywhere in the file, so the weights go at its end, in one copy.
void AttachWeights(std::string& object, std::string_view section, const MemoryPlan& plan) {
  const size_t start = llvm::alignTo(object.size(), kMemoryAlignment);
  const auto move = ParseObject(object)->is64Bit() ? MoveSection<llvm::object::ELF64LE>
                                                   : MoveSection<llvm::object::ELF32LE>;
  if (!move(object, section, start, plan.weight_bytes)) return;
  object.reserve(start + plan.weight_bytes);
  for (const Weight& weight : plan.weights) {
    object.resize(start + weight.offset);
    object.append(weight.value.data<char>(), weight.value.bytes().size());
  }
  object.resize(start + plan.weight_bytes);
}

std::string MakeArchive(const std::vector<ArchiveMember>& members) {
  constexpr size_t kRoomForIndex = 1 << 16;
  size_t bytes = kRoomForIndex;
  std::vector<llvm::NewArchiveMember> entries;
  for (const ArchiveMember& member : members) {
    entries.emplace_back(llvm::MemoryBufferRef(member.object, member.name));
    bytes += member.object.size();
  }
  std::string archive;
  archive.reserve(bytes);
  llvm::raw_string_ostream stream(archive);
  Succeed(llvm::writeArchiveToStream(stream, entries, llvm::SymtabWritingMode::NormalSymtab,
                                     llvm::object::Archive::K_GNU, /*Deterministic=*/true,
                                     /*Thin=*/false));
  return archive;
}

std::string MakeSharedLibrary(std::string archive, const std::string& soname,
                              const Architecture& architecture, System system) {
  const TemporaryFolder folder;
  const std::string members = folder.Write("static.a", std::exchange(archive, {}));
  // Its symbols are bound when it is loaded, since the lazy binder takes much stack.
  std::vector<std::string> arguments = {"-shared", "-znow",           "-soname",
                                        soname,    "--whole-archive", members};
  arguments.emplace_back("--eh-frame-hdr");  // Unwinders find the tables through this.
  std::ranges::copy(architecture.linker_flags, std::back_inserter(arguments));
  // Before glibc 2.34, the functions of threads are in a library of their own.
  std::vector<const char*> libraries = {"libpthread.so.0", "libc.so.6"};
  if (system == System::kAndroid) {
    libraries = {"libc.so"};
    arguments.insert(arguments.end(), {"-zmax-page-size=16384", "-zcommon-page-size=16384"});
  }
  // Empty libraries of these names make it ask for the real ones.
  for (const char* needed : libraries) {
    const std::string emulation(architecture.linker_emulation);
    RunLinker(folder / needed, {"-shared", "-m", emulation, "-soname", needed, members});
    arguments.push_back(folder / needed);
  }
  RunLinker(folder / "shared.so", arguments);
  return ReadFile(folder / "shared.so");
}

}  // namespace sylvite
