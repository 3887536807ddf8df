#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sylvite {

// These throw UserError, with the path and the system's reason.

std::string ReadFile(const std::filesystem::path& path);

// As in ".npy", in lower case however the file spells it.
std::string ExtensionOf(const std::filesystem::path& path);

struct FileContents {
  std::filesystem::path path;
  std::string_view bytes;
};

// Creates missing folders. No file is replaced until all have been written in full.
void WriteFiles(const std::vector<FileContents>& files);

// A new folder, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  ~TemporaryFolder();

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  std::filesystem::path Write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace sylvite
