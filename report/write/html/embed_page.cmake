# cmake -DVIEWER=folder -DOUTPUT=file.cpp -P embed_page.cmake
#
# Puts the viewer's styles and scripts into its page, and the page into a C++ source file. The scripts become one module
# without their import and export statements, so their top-level names must differ, and only main.js may use another
# file's names while it loads.

function(concatenate result)
  set(all "")
  foreach(path IN LISTS ARGN)
    file(READ "${path}" content)
    string(APPEND all "\n${content}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

file(GLOB styles "${VIEWER}/style/*.css")
file(GLOB modules "${VIEWER}/*/*.js")
concatenate(style ${styles})
concatenate(script ${modules} "${VIEWER}/main.js")
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

file(READ "${VIEWER}/page.html" page)
string(REPLACE "<!-- style -->" "<style>${style}</style>" page "${page}")
string(REPLACE "<!-- script -->" "<script type=\"module\">${script}</script>" page "${page}")

file(WRITE "${OUTPUT}" "#include \"report/write/html/page_template.h\"\n"
                       "const std::string_view profrt::writing::page_template = R\"profrt(${page})profrt\";\n")
