#include "symbolize/open_module.h"

#include <fmt/format.h>

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

std::string_view describe_damage(Trust trust) {
  if (trust == Trust::symbols) return "has damaged debug info, so source lines and inlined functions are not shown";
  if (trust == Trust::raw_symbols) return "has a symbol that cannot be demangled, so its names are shown as stored";
  return "is damaged, so its functions are shown as addresses";
}

}  // namespace

std::string OpenModule::serve(std::string_view request) {
  std::vector<std::uint64_t> addresses;
  for_each_entry<std::uint64_t>(request, [&](std::uint64_t address, std::size_t) { addresses.push_back(address); });
  if (!namer_) namer_.emplace(module_, options_, trust_);
  return encode(namer_->name(addresses));
}

Naming OpenModule::name(std::span<const std::uint64_t> addresses) {
  std::optional<std::string> answer;
  while (trust_ != Trust::nothing) {
    if (!worker_) worker_.emplace([this](std::string_view request) { return serve(request); });
    answer = worker_->ask({reinterpret_cast<const char*>(addresses.data()), addresses.size_bytes()});
    if (answer) break;
    worker_.reset();
    trust_ = static_cast<Trust>(static_cast<int>(trust_) + 1);
  }
  Naming naming = answer ? decode(*answer) : Naming{bare_addresses(module_, addresses), {}};
  if (trust_ != Trust::everything) {
    naming.warnings.push_back(fmt::format("{} {}. Build or install it again.", module_.path, describe_damage(trust_)));
  }
  return naming;
}

}  // namespace profrt::symbolize
