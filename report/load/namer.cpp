#include "report/load/namer.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/load/origin.h"
#include "report/text/numbers.h"
#include "report/text/printable.h"
#include "runtime/format/layout.h"
#include "symbolize/demangle.h"

namespace profrt::load {

using model::Id;
using recording::FrameKind;

Namer::Chain Namer::intern(const symbolize::InlineChain& frames, const symbolize::ModuleIdentity& module) {
  Chain chain;
  for (const symbolize::SourceFrame& frame : frames) {
    const Id function = builder_.function({.name = frame.name,
                                           .full_name = frame.full_name,
                                           .file = builder_.file(frame.home_file()),
                                           .line = frame.function_line,
                                           .module = module.path.empty() ? model::none : builder_.module(module.path),
                                           .origin = origin_of(frame, module),
                                           .nameless = frame.nameless});
    chain.push_back(builder_.frame({function, builder_.file(frame.file), frame.line, frame.inlined}));
  }
  return chain;
}

const Namer::KnownModule& Namer::resolve(const symbolize::ModuleIdentity& module,
                                         std::vector<std::uint64_t> addresses) {
  const auto [first, last] = modules_.equal_range(module.path);
  auto entry = std::find_if(first, last, [&](const auto& other) { return other.second.identity == module; });
  if (entry == last) entry = modules_.emplace(module.path, KnownModule{module, {}});
  KnownModule& known = entry->second;

  std::erase_if(addresses, [&](std::uint64_t address) { return known.chains.contains(address); });
  if (addresses.empty()) return known;
  on_progress_(fmt::format("naming {} in {}", text::counted(addresses.size(), "frame"), text::base_name(module.path)));
  const std::vector<symbolize::InlineChain> chains = symbolizer_.resolve(module, addresses);
  for (std::size_t i = 0; i < addresses.size(); ++i) known.chains[addresses[i]] = intern(chains[i], module);
  return known;
}

std::vector<Namer::Chain> Namer::name(const recording::Recording& recording) {
  std::vector<std::vector<std::uint64_t>> native(recording.modules.size());
  std::vector<std::uint64_t> generated;
  for (const recording::Frame& frame : recording.frames) {
    if (frame.kind == FrameKind::native) native[frame.module].push_back(frame.address);
    if (frame.kind == FrameKind::generated) generated.push_back(frame.address);
  }

  std::vector<const KnownModule*> modules;
  modules.reserve(native.size());
  for (std::size_t i = 0; i < native.size(); ++i)
    modules.push_back(&resolve(recording.modules[i], std::move(native[i])));
  std::vector<symbolize::InlineChain> generated_chains;
  if (!generated.empty()) {
    generated_chains =
        symbolizer_.resolve_generated(recording.process.key.pid, recording.process.started_unix_ns, generated);
  }

  std::vector<Chain> chains;
  auto next_generated = generated_chains.begin();
  for (const recording::Frame& frame : recording.frames) {
    if (frame.kind == FrameKind::native) {
      chains.push_back(modules[frame.module]->chains.at(frame.address));
    } else if (frame.kind == FrameKind::generated) {
      chains.push_back(intern(*next_generated++, {}));
    } else if (frame.kind == FrameKind::named && frame.file == format::lean_interpreter_file) {
      const auto [name, full_name, language] = symbolize::demangle(frame.name, symbolize::Origin::lean_code);
      symbolize::ModuleIdentity interpreter;
      interpreter.path = model::lean_interpreter_module;
      chains.push_back(intern({{.name = name, .full_name = full_name, .file = {}, .language = language}}, interpreter));
    } else if (frame.kind == FrameKind::named) {
      chains.push_back(intern({{.name = frame.name,
                                .full_name = frame.name,
                                .file = frame.file,
                                .line = frame.line,
                                .function_line = frame.line}},
                              {}));
    } else {
      chains.push_back({builder_.marker(frame.name)});
    }
  }
  return chains;
}

}  // namespace profrt::load
