// Heat spreads over a plate whose rows are shared out among MPI ranks. Neighbours swap their edge rows at
// each step, straight from USM.
//
//   OMPI_CXX=lanewise++ mpicxx examples/mpi_stencil.cpp -o mpi_stencil
//   mpirun -np 2 --map-by slot:PE=4 ./mpi_stencil     # four cores for each rank
//
// Lanewise starts a worker for each core that the rank is bound to, so bound ranks do not compete.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <utility>
#include <vector>

namespace esimd = sycl::ext::intel::esimd;

constexpr int lanes = 64;
constexpr int columns = 512;
/// A cold column lies on either side.
constexpr int pitch = columns + 2;
constexpr int rank_rows = 128;
constexpr int steps = 50;

class diffuse;

/// Fills the `rows` that follow the plate's row `first`, and leaves the border around them cold.
void heat(float* plate, int first, int rows) {
  std::fill_n(plate, (rows + 2) * pitch, 0.0F);
  for (int row = 1; row <= rows; ++row)
    for (int column = 1; column <= columns; ++column)
      plate[(row * pitch) + column] = static_cast<float>((first + row) * column % 97);
}

void step(sycl::queue& queue, const float* from, float* to) {
  const auto average = [=](sycl::id<2> at) SYCL_ESIMD_KERNEL {
    const std::size_t first = ((at[0] + 1) * pitch) + (at[1] * lanes) + 1;
    const auto beside = [&](int offset) { return esimd::simd<float, lanes>(from + first + offset); };
    const esimd::simd<float, lanes> sum = beside(-pitch) + beside(pitch) + beside(-1) + beside(1);
    (sum / 4).copy_to(to + first);
  };
  // MPI knows nothing of queues, so the rows must be final before it sees them.
  queue.parallel_for<diffuse>(sycl::range<2>(rank_rows, columns / lanes), average).wait();
}

void exchange_halos(float* plate, int rank, int ranks) {
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  const auto shift = [&](int sent_row, int to, int received_row, int from) {
    MPI_Sendrecv(plate + (sent_row * pitch), pitch, MPI_FLOAT, to, 0, plate + (received_row * pitch), pitch,
                 MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  shift(1, above, rank_rows + 1, below);
  shift(rank_rows, below, 0, above);
}

/// The whole plate, by plain loops that add in the kernel's order.
std::vector<float> solve_alone(int rows) {
  std::vector<float> from((rows + 2) * pitch);
  heat(from.data(), 0, rows);
  std::vector<float> to = from;
  for (int i = 0; i < steps; ++i, from.swap(to))
    for (int row = 1; row <= rows; ++row)
      for (int at = (row * pitch) + 1; at <= (row * pitch) + columns; ++at)
        to[at] = (from[at - pitch] + from[at + pitch] + from[at - 1] + from[at + 1]) / 4;
  return from;
}

/// Whether no other rank of this machine may run on this one's cores.
bool has_own_cores() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  std::vector<int> users(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &cores);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  MPI_Comm_free(&machine);
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &cores) && users[core] > 1) return false;
  return true;
}

int main(int argc, char** argv) {
  // Lanewise has threads of its own, but they never call MPI.
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Any MPI can read shared USM. Device USM on a GPU would need one that knows CUDA.
  sycl::queue queue;
  auto* from = sycl::malloc_shared<float>((rank_rows + 2) * pitch, queue);
  auto* to = sycl::malloc_shared<float>((rank_rows + 2) * pitch, queue);
  for (float* plate : {from, to}) heat(plate, rank * rank_rows, rank_rows);
  for (int i = 0; i < steps; ++i, std::swap(from, to)) {
    exchange_halos(from, rank, ranks);
    step(queue, from, to);
  }

  const std::vector<float> expected = solve_alone(ranks * rank_rows);
  const bool right =
      std::equal(from + pitch, from + ((rank_rows + 1) * pitch), &expected[((rank * rank_rows) + 1) * pitch]);
  std::printf("Rank %d of %d: %s, on %u compute units, %s\n", rank, ranks, right ? "correct" : "WRONG",
              queue.get_device().get_info<sycl::info::device::max_compute_units>(),
              has_own_cores() ? "with cores of its own" : "SHARING cores: see mpirun --bind-to");
  for (float* plate : {from, to}) sycl::free(plate, queue);
  MPI_Finalize();
  return right ? 0 : 1;
}
