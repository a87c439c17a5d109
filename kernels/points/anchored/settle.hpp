// Writing each anchored point's row: where it was found, or where it is carried while it is lost.
#pragma once

#include "kernels/points/anchored/recover.hpp"
#include "kernels/points/anchored/supporters.hpp"
#include "kernels/points/dominant_motion.hpp"

namespace flowtrack::kernels {

/// One warp per row.
struct SettlePoints {
  State state;

  [[nodiscard]] FT_INLINE int count() const { return state.settings.capacity; }

  template <class L>
  FT_INLINE void run(int row) const {
    Point point = aged(state.previous[row]);
    if (!point.is_tracked()) return L::once([&] { state.followed[row] = point; });
    const Match& match = state.matches[row];
    if (point.is_followed() && match.loss == Verdict::none) return accept<L>(row, point, match);
    if (match.loss == Verdict::none) {
      return L::once([&] {
        state.followed[row] = point;
        take_back(state, row, match.anchor, 0, match.motion);
      });
    }
    if (point.status == Status::live) point.verdict = match.loss;
    point.withheld = false;
    carry<L>(row, point);
    if (point.added && point.status == Status::lost && !state.scene->cut)
      L::once([&] { list_search(row, point); });
  }

 private:
  template <class L>
  FT_INLINE void accept(int row, Point point, const Match& match) const {
    const Step& step = state.steps[row];
    TrackState track = state.tracks[point.slot];
    const Vec2 position = sharpened<L>(point, match);
    point.motion = position - point.position;
    if (point.added || !track.moves_with_picture(state.pixel())) {
      SupporterLanes<L>{state, point.slot, track.has_supporters}.learn(
          point.position, {point.motion, step.motion.gradient});
      track.has_supporters = true;
    }
    // The course is learnt from what was measured. A position that it has smoothed would feed it.
    point.withheld = is_a_guess(track, match);
    if (point.withheld || point.status == Status::lost)
      point.verdict = point.withheld ? Verdict::unmatched : Verdict::recovered;
    point.status = point.withheld ? Status::lost : Status::live;
    learn(track, step, match,
          match.course + (match.confirmed ? point.motion - match.motion : Vec2{}));
    renew_looks(track, point, step, match);
    point.position = position;
    point.quality = quality_of(match.anchor);
    point.moving = !within(track.usual.course, {}, threshold::kMoving * state.pixel());
    L::once([&] {
      state.tracks[point.slot] = track;
      state.followed[row] = point;
    });
  }

  /// A vague point's first step away from the picture's motion has nothing to be checked against.
  /// It is reported only when the next step bears it out.
  [[nodiscard]] FT_INLINE bool is_a_guess(const TrackState& track, const Match& match) const {
    return !track.has_history() && state.settings.patience > 0 &&
           (!match.confirmed || match.anchor.sigma > threshold::kGuessSigma) &&
           !within(match.course, {}, threshold::kGuessCourse * track.pixel());
  }

  /// A point on a smaller level whose anchor fits closely is measured again at the full size.
  template <class L>
  [[nodiscard]] FT_INLINE Vec2 sharpened(const Point& point, const Match& match) const {
    const TrackState& track = state.tracks[point.slot];
    if (track.level == 0 || !match.confirmed || match.anchor.misfit > threshold::kSharpMisfit)
      return match.position;
    const float sigma = match.anchor.sigma * track.pixel();
    const Fit fit = align_shift<L>(
        state.view_now(0), state.patches[point.slot].full_size, state.discs->anchor, match.position,
        match.anchor.warp, anchor_alignment(state, 0, threshold::kPriorWidth * sigma + 0.01F));
    const bool is_firmer = fit.misfit < threshold::kConfirm && fit.sigma < sigma;
    return is_firmer && state.forbids(fit.position) == Verdict::none ? fit.position
                                                                     : match.position;
  }

  /// Moves a point that was not found: with the picture, with its supporters, or if neither can be
  /// seen, as it did last.
  template <class L>
  FT_INLINE void carry(int row, Point& point) const {
    constexpr float kFarAway = 1 << 16;
    TrackState track = state.tracks[point.slot];
    if (track.frames_lost == 0) track.last_seen = point.position;
    if (track.moves_with_picture(state.pixel())) {
      const Motion dominant = dominant_motion(state, point.position);
      if (!state.scene->blind) {
        point.motion = dominant.at_centre;
        track.turn(dominant.gradient);
      }
    } else {
      SupporterLanes<L> supporters{state, point.slot, track.has_supporters};
      point.motion = supporters.ride(point, track.frames_lost == 0, track.is_rigid());
      track.has_supporters = true;
    }
    point.position = point.position + point.motion;
    const bool given_up =
        ++track.frames_lost > state.settings.patience || !within(point.position, {}, kFarAway);
    point.status = given_up ? Status::ended : Status::lost;
    L::once([&] {
      state.tracks[point.slot] = track;
      state.followed[row] = point;
    });
  }

  /// The searches are independent, so their order is free.
  FT_INLINE void list_search(int row, const Point& point) const {
    const TrackState& track = state.tracks[point.slot];
    const float slack = smaller(reach_of(state, track), threshold::kSearchSlack * track.pixel());
    if (state.forbids(point.position, slack) != Verdict::none) return;
    Tally& tally = *state.tally;
    const bool may_have_jumped = track.frames_lost <= threshold::kJumpFrames &&
                                 !state.scene->blind &&
                                 state.forbids(point.position) == Verdict::none;
    const int wide = may_have_jumped ? atomic_add(tally.wide_searches, 1) : -1;
    if (wide >= 0 && wide < kMaxWideSearches) tally.wide_search_row[wide] = row;
    state.searches[atomic_add(tally.searches, 1)] = {row, wide};
  }
};

}  // namespace flowtrack::kernels
