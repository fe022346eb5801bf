#include "tests/unit/symbolize/binary_fixture.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

#include "format/fingerprint.h"
#include "symbolize/elf/elf_file.h"

namespace profrt::symbolize {

BinaryFixture::BinaryFixture() {
  unsetenv("DEBUGINFOD_URLS");
  std::string pattern = std::filesystem::temp_directory_path() / "profrt-names-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  folder = std::filesystem::canonical(pattern);
  std::filesystem::create_directory(folder / "debug");
}

BinaryFixture::~BinaryFixture() { std::filesystem::remove_all(folder); }

std::string BinaryFixture::run(const std::string& command) const {
  setenv("SRC", PROFRT_NAMES_PROGRAMS, 1);
  setenv("FIXTURE_FOLDER", folder.c_str(), 1);
  const int status = std::system(("cd \"$FIXTURE_FOLDER\" && (" + command + ") >.output 2>&1").c_str());
  std::string output = read(".output");
  REQUIRE_MESSAGE(status == 0, command, "\n", output);
  return output;
}

void BinaryFixture::build_library(const std::string& flags) const {
  run("gcc -O2 -fPIC -shared -fno-toplevel-reorder \"$SRC/library.c\" -o lib.so " + flags);
}

std::string BinaryFixture::read(const std::string& file) const {
  std::ostringstream bytes;
  bytes << std::ifstream(folder / file).rdbuf();
  return bytes.str();
}

void BinaryFixture::write(const std::string& file, const std::string& bytes) const {
  std::filesystem::create_directories((folder / file).parent_path());
  std::ofstream(folder / file) << bytes;
}

std::uint64_t BinaryFixture::address_of(const std::string& file, const std::string& symbol) const {
  return std::stoull(run("nm " + file + " | grep ' " + symbol + "$'"), nullptr, 16);
}

ModuleIdentity BinaryFixture::identify(const std::string& file) const {
  const auto elf = ElfFile::open(folder / file);
  REQUIRE(elf);
  ModuleIdentity module;
  module.path = folder / file;
  module.build_id = elf->build_id();
  if (!module.build_id.empty()) return module;
  const std::string_view bytes = elf->file().bytes;
  module.file_size = bytes.size();
  module.modified_ns = elf->file().modified_ns;
  module.fingerprint = format::fingerprint(bytes.size(), [&](std::uint64_t offset, void* buffer, std::uint64_t size) {
    return bytes.copy(static_cast<char*>(buffer), size, offset) == size;
  });
  return module;
}

std::vector<InlineChain> BinaryFixture::resolve(const ModuleIdentity& module,
                                                const std::vector<std::uint64_t>& addresses) {
  Symbolizer symbolizer({.debug_dirs = {{folder / "debug"}}});
  Symbolication result = symbolizer.name(module, addresses);
  REQUIRE(result.chains.size() == addresses.size());
  symbolizer.add_warnings(result);
  warnings = symbolizer.warnings();
  lacks_symbols = result.lacks_symbols;
  return std::move(result.chains);
}

std::string BinaryFixture::name_at(const ModuleIdentity& module, std::uint64_t address) {
  return resolve(module, {address}).at(0).at(0).name;
}

bool BinaryFixture::warned_only(const std::string& text) const {
  const bool as_expected = warnings.size() == 1 && warnings[0].find(text) != std::string::npos;
  for (const std::string& warning : as_expected ? std::vector<std::string>{} : warnings) MESSAGE(warning);
  return as_expected;
}

std::string bare_name(const std::string& module, std::uint64_t start) {
  std::ostringstream text;
  text << module << "+0x" << std::hex << start;
  return text.str();
}

std::vector<std::uint64_t> addresses_from(std::uint64_t start, std::size_t count) {
  std::vector<std::uint64_t> addresses(count);
  std::iota(addresses.begin(), addresses.end(), start);
  return addresses;
}

}  // namespace profrt::symbolize
