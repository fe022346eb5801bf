#include "report/write/terminal/instructions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "report/analysis/subtrees.h"
#include "report/text/printable.h"
#include "symbolize/disassembly.h"

namespace profrt::writing {
namespace {

using model::Id;
using model::none;
using model::Profile;

/// So many without a sample are shown on each side of one that has some.
constexpr std::ptrdiff_t context = 8;

struct Weights {
  std::uint64_t self = 0;
  std::uint64_t total = 0;
};

/// By mapping and address.
std::map<Id, std::map<std::uint64_t, Weights>> weigh(const Profile& profile, const std::vector<bool>& chosen) {
  std::vector<Id> keys(profile.stacks.size(), none);
  // For each stack, the location of a chosen frame if its last frames are all at that one.
  std::vector<Id> running(keys.size(), none);
  for (Id id = 0; id < keys.size(); ++id) {
    const model::Frame& frame = profile.frames[profile.stacks[id].frame];
    const Id parent = profile.stacks[id].parent;
    if (frame.location == none || profile.locations[frame.location].mapping == none) continue;
    if (chosen[frame.function]) keys[id] = running[id] = frame.location;
    if (parent != none && frame.inlined && running[parent] == frame.location) running[id] = frame.location;
  }
  std::map<Id, std::map<std::uint64_t, Weights>> all;
  const auto at = [&](Id location) -> Weights& {
    return all[profile.locations[location].mapping][profile.locations[location].address];
  };
  const std::vector<std::uint64_t> totals = analysis::totals_by_key(profile, profile.samples, profile.locations.size(),
                                                                    [&](Id stack) { return keys[stack]; });
  for (Id location = 0; location < totals.size(); ++location) {
    if (totals[location] != 0) at(location).total = totals[location];
  }
  for (const model::Sample& sample : profile.samples) {
    if (const Id location = running[analysis::self_stack(profile, sample)]; location != none)
      at(location).self += sample.weight;
  }
  return all;
}

symbolize::ModuleIdentity identity_of(const Profile& profile, const model::Mapping& mapping) {
  symbolize::ModuleIdentity module;
  module.path = profile.modules[mapping.module].path;
  for (std::size_t i = 0; i + 1 < mapping.build_id.size(); i += 2) {
    unsigned byte = 0;
    std::from_chars(&mapping.build_id[i], &mapping.build_id[i + 2], byte, 16);
    module.build_id += static_cast<char>(byte);
  }
  module.file_size = mapping.file_size;
  module.modified_ns = mapping.modified_ns;
  module.fingerprint = mapping.fingerprint;
  module.image = mapping.image;
  return module;
}

class Listing {
 public:
  Listing(const Profile& profile, const std::vector<bool>& chosen, model::SourceText& text,
          const symbolize::Sysroot& sysroot)
      : figures_(profile), text_(text), sysroot_(sysroot) {
    for (const model::Frame& frame : profile.frames) {
      if (chosen[frame.function] && frame.file != none) files_[profile.files[frame.file].path] = frame.file;
    }
  }

  void write(std::span<const symbolize::Instruction> code, std::span<const symbolize::InlineChain> chains,
             const std::map<std::uint64_t, Weights>& sampled, Page& page) {
    std::vector<Weights> weights(code.size());
    std::vector<bool> is_shown(code.size());
    for (std::ptrdiff_t i = 0; i < std::ssize(code); ++i) {
      // A caller's address is the last byte of its call.
      for (auto at = sampled.lower_bound(code[i].address); at != sampled.lower_bound(code[i].end); ++at)
        weights[i] = {weights[i].self + at->second.self, weights[i].total + at->second.total};
      if (weights[i].total != 0) {
        std::fill(is_shown.begin() + std::max(i - context, std::ptrdiff_t{0}),
                  is_shown.begin() + std::min(i + context + 1, std::ssize(code)), true);
      }
    }
    std::vector<Row> rows;
    std::string last_place;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (!is_shown[i] && page.layout().top != 0) {
        if (i == 0 || is_shown[i - 1]) rows.push_back({{"", "", "", ""}, "…", "", Style::faint});
        continue;
      }
      if (std::string place = place_of(chains[i]); place != last_place && !place.empty())
        rows.push_back({{"", "", "", ""}, last_place = std::move(place), "", Style::faint});
      const auto [self, total] = weights[i];
      rows.push_back({{self != 0 ? figures_.weight(self) : "", total != 0 ? figures_.weight(total) : "",
                       total != 0 ? figures_.share(total) : "", fmt::format("{:x}", code[i].address)},
                      "  " + text::printable(code[i].text)});
    }
    page.table({{"Self", "Total", "%", "Address"}, "Instruction, in " + text::printable(chains.front().front().name)},
               rows);
  }

 private:
  /// The innermost line in a chosen function's file.
  std::string place_of(const symbolize::InlineChain& chain) {
    const auto frame = std::find_if(chain.rbegin(), chain.rend(), [&](const symbolize::SourceFrame& each) {
      return each.line != 0 && files_.contains(sysroot_.find_source(each.file));
    });
    if (frame == chain.rend()) return "";
    const symbolize::LineRange lines =
        frame->candidates.empty() ? symbolize::LineRange{frame->line, frame->line} : frame->candidates;
    std::string_view source =
        lines.is_one_line() ? text_.line(files_[sysroot_.find_source(frame->file)], lines.first).value_or("") : "";
    source.remove_prefix(std::min(source.find_first_not_of(' '), source.size()));
    return fmt::format("{}:{}{}{}", text::printable(text::base_name(frame->file)), lines_text(lines),
                       source.empty() ? "" : "  ", source);
  }

  Figures figures_;
  model::SourceText& text_;
  const symbolize::Sysroot& sysroot_;
  std::map<std::string, Id> files_;
};

}  // namespace

void write_instructions(const Profile& profile, const std::vector<bool>& chosen, const symbolize::Options& symbols,
                        model::SourceText& text, Page& page) {
  const auto by_mapping = weigh(profile, chosen);
  if (by_mapping.empty())
    page.note("It has no instructions to show: it is interpreted or generated, or the profile has no addresses.");
  symbolize::Symbolizer symbolizer(symbols);
  Listing listing(profile, chosen, text, symbols.sysroot);
  bool has_any = false;
  for (const auto& [mapping, sampled] : by_mapping) {
    const symbolize::ModuleIdentity module = identity_of(profile, profile.mappings[mapping]);
    std::vector<std::uint64_t> addresses;
    for (const auto& [address, weights] : sampled) addresses.push_back(address);
    const symbolize::Disassembly disassembly = symbolize::disassemble(module, symbols, addresses);
    if (!disassembly.problem.empty()) page.note(text::printable(disassembly.problem));
    for (const std::vector<symbolize::Instruction>& code : disassembly.functions) {
      addresses.clear();
      for (const symbolize::Instruction& instruction : code) addresses.push_back(instruction.address);
      listing.write(code, symbolizer.name(module, addresses).chains, sampled, page);
      has_any = true;
    }
  }
  if (has_any) page.note("A sample most often lands on the instruction after the one that was slow.");
}

}  // namespace profrt::writing
