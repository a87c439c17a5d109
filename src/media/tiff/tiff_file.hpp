#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

struct tiff;

namespace flowtrack::media {

/// By its first bytes. A camera's raw DNG is one too, but is FFmpeg's to develop.
bool is_tiff(const std::filesystem::path& file);

/// The pages of a TIFF or BigTIFF, without its thumbnails.
class TiffFile {
 public:
  /// Throws if it has no first page.
  explicit TiffFile(const std::filesystem::path& file);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] std::int64_t pages() const { return pages_; }
  /// Of the first page.
  [[nodiscard]] const std::string& description() const { return description_; }
  /// Why the list of pages ends too soon; empty if it doesn't.
  [[nodiscard]] const std::string& damage() const { return damage_; }

  /// Upright, as gray or RGB, with alpha last if it has any. Samples are 8 or 16 bits without a
  /// sign, or else floats. Throws if the page cannot be read.
  cv::Mat read(std::int64_t page);

 private:
  struct Close {
    void operator()(tiff* file) const;
  };

  void list_pages();
  cv::Mat read_samples(int depth);
  cv::Mat read_as_rgba();
  cv::Mat read_following(std::int64_t page, int depth);
  void require(bool success) const;

  std::string name_;
  std::string error_;  ///< libtiff's latest
  std::unique_ptr<tiff, Close> tiff_;
  std::vector<std::uint64_t> directories_;
  std::int64_t pages_ = 0;
  std::string description_;
  std::string damage_;
};

}  // namespace flowtrack::media
