#include "report/cli/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <sstream>
#include <thread>

#include "report/model/failure.h"

namespace profrt::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// `command` is words separated by spaces, where `%s` stands for the file. No shell sees the file's name.
bool launch(const std::string& command, const std::string& file) {
  std::vector<std::string> words;
  std::istringstream stream(command);
  for (std::string word; stream >> word;) words.push_back(word == "%s" ? file : word);
  if (words.empty()) return false;
  if (words.back() != file && command.find("%s") == std::string::npos) words.push_back(file);
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  // A browser outlives us, and must not hold our pipes open.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;

  for (auto waited = 0ms; waited < 1s; waited += 20ms) {
    int status = 0;
    if (waitpid(child, &status, WNOHANG) != 0) return status == 0;
    std::this_thread::sleep_for(20ms);
  }
  return true;
}

}  // namespace

fs::path place_for_page(const reading::Inputs& inputs, std::string_view extension) {
  fs::path page = fs::absolute(inputs.recorded.empty() ? inputs.saved.front() : inputs.recorded.front().file);
  page += extension;
  if (access(page.parent_path().c_str(), W_OK) == 0) return page;
  std::string folder = fs::temp_directory_path() / "profrt-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw model::Failure("there is nowhere to write the page.\n  Name a file with -o.");
  return folder / page.filename();
}

bool open_in_browser(const fs::path& file) {
  const char* browsers = std::getenv("BROWSER");
  std::istringstream choices(browsers != nullptr && *browsers != '\0' ? browsers : "xdg-open");
  for (std::string command; std::getline(choices, command, ':');) {
    if (launch(command, fs::absolute(file))) return true;
  }
  return false;
}

}  // namespace profrt::cli
