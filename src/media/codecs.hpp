// What this machine can decode and encode, for people to read.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace flowtrack::media {

std::string describe_software_decoders();
std::string describe_nvdec(int gpu);
/// Those that decode H.264; 0 if there is none.
int count_nvdec_engines(int gpu);

/// Of the encoders that --codec chooses among, those that run here.
std::vector<std::string> working_encoders(std::optional<int> gpu);

}  // namespace flowtrack::media
