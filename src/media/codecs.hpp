// What this machine can decode, for people to read.
#pragma once

#include <string>

namespace flowtrack::media {

std::string describe_software_decoders();
std::string describe_nvdec(int gpu);
/// Those that decode H.264; 0 if there is none.
int count_nvdec_engines(int gpu);

}  // namespace flowtrack::media
