#pragma once

#include "symbolize/debug/dwarf.h"
#include "symbolize/symbolizer.h"

namespace profrt::symbolize {

/// Finishes a frame that has its symbol's name and DWARF's place. Where only DWARF can tell what the symbol means, as
/// for Fortran's `relax_`, the frame gets the name in the source. Its paths lose their `.` and `..`, so that a file has
/// one path however each unit reached it.
void put_in_source_terms(SourceFrame& frame, const DwarfFrame& dwarf);

}  // namespace profrt::symbolize
