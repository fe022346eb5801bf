#include "symbolize/lean/ilean.h"

#include <nlohmann/json.hpp>

namespace profrt::symbolize {
namespace {

/// Reads `{"decls": {NAME: [four numbers for the whole declaration, four for its name], ...}, ...}`, and stops there:
/// the references that follow are nearly all of the file.
class DeclarationReader final : public nlohmann::json::json_sax_t {
 public:
  explicit DeclarationReader(DeclarationLines& lines) : lines_(lines) {}

  bool key(string_t& text) override {
    if (depth_ == 1 && in_declarations_) return false;
    if (depth_ == 1) in_declarations_ = text == "decls";
    name_ = text;
    position_ = 0;
    return true;
  }

  bool number_unsigned(number_unsigned_t value) override {
    constexpr int line_of_name = 4;
    if (in_declarations_ && depth_ == 3 && position_++ == line_of_name && value < UINT32_MAX) lines_[name_] = value + 1;
    return true;
  }

  bool start_object(std::size_t) override { return ++depth_ < deepest; }
  bool start_array(std::size_t) override { return ++depth_ < deepest; }
  bool end_object() override { return --depth_ > 0; }
  bool end_array() override { return --depth_ > 0; }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return !in_declarations_; }
  bool number_float(number_float_t, const string_t&) override { return !in_declarations_; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception&) override { return false; }

 private:
  static constexpr int deepest = 32;

  DeclarationLines& lines_;
  std::string name_;
  int depth_ = 0;
  int position_ = 0;
  bool in_declarations_ = false;
};

}  // namespace

DeclarationLines parse_ilean(std::string_view json) {
  DeclarationLines lines;
  DeclarationReader reader(lines);
  nlohmann::json::sax_parse(json, &reader);
  return lines;
}

}  // namespace profrt::symbolize
