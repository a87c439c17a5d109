#include "mpi/ranks.hpp"

#include <sstream>

#include "cli/batch_command.hpp"
#include "cli/signals.hpp"
#include "core/log.hpp"
#include "core/queue.hpp"

namespace flowtrack::mpi {
namespace {

// A message to rank 0 is JSON with one of the keys "take", "finish" or "progress". The answer to
// "take" is an item's number, or empty.

/// Names are any bytes but zero, so they cannot go as JSON.
std::string pack(const std::vector<batch::Item>& items) {
  std::string text;
  for (const batch::Item& item : items)
    text += fmt::format("{0}{3}{1}{3}{2}{3}", item.input.string(), item.name.string(), item.bytes,
                        '\0');
  return text;
}

std::vector<batch::Item> unpack(const std::string& text) {
  std::vector<batch::Item> items;
  std::istringstream fields{text};
  for (std::string input, name, bytes; getline(fields, input, '\0') &&
                                       getline(fields, name, '\0') &&
                                       getline(fields, bytes, '\0');) {
    items.push_back({input, name, std::stoull(bytes)});
  }
  return items;
}

/// Workers leave their messages here for the main thread, which alone may use MPI.
class RemoteWorkQueue final : public batch::Dispatcher {
 public:
  std::optional<std::size_t> take() override {
    outgoing_.push(R"({"take": true})");
    const std::string answer = answers_.pop().value_or("");
    return answer.empty() ? std::nullopt : std::optional{std::stoull(answer)};
  }

  void finish(std::size_t item, const Json& outcome) override {
    outgoing_.push(to_text({{"finish", item}, {"outcome", outcome}}, false));
  }

  void exchange() {
    while (const auto message = outgoing_.try_pop()) World::send(0, *message);
    while (auto answer = World::receive()) answers_.push(std::move(answer->text));
  }

 private:
  static constexpr std::size_t kRoom = 1024;  // more than there are workers
  Queue<std::string> outgoing_{kRoom};
  Queue<std::string> answers_{kRoom};
};

int follow(const World& world, const batch::Options& options) {
  const std::vector<batch::Item> items = unpack(World::broadcast({}));
  if (items.empty()) return cli::kDone;  // rank 0 says what went wrong
  RemoteWorkQueue queue;
  std::optional<batch::Workers> workers;
  try {
    workers.emplace(options, items, world.share_of_machine(), queue, cli::signal_stop());
  } catch (const Error& error) {
    log().warn("rank {} cannot work: {}", world.rank(), error.what());
  }
  Clock::time_point told = Clock::now();
  for (bool done = false; !done; std::this_thread::sleep_for(std::chrono::milliseconds{2})) {
    done = !workers || workers->is_done();
    queue.exchange();
    if (!done && seconds_since(told) < 0.5) continue;
    told = Clock::now();
    World::send(
        0, Json{{"progress",
                 {done, workers ? workers->frames() : 0, workers ? workers->bytes_in_hand() : 0}}}
               .dump());
  }
  return cli::kDone;
}

void serve(batch::WorkQueue& queue, std::vector<cli::BatchProgress>& ranks) {
  while (const auto message = World::receive()) {
    const Json json = Json::parse(message->text);
    if (json.contains("take")) {
      const auto item = cli::signal_stop().requested() ? std::nullopt : queue.take();
      World::send(message->from, item ? std::to_string(*item) : "");
    } else if (json.contains("finish")) {
      queue.finish(json["finish"], json["outcome"]);
    } else {
      ranks[message->from] = {json["progress"][0], json["progress"][1], json["progress"][2]};
    }
  }
}

int lead(const World& world, const batch::Options& options) {
  std::vector<batch::Item> items;
  std::optional<batch::WorkQueue> queue;
  std::optional<batch::Workers> workers;
  try {
    items = batch::plan(options, cli::signal_stop());
    queue.emplace(options, items);
    workers.emplace(options, items, world.share_of_machine(), *queue, cli::signal_stop());
  } catch (...) {
    World::broadcast({});
    throw;
  }
  World::broadcast(pack(items));
  log().info("{} videos over {} ranks; on the first, {}", items.size(), world.size(),
             workers->description());

  std::vector<cli::BatchProgress> ranks(world.size());
  return cli::supervise(*queue, items.size(), [&] {
    serve(*queue, ranks);
    ranks[0] = {workers->is_done(), workers->frames(), workers->bytes_in_hand()};
    cli::BatchProgress all{true};
    for (const cli::BatchProgress& rank : ranks)
      all = {all.done && rank.done, all.frames + rank.frames,
             all.bytes_in_hand + rank.bytes_in_hand};
    return all;
  });
}

}  // namespace

int run_batch(const World& world, const batch::Options& options) {
  return world.rank() == 0 ? lead(world, options) : follow(world, options);
}

}  // namespace flowtrack::mpi
