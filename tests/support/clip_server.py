"""Serves a clip on 127.0.0.1 in one of the ways that servers do, and prints its URL."""

import contextlib
import itertools
import socket
import subprocess
import sys
import time
from pathlib import Path

way, clip = sys.argv[1:3]
fps = float(sys.argv[3]) if len(sys.argv) > 3 else 1e9
probe = "ffprobe -v error -select_streams v -show_entries packet=pos -of default=nw=1:nk=1"
starts = [int(pos) for pos in subprocess.check_output([*probe.split(), clip]).split()]
data = Path(clip).read_bytes()
frames = [data[begin:end] for begin, end in itertools.pairwise([0, *starts[1:], len(data)])]
part = b"--cut\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
header, wrap, ending = {
    "closing": (b"", lambda frame: frame, b""),
    "stalling": (b"", lambda frame: frame, b""),
    "chunked": (
        b"Transfer-Encoding: chunked\r\n",
        lambda frame: b"%x\r\n%b\r\n" % (len(frame), frame),
        b"0\r\n\r\n",
    ),
    "multipart": (
        b"Content-Type: multipart/x-mixed-replace; boundary=cut\r\n",
        lambda frame: part % (len(frame), frame),
        b"",
    ),
}[way]

with socket.create_server(("127.0.0.1", 0)) as server, contextlib.ExitStack() as connections:
    print(f"http://127.0.0.1:{server.getsockname()[1]}/clip", flush=True)
    for _ in range(2):
        connection = connections.enter_context(server.accept()[0])
        began = time.monotonic()
        print(began, flush=True)
        with contextlib.suppress(OSError):
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 200 OK\r\nConnection: close\r\n%b\r\n" % header)
            for number, frame in enumerate(frames):
                time.sleep(max(0, began + number / fps - time.monotonic()))
                connection.sendall(wrap(frame))
            connection.sendall(ending)
        if way != "stalling":
            connection.close()
