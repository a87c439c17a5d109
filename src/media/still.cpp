#include "media/still.hpp"

#include "core/layout.hpp"
#include "media/filter_graph.hpp"
#include "media/input.hpp"

namespace flowtrack::media {
namespace {

std::string encode(FramePtr frame, const std::string& filters) {
  constexpr std::string_view kFailure = "cannot encode a PNG";
  FilterGraph graph{*frame, {1, 1}, filters};
  frame->pts = 0;
  graph.push(std::move(frame));
  frame = own(graph.pull({1, 1}).release());
  const auto encoder = own(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_PNG)));
  encoder->width = frame->width;
  encoder->height = frame->height;
  encoder->pix_fmt = static_cast<AVPixelFormat>(frame->format);
  encoder->time_base = {1, 1};
  encoder->compression_level = 2;
  Dictionary options;
  options.set("pred", "up");
  check(avcodec_open2(encoder.get(), nullptr, options.address()), kFailure);
  check(avcodec_send_frame(encoder.get(), frame.get()), kFailure);
  check(avcodec_send_frame(encoder.get(), nullptr), kFailure);
  const PacketPtr packet = own(av_packet_alloc());
  check(avcodec_receive_packet(encoder.get(), packet.get()), kFailure);
  return {reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)};
}

}  // namespace

Mask read_mask(const std::string& file) {
  const Location location = locate(file);
  if (location.kind != Location::Kind::file)
    fail("the mask {} is not an image file", location.name);
  const Stop never;
  Input input{location, {.content = Content::mask}, never};
  InputFrame image;
  if (!input.read(image) || input.status().damage > 0) fail("the mask {} is damaged", file);

  // Lossy compression leaves a haze on the black beside an edge.
  constexpr int kHaze = 24;
  const bool lossy = av_match_ext(file.c_str(), "jpg,jpeg,webp,avif") != 0;
  const Frame& luma = image.picture.frame();
  const int black = (luma.colour.full_range ? 0 : 16) + (lossy ? kHaze : 0);
  Mask mask{luma.width, luma.height,
            std::vector<std::uint8_t>(static_cast<std::size_t>(luma.width) * luma.height)};
  copy_rows(mask.pixels.data(), mask.width, luma.planes[0], luma.strides[0], plane_extent(luma, 0));
  for (std::uint8_t& pixel : mask.pixels) pixel = pixel > black ? 255 : 0;
  return mask;
}

Image read_image(const std::string& file) {
  const Location location = locate(file);
  if (location.kind != Location::Kind::file) fail("{} is not an image file", location.name);
  const auto read = [&](Content content) {
    const Stop never;
    Input input{location, {.wants_colour = content == Content::picture, .content = content}, never};
    InputFrame frame;
    Picture copy;
    if (input.read(frame)) copy.assign(frame.picture.frame());
    if (content == Content::picture && input.read(frame))
      fail("{} is a video, and not one image", file);
    if (copy.empty() || input.status().damage > 0) fail("the image {} is damaged", file);
    return copy;
  };
  return {read(Content::picture), read(Content::opacity)};
}

Location image_pair(const std::string& first, const std::string& second) {
  const auto size_of = [](const std::string& name) {
    const Location location = locate(name);
    if (location.kind != Location::Kind::file)
      fail<UsageError>("with two inputs, each must be a picture; {} is not", location.name);
    const Stop never;
    Input input{location, {}, never};
    InputFrame frame;
    if (input.read(frame) && input.read(frame))
      fail<UsageError>("with two inputs, each must be a picture; {} is a video", name);
    return fmt::format("{}x{}", input.shape().width, input.shape().height);
  };
  const std::string first_size = size_of(first);
  const std::string second_size = size_of(second);
  if (first_size != second_size)
    fail("{} is {} but {} is {}; flow needs two pictures of one size", first, first_size, second,
         second_size);
  return image_list({first, second}, fmt::format("{} and {}", first, second));
}

std::string encode_png(const Frame& picture) {
  if (picture.format == PixelFormat::rgb)
    return encode(copy_to_frame(picture, picture.width, picture.height), "null");
  return encode(
      copy_to_frame(picture, picture.width, picture.height),
      fmt::format("scale=in_range={}:in_color_matrix={}:flags=bicubic+accurate_rnd+full_chroma_int,"
                  "format=rgb24",
                  range_name(picture.colour.full_range), matrix_name(picture.colour.matrix)));
}

std::string encode_png(std::span<const std::uint16_t> samples, int width, int height) {
  FramePtr frame = make_frame(AV_PIX_FMT_RGB48, width, height);
  const int row_bytes = 6 * width;
  copy_rows(frame->data[0], frame->linesize[0],
            reinterpret_cast<const std::uint8_t*>(samples.data()), row_bytes, {row_bytes, height});
  return encode(std::move(frame), "format=rgb48be");
}

}  // namespace flowtrack::media
