#include "targets/files.h"

#include <system_error>
#include <utility>

#include "ir/error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

void CheckWritten(const fs::path& path, std::error_code error) {
  if (error) throw UserError("cannot write {}: {}", path.string(), error.message());
}

// Writes beside the file's path, under a name that no other process uses.
void WriteDraft(const FileContents& file, std::vector<fs::path>& drafts) {
  std::error_code error;
  if (file.path.has_parent_path()) fs::create_directories(file.path.parent_path(), error);
  CheckWritten(file.path, error);
  if (fs::is_directory(file.path, error)) {
    CheckWritten(file.path, std::make_error_code(std::errc::is_a_directory));
  }

  llvm::SmallString<32> name;
  llvm::sys::fs::createUniquePath(".sylvite-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  drafts.push_back(file.path.parent_path() / name.c_str());
  llvm::raw_fd_ostream stream(drafts.back().string(), error);
  CheckWritten(file.path, error);
  stream << file.bytes;
  stream.close();
  error = stream.error();
  stream.clear_error();
  CheckWritten(file.path, error);
}

}  // namespace

std::string ReadFile(const fs::path& path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer) throw UserError("cannot read {}: {}", path.string(), buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void WriteFiles(const std::vector<FileContents>& files) {
  std::vector<fs::path> drafts;
  std::error_code error;
  const auto remove_drafts = llvm::make_scope_exit([&] {
    for (const fs::path& draft : drafts) fs::remove(draft, error);
  });
  for (const FileContents& file : files) WriteDraft(file, drafts);
  for (size_t i = 0; i < files.size(); ++i) {
    fs::rename(drafts[i], files[i].path, error);
    CheckWritten(files[i].path, error);
  }
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("sylvite", path)) {
    throw UserError("cannot make a temporary folder (see TMPDIR): {}", error.message());
  }
  path_ = fs::absolute(path.c_str());
}

TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::Write(std::string_view name, std::string_view bytes) const {
  WriteFiles({{path_ / name, bytes}});
  return path_ / name;
}

}  // namespace sylvite
