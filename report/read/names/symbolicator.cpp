#include "report/read/names/symbolicator.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "format/layout.h"
#include "report/languages/languages.h"
#include "report/read/names/declarations.h"
#include "report/text/numbers.h"
#include "report/text/printable.h"
#include "report/text/source_files.h"
#include "symbolize/lean/interpreted.h"

namespace profrt::reading {

using model::Id;
using symbolize::Language;

Symbolicator::Code& Symbolicator::code_of(const Process& process, const std::string& key,
                                          const symbolize::ModuleIdentity& module) {
  const auto known = codes_.find({names_id(process), key});
  if (known != codes_.end()) return known->second;
  Code code{module, NameKeeper(store_.of(process), key, settings_of(options_), options_.sysroot),
            process.started_unix_ns};
  return codes_.emplace(std::pair(names_id(process), key), std::move(code)).first->second;
}

Id Symbolicator::intern_file(Code& code, const std::string& path, Language language) {
  if (path.empty()) return model::none;
  const auto [known, is_new] = code.files.try_emplace(path);
  const std::uint64_t built_unix_ns = languages::language_of(language).relinks_when_lines_move ? code.built_unix_ns : 0;
  if (is_new) known->second = builder_.file(code.keeper.source(path, built_unix_ns, code.started_unix_ns));
  return known->second;
}

Symbolicator::Chain Symbolicator::intern(Code& code, const symbolize::InlineChain& frames, Id location) {
  Chain chain;
  for (const symbolize::SourceFrame& frame : frames) {
    const Id file = intern_file(code, frame.file, frame.language);
    Id home = intern_file(code, frame.home_file(), frame.language);
    // One function can have code from several files.
    if (frame.function_file.empty() && !frame.inlined)
      home = code.homes.try_emplace(frame.full_name, home).first->second;
    const model::FrameCategory category = languages::category_of(frame, code.module);
    const Id function =
        builder_.function({.name = frame.name,
                           .full_name = frame.full_name,
                           .file = home,
                           .line = frame.function_line,
                           .module = code.module.path.empty() ? model::none : builder_.module(code.module.path),
                           .category = category,
                           .nameless = frame.nameless,
                           .owner = frame.owner});
    chain.push_back(
        builder_.frame({function, file, frame.line, frame.inlined, location, frame.role, frame.candidates}));

    if (category != model::FrameCategory::user) continue;
    if (file != model::none && frame.line != 0) code.keeper.want_line(frame.file, frame.line);
    if (!frame.function_file.empty() && frame.function_line != 0)
      code.keeper.want_line(frame.function_file, frame.function_line);
    if (&languages::language_of(frame.language) != &languages::cpp) builder_.profile().language = frame.language;
  }
  return chain;
}

void Symbolicator::look_for_edits(Code& code, const symbolize::Symbolication& naming) const {
  text::SourceFiles disk;
  std::set<std::pair<std::string_view, std::uint32_t>> seen;
  for (const symbolize::InlineChain& chain : naming.chains) {
    for (const symbolize::SourceFrame& frame : chain) {
      if (frame.function_line == 0 || !seen.insert({frame.function_file, frame.function_line}).second) continue;
      if (code.keeper.knows_source(frame.function_file) ||
          languages::category_of(frame, code.module) != model::FrameCategory::user)
        continue;
      if (has_moved(frame, disk.lines(options_.sysroot.find_source(frame.function_file))))
        code.keeper.distrust(frame.function_file);
    }
  }
}

Id Symbolicator::intern_mapping(const Code& code, const symbolize::Symbolication& naming) {
  if (!keeps_addresses_ || code.module.path.empty()) return model::none;
  model::Mapping mapping{.module = builder_.module(code.module.path),
                         .start = naming.code_address,
                         .limit = naming.code_address + naming.code_size,
                         .file_offset = naming.code_file_offset,
                         .file_size = code.module.file_size,
                         .modified_ns = code.module.modified_ns,
                         .fingerprint = code.module.fingerprint,
                         .image = code.module.image};
  for (const unsigned char byte : code.module.build_id) mapping.build_id += fmt::format("{:02x}", byte);
  return builder_.mapping(mapping);
}

void Symbolicator::keep_lines(Code& code) {
  for (model::SourceFile& changed : code.keeper.keep_lines()) builder_.file(std::move(changed));
}

void Symbolicator::intern(Code& code, std::span<const std::uint64_t> addresses,
                          const symbolize::Symbolication& naming) {
  code.built_unix_ns = naming.built_unix_ns;
  look_for_edits(code, naming);
  const Id mapping = intern_mapping(code, naming);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    const Id location = keeps_addresses_ ? builder_.location({mapping, addresses[i]}) : model::none;
    code.chains[addresses[i]] = intern(code, naming.chains[i], location);
  }
  keep_lines(code);
}

const Symbolicator::Code& Symbolicator::name_native(const Process& process, const symbolize::ModuleIdentity& module,
                                                    std::vector<std::uint64_t> addresses) {
  Code& code = code_of(process, key_of(module), module);
  std::erase_if(addresses, [&](std::uint64_t address) { return code.chains.contains(address); });
  if (addresses.empty()) return code;
  on_progress_(fmt::format("naming {} in {}", text::counted(addresses.size(), "frame"), text::base_name(module.path)));
  symbolize::Symbolication naming = symbolizer_.name(module, addresses);
  // The profile has its own copy of the vDSO.
  if (module.image.empty()) naming = code.keeper.choose(addresses, std::move(naming));
  const std::string name(text::base_name(module.path));
  if (std::exchange(naming.lacks_symbols, false) && std::ranges::count(stripped_modules_, name) == 0)
    stripped_modules_.push_back(name);
  symbolizer_.add_warnings(naming);
  intern(code, addresses, naming);
  return code;
}

