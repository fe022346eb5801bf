#pragma once

#include <filesystem>
#include <vector>

#include "report/model/profile.h"
#include "report/read/recording/recording.h"

namespace profrt::reading {

struct SavedPart {
  std::filesystem::path file;
  model::Profile profile;
};

/// Where a saved profile and another input hold the same process, keeps the one that has more of it. Saved profiles
/// with different filters add up, unless they have a sample in common.
void drop_saved_copies(std::vector<Process>& recorded, std::vector<SavedPart>& saved,
                       std::vector<model::Warning>& warnings);

}  // namespace profrt::reading
