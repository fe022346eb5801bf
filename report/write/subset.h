#pragma once

// A profile's tables keep entries that filters made unused. An export holds only what its samples refer to: it is
// smaller, and it does not give away what was filtered out.

#include <array>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "report/model/profile.h"

namespace profrt::writing {

/// Some entries of a table, numbered afresh from 0 in the order in which they were added.
class Renumbering {
 public:
  /// The entry's new number. `none` stays `none`.
  model::Id add(model::Id old_id);
  /// `none` for one that was not added.
  [[nodiscard]] model::Id at(model::Id old_id) const;
  [[nodiscard]] const std::vector<model::Id>& old_ids() const { return old_ids_; }
  [[nodiscard]] std::size_t size() const { return old_ids_.size(); }

  /// Adds a node of a tree, after those of its ancestors that are new.
  template <typename Node>
  void add_with_ancestors(const std::vector<Node>& tree, model::Id node) {
    std::vector<model::Id> path;
    for (; node != model::none && at(node) == model::none; node = tree[node].parent) path.push_back(node);
    for (; !path.empty(); path.pop_back()) add(path.back());
  }

  /// One value for each of the entries.
  template <typename Entry, typename Pick>
  [[nodiscard]] auto column(const std::vector<Entry>& table, Pick pick) const {
    std::vector<std::invoke_result_t<Pick, const Entry&>> values;
    values.reserve(size());
    for (const model::Id id : old_ids_) values.push_back(pick(table[id]));
    return values;
  }

 private:
  /// The frames of a stack are mostly neighbours, so a hash table of single entries would miss the processor's caches
  /// for each. And a plain array would take every thread's subset as long to clear as the whole table.
  static constexpr model::Id page_size = 64;
  std::unordered_map<model::Id, std::array<model::Id, page_size>> pages_;  ///< Each new id, plus one.
  std::vector<model::Id> old_ids_;
};

/// Some stacks, and all that they refer to. A parent still comes before its children.
struct Subset {
  Subset(const model::Profile& profile, std::vector<model::Id> wanted_stacks);

  Renumbering stacks;
  Renumbering frames;
  Renumbering functions;
  Renumbering files;
  Renumbering modules;
};

/// The samples of one thread, in time order, or all those of a comparison's base.
struct Track {
  const model::Thread* thread = nullptr;  ///< Null for the base.
  std::vector<const model::Sample*> samples;
  std::uint64_t weight = 0;
};

/// The threads that have weight or heap values, the heaviest first, and then the base.
[[nodiscard]] std::vector<Track> tracks_of(const model::Profile& profile);

/// The thread's own name, or else its program's.
[[nodiscard]] std::string thread_name(const model::Profile& profile, const model::Thread& thread);

}  // namespace profrt::writing
