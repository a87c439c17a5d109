#include "flowtrack/clip.hpp"

#include "core/fail.hpp"
#include "media/frame_cache.hpp"

namespace flowtrack {

struct Clip::Impl {
  media::FrameCache frames;
  media::InputFrame last;
};

Clip::Clip(const std::string& input, const ReadOptions& options, int memory_mib) {
  if (memory_mib < 0) fail<UsageError>("memory_mib must be 0 or more, not {}", memory_mib);
  impl_.reset(new Impl{{media::locate(input), {options}, std::size_t{1} * memory_mib << 20}});
}
Clip::Clip(Clip&&) noexcept = default;
Clip& Clip::operator=(Clip&&) noexcept = default;
Clip::~Clip() = default;

const Frame* Clip::at(std::int64_t number) {
  impl_->last = {};  // so that its room can be used again
  return impl_->frames.read(number, impl_->last) ? &impl_->last.tracked() : nullptr;
}

std::int64_t Clip::size() { return impl_->frames.size(); }
const Frame& Clip::picture() const { return impl_->last.picture.frame(); }
Origin Clip::origin() const { return impl_->frames.input().origin_of(impl_->last); }
bool Clip::damaged() const { return impl_->frames.input().status().damage > 0; }

}  // namespace flowtrack
