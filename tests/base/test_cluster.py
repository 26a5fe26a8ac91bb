import itertools
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from fogline.base import cluster
from fogline.base.cluster import open_cluster, spread
from fogline.base.errors import FoglineError, InputError
from fogline.base.files import read_toml


def test_local_workers_listen_on_loopback_and_take_jobs_as_needed(tmp_path):
    with open_cluster(workers=1) as client:
        own = psutil.Process()
        worker = psutil.Process(*client.run(os.getpid).values())
        sockets = [found for process in (own, worker) for found in process.net_connections()]
        hosts = {found.laddr.ip for found in sockets if found.status == "LISTEN"}
        assert hosts - {"::1"} == {"127.0.0.1"}
        assert client.scheduler.address.startswith("tls://")
        assert dict(spread(client, abs, range(-9, 0))) == {-n: n for n in range(1, 10)}
        endless = itertools.count()
        assert len(list(itertools.islice(spread(client, abs, endless), 3))) == 3
        assert next(endless) < 10
        with pytest.raises(InputError, match="no such file"):
            list(spread(client, read_toml, [tmp_path / "missing"]))
    assert not worker.is_running()


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_ends_busy_workers_quietly():
    code = """if True:
        import os, signal, time
        from fogline.base.cluster import open_cluster, spread
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with open_cluster(workers=1) as client:
                busy = client.submit(time.sleep, 600)
                print(*client.run(os.getpid).values(), flush=True)
                list(spread(client, time.sleep, [600]))
        except KeyboardInterrupt:
            pass
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes) as process:
        worker = int(process.stdout.readline())
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=120) == (b"", b"")
    assert not psutil.pid_exists(worker)


@pytest.mark.parametrize(
    "address", ["", "tcp://127.0.0.1:port", "tcp://127.0.0.1:99999", "a://b:1"]
)
def test_a_malformed_address_is_bad_input(address):
    with pytest.raises(InputError, match="tcp://HOST:8786"), open_cluster(address):
        pass


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(FoglineError, match=address), open_cluster(f" {address} "):
            pass
