// Tracks a video, and prints each frame's number of points and their mean speed.

#include <cmath>
#include <flowtrack/flowtrack.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  flowtrack::VideoReader video{argc > 1 ? argv[1] : "demo"};
  flowtrack::Tracker tracker{{.max_points = 300}};
  for (const flowtrack::Frame& frame : video) {
    const flowtrack::TrackedFrame& result = tracker.track(frame);
    double speed = 0;
    for (const flowtrack::Track& track : result) {
      speed += std::hypot(track.velocity.x, track.velocity.y) /
               static_cast<double>(result.tracks.size());
    }
    std::cout << result.time << " s: " << result.tracks.size() << " points, " << speed << " px/s\n";
  }
} catch (const flowtrack::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
