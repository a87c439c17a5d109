#include "mpi/world.hpp"

#include <mpi.h>

#include <cstdlib>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace flowtrack::mpi {

World::World() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &share_.index);
  MPI_Comm_size(machine, &share_.count);
  MPI_Comm_free(&machine);
}

World::~World() { MPI_Finalize(); }

void World::require_whole_job() const {
  // The innermost launcher counts: under mpirun, Slurm's tasks are only its daemons.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* started = std::getenv(name);
    if (started == nullptr) continue;
    if (size_ > 1 || to_number(started).value_or(1) <= 1) return;
    fail<UsageError>(
        "{} ranks were started, but each finds itself alone; use `srun --mpi=pmix`, or the mpirun "
        "of the MPI that flowtrack-mpi was built with",
        started);
  }
}

std::string World::broadcast(std::string text) {
  int size = static_cast<int>(text.size());
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  text.resize(size);
  MPI_Bcast(text.data(), size, MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

int World::agree_on(int code) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &code, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  // Ranks that are done may wait here for hours.
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
    std::this_thread::sleep_for(Stop::kPollInterval);
  return code;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed the request
}

void World::send(int to, const std::string& text) {
  MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, to, 0, MPI_COMM_WORLD);
}

std::optional<World::Message> World::receive() {
  int waiting = 0;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
  if (waiting == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_CHAR, &size);
  Message message{status.MPI_SOURCE, std::string(size, '\0')};
  MPI_Recv(message.text.data(), size, MPI_CHAR, status.MPI_SOURCE, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  return message;
}

}  // namespace flowtrack::mpi
