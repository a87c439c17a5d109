#pragma once

#include "kernels/common/step.hpp"
#include "kernels/image/level_survey.hpp"
#include "kernels/image/resample.hpp"

namespace flowtrack::kernels {

struct ImageStep : std::variant<SurveyTiles, FindExtremes, SampleSteps, Narrow, Deinterlace,
                                Turn<1>, Turn<2>, Resample> {
  using variant::variant;
};

}  // namespace flowtrack::kernels
