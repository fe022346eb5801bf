#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/model/builder.h"
#include "report/read/names/name_keeper.h"
#include "report/read/names/store.h"
#include "report/read/recording/recording.h"
#include "symbolize/symbolizer.h"

namespace profrt::reading {

/// Told what is about to be done, which may take a while.
using OnProgress = std::function<void(const std::string&)>;

/// Gives recorded frames their names, asking once for each address however many processes of a run share its module.
/// What it finds goes into `store`, and what the files no longer give comes from there.
class Symbolicator {
 public:
  Symbolicator(model::Builder& builder, Store& store, const symbolize::Options& options, bool keeps_addresses,
               OnProgress on_progress)
      : builder_(builder),
        store_(store),
        options_(options),
        symbolizer_(options),
        keeps_addresses_(keeps_addresses),
        on_progress_(std::move(on_progress)) {}

  /// The profile's frames for one recorded frame, outermost first.
  using Chain = std::vector<model::Id>;

  /// One for each of the recording's frames.
  [[nodiscard]] std::vector<Chain> name(const Recording& recording);

  [[nodiscard]] std::vector<model::Warning> warnings() const;

 private:
  /// Code whose names are kept together: a module, a process's generated code, or all that the program named itself.
  struct Code {
    symbolize::ModuleIdentity module;
    NameKeeper keeper;
    std::uint64_t started_unix_ns = 0;
    std::uint64_t built_unix_ns = 0;
    std::unordered_map<std::uint64_t, Chain> chains = {};
    std::unordered_map<std::string, model::Id> files = {};
    std::unordered_map<std::string, model::Id> homes = {};  ///< Of functions whose declaration is not known, by name.
  };

  Code& code_of(const Process& process, const std::string& key, const symbolize::ModuleIdentity& module);
  const Code& name_native(const Process& process, const symbolize::ModuleIdentity& module,
                          std::vector<std::uint64_t> addresses);
  const Code& name_generated(const Process& process, std::vector<std::uint64_t> addresses);
  void intern(Code& code, std::span<const std::uint64_t> addresses, const symbolize::Symbolication& naming);
  Chain intern(Code& code, const symbolize::InlineChain& frames, model::Id location = model::none);
  model::Id intern_mapping(const Code& code, const symbolize::Symbolication& naming);
  /// The functions that the chains of all `frames` start with, without lines.
  Chain common_functions(std::span<const std::uint32_t> frames, std::span<const Chain> chains);
  model::Id intern_file(Code& code, const std::string& path, symbolize::Language language);
  void look_for_edits(Code& code, const symbolize::Symbolication& naming) const;
  void keep_lines(Code& code);

  model::Builder& builder_;
  Store& store_;
  symbolize::Options options_;
  symbolize::Symbolizer symbolizer_;
  bool keeps_addresses_;
  OnProgress on_progress_;
  std::vector<std::string> stripped_modules_;
  std::map<std::pair<std::uint64_t, std::string>, Code> codes_;  ///< By run and key.
};

}  // namespace profrt::reading
