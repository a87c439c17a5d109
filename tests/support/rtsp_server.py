"""Serves a moving test picture at rtsp://127.0.0.1:PORT/live, and prints the port when ready.

rtsp_server.py [PORT]
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "videotestsrc is-live=true pattern=checkers-8 horizontal-speed=1"
    " ! video/x-raw,format=I420,width=160,height=120,framerate=30/1"
    " ! x264enc tune=zerolatency key-int-max=15 ! rtph264pay name=pay0 config-interval=1"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=(sys.argv[1:] or ["0"])[0])
server.get_mount_points().add_factory("/live", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
