"""The installed package, against known motion and against the command line."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import types

import flowtrack
import numpy as np
import pytest

needs_gpu = pytest.mark.skipif(
    os.environ.get("FLOWTRACK_REQUIRE_GPU") != "1",
    reason="set FLOWTRACK_REQUIRE_GPU=1 where there is a GPU, PyTorch and CuPy",
)


@pytest.fixture(scope="module")
def frames():
    """Smooth noise that moves 2 px right and 1 px down a frame."""
    noise = np.random.default_rng(1).random((128, 192))
    for axis in (0, 1, 0, 1):
        noise = sum(np.roll(noise, step, axis) for step in (-1, 0, 1))
    picture = (255 * (noise - noise.min()) / np.ptp(noise)).astype(np.uint8)
    return [np.roll(picture, (i, 2 * i), (0, 1)) for i in range(10)]


@pytest.fixture
def video(frames, tmp_path):
    path = tmp_path / "in.y4m"
    header = b"YUV4MPEG2 W192 H128 F30:1 Cmono\n"
    path.write_bytes(header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))
    return path


def test_track_gives_the_command_lines_numbers(video, tmp_path):
    for name in ("t.npz", "t.csv"):
        command = ["flowtrack", "track", video, "--max-points", "50", "--tracks", tmp_path / name]
        subprocess.run(command, check=True)
    tracks = flowtrack.track(video, max_points=np.int32(50))
    stored = np.load(tmp_path / "t.npz")
    table = np.genfromtxt(tmp_path / "t.csv", delimiter=",", names=True)
    assert list(tracks) == list(stored) == list(table.dtype.names)
    assert len(table) == 500
    for name, column in tracks.items():
        np.testing.assert_array_equal(column, stored[name], strict=True)
        np.testing.assert_allclose(column, table[name], atol=0.000501, rtol=0)


def test_a_tracker_gives_tracks_numbers_from_any_layout(video, frames):
    expected = flowtrack.track(video, max_points=50)
    for convert in (np.asfortranarray, lambda frame: np.dstack([frame] * 3)[..., ::-1]):
        tracker = flowtrack.Tracker(max_points=50)
        rows = [tracker.track(convert(frame), i / 30) for i, frame in enumerate(frames)]
        np.testing.assert_array_equal(np.concatenate([row["x"] for row in rows]), expected["x"])


def test_given_points_become_benchmark_arrays(video):
    ids, positions, visible = flowtrack.to_dense(
        flowtrack.track(video, points=[(3, 50, 60), (0, 185, 40)])
    )
    assert ids.tolist() == [0, 1]
    assert visible.sum(0).tolist() == [7, 4]
    np.testing.assert_allclose(positions[9, 0], (62, 66), atol=0.02)
    assert np.isnan(positions[~visible]).all()


def test_a_tracker_takes_points_and_a_mask(frames):
    tracker = flowtrack.Tracker(max_points=5, mask=np.indices((128, 192))[1] > 100, first_id=10)
    tracker.add_point(150, 50, id=3)
    assert (tracker.track(frames[0])["x"] > 100).all()
    tracker.remove_point(3)
    tracker.track(frames[1])
    assert (3, "removed") in tracker.events


def test_dense_flow(frames):
    np.testing.assert_allclose(flowtrack.flow(*frames[:2])[10:-10, 10:-10] - (2, 1), 0, atol=0.05)
    dense = flowtrack.DenseFlow(validity=True)
    assert dense.next(frames[0]) is None
    assert dense.next(frames[1]).shape == (128, 192, 2)
    assert dense.valid[64, 96]
    assert not dense.valid[64, 191]


@pytest.mark.parametrize(
    ("image", "error", "words"),
    [
        (np.zeros((9, 9), np.float32), TypeError, "uint8"),
        ([[1, 2]], TypeError, "array or a tensor"),
        (np.zeros((3, 9, 9), np.uint8), ValueError, "shape"),
        (np.zeros((0, 9), np.uint8), ValueError, "no pixels"),
    ],
)
def test_a_wrong_image_raises(image, error, words):
    with pytest.raises(error, match=words):
        flowtrack.Tracker().track(image)


def test_faults_raise_and_damage_warns(video):
    with pytest.raises(ValueError, match="no option 'windw'"):
        flowtrack.track(video, windw=9)
    with pytest.raises(flowtrack.Error, match="absent"):
        flowtrack.track("absent.mp4")
    with pytest.raises(TypeError, match="mask must be a path"):
        flowtrack.track(video, mask=np.ones((128, 192)))
    with pytest.raises(TypeError, match="start must be a number"):
        flowtrack.track(video, start=None)
    video.write_bytes(video.read_bytes()[:-100])
    with pytest.warns(flowtrack.DamageWarning):
        assert flowtrack.track(video)["frame"].max() == 8


def test_errors_name_pythons_own_arguments(video, tmp_path):
    events = tmp_path / "e.csv"
    events.write_text("mine")
    with pytest.raises(FileExistsError, match="pass overwrite=True") as refusal:
        flowtrack.track(video, events=events)
    assert refusal.value.filename == str(events)
    assert events.read_text() == "mine"
    with pytest.raises(flowtrack.Error, match=r"^points\[1\]: the point \(500, 5\) is outside"):
        flowtrack.track(video, points=[(5, 5), (500, 5)])
    with pytest.raises(flowtrack.Error, match="after the start, 9 s"):
        flowtrack.track(video, start=9)
    with pytest.raises(ValueError, match="duration must be a number from"):
        flowtrack.track(video, duration=0)


@pytest.mark.parametrize("argument", ["source", "points", "mask", "config"])
def test_an_input_is_never_replaced(video, tmp_path, argument):
    inputs = {"source": video}
    for name, suffix, content in (
        ("points", "csv", b"x,y\n50,60\n"),
        ("mask", "pgm", b"P5 192 128 255\n" + b"\xff" * (192 * 128)),
        ("config", "toml", b"window = 15\n"),
    ):
        inputs[name] = tmp_path / f"{name}.{suffix}"
        inputs[name].write_bytes(content)
    before = inputs[argument].read_bytes()
    with pytest.raises(flowtrack.Error, match="is the input"):
        flowtrack.track(**inputs, events=inputs[argument], overwrite=True)
    assert inputs[argument].read_bytes() == before


def test_an_array_of_points_is_not_taken_for_a_file(video, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "points").touch()
    flowtrack.track(video, points=[(50, 60)], events="points", overwrite=True)
    assert (tmp_path / "points").read_text().splitlines()[1] == "0,0.000000,0,born"


def test_messages_survive_names_that_are_not_utf8(frames, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    with pytest.raises(flowtrack.Error, match=r"caf.\.mp4: No such file"):
        flowtrack.track(f"{name}.mp4")
    for i, frame in enumerate(frames):
        image = b"P5 192 128 255\n" + frame.tobytes()
        (tmp_path / f"{name}{i}.pgm").write_bytes(image[:5] if i == 4 else image)
    with pytest.warns(flowtrack.DamageWarning, match=r"caf.4\.pgm"):
        assert len(np.unique(flowtrack.track(tmp_path)["frame"])) == 9


def test_a_tracker_refuses_what_it_would_misread(frames):
    with pytest.raises(ValueError, match="no option 'trail' here"):
        flowtrack.Tracker(trail=5)
    with pytest.raises(ValueError, match=r"mask .* not \(128, 192, 3\)"):
        flowtrack.Tracker(mask=np.ones((128, 192, 3)))
    with pytest.raises(TypeError, match="integer"):
        flowtrack.Tracker().add_point(5, 5, id=2.7)
    with pytest.raises(TypeError, match="time must be a number"):
        flowtrack.Tracker().track(frames[0], "0.5")


@pytest.fixture
def ctrl_c():
    """A shell's background job starts with SIGINT ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("frames_sent", [0, 10])
