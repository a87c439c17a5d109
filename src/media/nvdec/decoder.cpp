#include "media/nvdec/decoder.hpp"

#include <ffnvcodec/dynlink_loader.h>

#include <array>
#include <map>

#include "device/cuda.hpp"
#include "kernels/common/geometry.hpp"

namespace flowtrack::media {
namespace {

/// Loaded when first needed, so that the program starts without a driver.
const CuvidFunctions& cuvid() {
  static CuvidFunctions* const kFunctions = [] {
    CuvidFunctions* loaded = nullptr;
    cuvid_load_functions(&loaded, nullptr);
    return loaded;
  }();
  if (kFunctions == nullptr || kFunctions->cuvidGetDecoderCaps == nullptr)
    fail("the driver's libnvcuvid is missing");
  return *kFunctions;
}

void check_cuvid(CUresult result, std::string_view doing) {
  if (result != CUDA_SUCCESS) fail("NVDEC failed {} (error {})", doing, static_cast<int>(result));
}

/// Only codecs whose every decoder gives the same pixels, so that tracks don't depend on which.
cudaVideoCodec codec_of(AVCodecID codec) {
  if (codec == AV_CODEC_ID_H264) return cudaVideoCodec_H264;
  if (codec == AV_CODEC_ID_HEVC) return cudaVideoCodec_HEVC;
  if (codec == AV_CODEC_ID_VP9) return cudaVideoCodec_VP9;
  if (codec == AV_CODEC_ID_AV1) return cudaVideoCodec_AV1;
  fail("NVDEC is used for H.264, HEVC, VP9 and AV1, not {}", avcodec_get_name(codec));
}

class CuvidDecoder final : public NvdecDecoder {
 public:
  CuvidDecoder(AVCodecID codec, bool low_delay, Stream& stream, Deliver deliver)
      : codec_{codec_of(codec)},
        display_delay_{low_delay ? 0U : 3U},
        stream_{stream},
        deliver_{std::move(deliver)} {}

  void decode(const AVPacket& packet) override {
    if (!parser_) make_parser();
    stamped_ = packet.pts != AV_NOPTS_VALUE;
    parse({stamped_ ? tcu_ulong{CUVID_PKT_TIMESTAMP} : 0, static_cast<tcu_ulong>(packet.size),
           packet.data, stamped_ ? packet.pts : 0});
  }

  void flush() override {
    if (parser_) parse({CUVID_PKT_ENDOFSTREAM});
    parser_.reset();
  }

 private:
  using Handle = std::unique_ptr<void, CUresult (*)(void*)>;

  /// An exception must not pass through the library, so it waits here until the library returns.
  template <auto Method, class Argument>
  static int callback(void* context, Argument* argument) {
    auto& self = *static_cast<CuvidDecoder*>(context);
    try {
      return self.failure_ ? 0 : (self.*Method)(*argument);
    } catch (...) {
      self.failure_ = std::current_exception();
      return 0;
    }
  }

  void make_parser() {
    CUVIDPARSERPARAMS parameters{.CodecType = codec_,
                                 .ulMaxNumDecodeSurfaces = 1,  // on_sequence gives the real number
                                 .ulErrorThreshold = 100,
                                 .ulMaxDisplayDelay = display_delay_,
                                 .pUserData = this,
                                 .pfnSequenceCallback = callback<&CuvidDecoder::on_sequence>,
                                 .pfnDecodePicture = callback<&CuvidDecoder::on_picture>,
                                 .pfnDisplayPicture = callback<&CuvidDecoder::on_display>};
    CUvideoparser parser = nullptr;
    check_cuvid(cuvid().cuvidCreateVideoParser(&parser, &parameters), "to start");
    parser_.reset(parser);
  }

  void parse(CUVIDSOURCEDATAPACKET packet) {
    const CUresult result = cuvid().cuvidParseVideoData(parser_.get(), &packet);
    if (failure_) std::rethrow_exception(failure_);
    check_cuvid(result, "to read a packet");
  }

  int on_sequence(const CUVIDEOFORMAT& format) {
    constexpr unsigned kMaxSurfaces = 32;
    if (format.chroma_format != cudaVideoChromaFormat_420)
      fail("NVDEC is used only for 4:2:0 video");
    // The whole coded picture is delivered and cropped here, so that the engine never scales.
    const CUVIDDECODECREATEINFO wanted{
        .ulWidth = format.coded_width,
        .ulHeight = format.coded_height,
        .ulNumDecodeSurfaces =
            std::min(format.min_num_decode_surfaces + display_delay_ + 1, kMaxSurfaces),
        .CodecType = codec_,
        .ChromaFormat = format.chroma_format,
        .ulCreationFlags = cudaVideoCreate_PreferCUVID,
        .bitDepthMinus8 = format.bit_depth_luma_minus8,
        .OutputFormat = format.bit_depth_luma_minus8 > 0 ? cudaVideoSurfaceFormat_P016
                                                         : cudaVideoSurfaceFormat_NV12,
        .DeinterlaceMode = cudaVideoDeinterlaceMode_Weave,
        .ulTargetWidth = format.coded_width,
        .ulTargetHeight = format.coded_height,
        .ulNumOutputSurfaces = 1};
    const auto key = [](const CUVIDDECODECREATEINFO& info) {
      return std::tie(info.ulWidth, info.ulHeight, info.ulNumDecodeSurfaces, info.bitDepthMinus8);
    };
    if (!engine_ || key(wanted) != key(created_)) {
      engine_.reset();
      created_ = wanted;
      CUvideodecoder engine = nullptr;
      check_cuvid(cuvid().cuvidCreateDecoder(&engine, &created_), "to open a session");
      engine_.reset(engine);
    }
    const auto& area = format.display_area;
    shown_ = {area.left, area.top, area.right, area.bottom};
    progressive_ = format.progressive_sequence != 0;
    return static_cast<int>(wanted.ulNumDecodeSurfaces);
  }

