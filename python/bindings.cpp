// The extension behind the flowtrack package.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <future>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/option_sources.hpp"
#include "core/output_file.hpp"
#include "core/secrets.hpp"
#include "flowtrack/run.hpp"
#include "formats/marks.hpp"
#include "media/still.hpp"

namespace flowtrack {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
/// Frame, id, name, and the numbers of a point, a box or a quad.
using MarkRow = std::tuple<std::int64_t, std::int64_t, std::string, std::vector<float>>;
using Array = nb::ndarray<nb::ro>;

/// When the interpreter exits, it ends a daemon thread that asks for the GIL by unwinding it, which
/// would abort the process. Such a thread sleeps here instead, as it does from Python 3.14 on.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      while (true) pause();
    }
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

/// Hands a vector's memory to NumPy, as a flat array of `Number`s.
template <class Number, class T>
nb::object to_numpy(std::vector<T> values) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner{held.get(), [](void* vector) noexcept {
                            std::unique_ptr<std::vector<T>>{static_cast<std::vector<T>*>(vector)};
                          }};
  std::vector<T>& kept = *held.release();
  return nb::cast(nb::ndarray<nb::numpy, Number>{
      kept.data(), {kept.size() * sizeof(T) / sizeof(Number)}, owner});
}

/// Rows of frame, time and id, and of other numbers.
template <class Number, std::size_t Count>
class Columns {
 public:
  void add(std::int64_t frame, double time, std::int64_t id,
           const std::array<Number, Count>& values) {
    frame_.push_back(frame);
    time_.push_back(time);
    id_.push_back(id);
    for (std::size_t i = 0; i < Count; ++i) numbers_[i].push_back(values[i]);
  }

  nb::dict release(const std::array<const char*, Count>& names) {
    nb::dict columns;
    columns["frame"] = to_numpy<std::int64_t>(std::move(frame_));
    columns["time"] = to_numpy<double>(std::move(time_));
    columns["id"] = to_numpy<std::int64_t>(std::move(id_));
    for (std::size_t i = 0; i < Count; ++i)
      columns[names[i]] = to_numpy<Number>(std::move(numbers_[i]));
    return columns;
  }

 private:
  std::vector<std::int64_t> frame_;
  std::vector<double> time_;
  std::vector<std::int64_t> id_;
  std::array<std::vector<Number>, Count> numbers_;
};

struct TrackColumns {
  void add(const TrackedFrame& frame) {
    for (const auto& [id, at, velocity, quality, added] : frame)
      columns.add(frame.index, frame.time, id, {at.x, at.y, velocity.x, velocity.y, quality});
  }
  nb::dict release() { return columns.release({"x", "y", "vx", "vy", "quality"}); }

  Columns<float, 5> columns;
};

struct ObjectColumns {
  void add(const TrackedFrame& frame) {
    for (const auto& [id, at, velocity, corners, quality] : frame.objects) {
      const auto& [a, b, c, d] = corners;
      columns.add(
          frame.index, frame.time, id,
          {at.x, at.y, velocity.x, velocity.y, a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y, quality});
    }
  }
  nb::dict release() {
    return columns.release(
        {"x", "y", "vx", "vy", "x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4", "quality"});
  }

  Columns<float, 13> columns;
};

/// `kind` is a Subject's number.
nb::dict columns_of(const std::vector<Measure>& rows) {
  Columns<double, 8> columns;
  for (const Measure& row : rows)
    columns.add(
        row.frame, row.time, row.id,
        {static_cast<double>(row.kind), row.x, row.y, row.vx, row.vy, row.ax, row.ay, row.speed});
  return columns.release({"kind", "x", "y", "vx", "vy", "ax", "ay", "speed"});
}

