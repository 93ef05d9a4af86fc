#!/usr/bin/python3 -IS
"""A stand-in for OpenPBS 23.06: its server, its pbs_mom, and the commands that the tests and the agent call.

It passes the same tests as the real one. Each behaviour names the function in OpenPBS's src/ that has it.
"""
import getopt
import json
import os
import select
import signal
import socket
import sys
import time

SOCKET = "/run/openpbs"
KILL_DELAY = 10  # The default of a queue's kill_delay.
MOMS_POLL = 22  # As measured: mom_main.c looks ever more seldom for processes that have outlived their shell.
ERRORS = {15001: "Unknown Job Id", 15018: "Request invalid for state of job", 15029: "not supported for Array Jobs",
          15038: "job is not rerunnable", 15062: "Unknown node "}  # include/pbs_error.h


class Line:
    """A connection that carries one JSON value at a time."""

    def __init__(self, connected=None):
        self.socket = connected or socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        while not connected and self.socket.connect_ex(SOCKET):
            time.sleep(0.05)

    def fileno(self):
        return self.socket.fileno()

    def send(self, *words):
        try:
            self.socket.send(json.dumps(words).encode())
        except OSError:
            pass  # Whoever was waiting has been killed.

    def receive(self):
        try:
            return json.loads(self.socket.recv(1 << 20) or "null")
        except OSError:
            return None


class Server:
    def __init__(self):
        self.nodes = {name: {"offline": False, "comment": "", "mom": None} for name in ("n1", "n2")}
        self.jobs, self.count, self.waiting, self.spawned = {}, 0, {}, {}

    def serve(self):
        door = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        door.bind(SOCKET)
        os.chmod(SOCKET, 0o777)
        door.listen(256)
        lines = [door]
        while True:
            for line in select.select(lines, [], [])[0]:
                if line is door:
                    lines.append(Line(door.accept()[0]))
                elif request := line.receive():
                    answer = getattr(self, request[0])(line, *request[1:])
                    if answer is not None:
                        line.send(*answer)
                else:
                    lines.remove(line)
            self.schedule()

    def schedule(self):
        for name, job in self.jobs.items():
            nodes = [self.nodes[host] for host in job["hosts"]]
            if job["state"] == "Q" and all(node["mom"] and not node["offline"] for node in nodes):
                job.update(state="R", substate=42, runs=job["runs"] + 1)
                nodes[0]["mom"].send("start", name, job)

    def tell_script(self, name, *words):
        self.nodes[self.jobs[name]["hosts"][0]]["mom"].send(words[0], name, *words[1:])

    def hello(self, line, node):
        self.nodes[node]["mom"] = line

    def submit(self, _, job, indexes):
        self.count += 1
        for index in indexes or [None]:
            own = {**job, "index": index, "state": "Q", "substate": 10, "runs": 0, "created": time.time()}
            self.jobs[f"{self.count}{'' if index is None else f'[{index}]'}.n1"] = own
        return 0, f"{self.count}{'[]' if indexes else ''}.n1"

    def show(self, _):
        nodes = {name: {**node, "mom": bool(node["mom"])} for name, node in self.nodes.items()}
        return 0, nodes, {name: {**job, "script": "", "variables": {}} for name, job in self.jobs.items()}

    def mark(self, _, node, change):
        if node not in self.nodes:
            return 15062,
        self.nodes[node].update(change)
        return 0,

    def on_job(self, line, name, order, value):
        job = self.jobs.get(name)
        if not job:
            return 15001,
        if order == "alter":
            job["rerunnable"] = value
        elif order == "message" and job["index"] is not None:  # server/req_message.c, req_messagejob()
            return 15029,
        elif order == "rerun" and not job["rerunnable"]:  # server/req_rerun.c, req_rerunjob2()
            return 15038,
        elif job["state"] != "R" or (order == "rerun" and job["substate"] != 42):
            return 15018,
        elif order == "rerun":
            job["substate"] = 60
            self.tell_script(name, "terminate")
            self.waiting[name] = line  # It is answered only once the job is back in the queue.
            return None
        else:
            self.tell_script(name, order, value)
        return 0,

    def spawn(self, line, name, place, command):
        self.spawned[line.fileno()] = line
        self.nodes[self.jobs[name]["hosts"][place]]["mom"].send("spawn", name, self.jobs[name], command, line.fileno())

    def task_ended(self, _, asker):
        self.spawned.pop(asker).send(0)

    def obituary(self, _, name):
        """server/req_jobobit.c, job_obit(): the server's own substate decides on the rerun."""
        job = self.jobs[name]
        for host in job["hosts"][1:]:
            self.nodes[host]["mom"].send("kill", name, None)  # resmom/mom_comm.c, IM_KILL_JOB: no SIGTERM first.
        if job["substate"] == 60:
            job.update(state="Q", substate=10)
            self.waiting.pop(name).send(0)
        else:
            del self.jobs[name]


