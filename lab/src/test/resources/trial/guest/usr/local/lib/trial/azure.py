"""Azure's metadata service on loopback, for a Spot VM.

ORDERS takes two numbers of seconds: a Preempt's notice, and how much of it the VM lives to see.
The forms are those of https://learn.microsoft.com/azure/virtual-machines/linux/scheduled-events.
Standard output goes to the host, which kills this VM when it reads of the acknowledgement or of its time being up.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

NOT_BEFORE = Path("/run/not-before")
POLLED = Path("/run/polled")
ORDERS = Path("/run/preempt")
COMPUTE = {"name": Path("/etc/vm-name").read_text().strip(), "vmSize": "Standard_D2s_v5", "priority": "Spot", "evictionPolicy": "Delete"}
EVENT_ID = "5B1E0C52-7A41-4D0B-9C3E-2F6A8D914E70"
EVENTS = "/metadata/scheduledevents"


def events():
    POLLED.touch()
    if not NOT_BEFORE.exists():
        return {"DocumentIncarnation": 0, "Events": []}
    preempt = {
        "EventId": EVENT_ID,
        "EventType": "Preempt",
        "ResourceType": "VirtualMachine",
        "Resources": [COMPUTE["name"]],
        "EventStatus": "Scheduled",
        "NotBefore": NOT_BEFORE.read_text().strip(),
        "Description": "",
        "EventSource": "Platform",
        "DurationInSeconds": -1,
    }
    return {"DocumentIncarnation": 1, "Events": [preempt]}


def tell(news):
    os.write(1, f"{news} {time.time() - NOT_BEFORE.stat().st_mtime:.3f}\n".encode())


def approve():
    tell("acknowledged")


def preempt():
    notice, life = map(int, ORDERS.read_text().split())
    # NotBefore has whole seconds, so only a notice that begins on one is exact.
    start = int(time.time()) + 1
    draft = NOT_BEFORE.with_suffix(".new")
    draft.write_text(formatdate(start + notice, usegmt=True))
    os.utime(draft, (start, start))
    time.sleep(max(0, start - time.time()))
    unwritten = sum(int(file.read_text()) for file in Path("/sys/fs/lustre/osc").glob("*/cur_dirty_bytes"))
    draft.rename(NOT_BEFORE)
    os.write(1, f"unwritten {unwritten}\n".encode())
    time.sleep(max(0, start + life - time.time()))
    tell("deadline" if life == notice else "early")


class Service(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # The agent gives up a poll that is slow.
        with suppress(ConnectionError):
            super().handle()

    def route(self):
        url = urlsplit(self.path)
        return url.path if self.headers["Metadata"] == "true" and "api-version" in parse_qs(url.query) else None

    def do_GET(self):
        documents = {
            EVENTS: events,
            "/metadata/instance": lambda: {"compute": COMPUTE},
            "/metadata/instance/compute": lambda: COMPUTE,
        }
        document = documents.get(self.route())
        self.reply(200, json.dumps(document())) if document else self.reply(400)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        accepted = self.route() == EVENTS and {"EventId": EVENT_ID} in request["StartRequests"]
        if accepted:
            approve()
        self.reply(200 if accepted else 400)

    def reply(self, status, body=""):
        self.send_response_only(status)
        self.send_header("Date", self.date_time_string())
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


if sys.argv[1:] == ["approve"]:
    approve()
else:
    ORDERS.unlink(missing_ok=True)
    os.mkfifo(ORDERS)
    threading.Thread(target=preempt, daemon=True).start()
    ThreadingHTTPServer(("127.0.0.1", 8169), Service).serve_forever()
