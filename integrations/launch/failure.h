#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace profrt::launch {

inline constexpr int usage_status = 2;

/// Ends a command. The message names the thing, the cause and the way out.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, int status = 1) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

/// Tells the user something on stderr, since stdout is the profiled program's. A closed stderr is no error.
inline void note(const std::string& message) { std::fputs(fmt::format("profrt: {}\n", message).c_str(), stderr); }

/// Runs a command's body and turns what it throws into a message and an exit status.
template <typename Body>
int exit_status_of(Body body) {
  try {
    return body();
  } catch (const Failure& failure) {
    note(failure.what());
    return failure.status();
  } catch (const std::exception& error) {
    note(error.what());
    return 1;
  }
}

}  // namespace profrt::launch
