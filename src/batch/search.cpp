#include "batch/search.hpp"

#include "batch/receipt.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "core/text.hpp"
#include "media/location.hpp"
#include "media/tiff/tiff_frames.hpp"

namespace flowtrack::batch {
namespace {

namespace fs = std::filesystem;

bool is_video_name(const fs::path& file) {
  static const std::vector<std::string> kExtensions = split(
      ".mp4 .m4v .mov .qt .mkv .webm .avi .ts .mts .m2ts .m2t .mpg .mpeg .m2v .vob .wmv .asf .flv "
      ".f4v .3gp .3g2 .ogv .mxf .dv .y4m .nut "
      ".h264 .264 .h265 .265 .hevc .ivf .mjpeg .mjpg .gif .cine .dav .mod .tod",
      ' ');
  return std::ranges::count(kExtensions, lower_case(file.extension().string())) > 0;
}

bool is_tiff_stack(const fs::path& file) {
  try {
    return media::has_tiff_name(file) && fs::is_regular_file(file) &&
           media::TiffStack{file}.frames() > 1;
  } catch (const std::runtime_error&) {
    return true;  // to fail by name
  }
}

/// Whether a link points at a folder that it is in.
bool leads_back(const fs::path& link) {
  for (fs::path above = fs::absolute(link); above.has_relative_path();) {
    above = above.parent_path();
    if (is_same_file(above, link)) return true;
  }
  return false;
}

/// A name alone proves nothing: traffic.flow.mp4 may be a recording.
bool is_our_output(const fs::path& file, std::span<const fs::directory_entry> neighbours) {
  const auto kind = std::ranges::find_if(output_kinds(), [&](const OutputKind& candidate) {
    return file.native().ends_with(candidate.suffix);
  });
  if (kind == output_kinds().end()) return false;
  const fs::path source = file.native().substr(0, file.native().size() - kind->suffix.size());
  if (has_receipt(source)) return true;
  const auto is_its_input = [&](const fs::path& other) {
    return (is_video_name(other) || media::has_tiff_name(other)) &&
           fs::path{other}.replace_extension() == source;
  };
  if (!is_video_name(source) && std::ranges::none_of(neighbours, is_its_input)) return false;
  log().warn(
      "{} is left out, as it is named like flowtrack's output for another video; name it as "
      "an input to have it tracked",
      file.string());
  return true;
}

void search(const fs::path& root, const fs::path& folder, const fs::path& out_dir,
            std::vector<Item>& items) {
  std::error_code error;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator entry{folder, error}, end; entry != end; entry.increment(error))
    entries.push_back(*entry);
  // Every ext4 drive has that one, and it holds nobody's recordings.
  if (error && folder.filename() != "lost+found")
    items.push_back({folder, folder.lexically_relative(root)});
  for (const fs::directory_entry& entry : entries) {
    const fs::path& path = entry.path();
    if (path.filename().native().starts_with('.') || is_same_file(path, out_dir)) continue;
    if (entry.is_directory(error)) {
      if (!entry.is_symlink(error) || !leads_back(path)) search(root, path, out_dir, items);
    } else if (is_video_name(path) ? !is_our_output(path, entries) : is_tiff_stack(path)) {
      items.push_back({path, path.lexically_relative(root)});
    }
  }
}

}  // namespace

std::vector<Item> search_folder(const fs::path& folder, const fs::path& out_dir) {
  std::vector<Item> items;
  search(folder, folder, out_dir, items);
  return items;
}

}  // namespace flowtrack::batch
