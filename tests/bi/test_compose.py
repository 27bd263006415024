import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
FILE = ROOT / "docker-compose.yml"


def test_ports_are_on_loopback_and_no_password_has_a_default():
    services = yaml.safe_load(FILE.read_text())["services"].values()
    ports = [port for service in services for port in service.get("ports", [])]
    assert len(ports) == 2 and all(port.startswith("127.0.0.1:") for port in ports)
    settings = [item for service in services for item in service["environment"].items()]
    assert {value.split()[0] for name, value in settings if "PASSWORD" in name} == {
        "${POSTGRES_PASSWORD:?Set",
        "${SUPERSET_ADMIN_PASSWORD:-}",
    }


def test_the_images_copy_what_is_there_and_not_ignored():
    lines = (ROOT / "Dockerfile").read_text().splitlines()
    copied = {name for line in lines if line.startswith("COPY") for name in line.split()[1:-1]}
    kept = {line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line[0] == "!"}
    assert copied == kept and all((ROOT / name).exists() for name in copied)


def test_compose_accepts_the_file_and_insists_on_a_password():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.call([*compose, "version"]):
        pytest.skip("Docker Compose is not installed")

    def config(password, *options):
        command = [*compose, "--file", FILE, *options, "config", "--format=json"]
        environment = os.environ | {"POSTGRES_PASSWORD": password, "COMPOSE_PROFILES": ""}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert "Set POSTGRES_PASSWORD" in config("").stderr
    assert set(json.loads(config("a@b/c").stdout)["services"]) == {"postgres", "vesica"}
    superset = json.loads(config("a@b/c", "--profile=superset").stdout)["services"]["superset"]
    assert "a@b/c" not in json.dumps(superset)
