"""What watching costs: a connected viewer, many bodies, a read during an unthrottled run, and an edit."""

import base64
import http.client
import json
import os
import re
import shutil
import socket
import statistics
import struct
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bench.harness import BINARY, ROOT, Figure, Row, Skipped

WINDOW = 0.5
PAIRS = 20
READS = 5000


class Server:
    def __init__(self, link: str, pid: int) -> None:
        self.link, self.port, self.pid = link, urlsplit(link).port or 0, pid
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port)

    def get(self, path: str) -> Any:
        self.connection.request("GET", f"/api/{path}")
        return json.loads(self.connection.getresponse().read())

    def post(self, path: str, body: object) -> None:
        self.connection.request(
            "POST", f"/api/{path}", json.dumps(body), {"Content-Type": "application/json"}
        )
        answer = self.connection.getresponse()
        text = answer.read().decode()
        if answer.status != 200:
            raise RuntimeError(text)

    def cpu_seconds_per_tick(self) -> float:
        """Of all the server's threads. Other load disturbs it less than it does wall time."""

        def now() -> tuple[int, float]:
            threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
            return self.get("runtime")["tick"], sum(
                int(stat.read_text().split()[0]) for stat in threads
            ) / 1e9

        ticks, spent = now()
        time.sleep(WINDOW)
        later_ticks, later_spent = now()
        return (later_spent - spent) / (later_ticks - ticks)


@contextmanager
def served(scene: Path, *flags: str) -> Iterator[Server]:
    command = [str(BINARY), "serve", str(scene), "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            links = (re.search(r"http\S+", line) for line in process.stdout or [])
            yield Server(next(link for link in links if link)[0], process.pid)
        finally:
            process.terminate()


class Viewer(threading.Thread):
    """Asks for what the page does, and takes frames as fast as they are offered."""

    def __init__(self, server: Server, signals: list[str]) -> None:
        super().__init__(daemon=True)
        self.socket = socket.create_connection(("127.0.0.1", server.port))
        self.stream = self.socket.makefile("rb")
        self.sizes: list[int] = []
        self.is_done = False
        key = base64.b64encode(os.urandom(16)).decode()
        headers = [
            "Host: localhost",
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
        ]
        lines = ["GET /ws/view HTTP/1.1", *headers, f"Sec-WebSocket-Key: {key}", "", ""]
        self.socket.sendall("\r\n".join(lines).encode())
        while self.stream.readline().strip():
            pass
        self.send({"watch": signals})
        self.send({"plot": signals[:6]})
        self.receive()
        self.start()

    def send(self, message: object) -> None:
        """One text frame, under a mask of zeros."""
        text = json.dumps(message).encode()
        length = (
            struct.pack(">B", 0x80 | len(text)) if len(text) < 126 else struct.pack(">BH", 0xFE, len(text))
        )
        self.socket.sendall(b"\x81" + length + bytes(4) + text)

    def receive(self) -> int:
        length = self.stream.read(2)[1]
        if length >= 126:
            length = int.from_bytes(self.stream.read(2 if length == 126 else 8))
        return len(self.stream.read(length))

    def run(self) -> None:
        while not self.is_done:
            self.sizes.append(self.receive())
            self.send("next")

    def close(self) -> None:
        self.is_done = True
        self.join()
        self.stream.close()
        self.socket.close()


def measure_scene(name: str, scene: Path, signal: str) -> Iterator[Row]:
    with served(scene, "--start", "--speed", "max") as server:
        signals = [variable["name"] for variable in server.get("variables/meta?limit=40")["variables"]]
        ratios, sizes = [], []
        for _ in range(PAIRS):
            alone = server.cpu_seconds_per_tick()
            viewer = Viewer(server, signals)
            ratios.append(server.cpu_seconds_per_tick() / alone)
            viewer.close()
            sizes += viewer.sizes
        note = (
            f"{len(sizes) / PAIRS / WINDOW:.0f} frames a second of {statistics.median(sizes) / 1000:.1f} kB"
        )
        cost = 100 * (statistics.median(ratios) - 1)
        yield Figure(f"{name}: extra CPU a tick with a viewer", cost, "%", at_most=5, note=note)

        waits = []
        for _ in range(READS):
            start = time.perf_counter()
            server.get(f"variables/{signal}")
            waits.append(1000 * (time.perf_counter() - start))
        note = f"median {statistics.median(waits):.2f} ms"
        slow = statistics.quantiles(waits, n=100)[98]
        yield Figure(f"{name}: a read, 99th percentile", slow, "ms", at_most=1, note=note)


def measure_edits(name: str, scene: Path, item: str, field: str, goal: float) -> Row:
    """In Chromium, from Enter in the inspector to the new picture: web/bench/edits.mjs."""
    work = f"{name}: from an edit to the new view"
    if not (shutil.which("node") and (ROOT / "web" / "node_modules").is_dir()):
        return Skipped(work, "install Chromium and Node.js, and run `npm ci` in web/")
    with served(scene) as server:
        command = ["node", "bench/edits.mjs", server.link, item, field]
        times = json.loads(
            subprocess.run(command, cwd=ROOT / "web", stdout=subprocess.PIPE, check=True).stdout
        )
    note = f"median of {len(times)}, from {min(times):.0f} to {max(times):.0f} ms"
    return Figure(work, statistics.median(times), "ms", at_most=goal, note=note)


def measure(scratch: Path) -> Iterator[Row]:
    yield from measure_scene("Two pushers", ROOT / "examples" / "two-pushers" / "cell.yaml", "crash")
    bodies = [
        {"id": f"b{at}", "half": [0.1] * 3, "pos": [at % 25, at // 625, at // 25 % 25], "spin": [1, 2, 3]}
        for at in range(5000)
    ]
    tumbling = scratch / "tumbling.yaml"
    tumbling.write_text(json.dumps({"physics": {"gravity": [0, 0, 0], "bodies": bodies}}))
    yield from measure_scene("5,000 tumbling boxes", tumbling, "b0.wx")
    sorter = shutil.copytree(ROOT / "examples" / "parcel-sorter", scratch / "sorter") / "sorter.yaml"
    yield measure_edits("The sorter", sorter, "belt", "width", 100)
    yield measure_edits("5,000 boxes", tumbling, "b3", "size x", 1000)
