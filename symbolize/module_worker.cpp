#include "symbolize/module_worker.h"

#include <fmt/format.h>

#include "symbolize/elf/bytes.h"

namespace profrt::symbolize {
namespace {

std::string_view describe_damage(Detail detail) {
  if (detail == Detail::symbols) return "has damaged debug info, so source lines and inlined functions are not shown";
  if (detail == Detail::raw_symbols) return "has a symbol that cannot be demangled, so its names are shown as stored";
  return "is damaged, so its functions are shown as addresses";
}

std::string_view request_for(std::span<const std::uint64_t> addresses) {
  return {reinterpret_cast<const char*>(addresses.data()), addresses.size_bytes()};
}

}  // namespace

IsolatedWorker& ModuleWorker::worker() {
  return worker_ ? *worker_ : worker_.emplace([this](std::string_view request) { return serve(request); });
}

void ModuleWorker::announce(std::span<const std::uint64_t> addresses) {
  if (detail_ != Detail::addresses) worker().announce(request_for(addresses));
}

std::string ModuleWorker::serve(std::string_view request) {
  std::vector<std::uint64_t> addresses;
  for_each_entry<std::uint64_t>(request, [&](std::uint64_t address, std::size_t) { addresses.push_back(address); });
  if (!symbolicator_) symbolicator_.emplace(module_, options_, detail_);
  return encode(symbolicator_->name(addresses));
}

Symbolication ModuleWorker::name(std::span<const std::uint64_t> addresses) {
  std::optional<std::string> answer;
  while (detail_ != Detail::addresses) {
    answer = worker().ask(request_for(addresses));
    if (answer) break;
    worker_.reset();
    detail_ = static_cast<Detail>(static_cast<int>(detail_) + 1);
  }
  Symbolication result = answer ? decode(*answer) : Symbolication{bare_addresses(module_, addresses), {}};
  if (detail_ != Detail::debug_info) {
    result.warnings.push_back(fmt::format("{} {}. Build or install it again.", module_.path, describe_damage(detail_)));
  }
  return result;
}

}  // namespace profrt::symbolize