def test_other_threads_run_and_ctrl_c_is_answered(video, tmp_path, frames_sent):
    pipe, finished = tmp_path / "pipe", threading.Event()
    os.mkfifo(pipe)

    def feed_and_stall():
        with pipe.open("wb", buffering=0) as stream:
            stream.write(video.read_bytes() if frames_sent else b"")
            os.kill(os.getpid(), signal.SIGINT)
            finished.wait(60)

    feeder = threading.Thread(target=feed_and_stall)
    feeder.start()
    with pytest.raises(KeyboardInterrupt):
        flowtrack.track(pipe, output=tmp_path / "out.mp4")
    assert feeder.is_alive()
    finished.set()
    assert not (tmp_path / "out.mp4").exists()


def test_python_can_exit_while_a_daemon_thread_tracks():
    script = """
import itertools, threading, numpy, flowtrack
image = numpy.random.default_rng(1).integers(0, 255, (64, 64), numpy.uint8)
started = threading.Event()
def work(tracker):
    for _ in itertools.count():
        tracker.track(image)
        started.set()
threading.Thread(target=work, args=[flowtrack.Tracker(backend="cpu")], daemon=True).start()
started.wait()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def fork(work):
    """The exit code of a forked child that does `work`."""
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    code = child.exitcode
    child.kill()
    return code


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_can_use_and_free_a_cpu_tracker(frames):
    trackers = [flowtrack.Tracker(backend="cpu", threads=threads) for threads in (1, 4)]
    for tracker in trackers:
        tracker.track(frames[0])
    del tracker

    def use_and_free():
        for frame in frames[1:]:
            np.testing.assert_array_equal(*(tracker.track(frame)["x"] for tracker in trackers))
        trackers.clear()

    assert fork(use_and_free) == 0
    use_and_free()


@needs_gpu
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_child_is_refused_its_parents_gpu(frames):
    on_host = flowtrack.Tracker(backend="cpu")
    on_gpu = {"tracker": flowtrack.Tracker(backend="cuda")}
    on_gpu["tracker"].track(frames[0])
    on_host.track(frames[0])

    def try_and_free():
        with pytest.raises(flowtrack.Error, match="CUDA"):
            on_gpu["tracker"].track(frames[5])
        on_gpu.clear()
        assert flowtrack.Tracker().device_name.startswith("CPU")

    assert fork(try_and_free) == 0
    found = on_gpu["tracker"].track(frames[1])
    np.testing.assert_array_equal(found["x"], on_host.track(frames[1])["x"])


def test_a_mask_file_and_an_events_file(video, frames, tmp_path):
    mask = tmp_path / "mask.pgm"
    right = 255 * (np.indices((128, 192))[1] > 100)
    mask.write_bytes(b"P5 192 128 255\n" + right.astype(np.uint8).tobytes())
    tracks = flowtrack.track(video, max_points=5, mask=mask, events=tmp_path / "e.csv")
    first = flowtrack.Tracker(max_points=5, mask=mask).track(frames[0])
    assert first["x"].min() > 100
    np.testing.assert_array_equal(first["x"], tracks["x"][:5])
    assert (tmp_path / "e.csv").read_text().splitlines()[1] == "0,0.000000,0,born"


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_a_tensor_is_taken_with_its_own_gpu_current(frames, library, monkeypatch):
    current = [0]

    class Device:
        def __init__(self, index):
            self.index = index

        def __enter__(self):
            current.append(self.index)

        def __exit__(self, *_):
            current.pop()

    class Tensor:
        """Stands in for one on GPU 1, but lends host memory."""

        device = 1 if library == "torch" else Device(1)

        def __dlpack_device__(self):
            return 2, 1

        def __dlpack__(self, stream):
            if current[-1] != 1:
                raise BufferError("another GPU is current")
            return frames[0].__dlpack__()

    if library == "torch":
        torch = types.SimpleNamespace(Tensor=Tensor, cuda=types.SimpleNamespace(device=Device))
        monkeypatch.setitem(sys.modules, "torch", torch)
    found = flowtrack.Tracker(backend="cpu", device=1).track(Tensor())
    np.testing.assert_array_equal(found["x"], flowtrack.Tracker().track(frames[0])["x"])
    assert current == [0]


@needs_gpu
@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_gpu_tensors_are_tracked_in_place_after_their_stream(frames, library):
    module = __import__(library)
    stream = module.cuda.Stream()
    on_host, on_gpu = flowtrack.Tracker(backend="cpu"), flowtrack.Tracker(backend="cuda")
    for frame in frames:
        with module.cuda.stream(stream) if library == "torch" else stream:
            tensor = module.asarray(frame, **({"device": "cuda"} if library == "torch" else {}))
            found = on_gpu.track((255 - (255 - tensor))[:, 1:])
        np.testing.assert_array_equal(found["x"], on_host.track(frame[:, 1:])["x"])


def test_a_tracker_takes_its_hardware_from_a_config(tmp_path):
    config = tmp_path / "a.toml"
    config.write_text("backend = 'cpu'\nthreads = 3")
    assert "3 threads" in flowtrack.Tracker(config=config).device_name
    assert "1 thread" in flowtrack.Tracker(config=config, threads=1).device_name


def test_objects_and_measures_are_the_command_lines(video, tmp_path):
    marks = ["--point", "dot=60,50@4", "--box", "lid=30,30,50,40@4", "--direction", "both"]
    marks += ["--quad", "90,20,150,20,150,80,90,80", "--scale", "0,0,100,0=2m"]
    files = ["--objects", tmp_path / "o.csv", "--measures", tmp_path / "m.csv"]
    subprocess.run(["flowtrack", "track", video, *marks, *files], check=True)
    result = flowtrack.track(
        video,
        points={"dot": (4, 60, 50)},
        boxes={"lid": (4, 30, 30, 50, 40)},
        quads=[(90, 20, 150, 20, 150, 80, 90, 80)],
        direction="both",
        scale="0,0,100,0=2m",
        plot=tmp_path / "p.svg",
    )
    result = pickle.loads(pickle.dumps(result))
    for columns, name in ((result.objects, "o.csv"), (result.measures, "m.csv")):
        table = np.genfromtxt(tmp_path / name, delimiter=",", names=True)
        assert set(columns) == set(table.dtype.names)
        for column in set(columns) - {"kind"}:
            np.testing.assert_allclose(columns[column], table[column], atol=6e-4)
    assert list(result.measures["kind"][:3]) == ["point", "object", "object"]
    assert np.nanmedian(result.measures["vx"]) == pytest.approx(2 * 30 * 0.02, rel=0.01)
    assert ">lid<" in (tmp_path / "p.svg").read_text()
    with pytest.raises(ValueError, match=r"boxes must have the shape \(n, 4\)"):
        flowtrack.track(video, boxes=[(1, 2, 3)])


def test_a_blur_that_misses_frames_warns(video, tmp_path):
    with pytest.warns(flowtrack.BlurWarning, match="frames 0 to 3"):
        flowtrack.track(
            video, boxes=[(4, 30, 30, 50, 40)], blur_objects=True, output=tmp_path / "o.mp4"
        )
