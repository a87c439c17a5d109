#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "formats/table_writer.hpp"

namespace flowtrack {
namespace {

constexpr auto kThreeDigits = [] {
  std::array<std::array<char, 4>, 1000> table{};
  for (int i = 0; i < 1000; ++i) {
    table[i] = {static_cast<char>('0' + i / 100), static_cast<char>('0' + i / 10 % 10),
                static_cast<char>('0' + i % 10), ','};
  }
  return table;
}();

constexpr std::size_t kLongestNumber = 26;

char* put_whole(char* out, std::uint64_t value) {
  if (value >= 1'000'000) return std::to_chars(out, out + kLongestNumber, value).ptr;
  const bool is_long = value >= 1000;
  const std::uint64_t lead = is_long ? value / 1000 : value;
  const int digits = 1 + static_cast<int>(lead >= 10) + static_cast<int>(lead >= 100);
  std::memcpy(out, kThreeDigits.data()->data() + 4 * lead + 3 - digits, 3);
  std::memcpy(out + digits, kThreeDigits[value % 1000].data(), 4);
  return out + digits + (is_long ? 3 : 0);
}

/// Three decimals and a comma. A GPU tracks five million rows a second, which is several times
/// what the library's float formatting can write.
char* put_decimal(char* out, float value) {
  constexpr double kLargest = 1e15;
  const auto thousandths =
      static_cast<std::int64_t>(std::min(std::abs(double{value}), kLargest) * 1000 + 0.5);
  *out = '-';
  out = put_whole(out + static_cast<int>(value < 0 && thousandths != 0), thousandths / 1000);
  *out = '.';
  std::memcpy(out + 1, kThreeDigits[thousandths % 1000].data(), 4);
  return out + 5;
}

/// Rows that start with frame, time and id.
class CsvWriter : public TableWriter {
 public:
  CsvWriter(OutputFile& file, std::string_view header, bool prompt) : file_{file}, prompt_{prompt} {
    end_ = std::copy(header.begin(), header.end(), end_);
  }

  void write(const TrackedFrame& frame) final {
    prefix_size_ = std::min(
        fmt::format_to_n(prefix_.data(), prefix_.size(), "{},{:.6f},", frame.index, frame.time)
            .size,
        prefix_.size());
    write_rows(frame);
    if (prompt_) finish();
  }

  void finish() final { file_.write({buffer_.data(), std::exchange(end_, buffer_.data())}); }

 protected:
  char* start_row(std::int64_t id) {
    constexpr std::size_t kLongestRow = sizeof prefix_ + 15 * kLongestNumber;
    if (end_ + kLongestRow > buffer_.data() + buffer_.size()) finish();
    std::memcpy(end_, prefix_.data(), prefix_.size());
    char* out = put_whole(end_ + prefix_size_, id);
    *out = ',';
    return out + 1;
  }

  void end_row(char* out) {
    *out = '\n';
    end_ = out + 1;
  }

 private:
  virtual void write_rows(const TrackedFrame& frame) = 0;

  OutputFile& file_;
  bool prompt_;
  std::array<char, 48> prefix_{};
  std::size_t prefix_size_ = 0;
  std::vector<char> buffer_ = std::vector<char>(1 << 18);
  char* end_ = buffer_.data();
};

class TracksCsv final : public CsvWriter {
 public:
  TracksCsv(OutputFile& file, bool prompt)
      : CsvWriter{file, "frame,time,id,x,y,vx,vy,quality\n", prompt} {}

 private:
  void write_rows(const TrackedFrame& frame) override {
    for (const Track& track : frame) {
      char* out = start_row(track.id);
      for (const float value : {track.position.x, track.position.y, track.velocity.x,
                                track.velocity.y, track.quality}) {
        out = put_decimal(out, value);
      }
      end_row(out - 1);
    }
  }
};

class EventsCsv final : public CsvWriter {
 public:
  EventsCsv(OutputFile& file, bool prompt) : CsvWriter{file, "frame,time,id,event\n", prompt} {}

 private:
  void write_rows(const TrackedFrame& frame) override {
    for (const Event& event : frame.events) {
      const std::string_view word = name(event.kind);
      end_row(std::copy(word.begin(), word.end(), start_row(event.id)));
    }
  }
};

class ObjectsCsv final : public CsvWriter {
 public:
  ObjectsCsv(OutputFile& file, bool prompt)
      : CsvWriter{file, "frame,time,id,x,y,vx,vy,x1,y1,x2,y2,x3,y3,x4,y4,quality\n", prompt} {}

 private:
  void write_rows(const TrackedFrame& frame) override {
    for (const TrackedObject& object : frame.objects) {
      char* out = start_row(object.id);
      const auto& [a, b, c, d] = object.corners;
      for (const Vec2 pair : {object.position, object.velocity, a, b, c, d})
        out = put_decimal(put_decimal(out, pair.x), pair.y);
      end_row(put_decimal(out, object.quality) - 1);
    }
  }
};

/// Its unit may be of any size, so it counts digits and not decimals.
class MeasuresCsv final : public TableWriter {
 public:
  MeasuresCsv(OutputFile& file, bool prompt, Measurer measurer)
      : file_{file}, measurer_{std::move(measurer)}, most_pending_{prompt ? 0U : 1U << 16} {}

  void write(const TrackedFrame& frame) override {
    write_rows(measurer_.add(frame), most_pending_);
  }
  void finish() override { write_rows(measurer_.finish(), 0); }

 private:
  void write_rows(const std::vector<Measure>& rows, std::size_t most_pending) {
    const auto out = std::back_inserter(pending_);
    for (const Measure& row : rows) {
      fmt::format_to(out, "{},{:.6f},{},{}", row.frame, row.time, name(row.kind), row.id);
      for (const double value : {row.x, row.y, row.vx, row.vy, row.ax, row.ay, row.speed}) {
        pending_ += ',';
        if (!std::isnan(value)) fmt::format_to(out, "{:.7g}", value);
      }
      pending_ += '\n';
    }
    if (pending_.size() > most_pending) file_.write(std::exchange(pending_, {}));
  }

  OutputFile& file_;
  Measurer measurer_;
  std::size_t most_pending_;
  std::string pending_ = "frame,time,kind,id,x,y,vx,vy,ax,ay,speed\n";
};

}  // namespace

std::unique_ptr<TableWriter> make_objects_csv(OutputFile& file, bool prompt) {
  return std::make_unique<ObjectsCsv>(file, prompt);
}
std::unique_ptr<TableWriter> make_measures_csv(OutputFile& file, bool prompt, Measurer measurer) {
  return std::make_unique<MeasuresCsv>(file, prompt, std::move(measurer));
}
std::unique_ptr<TableWriter> make_tracks_csv(OutputFile& file, bool prompt) {
  return std::make_unique<TracksCsv>(file, prompt);
}
std::unique_ptr<TableWriter> make_events_csv(OutputFile& file, bool prompt) {
  return std::make_unique<EventsCsv>(file, prompt);
}

}  // namespace flowtrack
