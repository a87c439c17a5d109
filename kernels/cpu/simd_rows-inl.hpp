// The whole-picture kernels, as row loops that the compiler vectorises for each target.
// Included by simd.cpp once for each.

inline void gray_row(const Source& from, int y, int width, std::uint8_t* __restrict gray) {
  // A constant channel order in each loop is what lets it vectorise.
  const std::uint8_t* row = from.pixels + y * from.stride;
  if (from.packing == Packing::rgb) {
    for (int x = 0; x < width; ++x)
      gray[x] = static_cast<std::uint8_t>(Source{row, 0, Packing::rgb}.gray(x, 0));
  } else {
    for (int x = 0; x < width; ++x)
      gray[x] = static_cast<std::uint8_t>(Source{row, 0, Packing::bgr}.gray(x, 0));
  }
}

template <int Step>
void filter_across(const std::int16_t* __restrict in, Filter filter, int width,
                   std::uint8_t* __restrict out) {
  const auto centre = static_cast<std::int16_t>(filter.centre);
  const auto inner = static_cast<std::int16_t>(filter.inner);
  const auto outer = static_cast<std::int16_t>(filter.outer);
  for (int x = 0; x < width; ++x, in += Step) {
    const int sum =
        outer * in[-2] + inner * in[-1] + centre * in[0] + inner * in[1] + outer * in[2];
    out[x] = static_cast<std::uint8_t>(Filter::round(sum));
  }
}

inline void filter_down(const std::array<const std::uint8_t*, 5> rows, Filter filter, int width,
                        std::int16_t* __restrict out) {
  for (int x = 0; x < width; ++x) {
    out[x] = static_cast<std::int16_t>(filter.outer * (rows[0][x] + rows[4][x]) +
                                       filter.inner * (rows[1][x] + rows[3][x]) +
                                       filter.centre * rows[2][x]);
  }
  out[-2] = out[-1] = out[0];
  out[width] = out[width + 1] = out[width - 1];
}

HWY_FLATTEN inline void filter_rows(const Source& from, int from_width, int from_height,
                                    Filter filter, int step, const Plane& to, Range rows,
                                    std::span<int> scratch) {
  auto* const column_sums = reinterpret_cast<std::int16_t*>(scratch.data()) + kMargin;
  auto* const gray_ring = reinterpret_cast<std::uint8_t*>(&scratch[from_width + kMargin]);
  int converted = 0;  // rows before this are in the ring, or no longer needed
  for (int y = rows.begin; y < rows.end; ++y) {
    std::array<const std::uint8_t*, 5> taps{};
    for (int i = 0; i < 5; ++i) {
      const int row = clamp(step * y + i - 2, 0, from_height - 1);
      std::uint8_t* gray = gray_ring + row % 5 * from_width;
      taps[i] = from.packing == Packing::gray ? from.pixels + row * from.stride : gray;
      if (from.packing != Packing::gray && row >= converted) {
        gray_row(from, row, from_width, gray);
        converted = row + 1;
      }
    }
    if (filter.is_identity() && step == 1) {
      std::copy_n(taps[2], to.width, to.at(0, y));
      continue;
    }
    filter_down(taps, filter, from_width, column_sums);
    (step == 1 ? filter_across<1> : filter_across<2>)(column_sums, filter, to.width, to.at(0, y));
  }
}

/// The structure tensor's three sums, for each column of a row.
struct TensorRow {
  int* __restrict xx;
  int* __restrict xy;
  int* __restrict yy;
};

/// Puts a row's gradient products in `ring`, and moves `sums` from the old products to them.
inline void slide_down(const std::uint8_t* __restrict pixels, int stride, int width, TensorRow ring,
                       TensorRow sums) {
  for (int x = 0; x < width; ++x) {
    const Gradient g = sobel(pixels + x, stride);
    const auto gx = static_cast<std::int16_t>(g.x);
    const auto gy = static_cast<std::int16_t>(g.y);
    sums.xx[x] += gx * gx - std::exchange(ring.xx[x], gx * gx);
    sums.xy[x] += gx * gy - std::exchange(ring.xy[x], gx * gy);
    sums.yy[x] += gy * gy - std::exchange(ring.yy[x], gy * gy);
  }
}

/// Scores row `y`, and keeps each column's best score and its row. A later row wins a tie.
inline void keep_best(TensorRow sums, const std::uint8_t* __restrict allowed, int y, int width,
                      float* __restrict best_score, int* __restrict best_row) {
  const auto across = [](const int* s) { return s[-2] + s[-1] + s[0] + s[1] + s[2]; };
  for (int x = kCornerInset; x < width - kCornerInset; ++x) {
    const float score = corner_score(across(sums.xx + x), across(sums.xy + x), across(sums.yy + x));
    const bool better = static_cast<int>(score >= best_score[x]) * allowed[x] != 0;
    best_score[x] = better ? score : best_score[x];
    best_row[x] = better ? y : best_row[x];
  }
}

HWY_FLATTEN inline void find_corners(const CornerSearch& search, Range cell_rows,
                                     std::span<int> scratch) {
  const Plane& plane = search.plane;
  const Grid& grid = search.grid;
  const int width = plane.width;
  const auto line = [&](int index) { return &scratch[static_cast<std::size_t>(index) * width]; };
  const auto tensor = [&](int index) {
    return TensorRow{line(3 * index), line(3 * index + 1), line(3 * index + 2)};
  };
  constexpr int kTensorLines = 3 * (kCornerSide + 1);
  std::fill_n(line(0), kTensorLines * width, 0);
  const TensorRow sums = tensor(kCornerSide);
  int* const best_row = line(kTensorLines);
  auto* const best_score = reinterpret_cast<float*>(line(kTensorLines + 1));
  auto* const everywhere = reinterpret_cast<std::uint8_t*>(line(kTensorLines + 2));
  std::fill_n(everywhere, width, 1);

  int summed = larger(cell_rows.begin * grid.side, kCornerInset) - kCornerRadius;
  for (int cell_row = cell_rows.begin; cell_row < cell_rows.end; ++cell_row) {
    std::fill_n(best_score, width, search.min_score);
    std::fill_n(best_row, width, -1);
    const int end = smaller((cell_row + 1) * grid.side, plane.height - kCornerInset);
    for (int y = larger(cell_row * grid.side, kCornerInset); y < end; ++y) {
      for (; summed <= y + kCornerRadius; ++summed) {
        slide_down(plane.at(0, summed), plane.stride, width, tensor(summed % kCornerSide), sums);
      }
      keep_best(sums, search.mask.origin != nullptr ? search.mask.at(0, y) : everywhere, y, width,
                best_score, best_row);
    }
    for (int column = 0; column < grid.columns; ++column) {
      Key best = 0;
      for (int x = column * grid.side; x < smaller((column + 1) * grid.side, width); ++x) {
        best = larger(best, best_row[x] < 0 ? 0 : corner_key(best_score[x], x, best_row[x]));
      }
      search.best[cell_row * grid.columns + column] = best;
    }
  }
}