Frame as_frame(const Array& image, bool bgr, std::optional<double> time, int device) {
  const bool on_gpu = image.device_type() == nb::device::cuda::value;
  const std::int64_t channels = image.ndim() == 3 ? static_cast<std::int64_t>(image.shape(2)) : 1;
  if (image.dtype() != nb::dtype<std::uint8_t>()) throw nb::type_error("an image must be of uint8");
  if (image.ndim() < 2 || image.ndim() > 3 || (channels != 1 && channels != 3)) {
    fail<UsageError>("an image must have the shape (height, width) or (height, width, 3)");
  }
  check_frame_size(static_cast<std::int64_t>(image.shape(1)),
                   static_cast<std::int64_t>(image.shape(0)), "the image");
  if ((image.shape(1) > 1 && image.stride(1) != channels) ||
      (channels == 3 && image.stride(2) != 1)) {
    fail<UsageError>("the pixels of an image's row must be next to each other; make it contiguous");
  }
  if (on_gpu && image.device_id() != device)
    fail<UsageError>("the image is on GPU {}; pass device={}", image.device_id(),
                     image.device_id());
  if (!on_gpu && image.device_type() != nb::device::cpu::value &&
      image.device_type() != nb::device::cuda_host::value) {
    fail<UsageError>("an image must be in host or CUDA memory");
  }
  const auto width = static_cast<int>(image.shape(1));
  // The package has had the image's producer order its work before the default stream.
  return {channels == 1 ? PixelFormat::gray
          : bgr         ? PixelFormat::bgr
                        : PixelFormat::rgb,
          width,
          static_cast<int>(image.shape(0)),
          {static_cast<const std::uint8_t*>(image.data())},
          {image.shape(0) > 1 ? image.stride(0) : width * channels},
          time,
          {},
          on_gpu,
          {{nullptr}}};
}

RunOptions make_options(OptionGroups groups, const std::string& preset, const Path& config,
                        bool has_own_points, const std::map<std::string, OptionValue>& given) {
  RunOptions options;
  apply({preset, config, has_own_points, given}, groups, options);
  return options;
}

void add_marks(RunOptions& options, const std::vector<MarkRow>& rows) {
  for (const auto& [frame, id, name, at] : rows) {
    if (at.size() == 2) {
      options.added.points.push_back({frame, id, {at[0], at[1]}, 0, name});
    } else {
      options.objects.push_back(object_from(at, frame, id, name));
    }
  }
}

/// Returns the columns of the tracks and of the objects, what measures them, the first sign of
/// damage, and the warnings of a run that blurs.
nb::tuple track_input(const Path& input, RunOptions options) {
  TrackColumns tracks;
  ObjectColumns objects;
  const auto marked = std::make_shared<std::vector<TrackedFrame>>();
  const auto keep = [&](const FrameResult& result) {
    const TrackedFrame& frame = result.tracked;
    tracks.add(frame);
    objects.add(frame);
    marked->push_back({.index = frame.index, .time = frame.time, .objects = frame.objects});
    std::ranges::copy_if(frame.tracks, std::back_inserter(marked->back().tracks), &Track::added);
  };
  options.outputs.keep_if_stopped = false;
  Stop stop;
  const RunHooks hooks{.stop = &stop, .on_frame = keep};
  // Python serves signals only on this thread, so the work goes to another.
  auto work = std::async(std::launch::async, [&] { return run(input.string(), options, hooks); });
  const auto is_done = [&] {
    const WithoutGil released;
    return work.wait_for(Stop::kPollInterval) == std::future_status::ready;
  };
  while (!is_done()) {
    if (!stop.requested() && PyErr_CheckSignals() != 0) stop.request();
  }
  if (stop.requested()) throw nb::python_error{};
  const Report report = work.get();
  const auto as_bytes = [](const std::string& text) { return nb::bytes{text.data(), text.size()}; };
  nb::list missed;
  for (const std::string& line : report.warnings) {
    if (options.blur_objects) missed.append(as_bytes(line));
  }
  const auto measures = [marked, report, how = options.measure] {
    Tracks all;
    for (const TrackedFrame& frame : *marked) all.add(frame);
    return columns_of(measure(all, report.height, how, report.sample_aspect));
  };
  return nb::make_tuple(tracks.release(), objects.release(), nb::cpp_function(measures),
                        as_bytes(report.damage), missed);
}

void bind_options(nb::module_& module) {
  nb::class_<Outputs>{module, "Outputs"}
      .def_rw("video", &Outputs::video)
      .def_rw("events", &Outputs::events)
      .def_rw("plot", &Outputs::plot)
      .def_rw("overwrite", &Outputs::overwrite);
  nb::class_<RunOptions>{module, "Options"}
      .def_rw("outputs", &RunOptions::outputs)
      .def_rw("mask", &RunOptions::mask)
      .def_rw("pin", &RunOptions::pin)
      .def_prop_ro("device", [](const RunOptions& options) { return options.compute.device; })
      .def("read_points",
           [](RunOptions& options, const Path& file) { options.added = read_points(file); })
      .def("add_marks", add_marks);
  module.def("options", make_options);
  module.attr("OF_TRACK") = group::kTrackRun;
  module.attr("OF_DENSE_FLOW") = group::kCompute | group::kOneGpu;
  module.attr("OF_TRACKER") = group::kCompute | group::kOneGpu | group::kTracking;
}

