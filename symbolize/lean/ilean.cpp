#include "symbolize/lean/ilean.h"

#include <array>
#include <nlohmann/json.hpp>

namespace profrt::symbolize {
namespace {

using Json = nlohmann::json;

/// A reference's key is JSON itself: `{"c": {"m": MODULE, "n": NAME}}` for a constant. Empty for anything else.
std::string constant_of(const std::string& key) {
  constexpr std::size_t longest = 1 << 16;
  const Json identifier = key.size() > longest ? Json() : Json::parse(key, nullptr, false);
  const Json::json_pointer name("/c/n");
  return identifier.contains(name) && identifier[name].is_string() ? identifier[name].get<std::string>() : "";
}

/// A range is four numbers, the first of them a line. The file is an object with one or both of
///
///     "decls": {NAME: [range, range of the name], ...}
///     "references": {KEY: {"definition": PLACE or null, "usages": [PLACE, ...]}, ...}
///
/// Where there are no `decls`, a place inside a declaration is `[range, NAME, range, range of the name]`, which also
/// gives the lines of declarations with no name in the source, such as instances. Reading stops after `decls`, because
/// the references are nearly all of the file.
class DeclarationReader final : public Json::json_sax_t {
 public:
  explicit DeclarationReader(Ilean& result) : result_(result) {}

  bool key(string_t& text) override {
    keys_.at(depth_) = text;
    return true;
  }

  bool number_unsigned(number_unsigned_t value) override {
    constexpr int name_in_declaration = 4;
    constexpr int name_of_parent = 9;
    const int position = position_++;
    if (value >= UINT32_MAX) return true;
    const auto line = static_cast<std::uint32_t>(value + 1);
    if (in("decls")) {
      if (depth_ == 3 && position == name_in_declaration) result_.lines[keys_[2]] = line;
    } else if (in("references") && depth_ >= 4) {
      if (position == name_of_parent && !parent_.empty()) result_.lines.try_emplace(parent_, line);
      if (position == 0 && keys_[3] == "definition") {
        if (const std::string name = constant_of(keys_[2]); !name.empty()) result_.lines[name] = line;
      }
    }
    return true;
  }

  bool string(string_t& text) override {
    ++position_;
    parent_ = text;
    return true;
  }

  bool start_array(std::size_t) override {
    position_ = 0;
    parent_.clear();
    return ++depth_ < keys_.size();
  }

  bool end_object() override {
    if (--depth_ != 1) return true;
    result_.is_whole = result_.is_whole || in("decls") || in("references");
    return !in("decls");
  }

  bool start_object(std::size_t) override { return ++depth_ < keys_.size(); }
  bool end_array() override { return --depth_ > 0; }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return false; }
  bool number_float(number_float_t, const string_t&) override { return false; }
  bool binary(binary_t&) override { return true; }
  bool parse_error(std::size_t, const std::string&, const Json::exception&) override { return false; }

 private:
  [[nodiscard]] bool in(std::string_view table) const { return keys_[1] == table; }

  Ilean& result_;
  std::array<std::string, 32> keys_;  ///< The last one at each depth.
  std::string parent_;
  std::size_t depth_ = 0;
  int position_ = 0;
};

}  // namespace

Ilean parse_ilean(std::string_view json) {
  Ilean result;
  DeclarationReader reader(result);
  Json::sax_parse(json, &reader);
  return result;
}

}  // namespace profrt::symbolize
