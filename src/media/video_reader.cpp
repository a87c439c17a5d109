#include "flowtrack/video_reader.hpp"

#include "media/input.hpp"

namespace flowtrack {

struct VideoReader::Impl {
  Impl(const std::string& name, const ReadOptions& options)
      : input{media::locate(name), {options}, never} {}

  Stop never;
  media::Input input;
  media::InputFrame frame;
};

VideoReader::VideoReader(const std::string& input, const ReadOptions& options)
    : impl_{std::make_unique<Impl>(input, options)} {}
VideoReader::VideoReader(VideoReader&&) noexcept = default;
VideoReader& VideoReader::operator=(VideoReader&&) noexcept = default;
VideoReader::~VideoReader() = default;

const Frame* VideoReader::next() {
  return impl_->input.read(impl_->frame) ? &impl_->frame.tracked() : nullptr;
}
const Frame& VideoReader::picture() const { return impl_->frame.picture.frame(); }
Origin VideoReader::origin() const { return impl_->input.origin_of(impl_->frame); }
bool VideoReader::damaged() const { return impl_->input.status().damage > 0; }

}  // namespace flowtrack
