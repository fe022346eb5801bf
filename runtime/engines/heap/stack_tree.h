#pragma once

#include <cstdint>

#include "runtime/engines/heap/hash_table.h"
#include "runtime/engines/heap/vector.h"
#include "runtime/recording/chunk.h"
#include "runtime/stack/stack_capture.h"

namespace profrt::heap {

/// An id that stands for a lack of memory, or of room in the file.
inline constexpr std::uint32_t no_room = UINT32_MAX;

/// A thread's last stack, as nodes of the tree, so that the next costs only its new frames.
struct StackPath {
  std::uint32_t base = 0;
  std::size_t depth = 0;
  std::uint64_t generated_code_version = 0;
  unwind::TwoEndedBuffer<std::uint32_t, 256> nodes;  ///< At the back alone, innermost first.
};

/// The distinct stacks of a recording's allocations, as a tree of frames whose root is node 0. It holds all that is
/// needed to write a stack into a chunk that begins long after the allocation. The caller does the locking. Zeroed
/// memory is an empty tree.
class StackTree {
 public:
  /// For a StackCapture's interpreted frames. 0 if there is no memory.
  [[nodiscard]] std::uint32_t intern(const stack::Function& function) noexcept;

  /// The node of the stack, less its `skipped` innermost frames; or `no_room`.
  [[nodiscard]] std::uint32_t node_of(stack::CodeMap& code, const stack::StackCapture& stack, std::size_t skipped,
                                      StackPath& path) noexcept;

  /// Writes what the chunk lacks of a stack, and returns its id there, or `no_room`. Unless `is_running`, its libraries
  /// may have been unloaded.
  [[nodiscard]] std::uint32_t log(recording::Chunk& chunk, std::uint32_t node, bool is_running) noexcept;
  /// For a chunk that has none of it.
  void begin_chunk() noexcept;

  void clear() noexcept;

 private:
  struct Node {
    const modules::Module* module;
    std::uint64_t operand;  ///< An address, a function or a reason, by `type`.
    std::uint32_t parent;
    std::uint32_t id_in_chunk;  ///< 0 until it is written.
    std::uint32_t next_to_write;
    format::HeapFrameType type;
  };
  struct Function {
    std::uint32_t text_offset;
    std::uint32_t name_size;
    std::uint32_t file_size;
    std::uint32_t line;
  };

  [[nodiscard]] Node& at(std::uint32_t node) noexcept { return nodes_[node - 1]; }
  [[nodiscard]] std::uint32_t code_node(stack::CodeMap& code, std::uint32_t parent, unwind::CodeAddress pc,
                                        bool may_be_replaced) noexcept;
  [[nodiscard]] std::uint32_t other_node(std::uint32_t parent, format::HeapFrameType type,
                                         std::uint32_t operand) noexcept;
  [[nodiscard]] std::uint32_t add_node(Key key, const Node& node) noexcept;
  [[nodiscard]] bool write(recording::Chunk& chunk, Node& node, bool is_running) noexcept;

  HashTable<Numbered> node_ids_;
  Vector<Node> nodes_;
  HashTable<Numbered> function_ids_;
  Vector<Function> functions_;
  Vector<char> texts_;
  std::uint32_t nodes_in_chunk_ = 0;
  /// Nodes made since one was last written. With the file full, they must not pile up in memory.
  std::uint32_t backlog_ = 0;
  bool may_add_ = false;
};

}  // namespace profrt::heap
