#include "runtime/sampler/sample_stream.h"

#include <ranges>
#include <utility>

#include "runtime/os/time.h"

namespace profrt::sampler {
namespace {

using format::SampleFlag;
using format::Token;
using unwind::CodeAddress;

void put(log::Encoder& out, Token token, std::uint64_t operand) noexcept {
  out.number(operand << 2 | static_cast<std::uint8_t>(token));
}

bool log_module(Recorder& recorder, const modules::Module& module, std::uint64_t& describing_ns) noexcept {
  if (recorder.modules().has(module)) return true;
  const std::uint64_t start_ns = os::thread_cpu_ns();
  const bool is_logged = recorder.log_module(module);
  describing_ns += os::thread_cpu_ns() - start_ns;
  return is_logged;
}

/// Writes frames outermost first, and any module that the file lacks. False if there was no room for one.
bool encode_native(log::Encoder& out, StackSources sources, std::span<const CodeAddress> frames, bool may_be_junk,
                   std::uint64_t& describing_ns) noexcept {
  bool has_modules = true;
  const modules::Module* module = nullptr;
  std::uintptr_t previous = 0;
  for (std::size_t left = frames.size(); left > 0;) {
    const CodeAddress pc = frames[--left];
    if (pc == CodeAddress::omitted() || pc.is_fold()) {
      put(out, Token::repeat, pc.is_fold() ? pc.frame_count() : 0);
      continue;
    }
    if (module == nullptr || !module->extent.contains(pc.inside())) {
      const modules::Module* next = sources.code.find(pc.inside(), may_be_junk);
      if (next != module) {
        has_modules &= next == nullptr || log_module(sources.recorder, *next, describing_ns);
        put(out, Token::module, next != nullptr ? next->code.id : 0);
        previous = next != nullptr ? next->code.elf.bias : 0;
        module = next;
      }
    }
    put(out, pc.is_exact() ? Token::exact_address : Token::return_address, format::zigzag(pc.address() - previous));
    previous = pc.address();

    const std::size_t before = left;
    const auto differs = [&](std::size_t back) { return frames[left - back].bits ^ pc.bits; };
    while (left >= 4 && (differs(1) | differs(2) | differs(3) | differs(4)) == 0) left -= 4;
    while (left > 0 && differs(1) == 0) --left;
    if (left != before) put(out, Token::repeat, before - left);
  }
  return has_modules;
}

bool encode_interpreted(log::Encoder& out, Recorder& recorder,
                        std::span<const InterpretedStack::Frame> frames) noexcept {
  bool has_functions = true;
  std::uint32_t previous_depth = 0;
  for (const InterpretedStack::Frame& frame : frames | std::views::reverse) {
    has_functions &= recorder.log_function(frame.function);
    out.number(frame.function);
    out.number(frame.native_depth - previous_depth);
    previous_depth = frame.native_depth;
  }
  return has_functions;
}

}  // namespace

bool SampleStream::announce(Recorder& recorder, const ThreadLabel& thread) noexcept {
  if (recording_ != recorder.number()) {
    recording_ = recorder.number();
    id_ = recorder.new_stream();
    announced_ = {};
    sequence_ = 0;
    file_has_stack_ = false;
  }
  if (announced_ == thread) return true;
  if (!recorder.log_thread(id_, thread)) return false;
  announced_ = thread;
  return true;
}

/// A whole stack now and then lets a reader pick up again after a damaged part of the file.
bool SampleStream::may_keep_frames(const Recorder& recorder) noexcept {
  const std::uint64_t version = recorder.names()->generated.version();
  const bool has_same_names = std::exchange(generated_code_version_, version) == version;
  const bool keeps =
      file_has_stack_ && has_same_names && ++samples_since_whole_stack_ < 128 + stack_.native().frames().size();
  if (!keeps) samples_since_whole_stack_ = 0;
  return keeps;
}

void SampleStream::write(StackSources sources, const ThreadLabel& thread, const SampleFields& fields) noexcept {
  Recorder& recorder = sources.recorder;
  const bool has_stack = (fields.flags & (SampleFlag::repeated | SampleFlag::unsampled)) == 0;
  bool is_whole = announce(recorder, thread) && recorder.log_region(fields.region);

  const bool keeps = has_stack && may_keep_frames(recorder);
  const std::span<const CodeAddress> native = stack_.native().frames();
  const std::span<const InterpretedStack::Frame> interpreted = stack_.interpreted().frames();
  const std::size_t native_kept = keeps ? stack_.native().kept() : 0;
  const std::size_t unfolded_kept = keeps ? stack_.native().unfolded_kept() : 0;
  const std::size_t interpreted_kept = keeps ? stack_.interpreted().kept() : 0;
  const bool has_interpreted = has_stack && !interpreted.empty();

  const auto encode = [&](log::Encoder& out) {
    out.number(id_);
    out.number(sequence_ % format::sequence_period);
    out.number(fields.flags | (has_interpreted ? SampleFlag::interpreted : 0));
    out.number((fields.time_ns - recorder.started_ns()) / 1000);
    out.number(fields.weight_ns);
    out.number(fields.region);
    if (!has_stack) return is_whole;
    out.number(static_cast<std::uint8_t>(stack_.end()));
    out.number(unfolded_kept);
    out.number(stack_.native().unfolded_depth() - unfolded_kept);
    is_whole &= encode_native(out, sources, native.first(native.size() - native_kept),
                              stack_.end() != format::WalkEnd::root, describing_ns_);
    if (!has_interpreted) return is_whole;
    out.number(interpreted_kept);
    out.number(interpreted.size() - interpreted_kept);
    return is_whole &= encode_interpreted(out, recorder, interpreted.first(interpreted.size() - interpreted_kept));
  };
  const bool written = !recorder.file().append(format::RecordKind::sample, encode).empty();
  if (has_stack) file_has_stack_ = written;
  if (written) ++sequence_;
  if (!written) recorder.drop_sample();
}

}  // namespace profrt::sampler
