// write_profile FOLDER SAMPLES CHANGING: writes a profile as fast as the runtime's own walker and writer can. Each of
// the CHANGING innermost frames is one of 32. Ten million samples take three hours to record in earnest.

#include <ucontext.h>

#include <cstdlib>
#include <random>

#include "bench/stacks.h"
#include "runtime/sampler/sample_stream.h"

namespace {

using namespace profrt;

constinit sampler::CodeMap code;
constinit lean::Interpreter no_lean;
constinit sampler::Recorder recorder;
constinit sampler::ThreadContext context;
sampler::SampleStream* stream;
std::uint64_t taken = 0;

[[gnu::noinline]] void sample() {
  ucontext_t here;
  getcontext(&here);
  const sampler::StackSources sources{code, no_lean, recorder};
  stream->stack().take(sources, context, here.uc_mcontext);
  constexpr std::uint64_t period_ns = 1'000'000;
  stream->write(sources, {.number = 1, .tid = os::thread_id(), .name = {"main"}},
                {0, recorder.started_ns() + ++taken * period_ns, period_ns, 0});
}

}  // namespace

int main(int, char** arguments) {
  sampler::Settings settings;
  settings.hz = 1000;
  settings.max_file_bytes = std::uint64_t{2} << 30;
  settings.folder << arguments[1];
  sampler::SampleStream samples;
  stream = &samples;
  context.find_top(reinterpret_cast<std::uintptr_t>(arguments - 1));
  if (!recorder.begin(settings, code, true)) return 1;

  const std::size_t changing = std::strtoul(arguments[3], nullptr, 10);
  std::minstd_rand random(1);
  std::array<std::uint8_t, 20> path{};
  for (std::size_t i = 0; i < path.size(); ++i) path[i] = static_cast<std::uint8_t>(40 + i);
  for (const std::uint64_t wanted = std::strtoul(arguments[2], nullptr, 10); taken < wanted;) {
    for (std::size_t i = path.size() - changing; i < path.size(); ++i) path[i] = random() >> 8 & 31;
    bench::descend(path.data(), path.data() + path.size(), sample);
  }
  recorder.turn_off();
  recorder.close();
}
