#pragma once

#include "runtime/unwind/dwarf/libunwind.h"
