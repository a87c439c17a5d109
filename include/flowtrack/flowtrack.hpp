// All of the API but the cv::Mat adapter, which is in flowtrack/opencv.hpp.
#pragma once

#include "flowtrack/clip.hpp"
#include "flowtrack/flow.hpp"
#include "flowtrack/measures.hpp"
#include "flowtrack/run.hpp"
#include "flowtrack/tracker.hpp"
#include "flowtrack/tracks.hpp"
#include "flowtrack/video_reader.hpp"
