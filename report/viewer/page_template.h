#pragma once

#include <string_view>

namespace profrt::viewer {

/// page.html with its styles and scripts inside. embed_page.cmake generates the definition.
extern const std::string_view page_template;

}  // namespace profrt::viewer
