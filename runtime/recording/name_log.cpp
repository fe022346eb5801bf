#include "runtime/recording/name_log.h"

#include <algorithm>
#include <array>

namespace profrt::recording {
namespace {

using format::RecordKind;

std::uint64_t key_of(RecordKind kind, std::uint64_t hash) noexcept {
  return hash + static_cast<std::uint64_t>(kind) * 0x9e3779b97f4a7c15;
}

}  // namespace

template <typename Encode>
std::uint32_t NameLog::write(RecordKind kind, std::uint64_t key, Encode encode) noexcept {
  const std::uint32_t id = last_id_.fetch_add(1, std::memory_order_relaxed) + 1;
  if (file_->append(kind, [&](Encoder& out) { encode(out, id); }).empty()) return 0;
  ids_.add(key, id);
  return id;
}

std::optional<TagIds> NameLog::log_slowly(context::Tags tags) noexcept {
  const std::optional<std::uint32_t> region = log_chain(RecordKind::region, tags.region);
  const std::optional<std::uint32_t> labels = log_chain(RecordKind::label, tags.labels);
  return region && labels ? std::optional(TagIds{*region, *labels}) : std::nullopt;
}

/// Parents go first. The counts bound the work on a chain that changes, or that evicts itself from the cache.
std::optional<std::uint32_t> NameLog::log_chain(RecordKind kind, const context::Node* node) noexcept {
  if (node == nullptr) return 0;
  constexpr int longest_chain = UINT8_MAX;
  for (int tries = 0; tries < 2 * longest_chain; ++tries) {
    if (const std::uint32_t id = ids_.find(key_of(kind, node->hash))) return id;
    const context::Node* outermost = node;
    for (int steps = 0; steps < longest_chain; ++steps) {
      const context::Node* const parent = outermost->outer();
      if (parent == nullptr || ids_.find(key_of(kind, parent->hash)) != 0) break;
      outermost = parent;
    }
    if (!log_node(kind, *outermost)) break;
  }
  return std::nullopt;
}

/// Works on a copy, which the node's hash proves to be whole.
[[gnu::noinline]] bool NameLog::log_node(RecordKind kind, const context::Node& node) noexcept {
  std::array<char, 2 * context::longest_name + 1> buffer;
  const std::size_t size = node.text_size;
  const std::uint64_t parent_hash = context::hash_of(node.outer());
  // A block that is no longer a node can hold any size, and may be the last before an unmapped page.
  const auto address = reinterpret_cast<std::uintptr_t>(&node + 1);
  const bool crosses_page = address / os::page_size() != (address + size) / os::page_size();
  if (size > buffer.size() || (crosses_page && !os::is_readable(address, size))) return false;
  std::string_view text(buffer.data(), std::copy_n(reinterpret_cast<const char*>(address), size, buffer.data()));
  const std::uint64_t hash = context::hash_of(parent_hash, text);
  const std::uint32_t parent = parent_hash != 0 ? ids_.find(key_of(kind, parent_hash)) : 0;
  if (hash != node.hash || (parent == 0 && parent_hash != 0)) return false;

  const std::string_view key = kind == RecordKind::label ? base::take_field(text, '\0') : std::string_view();
  return write(kind, key_of(kind, hash), [&](Encoder& out, std::uint32_t id) {
           out.number(id);
           out.number(parent);
           if (kind == RecordKind::label) out.text(key);
           out.text(text);
         }) != 0;
}

std::uint32_t NameLog::log(const stack::Function& function) noexcept {
  const std::uint64_t key = key_of(RecordKind::function, function.hash());
  if (const std::uint32_t id = ids_.find(key)) return id;
  return write(RecordKind::function, key, [&](Encoder& out, std::uint32_t id) {
    out.number(id);
    out.number(function.line);
    out.number(function.name.size() + 1 + function.file.size());
    out.characters(function.name);
    out.number(0);
    out.characters(function.file);
  });
}

bool NameLog::log(const stack::GeneratedCode::Name& name) noexcept {
  const std::uint64_t key = key_of(RecordKind::generated_code, format::hash_bytes(&name.serial, sizeof name.serial, 0));
  if (ids_.find(key) != 0) return true;
  const std::uint32_t function = log(stack::Function{name.text, {}, 0});
  return function != 0 && write(RecordKind::generated_code, key, [&](Encoder& out, std::uint32_t) {
                            out.number(name.code.low);
                            out.number(name.code.high - name.code.low);
                            out.number(function);
                          }) != 0;
}

stack::FunctionTable NameLog::functions() noexcept {
  const auto intern = [](void* self, const stack::Function& function) noexcept {
    return static_cast<NameLog*>(self)->log(function);
  };
  return {intern, this, lean_ids_};
}

}  // namespace profrt::recording
