#include "support/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <list>
#include <system_error>
#include <utility>

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

void CheckWritten(const fs::path& path, std::error_code error) {
  if (error) throw UserError("cannot write {}: {}", path.string(), error.message());
}

// A file's next contents, beside it. Where the file system allows, they have no name until they are
// whole, so that a kill leaves nothing behind.
class Draft {
 public:
  explicit Draft(fs::path path) : path_(std::move(path)) {
    llvm::SmallString<32> name;
    llvm::sys::fs::createUniquePath(".sylvite-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
    name_ = fs::absolute(path_).parent_path() / name.c_str();
  }
  Draft(const Draft&) = delete;

  ~Draft() {
    if (unnamed_ >= 0) close(unnamed_);
    unlink(name_.c_str());
  }

  void Write(std::string_view bytes) {
    std::error_code error;
    fs::create_directories(name_.parent_path(), error);
    CheckWritten(path_, error);
    if (fs::is_directory(path_, error)) {
      CheckWritten(path_, std::make_error_code(std::errc::is_a_directory));
    }
    unnamed_ = open(name_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    llvm::raw_fd_ostream stream(unnamed_ >= 0 ? Handle() : name_.string(), error);
    CheckWritten(path_, error);
    stream << bytes;
    stream.close();
    error = stream.error();
    stream.clear_error();
    CheckWritten(path_, error);
  }

  void Name() {
    if (unnamed_ >= 0 &&
        linkat(AT_FDCWD, Handle().c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      CheckWritten(path_, {errno, std::generic_category()});
    }
    if (unnamed_ >= 0) close(std::exchange(unnamed_, -1));
  }

  void Publish() const {
    std::error_code error;
    fs::rename(name_, path_, error);
    CheckWritten(path_, error);
  }

 private:
  std::string Handle() const { return std::format("/proc/self/fd/{}", unnamed_); }

  fs::path path_, name_;
  int unnamed_ = -1;
};

}  // namespace

std::string ReadFile(const fs::path& path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer) throw UserError("cannot read {}: {}", path.string(), buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

std::string ExtensionOf(const fs::path& path) {
  return llvm::StringRef(path.extension().string()).lower();
}

void WriteFiles(const std::vector<FileContents>& files) {
  // Each unnamed draft holds a descriptor, and a model may have thousands of outputs.
  constexpr size_t kMostUnnamed = 64;
  std::list<Draft> drafts;
  for (const FileContents& file : files) {
    drafts.emplace_back(file.path).Write(file.bytes);
    if (drafts.size() > kMostUnnamed) drafts.back().Name();
  }
  for (Draft& draft : drafts) draft.Name();
  for (const Draft& draft : drafts) draft.Publish();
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
