// write_profile FOLDER SAMPLES CHANGING: writes a profile as fast as the runtime's own walker and writer can. Each of
// the CHANGING innermost frames is one of 32. Ten million samples take three hours to record in earnest.

#include <ucontext.h>

#include <cstdlib>
#include <random>

#include "bench/stacks.h"
#include "runtime/os/proc.h"
#include "runtime/recording/sample_stream.h"

namespace {

using namespace profrt;

constinit recording::Shared shared;
constinit stack::ThreadStacks stacks;
recording::Recording* profile;
recording::SampleStream* stream;
std::uint64_t taken = 0;

[[gnu::noinline]] void sample() {
  ucontext_t here;
  getcontext(&here);
  recording::Chunk& chunk = *profile->chunk();
  stream->take_stack(*profile, chunk, stacks, here.uc_mcontext);
  constexpr std::uint64_t period_ns = 1'000'000;
  static const threads::ThreadInfo thread{.number = 1, .tid = os::thread_id(), .name = {"main"}};
  stream->write(*profile, chunk, thread, {0, profile->started_ns() + ++taken * period_ns, period_ns, {}});
}

}  // namespace

int main(int, char** arguments) {
  recording::Settings settings;
  settings.modes = {format::Mode::cpu, format::set_of(format::Mode::cpu)};
  settings.hz = 1000;
  settings.max_file_bytes = std::uint64_t{2} << 30;
  settings.folder << arguments[1];
  static recording::SampleStream samples;
  stream = &samples;
  stacks.find_top(reinterpret_cast<std::uintptr_t>(arguments - 1));
  profile = recording::Recording::create(shared, settings, std::nullopt);
  if (profile == nullptr) return 1;

  const std::size_t changing = std::strtoul(arguments[3], nullptr, 10);
  std::minstd_rand random(1);
  std::array<std::uint8_t, 20> path{};
  for (std::size_t i = 0; i < path.size(); ++i) path[i] = static_cast<std::uint8_t>(40 + i);
  for (const std::uint64_t wanted = std::strtoul(arguments[2], nullptr, 10); taken < wanted;) {
    for (std::size_t i = path.size() - changing; i < path.size(); ++i) path[i] = random() >> 8 & 31;
    bench::descend(path.data(), path.data() + path.size(), sample);
  }
  profile->flush(true);
  profile->destroy();
}