  int on_picture(CUVIDPICPARAMS& picture) {
    check_cuvid(cuvid().cuvidDecodePicture(engine_.get(), &picture), "to decode a frame");
    for (int field = 0; codec_ == cudaVideoCodec_H264 && field < 2; ++field) {
      if (picture.field_pic_flag == 0 || picture.bottom_field_flag == field) {
        field_counts_[picture.CurrPicIdx].at(field) =
            picture.CodecSpecific.h264.CurrFieldOrderCnt[field];
      }
    }
    return 1;
  }

  /// Encoders write timing messages that contradict H.264's order counts. NVDEC believes the
  /// messages, and FFmpeg the counts.
  bool is_top_field_first(const CUVIDPARSERDISPINFO& picture) {
    const auto [top, bottom] = field_counts_[picture.picture_index];
    return top == bottom ? picture.top_field_first != 0 : top < bottom;
  }

  int on_display(const CUVIDPARSERDISPINFO& picture) {
    CUVIDPROCPARAMS processing{.progressive_frame = 1,
                               .output_stream = static_cast<CUstream>(*stream_.cuda_stream())};
    unsigned long long address = 0;
    unsigned pitch = 0;
    check_cuvid(cuvid().cuvidMapVideoFrame(engine_.get(), picture.picture_index, &address, &pitch,
                                           &processing),
                "to deliver a frame");
    const auto unmap = [&](const std::uint8_t*) {
      cuvid().cuvidUnmapVideoFrame(engine_.get(), address);
    };
    const std::unique_ptr<const std::uint8_t, decltype(unmap)> pixels{
        std::bit_cast<const std::uint8_t*>(address), unmap};

    CUVIDGETDECODESTATUS status{};
    cuvid().cuvidGetDecodeStatus(engine_.get(), picture.picture_index, &status);
    const bool deep = created_.bitDepthMinus8 > 0;
    const std::ptrdiff_t stride = pitch;
    const std::uint8_t* left = pixels.get() + (deep ? 2 * shown_.left : shown_.left);
    const auto chroma_row =
        static_cast<int>((created_.ulTargetHeight + 1) / 2 * 2) + shown_.top / 2;
    deliver_({.frame = {.format = PixelFormat::nv12,
                        .width = shown_.right - shown_.left,
                        .height = shown_.bottom - shown_.top,
                        .planes = {left + stride * shown_.top, left + stride * chroma_row},
                        .strides = {stride, stride},
                        .on_gpu = true},
              .deep = deep,
              .damaged = status.decodeStatus == cuvidDecodeStatus_Error ||
                         status.decodeStatus == cuvidDecodeStatus_Error_Concealed,
              .interlaced = !progressive_ && picture.progressive_frame == 0,
              .top_field_first = is_top_field_first(picture),
              .pts = stamped_ ? picture.timestamp : AV_NOPTS_VALUE});
    return 1;
  }

  cudaVideoCodec codec_;
  unsigned display_delay_;  ///< frames that the engine may run ahead
  Stream& stream_;
  Deliver deliver_;
  std::exception_ptr failure_;
  CUVIDDECODECREATEINFO created_{};
  kernels::Rect shown_;
  std::map<int, std::array<int, 2>> field_counts_;  ///< by surface
  bool progressive_ = true;
  bool stamped_ = false;
  Handle engine_{nullptr, cuvid().cuvidDestroyDecoder};
  Handle parser_{nullptr, cuvid().cuvidDestroyVideoParser};
};

}  // namespace

int nvdec_engines(int gpu, const AVCodecParameters& stream) {
  CUVIDDECODECAPS caps{.eCodecType = codec_of(stream.codec_id),
                       .eChromaFormat = cudaVideoChromaFormat_420};
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(stream.format));
  if (layout == nullptr || layout->log2_chroma_w != 1 || layout->log2_chroma_h != 1)
    fail("NVDEC is used only for 4:2:0 video");
  if (layout->comp[0].depth > 10) fail("NVDEC is used only for 8 and 10 bits");
  caps.nBitDepthMinus8 = layout->comp[0].depth - 8;
  bind_thread_to_gpu(gpu);
  check_cuvid(cuvid().cuvidGetDecoderCaps(&caps), "to say what it can do");
  const std::string kind =
      fmt::format("{}-bit {}", layout->comp[0].depth, avcodec_get_name(stream.codec_id));
  if (caps.bIsSupported == 0) fail("this GPU does not decode {}", kind);
  const auto width = static_cast<unsigned>(stream.width);
  const auto height = static_cast<unsigned>(stream.height);
  if (width < caps.nMinWidth || height < caps.nMinHeight || width > caps.nMaxWidth ||
      height > caps.nMaxHeight || width * height / 256 > caps.nMaxMBCount) {
    fail("this GPU decodes {} from {}x{} to {}x{}, not {}x{}", kind, caps.nMinWidth,
         caps.nMinHeight, caps.nMaxWidth, caps.nMaxHeight, width, height);
  }
  return std::max<int>(caps.nNumNVDECs, 1);
}

std::unique_ptr<NvdecDecoder> make_nvdec_decoder(int gpu, AVCodecID codec, bool low_delay,
                                                 Stream& stream, NvdecDecoder::Deliver&& deliver) {
  bind_thread_to_gpu(gpu);
  return std::make_unique<CuvidDecoder>(codec, low_delay, stream, std::move(deliver));
}

}  // namespace flowtrack::media
