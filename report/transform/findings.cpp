#include "report/transform/findings.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "report/analysis/totals.h"
#include "report/languages/languages.h"
#include "report/model/source_text.h"
#include "report/text/call_names.h"
#include "report/text/numbers.h"
#include "report/transform/tails.h"

namespace profrt::transform {
namespace {

using analysis::Definition;
using analysis::definition_of;
using languages::Blame;
using languages::Mistake;
using model::Id;
using model::none;
using model::Profile;

/// Fewer samples prove nothing.
constexpr std::uint64_t least_samples = 10;
/// With fewer, an excuse could be missed by chance.
constexpr std::uint64_t least_samples_if_excusable = 40;
constexpr int least_percent_of_a_function = 5;
/// Freeing counts for a mistake up to this many times its evidence: the rest may be anything's.
constexpr std::uint64_t most_freeing = 2;

/// What a tail shows.
struct Verdict {
  Id mistake = none;
  bool confirms = false;
  bool frees = false;
  Id excused = none;  ///< The mistake whose excuse it is.
  Id cost_of = none;  ///< The mistake whose cost it is, if it lies in a callee.
};

class Judge {
 public:
  Judge(const languages::Language& language, const Tails& tails)
      : mistakes_(language.mistakes()), freeing_(language.freeing), tails_(tails), verdicts_(tails.size()) {}

  const Verdict& operator()(Id tail) {
    if (verdicts_[tail]) return *verdicts_[tail];
    const std::string text = tails_.text(tail);
    const Id mistake =
        first_mistake([&](const Mistake& each) { return matches(each.pattern, text) && !matches(each.unless, text); });
    if (mistake != none)
      return verdicts_[tail].emplace(Verdict{mistake, matches(mistakes_[mistake].confirmation, text)});
    const Id excused = first_mistake([&](const Mistake& each) { return matches(each.excuse, text); });
    const Id cost_of = first_mistake([&](const Mistake& each) { return matches(each.cost_in_callee, text); });
    return verdicts_[tail].emplace(Verdict{.frees = matches(freeing_, text), .excused = excused, .cost_of = cost_of});
  }

  /// The place in its tail of the frame that completes the match.
  std::size_t telling_frame(Id tail) {
    const std::string text = tails_.text(tail);
    re2::StringPiece match;
    compiled(mistakes_[(*this)(tail).mistake].pattern).Match(text, 0, text.size(), RE2::UNANCHORED, &match, 1);
    return std::count_if(text.data(), match.data() + match.size(), [](char c) { return c == '\n' || c == '\t'; }) - 1;
  }

 private:
  template <typename Predicate>
  Id first_mistake(Predicate fits) const {
    const auto found = std::ranges::find_if(mistakes_, fits);
    return found != mistakes_.end() ? static_cast<Id>(found - mistakes_.begin()) : none;
  }

  const RE2& compiled(std::string_view pattern) {
    return compiled_.try_emplace(pattern.data(), "(?s)" + std::string(pattern)).first->second;
  }

  bool matches(std::string_view pattern, const std::string& text) {
    return !pattern.empty() && RE2::PartialMatch(text, compiled(pattern));
  }

  std::span<const Mistake> mistakes_;
  std::string_view freeing_;
  const Tails& tails_;
  std::vector<std::optional<Verdict>> verdicts_;
  std::map<const char*, RE2> compiled_;
};

template <typename Key, typename Weight>
Key heaviest(const std::map<Key, Weight>& weights) {
  return std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first;
}

/// The samples that show one mistake.
struct Evidence {
  std::uint64_t weight = 0;
  std::uint64_t samples = 0;
  std::uint64_t confirming_weight = 0;
  bool has_waits = false;
  std::map<Definition, std::uint64_t> by_definition;
  std::map<std::pair<Id, symbolize::LineRange>, std::uint64_t> by_line;
  std::map<Id, std::uint64_t> by_tail;
};

class Finder {
 public:
  explicit Finder(const Profile& profile)
      : profile_(profile),
        language_(languages::language_of(profile.language)),
        mistakes_(language_.mistakes()),
        calls_(profile),
        tails_(profile),
        judge_(language_, tails_),
        is_checked_(functions_with(profile, languages::Trait::declaration)),
        by_mistake_(mistakes_.size()),
        excusing_(mistakes_.size()) {
    for (const model::Sample& sample : profile.samples) add(sample);
  }

