#include "objects/silhouette.hpp"

#include <numeric>

#include "kernels/dense/steps.hpp"
#include "kernels/image/steps.hpp"
#include "kernels/objects/steps.hpp"

namespace flowtrack::objects {
namespace {

using k::kCutOutSide;

Window window_around(const k::Box& box) {
  constexpr float kFinest = 0.5F;  // a tiny thing gains nothing from more pixels, and loses reach
  const float longer = std::max(box.size.x, box.size.y);
  const auto pixel = [&](float side) {
    return std::max(k::mix(longer, side, k::box::kStretch) / k::box::kSide, kFinest);
  };
  return {box.centre, {pixel(box.size.x), pixel(box.size.y)}};
}

/// Where all but a fringe of these sums begins and ends.
k::Vec2 span_of(std::span<const int> sums, float area) {
  const auto depth = [&](auto sum) {
    float left = k::box::kFringe * area;
    float place = 0;
    for (; static_cast<float>(*sum) <= left; ++place) left -= static_cast<float>(*sum++);
    return place + left / static_cast<float>(*sum) - 0.5F - k::box::kPadding;
  };
  return {depth(sums.begin()), kCutOutSide - 1 - depth(sums.rbegin())};
}

float changed_share(std::span<const k::FlowSample> samples) {
  float changed = 0;
  float all = 1;
  for (const k::FlowSample& sample : samples) {
    changed += sample.is_changed ? sample.weight : 0;
    all += sample.weight;
  }
  return changed / all;
}

}  // namespace

Silhouette::Silhouette(Device& device, Stream& stream, const Shot& shot, const k::Box& box)
    : stream_{stream},
      samples_{device, std::size_t{1} * k::SampleFlow::count()},
      sums_{device, 1},
      match_{device, 1} {
  const auto lay_out = [&](Arena& arena) {
    for (View* view : {&now_, &before_, &around_}) {
      auto& [luma, cb, cr, mask] = view->pixels;
      for (k::Plane* plane : {&luma, &cb, &cr, &mask})
        *plane = take_plane(arena, kCutOutSide, kCutOutSide);
      view->pyramid = take_pyramid(arena, kCutOutSide, kCutOutSide, kLevels);
    }
    flow_ = arena.take<k::Vec2>(k::square(kCutOutSide));
    for (auto& patches : patches_)
      patches = arena.take<k::Vec2>(k::square(k::patches_along(kCutOutSide)));
    for (auto& odds : odds_) odds = arena.take<float>(k::square(kCutOutSide));
    bins_ = arena.take<k::ColourBin>(k::Colour::kBins);
    colour_odds_ = arena.take<float>(k::Colour::kBins);
    looks_ = arena.take<k::Thumbnail>(2);
  };
  memory_ = Arena{device.memory, lay_out};
  // The mask tells the colours, and they a better mask.
  for (int round = 0; round < 3; ++round) {
    restart(shot, box);
    learn(box, outline().area, true);
  }
}

void Silhouette::cut_out(const Shot& shot, const Window& window, View& view) {
  view.window = window;
  const k::Vec2 size = k::as_vec2(shot.whole().width, shot.whole().height);
  view.picture = window.from_picture({0.5F * size - k::Vec2{0.5F, 0.5F}, size});
  const k::Homography map = k::scale_and_shift(window.pixel, window.to_picture({}));
  stream_.run(k::Resample{make_sampler(shot.luma, map, {}, 2), view.pixels.luma});
  const k::Yuv picture = as_yuv(shot.picture);
  for (const auto& [from, to] :
       {std::pair{picture.cb, view.pixels.cb}, {picture.cr, view.pixels.cr}})
    stream_.run(k::Resample{
        make_sampler({&from, 1}, k::luma_to_chroma() * map, {}, picture.chroma_step, 1), to});
  stream_.build_pyramid({view.pixels.luma.origin, view.pixels.luma.stride}, {}, view.pyramid);
}

void Silhouette::restart(const Shot& shot, const k::Box& box) {
  cut_out(shot, window_around(box), now_);
  stream_.run(k::SeedMask{{}, now_.pixels, now_.window.from_picture(box), colour_odds_, odds(0)});
  make_mask();
}

Silhouette::Move Silhouette::advance(const Shot& shot, const k::Box& box, k::Vec2 step,
                                     k::Vec2 ground_step) {
  std::swap(now_, before_);
  cut_out(shot, window_around({box.centre + step, box.size}), now_);
  const Window& now = now_.window;
  const Window& before = before_.window;
  const auto flow_of = [&](k::Vec2 way) {
    return before.from_picture(now.centre - way) - Window::kMiddle;
  };
  const k::Field<k::Vec2> flow = flow_back({flow_of(step), flow_of(ground_step)});
  stream_.run(k::SampleFlow{now_.pixels, before_.pixels, flow, now_.picture, samples_.on_device()});
  samples_.fetch(stream_);
  stream_.finish();
  const auto [thing, grounds] = fit_layers(samples_.values(), flow_of(step));

  const k::Mat2 forward = inverse(identity_plus(thing.gradient));
  const k::Box was = before.from_picture(box);
  const k::Vec2 centre = Window::kMiddle + forward * (was.centre - Window::kMiddle - thing.shift);
  const k::Vec2 stretched = k::Vec2{forward.xx, forward.yy} * was.size * now.pixel;
  const k::Box moved{now.to_picture(centre), mix(box.size, stretched, k::box::kZoom)};
  stream_.run(k::WeighEvidence{{},
                               now_.pixels,
                               before_.pixels,
                               flow,
                               thing,
                               grounds,
                               now.from_picture(moved),
                               colour_odds_,
                               odds(0)});
  make_mask();
  return {moved, now.centre - before.to_picture(Window::kMiddle + grounds[0].shift),
          changed_share(samples_.values())};
}

k::Field<k::Vec2> Silhouette::flow_back(const std::array<k::Vec2, 2>& hints) {
  using Search = k::SearchPatchesWith<2>;
  k::Field<k::Vec2> flow;
  for (int level = kLevels - 1; level >= 0; --level) {
    const k::Plane& from = now_.pyramid.level[level];
    const k::Plane& to = before_.pyramid.level[level];
    const int abreast = k::patches_along(from.width);
    const k::Field<k::Vec2> first{patches_[0], abreast, abreast};
    const k::Field<k::Vec2> second{patches_[1], abreast, abreast};
    const std::array scaled{k::level_scale(level) * hints[0], k::level_scale(level) * hints[1]};
    stream_.run(Search{from, to, flow, first, true, 4, scaled});
    stream_.run(Search{from, to, first, second, false, 1, scaled});
    stream_.run(k::BlendPatches{from, to, second, flow = {flow_, from.width, from.height}});
  }
  return flow;
}

void Silhouette::make_mask() {
  for (int round = 0; round < 3; ++round)
    stream_.run(k::SmoothOdds{
        {}, now_.pixels, odds(round % 2), odds(1 - round % 2), 4 >> round, now_.picture});
  stream_.run(k::SumMask{now_.pixels.mask, sums_.on_device()});
  sums_.fetch(stream_);
}

Silhouette::Outline Silhouette::outline() {
  stream_.finish();
  const std::span columns = std::span{sums_.values()[0]}.first(kCutOutSide);
  const std::span rows = std::span{sums_.values()[0]}.last(kCutOutSide);
  const auto area = static_cast<float>(std::reduce(columns.begin(), columns.end()));
  if (area == 0) return {};
  const auto [left, right] = span_of(columns, area);
  const auto [top, bottom] = span_of(rows, area);
  const Window& window = now_.window;
  return {{window.to_picture(0.5F * k::Vec2{left + right, top + bottom}),
           window.pixel * k::Vec2{right - left, bottom - top}},
          area * window.pixel.x * window.pixel.y};
}

void Silhouette::learn(const k::Box& box, float area, bool is_first) {
  constexpr float kLookRate = 0.1F;
  const Window& window = now_.window;
  stream_.run(k::CountColours{now_.pixels, bins_});
  stream_.run(
      k::LearnColours{bins_, colour_odds_, area / (window.pixel.x * window.pixel.y), is_first});
  stream_.run(
      k::LearnThumbnail{now_.pixels, window.from_picture(box), looks_, is_first ? 1 : kLookRate});
  if (is_first) stream_.copy(looks_ + 1, looks_, 1);
}

Silhouette::Match Silhouette::find(const Shot& shot, const k::Box& box, bool by_first_look,
                                   float nearness) {
  cut_out(shot, {box.centre, 1.0F / k::Thumbnail::kSide * box.size}, around_);
  stream_.run(k::MarkColours{{}, around_.pixels, colour_odds_});
  stream_.clear(match_.on_device(), sizeof(k::Key));
  stream_.run(k::FindThumbnail{around_.pixels, looks_ + (by_first_look ? 1 : 0), around_.picture,
                               nearness, match_.on_device()});
  match_.fetch(stream_);
  stream_.finish();
  const k::Key best = match_.values()[0];
  return {around_.window.to_picture(
              k::FindThumbnail::middle_of(static_cast<int>(k::key_tie_breaker(best)))),
          k::key_score(best)};
}

}  // namespace flowtrack::objects
