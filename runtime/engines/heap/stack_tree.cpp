#include "runtime/engines/heap/stack_tree.h"

#include <utility>

namespace profrt::heap {
namespace {

using format::HeapFrameType;

constexpr std::uint32_t most_nodes = 16 << 20;
constexpr std::uint32_t largest_backlog = 1 << 16;
/// No code address has this bit.
constexpr std::uint64_t not_code = std::uint64_t{1} << 61;

}  // namespace

[[gnu::cold]] std::uint32_t StackTree::intern(const stack::Function& function) noexcept {
  Numbered* const entry = function_ids_.find_or_add({function.hash() | 1, 0});
  if (entry == nullptr || entry->id != 0) return entry != nullptr ? entry->id : 0;
  const std::uint32_t offset = texts_.size();
  char* const text = texts_.append(function.name.size() + function.file.size() + 1);
  Function* const added = text != nullptr ? functions_.append() : nullptr;
  if (added == nullptr) return 0;
  std::ranges::copy(function.file, std::ranges::copy(function.name, text).out);
  *added = {offset, static_cast<std::uint32_t>(function.name.size()), static_cast<std::uint32_t>(function.file.size()),
            function.line};
  return entry->id = functions_.size();
}

[[gnu::cold]] std::uint32_t StackTree::add_node(Key key, const Node& node) noexcept {
  if (node.parent == no_room || !may_add_ || nodes_.size() == most_nodes) return no_room;
  Node* const added = nodes_.append();
  Numbered* const entry = added != nullptr ? node_ids_.find_or_add(key) : nullptr;
  if (entry == nullptr) return no_room;
  *added = node;
  ++backlog_;
  return entry->id = nodes_.size();
}

std::uint32_t StackTree::other_node(std::uint32_t parent, HeapFrameType type, std::uint32_t operand) noexcept {
  const Key key{not_code | std::uint64_t{static_cast<std::uint8_t>(type)} << 32 | operand, parent};
  if (const Numbered* known = node_ids_.find(key)) return known->id;
  return add_node(key, {nullptr, operand, parent, 0, 0, type});
}

std::uint32_t StackTree::code_node(stack::CodeMap& code, std::uint32_t parent, unwind::CodeAddress pc,
                                   bool may_be_replaced) noexcept {
  if (pc == unwind::CodeAddress::omitted()) return other_node(parent, HeapFrameType::omitted, 0);
  const modules::Module* module = may_be_replaced ? code.find(pc.inside(), true) : nullptr;
  if (const auto name = may_be_replaced && module == nullptr ? code.generated.find(pc.inside()) : std::nullopt) {
    const std::uint32_t function = intern({name->text, {}, 0});
    return function != 0 ? other_node(parent, HeapFrameType::function, function) : no_room;
  }
  const Key key{pc.bits | (module != nullptr && !module->code.permanent ? std::uint64_t{module->code.id} << 48 : 0),
                parent};
  if (const Numbered* known = node_ids_.find(key)) [[likely]]
    return known->id;

  return add_node(key, {code.find(pc.inside(), true), pc.address(), parent, 0, 0,
                        pc.is_exact() ? HeapFrameType::exact_address : HeapFrameType::return_address});
}

std::uint32_t StackTree::node_of(stack::CodeMap& code, const stack::StackCapture& stack, std::size_t skipped,
                                 StackPath& path) noexcept {
  may_add_ = backlog_ < largest_backlog;
  const std::span<const unwind::CodeAddress> frames = stack.native().frames();
  const std::size_t depth = frames.size() - std::min(skipped, frames.size());
  const std::uint32_t base = stack.end() == format::WalkEnd::root
                                 ? 0
                                 : other_node(0, HeapFrameType::incomplete, static_cast<std::uint8_t>(stack.end()));
  std::span<const stack::InterpretedStack::Frame> interpreted = stack.interpreted().frames();
  const std::uint64_t version = code.generated.version();
  const bool is_native = interpreted.empty();
  const bool may_keep = is_native && path.base == base && path.generated_code_version == version;
  std::size_t done = may_keep ? std::min({stack.native().kept(), path.depth, depth}) : 0;
  path.depth = 0;
  if (depth > path.nodes.capacity() && !path.nodes.reserve(2 * depth, 0, done)) return no_room;

  const bool may_be_replaced = stack.native().has_unloadable_modules() || version != 0;
  std::uint32_t node = done != 0 ? *(path.nodes.back() - done) : base;
  while (done < depth) {
    ++done;
    node = code_node(code, node, frames[frames.size() - done], may_be_replaced);
    *(path.nodes.back() - done) = node;
    for (; !interpreted.empty() && interpreted.back().native_depth <= done;
         interpreted = interpreted.first(interpreted.size() - 1)) {
      node = other_node(node, HeapFrameType::function, interpreted.back().function);
    }
  }
  path.base = base;
  path.generated_code_version = version;
  if (is_native && node != no_room) path.depth = depth;
  return node;
}

[[gnu::cold]] bool StackTree::write(recording::Chunk& chunk, Node& node, bool is_running) noexcept {
  std::uint64_t which = node.operand;
  std::uint64_t address = 0;
  if (node.type == HeapFrameType::function) {
    const Function& function = functions_[node.operand - 1];
    const char* const text = &texts_[function.text_offset];
    which =
        chunk.names.log({{text, function.name_size}, {text + function.name_size, function.file_size}, function.line});
    if (which == 0) return false;
  } else if (node.type == HeapFrameType::return_address || node.type == HeapFrameType::exact_address) {
    const modules::Module* const module = node.module;
    const bool is_loaded = module != nullptr && (is_running || module->code.permanent);
    if (is_loaded && !chunk.modules.log(*module)) return false;
    const bool has_module = is_loaded || (module != nullptr && chunk.modules.log_remembered(*module));
    which = has_module ? module->code.id : 0;
    address = node.operand - (has_module ? module->code.elf.bias : 0);
  }
  const auto encode = [&](recording::Encoder& out) {
    out.number(nodes_in_chunk_ + 1);
    out.number(node.parent != 0 ? at(node.parent).id_in_chunk : 0);
    out.number(static_cast<std::uint8_t>(node.type));
    out.number(which);
    out.number(address);
  };
  if (chunk.file.append(format::RecordKind::heap_frame, encode).empty()) return false;
  node.id_in_chunk = ++nodes_in_chunk_;
  backlog_ = 0;
  return true;
}

[[gnu::cold]] std::uint32_t StackTree::log(recording::Chunk& chunk, std::uint32_t node, bool is_running) noexcept {
  if (node == 0 || node == no_room) return node;
  // Parents go first, so the way up is noted and then followed back down.
  std::uint32_t next = 0;
  for (std::uint32_t up = node; up != 0 && at(up).id_in_chunk == 0; up = at(up).parent)
    at(up).next_to_write = std::exchange(next, up);
  for (; next != 0; next = at(next).next_to_write) {
    if (!write(chunk, at(next), is_running)) return no_room;
  }
  return at(node).id_in_chunk;
}

[[gnu::cold]] void StackTree::begin_chunk() noexcept {
  for (Node& node : nodes_.all()) node.id_in_chunk = 0;
  nodes_in_chunk_ = backlog_ = 0;
}

[[gnu::cold]] void StackTree::clear() noexcept {
  node_ids_.clear();
  nodes_.clear();
  function_ids_.clear();
  functions_.clear();
  texts_.clear();
}

}  // namespace profrt::heap
