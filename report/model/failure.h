#pragma once

#include <stdexcept>

namespace profrt::model {

/// There can be no report. The message names the thing, the cause and the way out.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace profrt::model