void bind_tracker(nb::module_& module) {
  nb::class_<Tracker>{module, "Tracker"}
      .def("__init__",
           [](Tracker* self, RunOptions options, int max_added_points, std::int64_t first_id) {
             options.tracker.max_added_points = max_added_points;
             options.tracker.first_id = first_id;
             new (self) Tracker{options.tracker, options.compute};
           })
      .def(
          "track",
          [](Tracker& self, const Array& image, bool bgr, std::optional<double> time, int device) {
            const Frame frame = as_frame(image, bgr, time, device);
            TrackColumns columns;
            std::vector<std::pair<std::int64_t, std::string_view>> events;
            {
              const WithoutGil released;
              const TrackedFrame& result = self.track(frame);
              columns.add(result);
              for (const Event& event : result.events)
                events.emplace_back(event.id, name(event.kind));
            }
            return std::pair{columns.release(), events};
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("set_mask",
           [](Tracker& self, const Array& mask) { self.set_mask(as_frame(mask, false, {}, 0)); })
      .def("read_mask",
           [](Tracker& self, const Path& file) {
             self.set_mask(media::read_mask(file.string()).frame());
           })
      .def("add_point",
           [](Tracker& self, float x, float y) {
             self.add_point({x, y});
           })
      .def("place_point",
           [](Tracker& self, std::int64_t id, float x, float y) {
             self.place_point(id, {x, y});
           })
      .def("remove_point", &Tracker::remove_point)
      .def("restart", &Tracker::restart)
      .def("device_name", &Tracker::device_name);
}

void bind_dense_flow(nb::module_& module) {
  nb::class_<DenseFlow>{module, "DenseFlow"}
      .def("__init__",
           [](DenseFlow* self, const RunOptions& options, bool validity) {
             new (self) DenseFlow{{validity}, options.compute};
           })
      .def("next", [](DenseFlow& self, const Array& image, bool bgr, int device) {
        const Frame frame = as_frame(image, bgr, {}, device);
        FlowField flow;
        {
          const WithoutGil released;
          self.submit(frame);
          self.collect(flow);
        }
        return std::tuple{to_numpy<float>(std::move(flow.vectors)),
                          to_numpy<std::uint8_t>(std::move(flow.valid)), frame.height, frame.width};
      });
}

/// Messages quote names and text that need not be UTF-8, which PyErr_Format tolerates.
void raise_in_python(const std::exception_ptr& thrown, void* module) {
  const auto raise = [&](nb::handle kind, const Error& error) {
    PyErr_Format(kind.ptr(), "%s", without_secrets_in_urls(error.what()).c_str());
  };
  const nb::handle classes{static_cast<PyObject*>(module)};
  try {
    std::rethrow_exception(thrown);
  } catch (const OutputExists& output) {
    const nb::tuple arguments =
        nb::make_tuple(EEXIST, "File exists; pass overwrite=True to replace it",
                       nb::str{nb::cast(Path{output.name})});
    PyErr_SetObject(PyExc_FileExistsError, arguments.ptr());
  } catch (const OptionTypeError& misuse) {
    raise(classes.attr("OptionTypeError"), misuse);
  } catch (const UsageError& misuse) {
    raise(PyExc_ValueError, misuse);
  } catch (const Error& failure) {
    raise(classes.attr("Error"), failure);
  }
}

}  // namespace
}  // namespace flowtrack

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace flowtrack;
  const nb::exception<Error> error{module, "Error", PyExc_RuntimeError};
  const nb::exception<OptionTypeError> option_type_error{
      module, "OptionTypeError",
      nb::make_tuple(nb::handle{PyExc_TypeError}, nb::handle{PyExc_ValueError})};
  nb::register_exception_translator(raise_in_python, module.ptr());
  bind_options(module);
  module.def("track", track_input);
  bind_tracker(module);
  bind_dense_flow(module);
}
