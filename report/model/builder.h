#pragma once

// Adding to a profile without repeating what it has.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/model/identities.h"
#include "report/model/profile.h"

namespace profrt::model {

/// Finds or adds entries in a profile's tables, making their text printable.
class Builder {
 public:
  explicit Builder(Profile& profile) : profile_(profile) {}

  /// `none` for an empty path. What `file` knows of its lines is added to the entry.
  Id file(SourceFile file);
  Id module(std::string_view path);
  Id mapping(const Mapping& mapping) { return mappings_.intern(profile_.mappings, mapping); }
  Id location(const Location& location) { return locations_.intern(profile_.locations, location); }
  Id function(Function function);
  /// `none` for no lines.
  Id frame(const Frame& frame) { return frames_.intern(profile_.frames, frame); }
  Id stack(Id parent, Id frame) { return stacks_.intern(profile_.stacks, {parent, frame}); }
  Id region(Id parent, std::string_view name);
  /// The set that node `id` of `tree` stands for, whatever the order of its keys there.
  Id labels(std::span<const Label> tree, Id id);

  /// The frame of a marker such as `[unsampled]`.
  Id marker(std::string_view name);

  [[nodiscard]] Profile& profile() { return profile_; }

 private:
  struct Identity {
    static std::uint64_t hash(const std::string& text) { return std::hash<std::string>()(text); }
    static std::uint64_t hash(const SourceFile& file) { return hash(file.path); }
    static std::uint64_t hash(const Module& module) { return hash(module.path); }
    static std::uint64_t hash(const Function& function) {
      return mix(mix(hash(function.full_name), function.module), function.file);
    }
    static std::uint64_t hash(const Region& region) { return mix(hash(region.name), region.parent); }
    static std::uint64_t hash(const Label& label) { return mix(mix(hash(label.key), hash(label.value)), label.parent); }
    static std::uint64_t hash(const Mapping& mapping) { return mix(hash(mapping.build_id), mapping.module); }
    static std::uint64_t hash(const Location& location) { return mix(mix(0, location.address), location.mapping); }
    static bool equal(const Label& a, const Label& b) {
      return a.parent == b.parent && a.key == b.key && a.value == b.value;
    }
    static bool equal(const Mapping& a, const Mapping& b) { return a == b; }
    static bool equal(const Location& a, const Location& b) { return a.mapping == b.mapping && a.address == b.address; }
    static bool equal(const SourceFile& a, const SourceFile& b) {
      return a.modified_ns == b.modified_ns && a.path == b.path;
    }
    static bool equal(const Module& a, const Module& b) { return a.path == b.path; }
    static bool equal(const Function& a, const Function& b) {
      return a.module == b.module && a.file == b.file && a.line == b.line && a.full_name == b.full_name &&
             a.name == b.name;
    }
    static bool equal(const Region& a, const Region& b) { return a.parent == b.parent && a.name == b.name; }
  };

  Profile& profile_;
  Interner<SourceFile, Identity> files_;
  Interner<Module, Identity> modules_;
  Interner<Function, Identity> functions_;
  Interner<Region, Identity> regions_;
  Interner<Label, Identity> labels_;
  Interner<Mapping, Identity> mappings_;
  Interner<Location, Identity> locations_;
  FrameInterner frames_;
  StackInterner stacks_;
};

/// Copies what `source`'s samples refer to into `target`'s tables, and makes those samples refer to the copies. Their
/// threads and heap values are left as they are, and its stacks are used up.
void adopt_tables(Builder& target, Profile& source);

}  // namespace profrt::model
