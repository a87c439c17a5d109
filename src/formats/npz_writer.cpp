// An .npz file is a ZIP archive of .npy arrays. Rows arrive across all columns at once, so each
// column waits in a nameless file until the end; memory does not grow with the video.

#include <zlib.h>

#include <bit>
#include <cstring>
#include <functional>
#include <utility>

#include "core/fail.hpp"
#include "core/scratch_file.hpp"
#include "formats/table_writer.hpp"

namespace flowtrack {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class... Values>
std::string pack(Values... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

uLong checksum(uLong before, std::string_view bytes) {
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

class Column {
 public:
  Column(std::string name, std::string_view type, const OutputFile& archive)
      : name_{std::move(name) + ".npy"},
        type_{type},
        spool_{std::in_place,
               archive.is_regular() ? archive.working_path().parent_path()
                                    : std::filesystem::temp_directory_path(),
               archive.name()} {}

  /// The value that `of` gives for each track.
  template <class Of>
  void add(const TrackedFrame& frame, Of of) {
    using Value = std::decay_t<std::invoke_result_t<Of, Track>>;
    std::size_t end = pending_.size();
    pending_.resize(end + frame.tracks.size() * sizeof(Value));
    char* const bytes = pending_.data();
    for (const Track& track : frame) {
      const Value value = std::invoke(of, track);
      std::memcpy(bytes + std::exchange(end, end + sizeof value), &value, sizeof value);
    }
    rows_ += frame.tracks.size();
    if (pending_.size() >= kBlockBytes) spill();
  }

  /// Writes this array as a member of the archive, and returns its entry for the directory.
  std::string write_member(OutputFile& archive, U64& offset) {
    spill();
    const std::string header = npy_header();
    const U64 size = header.size() + bytes_;
    const auto crc =
        static_cast<U32>(crc32_combine(checksum(0, header), crc_, static_cast<z_off_t>(bytes_)));
    // Always ZIP64, stored, dated 1980-01-01.
    const std::string common = pack(U16{45}, U16{0}, U16{0}, U16{0}, U16{33}, crc, ~U32{0}, ~U32{0},
                                    static_cast<U16>(name_.size()));
    const std::string local =
        "PK\3\4" + common + pack(U16{20}) + name_ + pack(U16{1}, U16{16}, size, size);
    archive.write(local + header);
    for (U64 done = 0; done < bytes_; done += pending_.size()) {
      pending_.resize(std::min<U64>(kBlockBytes, bytes_ - done));
      spool_->read(done, std::as_writable_bytes(std::span{pending_}));
      archive.write(pending_);
    }
    spool_.reset();
    return "PK\1\2" + pack(U16{45}) + common +
           pack(U16{28}, U16{0}, U16{0}, U16{0}, U32{0}, ~U32{0}) + name_ +
           pack(U16{1}, U16{24}, size, size, std::exchange(offset, offset + local.size() + size));
  }

 private:
  static constexpr std::size_t kBlockBytes = 1 << 18;

  [[nodiscard]] std::string npy_header() const {
    constexpr U16 kTextBytes = 118;  // the data then starts at byte 128
    const std::string text =
        fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},), }}", type_, rows_);
    return "\x93NUMPY" + pack(U16{1}, kTextBytes) + fmt::format("{:{}}\n", text, kTextBytes - 1);
  }

  void spill() {
    spool_->write(bytes_, std::as_bytes(std::span{pending_}));
    crc_ = checksum(crc_, pending_);
    bytes_ += pending_.size();
    pending_.clear();
  }

  std::string name_;
  std::string_view type_;
  std::optional<ScratchFile> spool_;
  std::string pending_;
  U64 rows_ = 0;
  U64 bytes_ = 0;
  uLong crc_ = 0;
};

class TracksNpz final : public TableWriter {
 public:
  explicit TracksNpz(OutputFile& file)
      : file_{file},
        columns_{{{"frame", "i8", file},
                  {"time", "f8", file},
                  {"id", "i8", file},
                  {"x", "f4", file},
                  {"y", "f4", file},
                  {"vx", "f4", file},
                  {"vy", "f4", file},
                  {"quality", "f4", file}}} {}

  void write(const TrackedFrame& frame) override {
    const auto add_columns = [&](auto... of) {
      auto* column = columns_.begin();
      ((column++)->add(frame, of), ...);
    };
    add_columns([&](const Track&) { return frame.index; }, [&](const Track&) { return frame.time; },
                &Track::id, [](const Track& track) { return track.position.x; },
                [](const Track& track) { return track.position.y; },
                [](const Track& track) { return track.velocity.x; },
                [](const Track& track) { return track.velocity.y; }, &Track::quality);
  }

  void finish() override {
    U64 offset = 0;
    std::string directory;
    for (Column& column : columns_) directory += column.write_member(file_, offset);
    const U64 members = columns_.size();
    const U64 size = directory.size();
    file_.write(directory + "PK\6\6" +
                pack(U64{44}, U16{45}, U16{45}, U32{0}, U32{0}, members, members, size, offset) +
                "PK\6\7" + pack(U32{0}, offset + size, U32{1}) + "PK\5\6" +
                pack(U16{0}, U16{0}, U16{0xFFFF}, U16{0xFFFF}, ~U32{0}, ~U32{0}, U16{0}));
  }

 private:
  OutputFile& file_;
  std::array<Column, 8> columns_;
};

}  // namespace

std::unique_ptr<TableWriter> make_tracks_npz(OutputFile& file) {
  return std::make_unique<TracksNpz>(file);
}

}  // namespace flowtrack
