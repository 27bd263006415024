"""Servers that a test may kill or fill, each in a VESICA_HOME of its own."""

import pytest

from tests.resilience.lab import Lab, fill, write_cohort
from vesica.db.backup import back_up
from vesica.db.connection import open_connection


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The descriptors of two simulated cohorts."""
    return [write_cohort(tmp_path_factory.mktemp("cohort"), seed) for seed in (0, 1)]


@pytest.fixture(scope="session")
def backup(databases, files, tmp_path_factory):
    """Of a warehouse with the first cohort as `lab`, one run, and an analyst's table and view."""
    file = tmp_path_factory.mktemp("backup") / "lab.dump"
    template = databases.template("resilience", lambda warehouse: fill(warehouse, files[0]))
    with databases.copy(template) as url, open_connection(url) as db:
        back_up(db, file)
    return file


@pytest.fixture(scope="session")
def shared_lab(backup, tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("home")) as lab:
        lab.vesica("db", "restore", backup)
        lab.admin("create database clean template vesica")
        yield lab


@pytest.fixture
def lab(shared_lab):
    shared_lab.admin("drop database vesica with (force)", "create database vesica template clean")
    return shared_lab
