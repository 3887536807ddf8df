#include "driver/workers.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>
#include <thread>
#include <vector>

#include "driver/crashes.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include "support/error.h"

namespace sylvite {
namespace {

using llvm::sys::RetryAfterSignal;

constexpr int kHeapStepBytes = 16 << 20;

[[noreturn]] void Serve(int pipe, const std::function<std::string()>& work) {
  llvm::raw_fd_ostream stream(pipe, /*shouldClose=*/false, /*unbuffered=*/true);
  // _exit, because the parent's buffers and destructors are not ours to run.
  try {
    stream << work();
    _exit(0);
  } catch (const std::exception& error) {
    stream << error.what();
  } catch (...) {
    stream << "an unknown exception";
  }
  _exit(1);
}

class Worker {
 public:
  Worker(size_t index, const std::function<std::string(size_t)>& work) : index_(index) {
    std::array<int, 2> ends;
    if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowCannotStart(errno);
    pipe_ = ends[0];
    process_ = fork();
    const int error = errno;
    if (process_ == 0) {
      close(pipe_);
      prctl(PR_SET_PDEATHSIG, SIGKILL);  // A compiler that is killed leaves no worker running.
      StopReportingCrashes();
      // A new thread allocates from a heap of its own. In the gaps of the parent's heap, nearly
      // every allocation would copy a page.
      mallopt(M_TOP_PAD, kHeapStepBytes);
      std::thread([&] { Serve(ends[1], [&] { return work(index); }); }).join();
    }
    close(ends[1]);
    if (process_ < 0) {
      close(pipe_);
      ThrowCannotStart(error);
    }
  }

  Worker(const Worker&) = delete;

  ~Worker() {
    close(pipe_);
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    RetryAfterSignal(-1, waitpid, process_, nullptr, 0);
  }

  size_t index() const { return index_; }
  int pipe() const { return pipe_; }

  // False once the worker has said all.
  bool Read() {
    std::array<char, 1 << 16> chunk;
    const ssize_t count = RetryAfterSignal(-1, read, pipe_, chunk.data(), chunk.size());
    if (count > 0) bytes_.append(chunk.data(), count);
    return count > 0;
  }

  WorkResult Finish() {
    int status = 0;
    RetryAfterSignal(-1, waitpid, process_, &status, 0);
    process_ = 0;
    if (WIFSIGNALED(status)) return {false, strsignal(WTERMSIG(status))};
    return {WEXITSTATUS(status) == 0, std::move(bytes_)};
  }

 private:
  [[noreturn]] static void ThrowCannotStart(int error) {
    throw UserError("cannot start a worker process: {}", std::strerror(error));
  }

  size_t index_;
  pid_t process_ = 0;
  int pipe_ = -1;
  std::string bytes_;
};

}  // namespace

void RunInWorkers(size_t count, const std::function<std::string(size_t)>& work,
                  const std::function<void(size_t, WorkResult)>& finished) {
  const size_t cores = llvm::hardware_concurrency().compute_thread_count();
  std::list<Worker> workers;
  for (size_t next = 0; next < count || !workers.empty();) {
    while (next < count && workers.size() < cores) workers.emplace_back(next++, work);

    std::vector<pollfd> pipes;
    for (const Worker& worker : workers) pipes.push_back({.fd = worker.pipe(), .events = POLLIN});
    RetryAfterSignal(-1, poll, pipes.data(), pipes.size(), -1);
    auto worker = workers.begin();
    for (const pollfd& pipe : pipes) {
      if (pipe.revents == 0 || worker->Read()) {
        ++worker;
        continue;
      }
      finished(worker->index(), worker->Finish());
      worker = workers.erase(worker);
    }
  }
}

}  // namespace sylvite