  /// The number from 1 of the one among `findings` whose evidence the sample is; 0 if there is none.
  std::uint8_t finding_of(const model::Sample& sample, std::span<const model::Finding> findings) {
    const auto [site, tail, verdict] = examine(sample);
    const auto named = verdict.mistake != none ? named_.find(key_of(verdict, site)) : named_.end();
    if (named == named_.end() || is_idle(sample, verdict)) return 0;
    const auto found = std::ranges::find_if(findings, [&](const model::Finding& each) {
      return each.kind == named->second.first && each.function == named->second.second;
    });
    return found - findings.begin() < std::min<std::ptrdiff_t>(std::ssize(findings), UINT8_MAX)
               ? found - findings.begin() + 1
               : 0;
  }

  std::vector<model::Finding> findings() {
    std::vector<model::Finding> all;
    for (const auto& [key, evidence] : evidence_)
      by_mistake_[key.first] += evidence.weight + freeing_for(key, evidence);
    for (const auto& [key, evidence] : evidence_) {
      if (is_convincing(key, evidence) && !mistakes_[key.first].is_compilers) all.push_back(finding(key, evidence));
    }
    for (const auto& [key, evidence] : evidence_) {
      if (is_convincing(key, evidence) && mistakes_[key.first].is_compilers) add_or_mention(key, evidence, all);
    }
    std::ranges::sort(all, [](const model::Finding& a, const model::Finding& b) {
      return std::tie(b.weight, a.kind, a.function) < std::tie(a.weight, b.kind, b.function);
    });
    return all;
  }

 private:
  /// A mistake, and the definition that it blames if each has its own finding.
  using Key = std::pair<Id, Definition>;

  /// The user's last frame, what follows it, and what that shows.
  std::tuple<Id, Id, Verdict> examine(const model::Sample& sample) {
    Id site = calls_[sample.stack].site;
    // What `lean` does to check a declaration is not that declaration's code.
    if (site != none && is_checked_[profile_.function_id(site)]) site = none;
    const Id tail = site != none ? tails_.of(sample.stack) : none;
    return {site, tail, tail != none ? judge_(tail) : Verdict()};
  }

  /// Time off the processor is no work of the code's, unless it is spent waiting for a lock.
  static bool is_idle(const model::Sample& sample, const Verdict& verdict) {
    return sample.waiting && (sample.wait != model::WaitKind::lock || verdict.mistake == none);
  }

  [[nodiscard]] Key key_of(const Verdict& verdict, Id site) const {
    const bool is_apart = mistakes_[verdict.mistake].blame == Blame::caller;
    return {verdict.mistake, is_apart ? definition_of(profile_.function_of(site)) : Definition()};
  }

  void add(const model::Sample& sample) {
    const auto [site, tail, verdict] = examine(sample);
    if (is_idle(sample, verdict)) return;
    total_ += sample.weight;
    if (site == none) return;
    under_user_ += sample.weight;
    const Definition definition = definition_of(profile_.function_of(site));
    if (verdict.frees) freeing_[definition] += sample.weight;
    if (verdict.excused != none) excusing_[verdict.excused] += sample.weight;
    if (verdict.mistake == none) return;

    Evidence& evidence = evidence_[key_of(verdict, site)];
    const model::Frame& frame = profile_.frames[profile_.stacks[site].frame];
    evidence.weight += sample.weight;
    evidence.samples += sample.count;
    const Mistake& mistake = mistakes_[verdict.mistake];
    const bool confirms = verdict.confirms || (mistake.needs_small_transfers && sample.small_transfer);
    evidence.confirming_weight += confirms ? sample.weight : 0;
    evidence.has_waits |= sample.waiting;
    evidence.by_definition[definition] += sample.weight;
    evidence.by_line[{frame.file, language_.has_lines_in_functions ? symbolize::LineRange{frame.line, frame.line}
                                                                   : frame.candidates}] += sample.weight;
    if (confirms || !mistake.needs_confirmation()) evidence.by_tail[tail] += sample.weight;
  }

