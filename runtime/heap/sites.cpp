#include "runtime/heap/sites.h"

#include "runtime/os/time.h"

namespace profrt::heap {
namespace {

using format::HeapFrameType;

constexpr std::uint32_t threads_told_apart = 256;
constexpr std::uint32_t most_nodes = 16 << 20;
/// No code address has this bit.
constexpr std::uint64_t not_code = std::uint64_t{1} << 61;

std::uint64_t hash_of_name(const sampler::ThreadLabel& thread) noexcept {
  return format::hash_bytes(thread.name.data(), thread.name.size(), thread.has_inherited_name() ? 1 : 0) | 1;
}

}  // namespace

std::uint32_t Sites::add_node(sampler::Recorder& recorder, Key key, HeapFrameType type, std::uint32_t which,
                              std::uint64_t address) noexcept {
  const auto encode = [&](log::Encoder& out) {
    out.number(node_count_ + 1);
    out.number(key.second);
    out.number(static_cast<std::uint8_t>(type));
    out.number(which);
    out.number(address);
  };
  if (node_count_ == most_nodes || recorder.file().append(format::RecordKind::heap_frame, encode).empty())
    return no_room;
  ++node_count_;
  Numbered* const entry = nodes_.find_or_add(key);
  return entry != nullptr ? entry->id = node_count_ : no_room;
}

std::uint32_t Sites::other_node(sampler::Recorder& recorder, std::uint32_t parent, HeapFrameType type,
                                std::uint32_t which) noexcept {
  const Key key{not_code | std::uint64_t{static_cast<std::uint8_t>(type)} << 32 | which, parent};
  if (const Numbered* known = nodes_.find(key)) return known->id;
  if (parent == no_room || (type == HeapFrameType::function && !recorder.log_function(which))) return no_room;
  return add_node(recorder, key, type, which, 0);
}

std::uint32_t Sites::code_node(sampler::StackSources sources, std::uint32_t parent, unwind::CodeAddress pc,
                               bool may_be_replaced) noexcept {
  if (pc == unwind::CodeAddress::omitted()) return other_node(sources.recorder, parent, HeapFrameType::omitted, 0);
  const modules::Module* module = may_be_replaced ? sources.code.find(pc.inside(), false) : nullptr;
  const Key key{pc.bits | (module != nullptr && !module->code.permanent ? std::uint64_t{module->code.id} << 48 : 0),
                parent};
  if (const Numbered* known = nodes_.find(key)) [[likely]]
    return known->id;

  module = sources.code.find(pc.inside(), true);
  if (parent == no_room || (module != nullptr && !sources.recorder.log_module(*module))) return no_room;
  return add_node(sources.recorder, key, pc.is_exact() ? HeapFrameType::exact_address : HeapFrameType::return_address,
                  module != nullptr ? module->code.id : 0,
                  pc.address() - (module != nullptr ? module->code.elf.bias : 0));
}

std::uint32_t Sites::node_of(sampler::StackSources sources, const sampler::StackCapture& stack, std::size_t skipped,
                             StackPath& path) noexcept {
  const std::span<const unwind::CodeAddress> frames = stack.native().frames();
  const std::size_t depth = frames.size() - std::min(skipped, frames.size());
  const std::uint32_t base =
      stack.end() == format::WalkEnd::root
          ? 0
          : other_node(sources.recorder, 0, HeapFrameType::incomplete, static_cast<std::uint8_t>(stack.end()));
  std::span<const sampler::InterpretedStack::Frame> interpreted = stack.interpreted().frames();
  const bool is_native = interpreted.empty();
  const bool may_keep = is_native && path.recording == sources.recorder.number() && path.base == base;
  std::size_t done = may_keep ? std::min({stack.native().kept(), path.depth, depth}) : 0;
  path.depth = 0;
  if (depth > path.nodes.capacity() && !path.nodes.reserve(2 * depth, 0, done)) return no_room;

  const bool may_be_replaced = stack.native().has_unloadable_modules();
  std::uint32_t node = done != 0 ? *(path.nodes.back() - done) : base;
  while (done < depth) {
    ++done;
    node = code_node(sources, node, frames[frames.size() - done], may_be_replaced);
    *(path.nodes.back() - done) = node;
    for (; !interpreted.empty() && interpreted.back().native_depth <= done;
         interpreted = interpreted.first(interpreted.size() - 1)) {
      node = other_node(sources.recorder, node, HeapFrameType::function, interpreted.back().function);
    }
  }
  path.recording = sources.recorder.number();
  path.base = base;
  if (is_native && node != no_room) path.depth = depth;
  return node;
}

bool Sites::has_own_stream(const sampler::ThreadLabel& thread) noexcept {
  return streams_.find({hash_of_name(thread), thread.number}) != nullptr;
}

std::uint32_t Sites::stream_of(sampler::Recorder& recorder, const sampler::ThreadLabel& thread) noexcept {
  const bool is_told_apart = stream_count_ < threads_told_apart || has_own_stream(thread);
  Numbered* const entry = streams_.find_or_add({hash_of_name(thread), is_told_apart ? thread.number : 0});
  if (entry == nullptr) return no_room;
  if (entry->id == 0) {
    const std::uint32_t stream = recorder.new_stream();
    if (!recorder.log_thread(stream, is_told_apart ? thread : sampler::ThreadLabel{.name = thread.name}))
      return no_room;
    entry->id = stream;
    ++stream_count_;
  }
  return entry->id;
}

format::HeapCounters* Sites::figures_of(sampler::Recorder& recorder, std::uint32_t node, std::uint32_t stream,
                                        std::uint32_t region) noexcept {
  const Key key{not_code | std::uint64_t{region} << 32 | node, stream};
  if (const Site* known = sites_.find(key)) [[likely]]
    return known->figures;
  if (node == no_room || stream == no_room || !recorder.log_region(region)) return nullptr;

  const std::uint64_t time_us = (os::monotonic_ns() - recorder.started_ns()) / 1000;
  const std::span<std::uint8_t> content = recorder.file().append(format::RecordKind::heap_site, [&](log::Encoder& out) {
    out.number(node);
    out.number(stream);
    out.number(region);
    out.number(time_us);
  });
  Site* const site = content.empty() ? nullptr : sites_.find_or_add(key);
  if (site == nullptr) return nullptr;
  const std::uintptr_t end = os::round_down(reinterpret_cast<std::uintptr_t>(content.data() + content.size()), 8);
  return site->figures = reinterpret_cast<format::HeapCounters*>(end) - 1;
}

void Sites::clear() noexcept {
  nodes_.clear();
  streams_.clear();
  sites_.clear();
  node_count_ = stream_count_ = 0;
}

}  // namespace profrt::heap
