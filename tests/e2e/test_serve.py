"""`profrt serve`, asked by Go's own pprof and by awkward clients."""

import contextlib
import http.client
import re
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from servers import MIB, build_server, serving, started, wait_until, weight_under
from support import OWN_NAMES, need

RING = {"PROFRT": "cpu,heap", "PROFRT_KEEP": "10s", "PROFRT_HEAP_BYTES": 1}
SECRET = "--password=hunter2"


class Service:
    def __init__(self, tree, process):
        self.tree = tree
        self.port = int(re.search(r":(\d+)/", process.stderr.readline())[1])
        threading.Thread(target=process.stderr.read, daemon=True).start()

    def get(self, path, method="GET", **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read()

    def fetch(self, name, file):
        """By `go tool pprof`."""
        url = f"http://127.0.0.1:{self.port}/debug/pprof/{name}"
        pprof(self.tree, "-proto", "-output", file, url)


def pprof(tree, *arguments):
    env = {"HOME": tree.folder, "GOTOOLCHAIN": "local"}
    return tree.run(need("go"), "tool", "pprof", *arguments, env=env).stdout


def totals(tree, file, unit, *options):
    rows = pprof(tree, "-top", "-nodefraction=0", f"-unit={unit}", *options, file)
    return {name: int(total) for total, name in re.findall(rf"(-?\d+){unit} +\S+%  (\S+)", rows)}


@contextlib.contextmanager
def service(tree, *options):
    with started(tree, "profrt", "serve", "profrt-out", "--listen", "127.0.0.1:0", *OWN_NAMES, *options) as process:
        yield Service(tree, process)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0


@contextlib.contextmanager
def kept_busy(server):
    done = threading.Event()

    def work():
        while not done.wait(0.01):
            server.do("tenant 1", "early 30", "tenant 2", "late 20", "early 10")

    worker = threading.Thread(target=work)
    worker.start()
    try:
        yield
    finally:
        done.set()
        worker.join()


@pytest.fixture(scope="module")
def program(module_tree):
    return build_server(module_tree)


@pytest.fixture
def server(tree, program):
    with serving(tree, program, SECRET, env=RING) as server:
        yield server


def test_go_s_pprof_fetches_cpu_time_that_agrees_with_the_report_by_label_too(tree, server):
    with service(tree) as served, kept_busy(server):
        served.fetch("profile?seconds=2", "cpu.pb.gz")
    raw = pprof(tree, "-raw", "cpu.pb.gz")
    assert "samples/count cpu/nanoseconds" in raw and re.search(r"early_work \S+server.c:\d+", raw)
    day, clock, fraction = re.search(r"Time: (\S+) ([\d:]+)(\.\d+)? ", raw).groups()
    start = datetime.fromisoformat(f"{day} {clock}").timestamp()
    ends = [f"{datetime.fromtimestamp(start + after, UTC):%FT%T}{fraction or ''}Z" for after in (0, 2)]
    period = ["--from", ends[0], "--to", ends[1]]
    for focus, label in [([], []), (["-tagfocus=tenant=second"], ["--label", "tenant=second"])]:
        fetched = totals(tree, "cpu.pb.gz", "ns", *focus)
        for name in ("early_work", "late_work"):
            assert fetched.get(name, 0) == pytest.approx(weight_under(tree, name, *period, *label), abs=20_000)
        assert fetched["late_work"] > 0


def test_it_fetches_the_live_heap_and_allocations_that_only_grow(tree, server):
    server.do("tenant 1", "keep 20", "pass 5", "tenant 2", "keep 3")
    first = next((tree.folder / "profrt-out").glob("*.profrt"))
    with service(tree) as served:
        server.do("early 100")
        served.fetch("heap", "heap.pb.gz")
        assert totals(tree, "heap.pb.gz", "B")["keep_blocks"] == 23 * MIB
        assert weight_under(tree, "keep_blocks", "--metric", "live-bytes") == 23 * MIB
        assert totals(tree, "heap.pb.gz", "B", "-tagfocus=tenant=second")["keep_blocks"] == 3 * MIB
        assert "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes" in pprof(
            tree, "-raw", "heap.pb.gz"
        ).replace("[dflt]", "")

        server.do("free 13", "pass 1")
        wait_until(lambda: len(list(first.parent.glob("*.profrt"))) >= 4, lambda: server.do("early 20"))
        served.fetch("allocs", "allocs.pb.gz")
        first.unlink()
        served.fetch("allocs", "allocs.pb.gz")
        served.fetch("heap", "heap.pb.gz")
    allocated = totals(tree, "allocs.pb.gz", "B")
    assert (allocated["keep_blocks"], allocated["pass_blocks"]) == (23 * MIB, 6 * MIB)
    assert totals(tree, "heap.pb.gz", "B")["keep_blocks"] == 10 * MIB


def test_allocations_are_not_lost_between_scrapes_that_are_further_apart_than_the_ring_is_long(tree, program):
    with serving(tree, program, env={**RING, "PROFRT_KEEP": "6s"}) as server, service(tree) as served:
        assert served.get("/debug/pprof/allocs")[0] == 200
        server.do("pass 7")
        files = list(tree.folder.glob("profrt-out/*.profrt"))
        wait_until(lambda: not any(file.exists() for file in files), lambda: server.do("early 20"))
        served.fetch("allocs", "allocs.pb.gz")
    assert totals(tree, "allocs.pb.gz", "B")["pass_blocks"] == 7 * MIB


def test_twenty_scrapes_at_once_are_answered_while_a_client_stalls(tree, server):
    with (
        service(tree) as served,
        kept_busy(server),
        socket.create_connection(("127.0.0.1", served.port), 60) as stalled,
    ):
        stalled.sendall(b"GET /debug/pprof/heap HTTP/1.1\r\n")
        with ThreadPoolExecutor(20) as pool:
            answers = list(pool.map(served.get, ["/debug/pprof/profile?seconds=2", "/debug/pprof/allocs"] * 10))
        assert stalled.recv(1) == b""
    assert [status for status, _ in answers] == [200] * 20
    for _, body in answers[:4:2]:
        (tree.folder / "one.pb.gz").write_bytes(body)
        assert 0 < totals(tree, "one.pb.gz", "ns")["main"] <= 2.1e9


def test_too_many_requests_are_refused_and_those_that_hang_up_free_their_places(tree, server):
    def status():
        return served.get("/debug/pprof/")[0]

    def ask():
        client = clients.enter_context(socket.create_connection(("127.0.0.1", served.port)))
        client.sendall(b"GET /debug/pprof/profile?seconds=600 HTTP/1.0\r\n\r\n")

    with service(tree) as served:
        with contextlib.ExitStack() as clients:
            wait_until(lambda: status() == 503, ask)
        wait_until(lambda: status() == 200)


def test_nonsense_gets_a_clear_refusal(tree, server):
    with service(tree) as served:
        for seconds in ("0", "-1", "1.5", "601", "soon", "9" * 30, "1%00"):
            for name in ("profile", "heap"):
                answer = served.get(f"/debug/pprof/{name}?seconds={seconds}")
                assert answer == (400, b'"seconds" must be a whole number from 1 to 600.\n')
        assert served.get("/?minutes=61")[0] == served.get("/debug/pprof/heap?debug=1")[0] == 400
        chunk = next((tree.folder / "profrt-out").glob("*.profrt")).name
        for path in ("/debug/pprof/cmdline", "/debug/pprof/goroutine", f"/{chunk}", f"/debug/pprof/../../{chunk}"):
            assert served.get(path)[0] == 404
        assert served.get("/debug/pprof/wall") == (
            404,
            b"The program records no wall profile. Start it with wall among the modes in PROFRT.\n",
        )
        assert served.get("/debug/pprof/symbol", "POST")[0] == 405
        assert served.get("/", Host="example.com")[0] == served.get("/", Host="localhost.example.com")[0] == 403
        assert served.get("/debug/pprof/", Host="LOCALHOST:1")[0] == 200
        with contextlib.suppress(ConnectionError):
            assert served.get("/", Padding="x" * 20_000)[0] == 431
        assert served.get("/debug/pprof/heap?gc=1")[0] == 200


def test_the_page_has_source_only_on_loopback_and_never_a_command_line(tree, server, page):
    server.do("early 200")
    with service(tree) as served:
        private = served.get("/")[1]
    # Other machines cannot reach a network namespace that has only its own loopback.
    script = "ip link set lo up; profrt serve profrt-out --listen :6060 & trap 'kill $!' EXIT; "
    script += (
        "curl -sf --retry 30 --retry-connrefused --retry-delay 1 --noproxy '*' -H 'Host: app' http://127.0.0.1:6060/"
    )
    public = tree.run(need("unshare"), "--net", "--map-root-user", "sh", "-c", script).stdout
    assert b"volatile int i" in private and "volatile int i" not in public and "early_work" in public
    assert SECRET.encode() not in private and SECRET not in public
    (tree.folder / "page.html").write_bytes(private)
    page.open(tree.folder / "page.html")
    assert "early_work" in page.functions()


def test_it_may_start_before_its_program_and_explains_a_bad_address(tree, program):
    with service(tree) as served:
        assert served.get("/debug/pprof/heap")[0] == 503
        with serving(tree, program, env=RING):
            assert served.get("/debug/pprof/heap")[0] == 200
        taken = tree.run("profrt", "serve", ".", "--listen", f"127.0.0.1:{served.port}", status=1)
        assert "Address already in use" in taken.stderr
    for address in ("somewhere", "127.0.0.1:70000", "example.com:80"):
        assert "--listen" in tree.run("profrt", "serve", ".", "--listen", address, status=2).stderr


def test_a_sidecar_needs_only_the_folder(tree, program):
    """It sees neither the program's process nor its file, and cannot write to the folder."""
    (tree.folder / "app").mkdir()
    shutil.copy(program, tree.folder / "app")
    script = "mount -t tmpfs none app; mount --bind -o ro profrt-out profrt-out; "
    script += "exec profrt serve profrt-out --listen 127.0.0.1:0"
    isolated = [need("unshare"), "--map-root-user", "--mount-proc", "--pid", "--kill-child", "sh", "-ec", script]
    with (
        serving(tree, "app/server", env=RING) as server,
        serving(tree, "app/server", env=RING) as idle,
        started(tree, *isolated) as sidecar,
    ):
        server.do("early 50")
        idle.do("keep 2")
        server.do("keep 4")
        wait_until(lambda: len(list(tree.folder.glob("profrt-out/*.profrt"))) > 3, lambda: server.do("early 20"))
        served = Service(tree, sidecar)
        with kept_busy(server):
            served.fetch("profile?seconds=2", "cpu.pb.gz")
        served.fetch("heap", "heap.pb.gz")
    assert totals(tree, "cpu.pb.gz", "ns")["early_work"] > 0
    assert totals(tree, "heap.pb.gz", "B")["keep_blocks"] == 6 * MIB
