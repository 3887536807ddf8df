// `--on`, against Debian's sshd on loopback.

#include <gmock/gmock.h>
#include <llvm/Support/Program.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <format>
#include <thread>

#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

int FreePort() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  EXPECT_EQ(bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
  close(probe);
  return ntohs(address.sin_port);
}

template <typename Condition>
bool Eventually(Condition holds) {
  for (int i = 0; i < 1200 && !holds(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return holds();
}

class Board : public Commands {
 protected:
  void SetUp() override {
    ASSERT_EQ(RunProcess({"ssh-keygen", "-qt", "ed25519", "-N", "", "-f", Path("key")}).status, 0);
    std::filesystem::create_directories(Path("tmp"));
    // The user's own ssh, which here knows the key and nothing else.
    Program("bin/ssh",
            std::format("exec /usr/bin/ssh -F /dev/null -i {} -oBatchMode=yes -oLogLevel=error "
                        "-oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null \"$@\"",
                        Path("key")));
    setenv("PATH", (Path("bin") + ":/usr/bin:/bin").c_str(), 1);

    // sshd takes itself for an ordinary user, and so needs no account or folder of its own.
    std::vector<std::string> environment = {
        "LD_PRELOAD=libuid_wrapper.so:libnss_wrapper.so", "UID_WRAPPER=1",
        "NSS_WRAPPER_PASSWD=" +
            Save("passwd", std::format("pi:x:1234:1234::{}:/bin/sh\n", Path("tmp"))),
        "NSS_WRAPPER_GROUP=" + Save("group", "pi:x:1234:\n")};
    for (const char* id : {"RUID", "EUID", "SUID", "RGID", "EGID", "SGID"}) {
      environment.push_back(std::format("UID_WRAPPER_INITIAL_{}=1234", id));
    }
    const std::string config =
        Save("config", std::format("ListenAddress 127.0.0.1:{}\nHostKey {}\nAuthorizedKeysFile "
                                   "{}\nPasswordAuthentication no\nStrictModes no\nPidFile {}\n"
                                   "SetEnv TMPDIR={} PATH={}:/usr/bin:/bin\nForceCommand echo "
                                   "Welcome; eval \"exec $SSH_ORIGINAL_COMMAND\"\n",
                                   port_, Path("key"), Path("key.pub"), Path("pid"), Path("tmp"),
                                   Path("board")));
    const std::string sshd = std::filesystem::canonical("../deps/sshd");
    const std::vector<llvm::StringRef> variables(environment.begin(), environment.end());
    server_ = llvm::sys::ExecuteNoWait(sshd, {sshd, "-De", "-f", config}, variables);
    ASSERT_TRUE(Eventually([&] { return std::filesystem::exists(Path("pid")); }));
  }

  void TearDown() override {
    EXPECT_TRUE(Eventually([&] { return Files("tmp").empty(); })) << "files were left on the board";
    StopServer();
  }

  void StopServer() {
    if (server_.Pid <= 0) return;
    kill(server_.Pid, SIGTERM);
    llvm::sys::Wait(server_, std::nullopt);
    server_ = {};
  }

  // Under board/, it takes the place of the board's own.
  void Program(const std::string& name, const std::string& script) {
    std::filesystem::permissions(Save(name, "#!/bin/sh\n" + script + "\n"),
                                 std::filesystem::perms::owner_all);
  }

  std::vector<std::string> On(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--on", std::format("ssh://pi@127.0.0.1:{}", port_)});
    return arguments;
  }

  const std::string folder = SaveCase("minus");
  const std::string model = folder + "/model.onnx";
  const std::string data = folder + "/test_data_set_0";

 private:
  const int port_ = FreePort();
  llvm::sys::ProcessInfo server_;
};

TEST_F(Board, EachCommandRunsThere) {
  Program("board/mktemp", std::format("echo >>{}; exec /usr/bin/mktemp \"$@\"", Path("visits")));
  size_t visits = 0;
  for (const auto& [command, answer] :
       {std::pair(std::vector<std::string>{"run", model, "--data", data}, "4 5"),
        {{"test", folder}, "1 passed"},
        {{"bench", model, "--data", data, "--json", "--profile", "--threads", "2"}, "min_ms"},
        {{"tune", model, "--data", data, "-o", Path("tuned"), "--budget", "0"}, "wrote"}}) {
    EXPECT_THAT(Succeeds(On(command)), HasSubstr(answer));
    EXPECT_GT(ReadFile(Path("visits")).size(), visits + 1);
    visits = ReadFile(Path("visits")).size();
    EXPECT_THAT(Files("tmp"), IsEmpty());
  }
}

TEST_F(Board, AnotherArchitectureIsNamed) {
  EXPECT_THAT(Fails(1, On({"run", model, "--data", data, "--target", "cortex-a76"})).err,
              HasSubstr("cannot run cortex-a76 code: its CPU is x86_64"));
  Program("board/uname", "echo mips");
  EXPECT_THAT(Fails(1, On({"run", model, "--data", data})).err, HasSubstr("its CPU is mips"));
}

TEST_F(Board, TheDefaultTargetIsTheBestThatItRuns) {
  // The board becomes a Cortex-A53: what it is to execute, it starts under QEMU.
  Program("board/uname", "echo aarch64");
  Program("board/tail", R"(/usr/bin/tail "$@" && mv runner arm &&
      echo 'exec qemu-aarch64 -cpu cortex-a53 arm "$@"' >runner && chmod +x runner)");
  EXPECT_THAT(Succeeds(On({"test", folder})), HasSubstr("(aarch64)"));
  EXPECT_THAT(Fails(1, On({"run", model, "--data", data, "--target", "aarch64-dotprod"})).err,
              AllOf(HasSubstr("cannot run aarch64-dotprod code"), HasSubstr("--target")));
}

TEST_F(Board, A32BitSystemOnA64BitKernelGets32BitCode) {
  Program("board/uname", "echo aarch64");
  Program("board/getconf", "echo 32");
  Program("board/tail", R"(/usr/bin/tail "$@" && mv runner arm &&
      echo 'exec qemu-arm -cpu cortex-a7 arm "$@"' >runner && chmod +x runner)");
  EXPECT_THAT(Succeeds(On({"test", folder})), HasSubstr("(armv7-neon)"));
}

TEST_F(Board, ALostConnectionIsAnError) {
  // Ends the sshd of this one connection, which is the parent of the shell.
  Program("board/tail", "kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat)");
  const std::vector<std::string> command =
      On({"run", model, "--data", data, "--target", "x86-64-v2"});
  EXPECT_THAT(Fails(1, command).err, HasSubstr("was lost"));
  StopServer();
  EXPECT_THAT(Fails(1, command).err, HasSubstr("Connection refused"));
}

TEST_F(Board, OnlySshIsKnown) {
  EXPECT_THAT(Fails(2, {"run", model, "--on", "pi"}).err, HasSubstr("ssh://"));
}

TEST_F(Board, WhatItLacksIsNamed) {
  for (const auto& [runner, words] :
       {std::pair("exit 126", "runs no program from its temporary folder; set TMPDIR there"),
        std::pair("kill -KILL $$", "killed the model's process, most likely for lack of memory"),
        std::pair("kill -ILL $$", "its CPU lacks an instruction")}) {
    Program("board/tail", std::format("echo '{}' >runner", runner));
    EXPECT_THAT(Fails(1, On({"run", model, "--data", data, "--target", "x86-64-v2"})).err,
                HasSubstr(words));
  }
  Program("board/mktemp", "echo No space left >&2; exit 1");
  EXPECT_THAT(Fails(1, On({"run", model, "--data", data, "--target", "x86-64-v2"})).err,
              HasSubstr("No space left"));
  Program("board/sh", "exit 1");
  EXPECT_THAT(Fails(1, On({"run", model, "--data", data})).err, HasSubstr("cannot run a shell on"));
}

}  // namespace
}  // namespace sylvite
