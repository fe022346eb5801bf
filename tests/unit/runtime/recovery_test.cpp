// How often the walk is right through real code whose unwind tables are hidden from it. Run it to see the figures.

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <gmp.h>
#include <regex.h>
#include <sqlite3.h>
#include <zlib.h>

#include <cmath>
#include <iomanip>
#include <sstream>

#include "tests/unit/runtime/stepper.h"

namespace profrt::tests {
namespace {

struct Bounds {
  double least_right;
  double most_wrong;
};

/// `work` runs once beforehand, which binds its calls and leaves stale return addresses all over the stack.
void measure(const char* name, const Addresses& hidden, Bounds bounds, const std::function<void()>& work) {
  Unwinder unwinder;
  for (const std::uintptr_t module : hidden) unwinder.hide_tables(module, callers_by_libc());
  work();
  const Tally tally = step_through(unwinder, work);
  fmt::print("{}: {} instructions, {:.3f}% right, {:.3f}% incomplete, {:.3f}% wrong\n", name, tally.steps(),
             100 * tally.share(tally.right), 100 * tally.share(tally.incomplete), 100 * tally.share(tally.wrong));
  INFO(tally.examples);
  CHECK(tally.steps() > 5000);
  CHECK(tally.share(tally.right) >= bounds.least_right);
  CHECK(tally.share(tally.wrong) <= bounds.most_wrong);
}

std::uintptr_t inside(const char* library, const char* symbol) { return Library(library).address(symbol); }

void do_arithmetic() {
  mpz_t a, b, c;
  mpz_inits(a, b, c, nullptr);
  mpz_fib_ui(a, 4000);
  mpz_pow_ui(b, a, 3);
  mpz_add_ui(b, b, 12345);
  mpz_tdiv_q(c, b, a);
  mpz_add_ui(c, c, 77);
  mpz_gcd(c, c, a);
  mpz_sqrt(c, b);
  std::array<char, 2000> digits{};
  mpz_get_str(digits.data(), 10, a);
  mpz_clears(a, b, c, nullptr);
}

void use_libc() {
  std::array<char, 400> text{};
  for (int round = 1; round < 4; ++round) {
    std::snprintf(text.data(), text.size(), "%d %s %g %.30f %lx", round, "word", 1e100 / round, 0.1 * round, 77UL);
    int number = 0;
    double real = 0;
    std::sscanf(text.data(), "%d %*s %lf", &number, &real);  // NOLINT(cert-err34-c)
    std::qsort(text.data(), 40, 1, [](const void* a, const void* b) {
      return *static_cast<const char*>(a) - *static_cast<const char*>(b);
    });
  }
  regex_t pattern;
  if (regcomp(&pattern, "([a-z]+|[0-9]{2})x$", REG_EXTENDED) != 0) throw std::runtime_error("regcomp");
  std::ignore = regexec(&pattern, "some 12 wordx", 0, nullptr, 0);
  regfree(&pattern);
}

void use_streams() {
  for (int round = 0; round < 8; ++round) {
    std::stringstream text;
    text << std::setw(20) << round << ' ' << 1.5 * round << ' ' << std::string(100, 'x') << ' ' << std::hex << round;
    int number = 0;
    double real = 0;
    std::string word;
    text >> number >> real >> word;
  }
}

std::string squares() {
  std::string text;
  for (int i = 0; i < 200; ++i) text += std::to_string(i * i);
  return text;
}

void pack_with(const Library& zstd) {
  static const std::string text = squares();
  std::array<char, 2000> packed{};
  zstd.function<std::size_t(void*, std::size_t, const void*, std::size_t, int)>("ZSTD_compress")(
      packed.data(), packed.size(), text.data(), text.size(), 5);
}

void compress_and_expand() {
  std::string text = squares();
  std::array<Bytef, 2000> packed{};
  uLongf packed_size = packed.size();
  compress(packed.data(), &packed_size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  uLongf size = text.size();
  uncompress(reinterpret_cast<Bytef*>(text.data()), &size, packed.data(), packed_size);
}

void query_database() {
  sqlite3* database = nullptr;
  sqlite3_open(":memory:", &database);
  sqlite3_exec(database, "select upper(x), sum(y) from (select 'a' x, 1.5 y union select 'b', 2) group by 1", nullptr,
               nullptr, nullptr);
  sqlite3_close(database);
}

void throw_and_catch() {
  try {
    std::ignore = std::stoi("not a number");
  } catch (const std::invalid_argument&) {
    std::ignore = std::to_string(std::tgamma(errno + 2.5));
  }
}

TEST_CASE("GMP's assembly, which is shipped with no unwind information, has its true callers") {
  measure("GMP as shipped", {}, {0.999, 0.0001}, do_arithmetic);
}

TEST_CASE("with a whole library's tables hidden, nearly every walk is right and hardly any is wrong") {
  const Library zstd("libzstd.so.1");
  constexpr Bounds bounds{0.99, 0.005};
  measure("GMP", {inside("libgmp.so.10", "__gmpz_add")}, bounds, do_arithmetic);
  measure("libc", {inside("libc.so.6", "qsort")}, bounds, use_libc);
  measure("libstdc++", {inside("libstdc++.so.6", "__cxa_throw")}, bounds, use_streams);
  measure("SQLite", {inside("libsqlite3.so.0", "sqlite3_open")}, bounds, query_database);
  measure("exceptions", {inside("libstdc++.so.6", "__cxa_throw"), inside("libgcc_s.so.1", "_Unwind_Resume")}, bounds,
          throw_and_catch);
  measure("zlib", {inside("libz.so.1", "compress")}, bounds, compress_and_expand);
  measure("zstd", {zstd.address("ZSTD_compress")}, bounds, [&] { pack_with(zstd); });
}

TEST_CASE("assembly that realigns the stack, with its tables hidden, may break a walk off but does not mislead it") {
  const Library crypto("libcrypto.so.3");
  using Digest = void*(const void*, std::size_t, void*);
  const std::array digests{crypto.function<Digest>("SHA1"), crypto.function<Digest>("SHA256"),
                           crypto.function<Digest>("SHA512")};
  const std::string text = squares();
  std::array<char, 64> result{};
  // Which of its routines run depends on the processor, and some move rsp on every round.
  measure("OpenSSL", {crypto.address("SHA1")}, {0.4, 0.005}, [&] {
    for (Digest* digest : digests) digest(text.data(), text.size(), result.data());
  });
}

}  // namespace
}  // namespace profrt::tests
