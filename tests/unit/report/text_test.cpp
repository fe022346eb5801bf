#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "report/text/call_names.h"
#include "report/text/numbers.h"
#include "report/text/printable.h"
#include "report/text/source_files.h"

namespace profrt::text {
namespace {

TEST_CASE("a library's function is named as its caller would write it") {
  CHECK(text::call_name("std::collections::hash::map::HashMap<K,V,S,A>::entry") == "HashMap::entry");
  CHECK(text::call_name("<alloc::vec::Vec<T,A> as core::clone::Clone>::clone") == "Vec::clone");
  CHECK(text::call_name("alloc::slice::<impl [T]>::to_vec_in") == "slice::to_vec_in");
  CHECK(text::call_name("core::fmt::num::imp::<impl core::fmt::Display for u64>::fmt") == "u64::fmt");
  CHECK(text::call_name("core::ptr::drop_in_place::<fn() -> a::B>") == "ptr::drop_in_place");
  CHECK(text::call_name("std::basic_ostream<char>::operator<<") == "basic_ostream::operator<<");
  for (const char* name : {"List.appendTR", "malloc", "<", ">", "", "<>"}) CHECK(text::call_name(name) == name);
}

TEST_CASE("control characters and invalid bytes are spelled out") {
  CHECK(printable("a\n\x1b[0m\xff") == "a\\x0a\\x1b[0m\\xff");
  CHECK(printable("\xc2\x9b\xc0\x80\xed\xa0\x80") == "\\xc2\\x9b\\xc0\\x80\\xed\\xa0\\x80");
  CHECK(printable("λ→日本🦀") == "λ→日本🦀");
}

TEST_CASE("any bytes become valid UTF-8 that stays as it is and can be fitted") {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() % 2 == 0 ? random() : 0x80 | (random() % 64));
    const std::string text = printable(bytes);
    REQUIRE(printable(text) == text);
    const std::size_t columns = random() % 20;
    REQUIRE(width(fit(text, columns)) <= columns);
    REQUIRE_NOTHROW(static_cast<void>(nlohmann::json(text + fit(text, columns)).dump()));
  }
}

TEST_CASE("a fitted name keeps both ends") {
  CHECK(fit("abcdefghij", 5) == "ab…ij");
  CHECK(fit("日本語の名前", 7) == "日…前");
}

TEST_CASE("widths are Unicode's in every script") {
  CHECK(width("x\u20d7") == 1);       // A combining arrow, as in Lean.
  CHECK(width("\u0e01\u0e34") == 1);  // Thai, with a vowel above.
  CHECK(width("\u304b\u3099") == 2);  // Kana, with a combining voice mark.
  CHECK(width("\u2705\uffe5") == 4);  // Wide, among narrow neighbours.
  CHECK(width("\u2115\u2192\u03b1") == 3);
}

TEST_CASE("a fitted name parts no combining mark from its letter") {
  CHECK(fit("a\u0301bcd\u0301e\u0301", 3) == "a\u0301…e\u0301");
}

TEST_CASE("numbers have three significant digits") {
  CHECK(duration(999'600) == "1.00 ms");
  CHECK(duration(12'340'000'000) == "12.3 s");
  CHECK(bytes(1536) == "1.50 KiB");
  CHECK(grouped(1'234'567) == "1,234,567");
}

TEST_CASE("only the whole is a hundred percent") {
  CHECK(percent(99'999, 100'000) == "99.9%");
  CHECK(percent(7, 7) == "100.0%");
}

TEST_CASE("only regular files are read as source") {
  SourceFiles sources;
  CHECK(sources.line(TEST_FOLDER "/text_test.cpp", 1) == "#include <doctest/doctest.h>");
  CHECK(sources.lines("/dev/zero").empty());
}

}  // namespace
}  // namespace profrt::text
