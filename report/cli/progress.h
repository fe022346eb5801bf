#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace profrt::cli {

/// Says on stderr what is being done, once the work has lasted a while: on a terminal in one line that is erased at the
/// end, and elsewhere in a line now and then.
class Progress {
 public:
  Progress();
  ~Progress();

  void show(const std::string& step);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable finishing_;
  std::string step_;
  bool finished_ = false;
  std::thread thread_;
};

}  // namespace profrt::cli