def members(session):
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            state, _, _, own = open(f"/proc/{pid}/stat").read().rpartition(") ")[2].split()[:4]
            if int(own) == session and state != "Z":
                yield int(pid)
        except (OSError, ValueError):
            continue


class Mom:
    def __init__(self, node):
        self.node, self.server, self.tasks, self.timers, self.terminated = node, Line(), {}, [], set()

    def serve(self):
        self.server.send("hello", self.node)
        while True:
            if select.select([self.server], [], [], 0.05)[0]:
                order, *words = self.server.receive()
                getattr(self, order)(*words)
            for session, task in list(self.tasks.items()):
                if not task["reaped"] and os.waitpid(session, os.WNOHANG)[0]:
                    task["reaped"] = True
                    self.exited(session)
            for timer in [timer for timer in self.timers if timer[0] < time.time()]:
                self.timers.remove(timer)
                timer[1]()

    def launch(self, name, job, number, program, arguments, text, asker=None):
        """resmom/start_exec.c: finish_exec() gives the script's name to a login shell, and start_process() runs a task."""
        reading, writing = os.pipe()
        os.write(writing, text.encode())
        os.close(writing)
        session = os.fork()
        if session:
            os.close(reading)
            self.tasks[session] = {"job": name, "asker": asker, "reaped": False, "output": job["output"]}
            return
        os.setsid()
        output = os.open(job["output"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        for source, target in (reading, 0), (output, 1), (output, 2):
            os.dup2(source, target)
        for each in signal.SIGINT, signal.SIGQUIT, signal.SIGPIPE:
            signal.signal(each, signal.SIG_DFL)
        index = {} if job["index"] is None else {"PBS_ARRAY_INDEX": str(job["index"])}
        os.chdir("/")
        os.execvpe(program, arguments, {**job["variables"], **index, "PBS_JOBID": name, "PBS_TASKNUM": number, "HOME": "/"})

    def start(self, name, job):
        script = f"/run/{name}.SC"
        with open(script, "w") as file:
            file.write(job["script"])
        os.chmod(script, 0o700)
        self.launch(name, job, "1", "/bin/bash", ["-bash"], f"'{script}'\n")

    def spawn(self, name, job, command, asker):
        self.launch(name, job, f"{len(self.tasks) + 2:08X}", command[0], command, "", asker)

    def signal(self, name, number):
        for session in [session for session, task in self.tasks.items() if task["job"] == name]:
            for pid in members(session):
                try:
                    os.kill(pid, number)
                except ProcessLookupError:
                    pass

    def terminate(self, name):
        """resmom/requests.c, terminate_job(): every process of the job's sessions on this node."""
        self.terminated.add(name)
        self.signal(name, signal.SIGTERM)
        self.timers.append((time.time() + KILL_DELAY, lambda: name in self.terminated and self.signal(name, signal.SIGKILL)))

    def kill(self, name, _):
        """resmom/requests.c, req_signaljob(): a job with nothing left to kill is taken for ended."""
        self.signal(name, signal.SIGKILL)
        for session in [session for session, task in self.tasks.items() if task["job"] == name and task["reaped"]]:
            self.finish(session)

    def message(self, name, text):
        for task in self.tasks.values():
            if task["job"] == name and task["asker"] is None:
                with open(task["output"], "a") as file:
                    print(text[:256], file=file)

    def exited(self, session):
        """resmom/linux/mom_start.c, scan_for_terminated(): the rest of the session is spared only after terminate_job()."""
        if self.tasks[session]["job"] in self.terminated and any(members(session)):
            self.timers.append((time.time() + MOMS_POLL, lambda: self.finish(session)))
        else:
            self.finish(session)

    def finish(self, session):
        task = self.tasks.get(session)
        if not task:
            return
        if task["asker"] is None:
            self.signal(task["job"], signal.SIGKILL)
            self.terminated.discard(task["job"])
        for pid in members(session):
            os.kill(pid, signal.SIGKILL)
        del self.tasks[session]
        self.server.send(*(("obituary", task["job"]) if task["asker"] is None else ("task_ended", task["asker"])))


def ask(*request):
    line = Line()
    line.send(*request)
    return line.receive()


def complain(command, error, subject):
    """Like the commands in cmds/, it exits with the low byte of the server's error."""
    print(f"{command}: {ERRORS[error]} {subject}", file=sys.stderr)
    return error % 256


def for_each(command, names, order, value=None):
    status = 0 if names else 2
    for name in names:
        error = ask("on_job", name if "." in name else name + ".n1", order, value)[0]
        status = complain(command, error, name) if error else status
    return status


def qsub(flags, words):
    chunks = flags.get("-l", "select=host=n1").partition("=")[2].split("+")
    first, _, last = flags.get("-J", "").partition("-")
    job = {"name": flags.get("-N", os.path.basename(words[0])), "rerunnable": flags.get("-r") != "n",
           "hosts": [chunk.rpartition("host=")[2] for chunk in chunks], "output": flags.get("-o", "/dev/null"),
           "script": open(words[0]).read(), "variables": {"PATH": os.defpath}}
    print(ask("submit", job, list(range(int(first), int(last) + 1)) if first else [])[1])


def qstat(flags, names):
    """cmds/qstat.c, display_statjob() and prt_attr(). It knows only the full listing, with each value on one line."""
    if flags.keys() != {"-f", "-w"}:
        return 2
    status, jobs = 0, ask("show")[2]
    for name in names or jobs:
        job = jobs.get(name)
        if not job:
            status = complain("qstat", 15001, name)
            continue
        hosts = {"exec_host": "+".join(host + "/0" for host in job["hosts"])} if job["state"] == "R" else {}
        attributes = {"Job_Name": job["name"], "Job_Owner": "root@n1", "job_state": job["state"], **hosts,
                      "Rerunable": job["rerunnable"], "substate": job["substate"], "run_count": job["runs"],
                      "Variable_List": r"NOTE=a\nJob Id: 1.n1\n    Job_Name = forged"}
        print(f"Job Id: {name}", *(f"    {key} = {value}" for key, value in attributes.items()), "", sep="\n")
    return status


def qselect(flags, _):
    """cmds/qselect.c: -tc.ge.TIME is in the local zone."""
    since = time.mktime(time.strptime(flags["-t"], "c.ge.%Y%m%d%H%M.%S")) if "-t" in flags else 0
    for name, job in ask("show")[2].items():
        if job["created"] >= since and flags.get("-N", job["name"]) == job["name"] and job["state"] in flags.get("-s", "QR"):
            print(name)


def pbsnodes(flags, hosts):
    """cmds/pbsnodes.c: marknode() has room for 79 characters, and prt_node() prints."""
    _, nodes, jobs = ask("show")
    change = {**({"offline": "-o" in flags} if flags.keys() & {"-o", "-r"} else {}),
              **({"comment": flags["-C"][:79]} if "-C" in flags else {})}
    for host in hosts:
        if ask("mark", host, change)[0]:
            print(f"Node: {host},  Error: Unknown node ", file=sys.stderr)
            return 1
        if not flags:
            node = nodes[host]
            here = ", ".join(f"{name}/{i}" for i, (name, job) in enumerate(jobs.items()) if job["state"] == "R" and host in job["hosts"])
            state = "offline" if node["offline"] else "free" if node["mom"] else "state-unknown,down"
            values = {"Mom": host, "state": state, "jobs": here, "comment": node["comment"]}
            print(host, *(f"     {key} = {value}" for key, value in values.items() if value), "", sep="\n")
    return 0 if hosts else 1


COMMANDS = {
    "qsub": ("N:r:J:l:o:j:", qsub), "qstat": ("fw", qstat), "qselect": ("u:t:N:s:", qselect), "pbsnodes": ("orC:", pbsnodes),
    "qrerun": ("", lambda _, names: for_each("qrerun", names, "rerun")),
    "qsig": ("s:", lambda flags, names: for_each("qsig", names, "kill") if flags == {"-s": "KILL"} else 2),
    "qalter": ("r:", lambda flags, names: for_each("qalter", names, "alter", flags["-r"] == "y")),
    "qmsg": ("E", lambda _, words: for_each("qmsg", words[1:], "message", words[0])),
    "pbsdsh": ("n:", lambda flags, command: ask("spawn", os.environ["PBS_JOBID"], int(flags["-n"]), command)[0]),
}

if (called := os.path.basename(sys.argv[0])) in COMMANDS:
    options, rest = getopt.getopt(sys.argv[1:], COMMANDS[called][0])
    sys.exit(COMMANDS[called][1](dict(options), rest))
(Server() if sys.argv[1] == "server" else Mom(sys.argv[2])).serve()
