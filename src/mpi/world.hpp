#pragma once

#include <optional>
#include <string>

#include "batch/allocation.hpp"

namespace flowtrack::mpi {

/// The MPI job, for the main thread's use only. Messages are text.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] batch::Share share_of_machine() const { return share_; }

  /// Throws if the launcher started ranks that MPI has not joined, each of which would do it all.
  void require_whole_job() const;

  /// Every rank calls these two. They return rank 0's text, and the largest code.
  static std::string broadcast(std::string text);
  static int agree_on(int code);

  struct Message {
    int from = 0;
    std::string text;
  };
  static void send(int to, const std::string& text);
  /// Does not block; MPI's own waiting would spin on a core that the videos need.
  static std::optional<Message> receive();

 private:
  int rank_ = 0;
  int size_ = 1;
  batch::Share share_;
};

}  // namespace flowtrack::mpi
