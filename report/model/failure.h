#pragma once

#include <stdexcept>

namespace profrt::model {

/// There can be no report. The message names the thing, the cause and the way out.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Nothing is wrong but that no sample was taken in the time that was asked for.
class NoSample : public Failure {
 public:
  using Failure::Failure;
};

}  // namespace profrt::model
