# cmake -DPAGE=page.html -DSTYLE=bundle.css -DSCRIPT=bundle.js -DOUTPUT=file.cpp -P embed_page.cmake
#
# Puts the bundled styles and script into the page, and the page into a C++ source file.

file(READ "${PAGE}" page)
file(READ "${STYLE}" style)
file(READ "${SCRIPT}" script)
string(REPLACE "<!-- style -->" "<style>${style}</style>" page "${page}")
string(REPLACE "<!-- script -->" "<script type=\"module\">${script}</script>" page "${page}")

file(WRITE "${OUTPUT}" "#include \"report/viewer/page_template.h\"\n"
                       "const std::string_view profrt::viewer::page_template = R\"profrt(${page})profrt\";\n")
