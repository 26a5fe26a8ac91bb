"""One Dask cluster and one store, shared by the lab's tests."""

import logging

import pytest
from distributed import LocalCluster

from fogline.base.cluster import open_cluster
from tests.lab.support import PAIR_FILE, lab_run


@pytest.fixture(scope="session")
def scheduler():
    """The address of a cluster that, like a user's own, Fogline did not start."""
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="session")
def client(scheduler):
    with open_cluster(scheduler) as client:
        yield client


@pytest.fixture(scope="session")
def case(scheduler, tmp_path_factory):
    """The folder and the JSON of the paper-sized case at spacing 10. Tests only read it."""
    folder = tmp_path_factory.mktemp("lab") / "l'été [1] a=b"
    return folder, lab_run(folder, scheduler, "--rules", PAIR_FILE, "--spacing", 10)