  [[nodiscard]] std::uint64_t freeing_for(const Key& key, const Evidence& evidence) const {
    const auto freeing = freeing_.find(key.second);
    if (!mistakes_[key.first].leaves_garbage || freeing == freeing_.end()) return 0;
    // The mistakes of one function share it.
    std::uint64_t claims = 0;
    for (Id id = 0; id < mistakes_.size(); ++id) {
      const auto other = evidence_.find({id, key.second});
      if (other != evidence_.end() && mistakes_[id].leaves_garbage) claims += other->second.weight;
    }
    const double share = static_cast<double>(evidence.weight) / static_cast<double>(std::max<std::uint64_t>(claims, 1));
    return std::min(static_cast<std::uint64_t>(share * static_cast<double>(freeing->second)),
                    most_freeing * evidence.weight);
  }

  [[nodiscard]] bool is_convincing(const Key& key, const Evidence& evidence) const {
    const Mistake& mistake = mistakes_[key.first];
    const bool is_confirmed = evidence.confirming_weight >= evidence.weight / 4;
    const std::uint64_t least = mistake.excuse.empty() ? least_samples : least_samples_if_excusable;
    return (evidence.samples >= least || evidence.has_waits) && (!mistake.needs_confirmation() || is_confirmed) &&
           excusing_[key.first] <= by_mistake_[key.first] / 8 &&
           by_mistake_[key.first] >= total_ / 100 * mistake.least_percent &&
           evidence.weight + freeing_for(key, evidence) >= total_ / 100 * least_percent_of_a_function;
  }

  /// The user's definition that Blame::callee names, if the mistake's tails call any. The frame that is called is often
  /// only a brief wrapper, so the frames of its definition that follow it count too.
  std::optional<Definition> callee_to_blame(Id mistake) {
    const auto definition_at = [&](Id stack) { return definition_of(profile_.function_of(stack)); };
    std::vector<bool> is_called(profile_.stacks.size());
    for (Id id = 0; id < is_called.size(); ++id) {
      const Id parent = profile_.stacks[id].parent;
      if (parent == none || tails_.of(id) != none) continue;
      const Id above = tails_.of(parent);
      is_called[id] = above != none ? judge_(above).mistake == mistake
                                    : is_called[parent] && definition_at(id) == definition_at(parent);
    }
    std::map<Definition, std::pair<std::uint64_t, std::uint64_t>> weights;  // The mistake's cost, and all.
    for (const model::Sample& sample : profile_.samples) {
      const auto [site, tail, verdict] = examine(sample);
      if (site == none || !is_called[site] || is_idle(sample, verdict)) continue;
      auto& [cost, all] = weights[definition_at(site)];
      cost += verdict.cost_of == mistake ? sample.weight : 0;
      all += sample.weight;
    }
    return weights.empty() ? std::nullopt : std::optional(heaviest(weights));
  }

  /// The first call of a tail, the one that tells, and the last.
  std::string outline(Id tail) {
    const std::vector<Id> frames = tails_.frames(tail);
    std::string words;
    std::size_t previous = 0;
    for (const std::size_t place :
         std::set{std::size_t{0}, std::min(judge_.telling_frame(tail), frames.size() - 1), frames.size() - 1}) {
      if (place != 0) words += place == previous + 1 ? " → " : " → … → ";
      words += text::call_name(profile_.functions[profile_.frames[frames[place]].function].name);
      previous = place;
    }
    return words;
  }

