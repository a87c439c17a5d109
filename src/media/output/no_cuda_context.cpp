// Stands in for cuda_context.cpp in a build without ffnvcodec's headers.

#include "media/output/cuda_context.hpp"

namespace flowtrack::media {

void share_cuda_context(int /*gpu*/, AVCodecContext& /*encoder*/) {}

}  // namespace flowtrack::media
