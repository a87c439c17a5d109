// Writes a video with its tracks drawn on it, and prints how far its first point went.

#include <cmath>
#include <flowtrack/flowtrack.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  flowtrack::RunOptions options;
  options.outputs.video = "overlay.mp4";
  flowtrack::Tracks tracks;
  const auto keep = [&](const flowtrack::FrameResult& frame) { tracks.add(frame.tracked); };
  const auto report = flowtrack::run(argc > 1 ? argv[1] : "demo", options, {.on_frame = keep});
  std::cout << report.frames.processed << " frames, on " << report.device << '\n';

  const std::vector<flowtrack::Sighting> path = tracks.trajectory(0);
  if (path.empty()) return 0;
  const flowtrack::Vec2 first = path.front().track.position;
  const flowtrack::Vec2 last = path.back().track.position;
  std::cout << "point 0 went " << std::hypot(last.x - first.x, last.y - first.y) << " px\n";
} catch (const flowtrack::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
