#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tests/unit/runtime/code/shapes.h"
#include "tests/unit/runtime/walks.h"

namespace profrt::tests {

struct Link {
  Shape* shape;
  unsigned long size;
};

/// Calls `innermost` from within the frames of `links`, the first of which is the outermost.
inline void call_through(std::span<const Link> links, const std::function<void()>& innermost) {
  struct Rest {
    std::span<const Link> links;
    const std::function<void()>& innermost;
  };
  if (links.empty()) return innermost();
  Rest rest{links.subspan(1), innermost};
  const auto go_on = [](void* what) {
    call_through(static_cast<Rest*>(what)->links, static_cast<Rest*>(what)->innermost);
  };
  links.front().shape(go_on, &rest, links.front().size);
}

template <typename... Names>
std::vector<Shape*> shapes_in(const Library& library, const Names&... lists) {
  std::vector<Shape*> shapes;
  for (const std::span<const char* const> names : {std::span<const char* const>(lists)...}) {
    for (const char* name : names) shapes.push_back(library.function<Shape>(name));
  }
  return shapes;
}

}  // namespace profrt::tests
