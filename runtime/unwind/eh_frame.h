#pragma once

#include "runtime/unwind/dwarf/eh_frame.h"
