// Stands in for decoder.cpp in a build without CUDA or without ffnvcodec's headers.

#include "media/nvdec/decoder.hpp"

namespace flowtrack::media {
namespace {

[[noreturn]] void unavailable() { fail("this flowtrack was built without NVDEC"); }

}  // namespace

int nvdec_engines(int /*gpu*/, const AVCodecParameters& /*stream*/) { unavailable(); }

std::unique_ptr<NvdecDecoder> make_nvdec_decoder(int /*gpu*/, AVCodecID /*codec*/,
                                                 bool /*low_delay*/, Stream& /*stream*/,
                                                 NvdecDecoder::Deliver&& /*deliver*/) {
  unavailable();
}

}  // namespace flowtrack::media
