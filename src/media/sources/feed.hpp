#pragma once

#include <functional>

#include "media/sources/arrival_clock.hpp"
#include "media/sources/container.hpp"

namespace flowtrack::media {

/// The video packets of a URL that states no length. It may be live, or a file all the same.
class Feed {
 public:
  /// Reads ahead until the packets' pace tells which. `receive` gives null at the end.
  Feed(const Container& container, std::function<PacketPtr()> receive);

  /// Null at the end. A live feed without timestamps of its own gets them by arrival.
  PacketPtr read();

  [[nodiscard]] bool is_live() const { return live_; }
  /// Corrects what the container says of itself.
  void describe(SourceInfo& info) const;

 private:
  struct Arrival {
    PacketPtr packet;
    double seconds = 0;  ///< after the container was opened
  };

  bool receive();
  bool comes_like_a_file();
  void read_up_to_the_present();
  void time_by_arrival();

  const Container& container_;
  std::function<PacketPtr()> receive_;
  std::deque<Arrival> backlog_;
  bool stamped_;
  bool live_ = true;
  std::optional<ArrivalClock> arrivals_;
  std::size_t timed_ = 0;  ///< of the backlog
  std::optional<double> least_lag_;
  std::size_t opening_ = 0;
};

}  // namespace flowtrack::media
