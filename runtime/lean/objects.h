#pragma once

// Lean's objects, as its public header lays them out.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace profrt::lean {

/// Lower ones are the constructors of an inductive type.
enum class Tag : std::uint8_t { closure = 245, array = 246, string = 249, task = 252, reference = 253, external = 254 };

struct Object {
  /// Negative in an object that threads share, and 0 in one that is never freed.
  std::int32_t references;
  std::uint16_t size;
  std::uint8_t field_count;
  Tag tag;

  /// The words after this header.
  [[nodiscard]] Object** words() noexcept { return reinterpret_cast<Object**>(this + 1); }
};

/// A small number, or a constructor with no fields, stands in the pointer itself.
[[nodiscard]] inline bool is_scalar(const Object* object) noexcept {
  return (reinterpret_cast<std::uintptr_t>(object) & 1) != 0;
}
[[nodiscard]] inline std::size_t unbox(const Object* scalar) noexcept {
  return reinterpret_cast<std::uintptr_t>(scalar) >> 1;
}
[[nodiscard]] inline bool has_tag(const Object* object, Tag tag) noexcept {
  return object != nullptr && !is_scalar(object) && object->tag == tag;
}

// Each of these takes null, and gives null or nothing for an object of another shape.

[[nodiscard]] inline Object* field(Object* object, std::uint8_t constructor, std::size_t index) noexcept {
  return has_tag(object, Tag{constructor}) && index < object->field_count ? object->words()[index] : nullptr;
}

/// Its size and its capacity come first.
[[nodiscard]] inline std::span<Object*> elements(Object* array) noexcept {
  if (!has_tag(array, Tag::array)) return {};
  return {array->words() + 2, reinterpret_cast<std::size_t>(array->words()[0])};
}

/// Its size with the terminator, its capacity and its length come first.
[[nodiscard]] inline std::string_view text(Object* string) noexcept {
  if (!has_tag(string, Tag::string)) return {};
  return {reinterpret_cast<const char*>(string->words() + 3), reinterpret_cast<std::size_t>(string->words()[0]) - 1};
}

}  // namespace profrt::lean