const Symbolicator::Code& Symbolicator::name_generated(const Process& process, std::vector<std::uint64_t> addresses) {
  Code& code = code_of(process, fmt::format("generated {} {}", process.key.pid, process.started_unix_ns), {});
  std::erase_if(addresses, [&](std::uint64_t address) { return code.chains.contains(address); });
  if (addresses.empty()) return code;
  const symbolize::Symbolication naming = code.keeper.choose(
      addresses, symbolize::name_generated(process.key.pid, process.started_unix_ns, addresses, options_.sysroot));
  symbolizer_.add_warnings_of_generated_code(naming);
  intern(code, addresses, naming);
  return code;
}

Symbolicator::Chain Symbolicator::common_functions(std::span<const std::uint32_t> frames,
                                                   std::span<const Chain> chains) {
  if (frames.empty()) return {};
  const auto function_of = [&](Id frame) { return builder_.profile().frames[frame].function; };
  Chain common = chains[frames.front()];
  for (const std::uint32_t frame : frames)
    common.erase(std::ranges::mismatch(common, chains[frame], {}, function_of, function_of).in1, common.end());
  for (Id& frame : common)
    frame = builder_.frame({.function = function_of(frame), .inlined = builder_.profile().frames[frame].inlined});
  return common;
}

std::vector<Symbolicator::Chain> Symbolicator::name(const Recording& recording) {
  std::vector<std::vector<std::uint64_t>> native(recording.modules.size());
  std::vector<std::uint64_t> generated_addresses;
  for (const Frame& frame : recording.frames) {
    if (frame.kind == FrameKind::native) native[frame.module].push_back(frame.address);
    if (frame.kind == FrameKind::generated) generated_addresses.push_back(frame.address);
  }

  const Process& process = recording.process;
  std::vector<const Code*> modules;
  modules.reserve(native.size());
  // More would mostly wait for the largest, and each holds its module's debug info.
  constexpr std::size_t at_once = 4;
  for (std::size_t i = 0, next = 0; i < native.size(); ++i) {
    for (; next < std::min(i + at_once, native.size()); ++next) {
      const symbolize::ModuleIdentity& module = recording.modules[next];
      const Code& code = code_of(process, key_of(module), module);
      std::erase_if(native[next], [&](std::uint64_t address) { return code.chains.contains(address); });
      symbolizer_.announce(module, native[next]);
    }
    modules.push_back(&name_native(process, recording.modules[i], std::move(native[i])));
  }
  const Code* generated =
      generated_addresses.empty() ? nullptr : &name_generated(process, std::move(generated_addresses));
  const auto code_named = [&](std::string_view name) -> Code& {
    symbolize::ModuleIdentity module;
    module.path = name;
    return code_of(process, module.path, module);
  };
  Code& interpreted = code_named(model::lean_interpreter_module);
  Code& checked = code_named(model::lean_file_module);
  Code& steps = code_named(model::lean_step_module);
  Code& named = code_of(process, "named", {});

  std::optional<symbolize::InterpretedLean> lean;
  std::vector<Chain> chains;
  for (const Frame& frame : recording.frames) {
    if (frame.kind == FrameKind::native) {
      chains.push_back(modules[frame.module]->chains.at(frame.address));
    } else if (frame.kind == FrameKind::generated) {
      chains.push_back(generated->chains.at(frame.address));
    } else if (frame.kind == FrameKind::named && frame.file == format::lean_interpreter_file) {
      // A recording does not say in which folder it began. Its own folder is most often in that one.
      if (!lean)
        lean.emplace(process.command, symbolize::Paths{absolute(process.file).parent_path().parent_path(), "."},
                     options_.sysroot);
      chains.push_back(intern(interpreted, {lean->frame_of(frame.name)}));
    } else if (frame.kind == FrameKind::named) {
      chains.push_back(intern(named, {{.name = frame.name,
                                       .full_name = frame.name,
                                       .file = frame.file,
                                       .line = frame.line,
                                       .function_file = frame.file,
                                       .function_line = frame.line}}));
    } else if (frame.kind == FrameKind::declaration || frame.kind == FrameKind::checking_step) {
      chains.push_back(
          intern(frame.kind == FrameKind::declaration ? checked : steps, {{.name = frame.name,
                                                                           .full_name = frame.name,
                                                                           .file = frame.file,
                                                                           .line = frame.line,
                                                                           .function_file = frame.file,
                                                                           .function_line = frame.function_line,
                                                                           .language = Language::lean,
                                                                           .candidates = {frame.line, frame.line}}}));
    } else {
      chains.push_back(common_functions(frame.next_frames, chains));
      chains.back().push_back(builder_.marker(frame.name));
    }
  }
  for (Code* const code : {&named, &checked, &interpreted}) keep_lines(*code);
  return chains;
}

std::vector<model::Warning> Symbolicator::warnings() const {
  using Kind = model::Warning::Kind;
  std::vector<model::Warning> all;
  for (const std::string& words : symbolizer_.warnings()) all.push_back({Kind::quoted, {words}});
  if (!stripped_modules_.empty()) all.push_back({Kind::stripped_modules, stripped_modules_});
  return all;
}

}  // namespace profrt::reading
