"""metadata.py NAME SIZE: the metadata service of one VM, on port 8170.

Once $DIR/event holds a type and seconds of notice, it lists that event. Unlike the simulator's, this is no rehearsal.
The forms are those of learn.microsoft.com/azure/virtual-machines/linux/scheduled-events.
"""
import json
import os
import sys
import time
import uuid
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

name, size = sys.argv[1:]
order = Path(os.environ["DIR"], "event")
instance = {"name": name, "vmId": str(uuid.uuid4()), "vmSize": size}
events = []


class Metadata(BaseHTTPRequestHandler):
    def do_GET(self):
        if not events and order.exists():
            kind, seconds = order.read_text().split()
            events.append({"EventId": str(uuid.uuid4()).upper(), "EventType": kind, "EventStatus": "Scheduled",
                           "Resources": [name], "NotBefore": formatdate(time.time() + int(seconds), usegmt=True)})
        self.answer(instance if "/instance/" in self.path else {"DocumentIncarnation": len(events), "Events": events})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer({})

    def answer(self, document):
        self.send_response(200 if self.headers["Metadata"] == "true" else 400)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


server = HTTPServer(("127.0.0.1", 8170), Metadata)
print("listening", flush=True)
server.serve_forever()
