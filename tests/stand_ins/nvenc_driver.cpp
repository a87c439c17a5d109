// A libnvidia-encode.so.1 that encodes H.264 with x264. Like a real card's, its presets have
// B-frames unless the caller declines them.
//
// It adds a line to nvenc.log for each session. If NVENC_FIRST_STATUS is set, the first session is
// refused with that NVENCSTATUS.

#include <ffnvcodec/nvEncodeAPI.h>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <list>
#include <utility>
#include <vector>

namespace {

constexpr int kPresetBFrames = 3;

struct Output {
  std::vector<std::uint8_t> bytes;
  std::int64_t pts = 0;
  bool is_key = false;
};

struct Session {
  int gpu = 0;
  AVCodecContext* x264 = nullptr;
  int frames = 0;
  std::list<std::vector<std::uint8_t>> buffers;
  std::deque<Output> ready;
  Output locked;
};

Session& session_of(void* handle) { return *static_cast<Session*>(handle); }

std::ofstream log_file() { return std::ofstream{"nvenc.log", std::ios::app}; }

NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS* asked, void** handle) {
  static const char* refusal = std::getenv("NVENC_FIRST_STATUS");
  if (const char* status = std::exchange(refusal, nullptr)) {
    log_file() << "refused\n";
    return static_cast<NVENCSTATUS>(std::atoi(status));
  }
  *handle = new Session{*static_cast<int*>(asked->device)};
  return NV_ENC_SUCCESS;
}

NVENCSTATUS close_session(void* handle) {
  avcodec_free_context(&session_of(handle).x264);
  delete &session_of(handle);
  return NV_ENC_SUCCESS;
}

