#pragma once

#include <vector>

#include "batch/plan.hpp"

namespace flowtrack::batch {

/// The videos below `folder`, named relative to it, without `out_dir` and flowtrack's own outputs.
/// A folder that cannot be read is an item too, so that it fails alone.
std::vector<Item> search_folder(const std::filesystem::path& folder,
                                const std::filesystem::path& out_dir);

}  // namespace flowtrack::batch
