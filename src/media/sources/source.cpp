#include "media/sources/source.hpp"

#include "media/tiff/tiff_file.hpp"

namespace flowtrack::media {

AVRational frame_rate_from(double fps) { return av_d2q(fps > 0 ? fps : 30, 1'000'000); }

std::unique_ptr<Source> open_source(const Location& location, SourceContext& context) {
  using Kind = Location::Kind;
  const InputOptions& options = context.options;
  if (location.kind != Kind::camera &&
      (!options.format.empty() || (options.size && location.kind != Kind::demo)))
    fail<UsageError>("size and format are asked of a camera, which {} is not", location.name);
  if (location.kind == Kind::url) return open_stream(location, context);
  const bool is_stack = location.kind == Kind::file && is_tiff(location.address);
  if (location.kind != Kind::images && location.kind != Kind::demo && !is_stack)
    return open_container(location, context);
  if (options.decoder == Decoder::nvdec)
    fail("NVDEC cannot decode {}: it is not a video file", location.name);
  return location.kind == Kind::demo ? open_demo(context) : open_images(location, context);
}

}  // namespace flowtrack::media
