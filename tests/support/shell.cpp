#include "support/shell.hpp"

#include <sys/wait.h>

#include <fstream>
#include <sstream>

#include "core/text.hpp"
#include "support/scenes.hpp"

namespace flowtrack::test {
namespace {

namespace fs = std::filesystem;

std::string read_file(const fs::path& file) {
  std::ostringstream content;
  content << std::ifstream{file, std::ios::binary}.rdbuf();
  return content.str();
}

fs::path build_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "flowtrack-test-XXXXXX";
  folder_ = fs::path{mkdtemp(pattern.data())} / "work";
  fs::create_directory(folder_);
}

Scratch::~Scratch() { fs::remove_all(folder_.parent_path()); }

Outcome Scratch::sh(const std::string& script) const {
  write("../script", script);
  const int status = std::system(
      fmt::format(
          "cd '{}' && PATH='{}':$PATH timeout 300 bash ../script </dev/null >../out 2>../err",
          folder_.string(), build_folder().string())
          .c_str());
  return {WEXITSTATUS(status), read("../out"), read("../err")};
}

std::string Scratch::ok(const std::string& script) const {
  const Outcome outcome = sh("set -e -o pipefail; " + script);
  EXPECT_EQ(outcome.code, 0) << script << "\n" << outcome.err;
  return std::string{trim(outcome.out, " \n")};
}

void Scratch::make_clip(const std::string& name, const std::string& options, int frames,
                        cv::Size size) const {
  const cv::Size tile{256, 256};
  cv::Mat red;
  cv::Mat blue;
  cv::GaussianBlur(texture(tile, 2), red, {}, 6);
  cv::GaussianBlur(texture(tile, 3), blue, {}, 6);
  const cv::Mat gray = texture(tile, 1);
  cv::Mat scene;
  cv::merge(std::vector<cv::Mat>{0.6 * gray + 0.6 * red, 0.7 * gray, 0.6 * gray + 0.3 * blue},
            scene);
  std::string raw;
  for (int frame = 0; frame < frames; ++frame) {
    cv::Mat picture;
    cv::warpAffine(scene, picture, shifted(2 * frame, frame), size, cv::INTER_NEAREST,
                   cv::BORDER_WRAP);
    raw.append(picture.ptr<char>(), picture.total() * 3);
  }
  write("../raw", raw);
  ok(fmt::format(
      "ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {}x{} -r 30 -i ../raw {} 'file:{}'",
      size.width, size.height, options, name));
}

void Scratch::write(const std::string& name, std::string_view content) const {
  std::ofstream{folder_ / name, std::ios::binary} << content;
}

std::string Scratch::read(const std::string& name) const { return read_file(folder_ / name); }

std::vector<std::string> Scratch::files() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator{folder_}) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder_).string());
  }
  std::ranges::sort(names);
  return names;
}

std::vector<Row> Scratch::tracks(const std::string& name) const {
  std::string text = read(name);
  EXPECT_THAT(text, testing::StartsWith("frame,time,id,x,y,vx,vy,quality\n"));
  std::ranges::replace(text, ',', ' ');
  std::istringstream lines{text.substr(text.find('\n') + 1)};
  std::vector<Row> rows;
  for (Row row; lines >> row.frame >> row.time >> row.id >> row.x >> row.y >> row.vx >> row.vy >>
                row.quality;)
    rows.push_back(row);
  return rows;
}

std::string Scratch::probe(const std::string& name, const std::string& entries) const {
  return ok(
      fmt::format("ffprobe -v error -select_streams v:0 -show_entries {} -of default=nw=1:nk=1 "
                  "'file:{}' | xargs",
                  entries, name));
}

std::vector<double> Scratch::frame_times(const std::string& name) const {
  std::istringstream words{probe(name, "frame=best_effort_timestamp_time")};
  EXPECT_EQ(read("../err"), "");
  return {std::istream_iterator<double>{words}, {}};
}

cv::Vec3i Scratch::first_pixel(const std::string& name) const {
  ok(fmt::format(
      "ffmpeg -v error -y -i 'file:{}' -vf scale=flags=accurate_rnd+full_chroma_int -frames:v 1 "
      "-pix_fmt rgb24 -f rawvideo ../raw",
      name));
  const std::string pixels = read("../raw");
  return cv::Vec3b(pixels.at(0), pixels.at(1), pixels.at(2));
}

fs::path stand_in(const std::string& name) { return build_folder() / "stand-ins" / name; }

cv::Point2d median_motion(const std::vector<Row>& rows) {
  std::map<int, Row> last;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Row& row : rows) {
    const auto before = last.find(row.id);
    if (before != last.end() && before->second.frame + 1 == row.frame) {
      xs.push_back(row.x - before->second.x);
      ys.push_back(row.y - before->second.y);
    }
    last[row.id] = row;
  }
  return {percentile(xs, 0.5), percentile(ys, 0.5)};
}

std::vector<double> times_of(const std::vector<Row>& rows) {
  std::vector<double> times;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || rows[i].frame != rows[i - 1].frame) times.push_back(rows[i].time);
  }
  return times;
}

}  // namespace flowtrack::test
