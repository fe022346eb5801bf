#include "runtime/recording/sample_stream.h"

#include <ranges>
#include <utility>

#include "runtime/os/time.h"

namespace profrt::recording {
namespace {

using format::SampleFlag;
using format::Token;
using stack::InterpretedStack;
using unwind::CodeAddress;

void put(Encoder& out, Token token, std::uint64_t operand) noexcept {
  out.number(operand << 2 | static_cast<std::uint8_t>(token));
}

bool log_module(Chunk& chunk, const modules::Module& module, std::uint64_t& describing_ns) noexcept {
  if (chunk.modules.has(module)) return true;
  const std::uint64_t start_ns = os::thread_cpu_ns();
  const bool is_logged = chunk.modules.log(module);
  describing_ns += os::thread_cpu_ns() - start_ns;
  return is_logged;
}

/// Writes frames outermost first, and any module or name of code that the file lacks. False if there was no room for
/// one.
bool encode_native(Encoder& out, Chunk& chunk, stack::CodeMap& code, std::span<const CodeAddress> frames,
                   bool may_be_junk, std::uint64_t& describing_ns) noexcept {
  bool has_modules = true;
  const modules::Module* module = nullptr;
  std::uintptr_t previous = 0;
  for (std::size_t left = frames.size(); left > 0;) {
    const CodeAddress pc = frames[--left];
    if (pc == CodeAddress::omitted() || pc.is_recursion_run()) {
      put(out, Token::repeat, pc.is_recursion_run() ? pc.frame_count() : 0);
      continue;
    }
    if (module == nullptr || !module->extent.contains(pc.inside())) {
      const modules::Module* next = code.find(pc.inside(), may_be_junk);
      if (next != module) {
        has_modules &= next == nullptr || log_module(chunk, *next, describing_ns);
        put(out, Token::module, next != nullptr ? next->code.id : 0);
        previous = next != nullptr ? next->code.elf.bias : 0;
        module = next;
      }
      const auto name = next == nullptr ? code.generated.find(pc.inside()) : std::nullopt;
      has_modules &= !name || chunk.names.log(*name);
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

void encode_interpreted(Encoder& out, std::span<const InterpretedStack::Frame> frames) noexcept {
  std::uint32_t previous_depth = 0;
  for (const InterpretedStack::Frame& frame : frames | std::views::reverse) {
    out.number(frame.function);
    out.number(frame.native_depth - previous_depth);
    previous_depth = frame.native_depth;
  }
}

}  // namespace

void SampleStream::take_stack(Recording& recording, Chunk& chunk, stack::ThreadStacks& thread, const mcontext_t& start,
                              bool is_other_thread) noexcept {
  stack_.take({recording.code(), chunk.names.functions()}, thread, start, is_other_thread);
  if (stack_.has_met_unknown_interpreter()) recording.report(format::Diagnostic::interpreter_unreadable, true);
}

bool SampleStream::announce(Chunk& chunk, Written& written, const threads::ThreadInfo& thread) noexcept {
  if (written.id == 0) written.id = chunk.new_stream();
  if (written.thread == thread) return true;
  if (!chunk.log_thread(written.id, thread)) return false;
  written.thread = thread;
  return true;
}

/// A whole stack now and then lets a reader pick up again after a damaged part of the file.
bool SampleStream::may_keep_frames(const Written& written, const stack::CodeMap& code) noexcept {
  const std::uint64_t version = code.generated.version();
  const bool has_same_names = std::exchange(generated_code_version_, version) == version;
  const bool keeps =
      written.has_stack && has_same_names && ++samples_since_whole_stack_ < 128 + stack_.native().frames().size();
  if (!keeps) samples_since_whole_stack_ = 0;
  return keeps;
}

void SampleStream::write(Recording& recording, Chunk& chunk, const threads::ThreadInfo& thread,
                         const SampleFields& fields) noexcept {
  Written& written = written_.in(chunk);
  const bool has_stack = (fields.flags & (SampleFlag::repeated | SampleFlag::unsampled)) == 0;
  if (has_stack) written.tags = fields.tags;
  const TagIds tags = (fields.flags & SampleFlag::repeated) != 0 ? written.tags : fields.tags;
  bool is_whole = announce(chunk, written, thread);

  const bool keeps = has_stack && may_keep_frames(written, recording.code());
  const std::span<const CodeAddress> native = stack_.native().frames();
  const std::span<const InterpretedStack::Frame> interpreted = stack_.interpreted().frames();
  const std::size_t native_kept = keeps ? stack_.native().kept() : 0;
  const std::size_t expanded_kept = keeps ? stack_.native().expanded_kept() : 0;
  const std::size_t interpreted_kept = keeps ? stack_.interpreted().kept() : 0;
  const bool has_interpreted = has_stack && !interpreted.empty();

  const auto encode = [&](Encoder& out) {
    out.number(written.id);
    out.number(written.sequence % format::sequence_period);
    out.number(fields.flags | (has_interpreted ? SampleFlag::interpreted : 0) |
               (tags.labels != 0 ? SampleFlag::labelled : 0));
    out.number(chunk.microseconds_at(fields.time_ns));
    out.number(fields.weight_ns);
    out.number(tags.region);
    if (tags.labels != 0) out.number(tags.labels);
    if (!has_stack) return is_whole;
    out.number(static_cast<std::uint8_t>(stack_.end()));
    out.number(expanded_kept);
    out.number(stack_.native().expanded_depth() - expanded_kept);
    is_whole &= encode_native(out, chunk, recording.code(), native.first(native.size() - native_kept),
                              stack_.end() != format::WalkEnd::root, describing_ns_);
    if (!has_interpreted) return is_whole;
    out.number(interpreted_kept);
    out.number(interpreted.size() - interpreted_kept);
    encode_interpreted(out, interpreted.first(interpreted.size() - interpreted_kept));
    return is_whole;
  };
  const bool is_written = !chunk.file.append(format::RecordKind::sample, encode).empty();
  if (has_stack) written.has_stack = is_written;
  if (is_written) ++written.sequence;
  if (!is_written) recording.drop_sample(chunk);
}

}  // namespace profrt::recording
