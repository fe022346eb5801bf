#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <thread>

#include "integrations/launch/descriptor.h"

namespace profrt::launch {

/// Stands in for the descriptor `destination`: what a child writes to it is passed on at once, and shown to `on_output`
/// on another thread. Where that is a terminal so is the stand-in, so the child keeps its colours.
class OutputTee {
 public:
  OutputTee(int destination, std::function<void(std::string_view)> on_output);
  OutputTee(const OutputTee&) = delete;
  OutputTee& operator=(const OutputTee&) = delete;

  /// Passes on what has been written so far. It does not wait for the end, since a daemon may hold the stand-in open.
  ~OutputTee();

  [[nodiscard]] int descriptor() const { return in_->number(); }

 private:
  void pass_on();

  int destination_;
  std::function<void(std::string_view)> on_output_;
  std::optional<Descriptor> in_;
  std::optional<Descriptor> out_;
  Descriptor stop_;
  std::thread thread_;
};

}  // namespace profrt::launch
