#include "schedule/schedule_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <format>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/quote.h"
#include "targets/target.h"

namespace sylvite {
namespace {

constexpr llvm::StringRef kHeading = "sylvite-schedules";
constexpr llvm::StringRef kVersion = "1";
constexpr llvm::StringRef kByteOrderMark = "\xEF\xBB\xBF";

llvm::StringRef TakeWord(llvm::StringRef& line) {
  const auto [word, rest] = llvm::getToken(line);
  line = rest.trim();
  return word;
}

class Parser {
 public:
  // Throws UserError, without the place.
  void Read(llvm::StringRef whole_line, const std::string& place) {
    llvm::StringRef line = whole_line.split('#').first;
    const llvm::StringRef word = TakeWord(line);
    // A comment belongs to the kernel just below it.
    std::string comment = std::exchange(comment_, "");
    if (word.empty()) {
      comment_ = whole_line.split('#').second.trim();
    } else if (!has_heading) {
      ReadHeading(word, line);
    } else if (word == "target") {
      if (FindTarget(line) == nullptr) throw UserError("unknown target {}", Quote(line));
      entries_ = &file[line.str()];
    } else if (word == "kernel") {
      const std::string id = TakeWord(line).str();
      if (entries_ == nullptr)
        throw UserError("a line \"target NAME\" must come before the first kernel");
      if (line.empty()) throw UserError("a kernel needs its name and a schedule");
      const auto [entry, is_new] = entries_->emplace(
          id, ScheduleEntry{line.str(), std::move(comment), place, std::ssize(*entries_)});
      if (!is_new)
        throw UserError("kernel {} is also given at {}", Escape(id), entry->second.place);
    } else {
      throw UserError("a line starts with \"target\" or \"kernel\", not {}",
                      Quote(word.take_front(40)));
    }
  }

  ScheduleFile file;
  bool has_heading = false;

 private:
  void ReadHeading(llvm::StringRef word, llvm::StringRef version) {
    if (word != kHeading) {
      throw UserError("a schedule file is UTF-8 text that starts with \"{} {}\"", kHeading.str(),
                      kVersion.str());
    }
    if (version != kVersion) {
      throw UserError("this Sylvite reads version {} of schedule files, not {}", kVersion.str(),
                      Quote(version));
    }
    has_heading = true;
  }

  ScheduleEntries* entries_ = nullptr;
  std::string comment_;
};

}  // namespace

ScheduleFile ParseScheduleFile(std::string_view text, const std::filesystem::path& path) {
  // As PowerShell's > saves it.
  const llvm::ArrayRef bytes(text.data(), text.size());
  std::string converted;
  const bool is_utf16 = llvm::hasUTF16ByteOrderMark(bytes) && bytes.size() % 2 == 0 &&
                        llvm::convertUTF16ToUTF8String(bytes, converted);
  llvm::StringRef lines = is_utf16 ? converted : text;
  lines.consume_front(kByteOrderMark);
  Parser parser;
  for (int number = 1; !lines.empty(); ++number) {
    const std::string place = std::format("{}:{}", path.string(), number);
    // A file that two editors have worked on can end its lines in two ways.
    const llvm::StringRef line = lines.take_front(lines.find_first_of("\r\n"));
    lines = lines.drop_front(line.size());
    lines.consume_front("\r");
    lines.consume_front("\n");
    try {
      parser.Read(line, place);
    } catch (const UserError& error) {
      throw UserError("{}: {}", place, error.what());
    }
  }
  if (!parser.has_heading) throw UserError("{}: the schedule file is empty", path.string());
  return std::move(parser.file);
}

std::string PrintScheduleFile(const ScheduleFile& file) {
  std::string text = std::format("{} {}\n", kHeading.str(), kVersion.str());
  for (const auto& [target, entries] : file) {
    text += std::format("\ntarget {}\n", target);
    std::vector<std::pair<std::string, ScheduleEntry>> ordered(entries.begin(), entries.end());
    std::ranges::stable_sort(ordered, {}, [](const auto& pair) { return pair.second.order; });
    for (const auto& [id, entry] : ordered) {
      if (!entry.comment.empty()) text += std::format("\n# {}", Escape(entry.comment));
      text += std::format("\nkernel {} {}\n", id, entry.schedule);
    }
  }
  return text;
}

}  // namespace sylvite