  model::Finding finding(const Key& key, const Evidence& evidence) {
    const Mistake& mistake = mistakes_[key.first];
    const auto callee = mistake.blame == Blame::callee ? callee_to_blame(key.first) : std::nullopt;
    const auto [name, home] = callee.value_or(heaviest(evidence.by_definition));
    const auto [file, lines] = heaviest(evidence.by_line);
    const bool has_line =
        mistake.blame == Blame::caller && !mistake.is_made_elsewhere && file != none && !lines.empty();
    const Id shown_file = has_line ? file : home;
    const std::uint64_t freeing = freeing_for(key, evidence);

    std::string words = fmt::format("{} ({}) in stacks such as {}.", text::duration(evidence.weight),
                                    text::counted(evidence.samples, "sample"), outline(heaviest(evidence.by_tail)));
    if (freeing != 0) words += fmt::format(" It spends {} more on freeing.", text::duration(freeing));
    named_[key] = {mistake.kind, name};
    return {.kind = std::string(mistake.kind),
            .function = std::string(name),
            .file = shown_file != none ? profile_.files[shown_file].path : "",
            .line = has_line && lines.is_one_line() ? lines.first : 0,
            .weight = mistake.blame == Blame::program ? under_user_ : evidence.weight + freeing,
            .candidates = has_line && !lines.is_one_line() ? lines : symbolize::LineRange(),
            .cause = fmt::format("{} {}.", name, mistake.cause),
            .evidence = std::move(words),
            .remedy = std::string(mistake.remedy)};
  }

  void add_or_mention(const Key& key, const Evidence& evidence, std::vector<model::Finding>& all) {
    model::Finding own = finding(key, evidence);
    const auto other = std::ranges::find_if(
        all, [&](const model::Finding& each) { return each.function == own.function && each.line == own.line; });
    if (other == all.end()) return all.push_back(std::move(own));
    other->cause +=
        fmt::format(" It also {}: {} of the time.", mistakes_[key.first].cause, text::percent(own.weight, total_));
    other->remedy += ' ' + own.remedy;
  }

  const Profile& profile_;
  const languages::Language& language_;
  std::span<const Mistake> mistakes_;
  analysis::UserCalls calls_;
  Tails tails_;
  Judge judge_;
  std::vector<bool> is_checked_;
  std::uint64_t total_ = 0;
  std::uint64_t under_user_ = 0;
  std::vector<std::uint64_t> by_mistake_;
  std::vector<std::uint64_t> excusing_;
  std::map<Definition, std::uint64_t> freeing_;
  std::map<Key, Evidence> evidence_;
  std::map<Key, std::pair<std::string_view, std::string_view>> named_;  ///< The kind and function of each finding.
};

}  // namespace

void disown_derived_code(Profile& profile) {
  const RE2 class_head(R"([^(]*\b(struct|class|union)\s[^(]*)");
  model::SourceText text(profile);
  for (model::Function& function : profile.functions) {
    if (function.category != model::FrameCategory::user || function.file == none) continue;
    const auto declaration = [&] { return text.line(function.file, function.line).value_or(""); };
    // The one is declared by the trait's name in the attribute, and the other by the head of its class.
    const bool is_derived = has_trait(profile, function, languages::Trait::may_be_derived) && !declaration().empty() &&
                            declaration().find("fn ") == std::string_view::npos;
    if (is_derived ||
        (has_trait(profile, function, languages::Trait::may_be_implicit) && RE2::FullMatch(declaration(), class_head)))
      function.category = model::FrameCategory::library;
  }
}

void find_mistakes(Profile& profile, bool marks_evidence) {
  if (is_heap(profile.metric())) return;
  Finder finder(profile);
  profile.findings = finder.findings();
  for (model::Sample& sample : profile.samples) {
    if (marks_evidence && !profile.findings.empty()) sample.finding = finder.finding_of(sample, profile.findings);
    // It has served, and would keep apart samples that are alike to a reader.
    sample.small_transfer = false;
  }
}

}  // namespace profrt::transform