NVENCSTATUS count_codecs(void* /*handle*/, std::uint32_t* count) {
  *count = 1;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS list_codecs(void* handle, GUID* codecs, std::uint32_t /*room*/, std::uint32_t* count) {
  codecs[0] = NV_ENC_CODEC_H264_GUID;
  return count_codecs(handle, count);
}

NVENCSTATUS get_capability(void* /*handle*/, GUID /*codec*/, NV_ENC_CAPS_PARAM* asked, int* value) {
  const NV_ENC_CAPS which = asked->capsToQuery;
  *value = which == NV_ENC_CAPS_WIDTH_MAX || which == NV_ENC_CAPS_HEIGHT_MAX ? 4096
           : which == NV_ENC_CAPS_NUM_MAX_BFRAMES                            ? kPresetBFrames + 1
                                                                             : 1;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS get_preset(void* /*handle*/, GUID /*codec*/, GUID /*preset*/,
                       NV_ENC_TUNING_INFO /*tuning*/, NV_ENC_PRESET_CONFIG* config) {
  config->presetCfg.frameIntervalP = kPresetBFrames + 1;
  config->presetCfg.gopLength = 250;
  return NV_ENC_SUCCESS;
}

std::ptrdiff_t number_of(const GUID& preset) {
  const std::array presets{NV_ENC_PRESET_P1_GUID, NV_ENC_PRESET_P2_GUID, NV_ENC_PRESET_P3_GUID,
                           NV_ENC_PRESET_P4_GUID, NV_ENC_PRESET_P5_GUID, NV_ENC_PRESET_P6_GUID,
                           NV_ENC_PRESET_P7_GUID};
  return std::ranges::find(presets, preset.Data1, &GUID::Data1) - presets.begin() + 1;
}

NVENCSTATUS initialise(void* handle, NV_ENC_INITIALIZE_PARAMS* asked) {
  Session& session = session_of(handle);
  log_file() << "gpu " << session.gpu << " p" << number_of(asked->presetGUID) << " quality "
             << int{asked->encodeConfig->rcParams.targetQuality} << "\n";
  AVCodecContext& x264 =
      *(session.x264 = avcodec_alloc_context3(avcodec_find_encoder_by_name("libx264")));
  x264.width = static_cast<int>(asked->encodeWidth);
  x264.height = static_cast<int>(asked->encodeHeight);
  x264.pix_fmt = AV_PIX_FMT_YUV420P;
  x264.time_base = {1, 90000};  // of no account, as timestamps only pass through
  x264.framerate = {static_cast<int>(asked->frameRateNum), static_cast<int>(asked->frameRateDen)};
  x264.thread_count = 1;
  x264.max_b_frames = std::max(asked->encodeConfig->frameIntervalP - 1, 0);
  x264.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  av_opt_set(x264.priv_data, "preset", "ultrafast", 0);
  av_opt_set(x264.priv_data, "x264-params",
             "b-adapt=0:b-pyramid=none:rc-lookahead=0:sync-lookahead=0:force-cfr=1", 0);
  return avcodec_open2(&x264, nullptr, nullptr) == 0 ? NV_ENC_SUCCESS : NV_ENC_ERR_GENERIC;
}

NVENCSTATUS get_headers(void* handle, NV_ENC_SEQUENCE_PARAM_PAYLOAD* asked) {
  const AVCodecContext& x264 = *session_of(handle).x264;
  std::memcpy(asked->spsppsBuffer, x264.extradata, x264.extradata_size);
  *asked->outSPSPPSPayloadSize = x264.extradata_size;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS create_input(void* handle, NV_ENC_CREATE_INPUT_BUFFER* asked) {
  asked->inputBuffer =
      session_of(handle).buffers.emplace_back(2 * asked->width * asked->height).data();
  return NV_ENC_SUCCESS;
}

NVENCSTATUS lock_input(void* handle, NV_ENC_LOCK_INPUT_BUFFER* asked) {
  asked->bufferDataPtr = asked->inputBuffer;
  asked->pitch = session_of(handle).x264->width;
  return NV_ENC_SUCCESS;
}

/// The input buffer holds the planes Y, V and U.
void send_picture(AVCodecContext& x264, const NV_ENC_PIC_PARAMS& picture) {
  const int pixels = x264.width * x264.height;
  AVFrame* frame = av_frame_alloc();
  frame->format = x264.pix_fmt;
  frame->width = frame->linesize[0] = x264.width;
  frame->height = x264.height;
  frame->linesize[1] = frame->linesize[2] = x264.width / 2;
  frame->data[0] = static_cast<std::uint8_t*>(picture.inputBuffer);
  frame->data[2] = frame->data[0] + pixels;
  frame->data[1] = frame->data[2] + pixels / 4;
  frame->pts = static_cast<std::int64_t>(picture.inputTimeStamp);
  avcodec_send_frame(&x264, frame);
  av_frame_free(&frame);
}

NVENCSTATUS encode(void* handle, NV_ENC_PIC_PARAMS* picture) {
  Session& session = session_of(handle);
  if (session.x264 == nullptr) return NV_ENC_SUCCESS;
  const bool at_end = (picture->encodePicFlags & NV_ENC_PIC_FLAG_EOS) != 0;
  if (at_end) {
    avcodec_send_frame(session.x264, nullptr);
  } else {
    send_picture(*session.x264, *picture);
  }
  AVPacket* packet = av_packet_alloc();
  while (avcodec_receive_packet(session.x264, packet) == 0) {
    session.ready.push_back({{packet->data, packet->data + packet->size},
                             packet->pts,
                             (packet->flags & AV_PKT_FLAG_KEY) != 0});
  }
  av_packet_free(&packet);
  const bool ends_a_group = session.frames++ % (session.x264->max_b_frames + 1) == 0;
  return at_end || ends_a_group ? NV_ENC_SUCCESS : NV_ENC_ERR_NEED_MORE_INPUT;
}

NVENCSTATUS lock_output(void* handle, NV_ENC_LOCK_BITSTREAM* asked) {
  Session& session = session_of(handle);
  if (session.ready.empty()) return NV_ENC_ERR_LOCK_BUSY;
  session.locked = std::move(session.ready.front());
  session.ready.pop_front();
  asked->bitstreamBufferPtr = session.locked.bytes.data();
  asked->bitstreamSizeInBytes = session.locked.bytes.size();
  asked->outputTimeStamp = session.locked.pts;
  asked->pictureType = session.locked.is_key ? NV_ENC_PIC_TYPE_IDR : NV_ENC_PIC_TYPE_P;
  return NV_ENC_SUCCESS;
}

template <class... Arguments>
NVENCSTATUS succeed(Arguments... /*ignored*/) {
  return NV_ENC_SUCCESS;
}

}  // namespace

NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(std::uint32_t* version) {
  *version = 99 << 4;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST* list) {
  list->nvEncGetLastErrorString = [](void*) { return "said the stand-in"; };
  list->nvEncOpenEncodeSessionEx = open_session;
  list->nvEncDestroyEncoder = close_session;
  list->nvEncGetEncodeGUIDCount = count_codecs;
  list->nvEncGetEncodeGUIDs = list_codecs;
  list->nvEncGetEncodeCaps = get_capability;
  list->nvEncGetEncodePresetConfigEx = get_preset;
  list->nvEncInitializeEncoder = initialise;
  list->nvEncGetSequenceParams = get_headers;
  list->nvEncCreateInputBuffer = create_input;
  list->nvEncLockInputBuffer = lock_input;
  list->nvEncEncodePicture = encode;
  list->nvEncLockBitstream = lock_output;
  list->nvEncSetIOCudaStreams = succeed;
  list->nvEncCreateBitstreamBuffer = succeed;
  list->nvEncUnlockInputBuffer = succeed;
  list->nvEncUnlockBitstream = succeed;
  list->nvEncDestroyInputBuffer = succeed;
  list->nvEncDestroyBitstreamBuffer = succeed;
  return NV_ENC_SUCCESS;
}
