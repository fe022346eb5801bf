#include "runtime/stack/interpreted_stack.h"

#include "runtime/unwind/trace.h"

namespace profrt::stack {

bool InterpretedStack::add(Frame frame) noexcept {
  if (added_ == unwind::whole_depth_limit) return false;
  if (added_ + depth_ == buffer_.capacity() && !buffer_.reserve(2 * buffer_.capacity(), added_, depth_)) return false;
  buffer_.front()[added_++] = frame;
  return true;
}

void InterpretedStack::finish() noexcept {
  const std::size_t most = std::min(added_, depth_);
  kept_ = 0;
  while (kept_ < most && buffer_.front()[added_ - 1 - kept_] == *(buffer_.back() - 1 - kept_)) ++kept_;
  buffer_.join(added_ - kept_, kept_);
  depth_ = added_;
  added_ = 0;
}

}  // namespace profrt::stack
