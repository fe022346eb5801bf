#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>

#include "format/walk_end.h"
#include "report/model/tree_interner.h"
#include "report/read/recording/fields.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

/// Fills a Recording's tables, and turns the ids in a file into indices in them. An id that the file never defined, as
/// happens when its record is damaged, throws MalformedRecord.
class Tables {
 public:
  /// More than this many distinct stack prefixes are refused with ReadError.
  static constexpr std::size_t most_stack_nodes = 40'000'000;

  explicit Tables(Recording& recording) : recording_(recording) {}

  void read_module(Fields fields);
  void read_module_functions(Fields fields);
  void read_iterations(Fields fields);
  void read_thread_name(Fields fields);
  void read_region(Fields fields);
  void read_label(Fields fields);
  void read_function(Fields fields);
  void read_generated_code(Fields fields);

  /// Module 0 is generated code. `address` is inside an instruction.
  [[nodiscard]] std::uint32_t code_frame(std::uint32_t module, std::uint64_t address);
  [[nodiscard]] std::uint32_t function_frame(std::uint32_t function);
  /// For one that has a name and no address.
  [[nodiscard]] std::uint32_t named_frame(Frame frame);
  [[nodiscard]] std::uint32_t task_frame() { return special_frame(FrameKind::task, model::task_name); }
  [[nodiscard]] std::uint32_t omitted_frame() { return special_frame(FrameKind::elided, model::omitted_name); }
  /// The stack that the frames of a walk are added to: `none` if it reached the root.
  [[nodiscard]] std::uint32_t stack_base(format::WalkEnd end);
  /// The stack of a sample that refers to a damaged part of the file.
  [[nodiscard]] std::uint32_t damaged_stack();
  [[nodiscard]] std::uint32_t unsampled_stack() {
    return stack(none, special_frame(FrameKind::unsampled, model::unsampled_name));
  }
  [[nodiscard]] std::uint32_t loading_stack() {
    return stack(none, special_frame(FrameKind::loading, model::loading_name));
  }
  [[nodiscard]] std::uint32_t unplaced_stack(std::uint32_t caller, const std::set<std::uint32_t>& next_frames);
  [[nodiscard]] std::uint32_t stack(std::uint32_t parent, std::uint32_t frame);

  /// `none` for region 0, and for one that the file does not define.
  [[nodiscard]] std::uint32_t region(std::uint32_t id);
  /// The same for a set of labels.
  [[nodiscard]] std::uint32_t labels(std::uint32_t id);
  /// The innermost region that holds both. These two take and give indices.
  [[nodiscard]] std::uint32_t common_region(std::uint32_t a, std::uint32_t b) const;
  /// From a set to its labels, and back.
  [[nodiscard]] std::map<std::string, std::string> pairs_of(std::uint32_t set) const;
  [[nodiscard]] std::uint32_t label_set(const std::map<std::string, std::string>& pairs);
  /// The set of the labels that both have.
  [[nodiscard]] std::uint32_t common_labels(std::uint32_t a, std::uint32_t b);
  [[nodiscard]] std::uint32_t thread(std::uint32_t tid, std::string_view name, std::uint32_t number = 0,
                                     bool is_inherited = false);
  [[nodiscard]] std::uint32_t no_thread() { return thread(0, "[no thread]"); }
  /// The thread of a stream that the file does not define.
  [[nodiscard]] std::uint32_t lost_thread() {
    has_stand_ins_ = true;
    return no_thread();
  }

  [[nodiscard]] std::uint32_t add_heap_values(const model::HeapValues& values) {
    recording_.heap_values.push_back(values);
    return static_cast<std::uint32_t>(recording_.heap_values.size() - 1);
  }

  /// Whether a stack, a region or a thread has had to stand in for one that the file has lost.
  [[nodiscard]] bool has_stand_ins() const { return has_stand_ins_; }

 private:
  struct Function {
    Frame frame;
    std::uint32_t index = none;
  };
  /// Of a thread. It takes the first name that the thread is given.
  struct FirstEntry {
    std::uint32_t index;
    bool awaits_name;
  };
  struct NamedCode {
    std::uint64_t end;
    std::uint32_t function;
  };

  [[nodiscard]] std::uint32_t add_label(std::uint32_t parent, const std::string& key, const std::string& value);
  [[nodiscard]] std::uint32_t add_frame(Frame frame);
  [[nodiscard]] std::uint32_t special_frame(FrameKind kind, const std::string& name);

  Recording& recording_;
  bool has_stand_ins_ = false;
  std::unordered_map<std::uint32_t, std::uint32_t> modules_;           ///< From id to index.
  std::unordered_map<std::uint32_t, std::uint32_t> function_sources_;  ///< From index to the id that lists them.
  std::multimap<std::string, std::uint32_t> modules_by_path_;
  std::vector<std::unordered_map<std::uint64_t, std::uint32_t>> frames_by_module_;
  std::unordered_map<std::uint64_t, std::uint32_t> generated_frames_;
  std::map<std::uint64_t, NamedCode> named_code_;  ///< By start; they do not overlap.
  std::unordered_map<std::uint32_t, Function> functions_;
  std::map<std::string, std::uint32_t> special_frames_;
  std::map<std::set<std::uint32_t>, std::uint32_t> unplaced_frames_;
  model::TreeInterner<model::Stack, &model::Stack::frame> stacks_;
  std::map<std::tuple<FrameKind, std::string, std::string, std::uint32_t, std::uint32_t>, std::uint32_t> named_frames_;
  std::unordered_map<std::uint32_t, std::uint32_t> regions_;
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> regions_by_name_;
  std::unordered_map<std::uint32_t, std::uint32_t> labels_;
  std::map<std::tuple<std::uint32_t, std::string, std::string>, std::uint32_t> labels_by_text_;
  /// By number, tid and name.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string>, std::uint32_t> threads_;
  std::unordered_map<std::uint32_t, FirstEntry> first_entries_;  ///< By number.
};

}  // namespace profrt::reading
