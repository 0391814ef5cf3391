"""Installs outside the checkout, with no index: dependencies are linked in from here."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = Path(sysconfig.get_path("purelib"))


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the files that are shipped."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("client", "daemon", "systemd"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "all", "--no-gpg-sign"]):
        run(*git, *step)
    return folder


def install(folder, requirement, wanted):
    """A new environment with `requirement`, and the packages here whose names are `wanted`."""
    venv.create(folder)
    packages = next(folder.glob("lib/*/site-packages"))
    for package in PACKAGES.iterdir():
        if wanted(package.name) and "webwell" not in package.name and package.suffix != ".pth":
            (packages / package.name).symlink_to(package)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "-q"]
    run(*pip, "--no-index", "--no-deps", "--no-build-isolation", "--no-compile", requirement)
    return folder / "bin"


def wheel(project, folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=project)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_webwell_reads_a_page(source, tmp_path, make_daemon, site, way):
    requirement = wheel(source, tmp_path) if way == "wheel" else f"git+{source.as_uri()}"
    commands = install(tmp_path / "env", requirement, lambda name: True)
    env = make_daemon(start=False).env | {"PATH": os.defpath}
    assert "hold hands" in run(commands / "webwell", "read", site.page("/"), env=env, cwd=tmp_path)
    where = run(
        commands / "python", "-c", "import webwelld; print(webwelld.__file__)", cwd=tmp_path
    )
    assert where.startswith(str(tmp_path))


def test_the_client_alone_talks_to_a_daemon(source, tmp_path, daemon, site):
    needed = ("msgspec", "anyio", "idna", "sniffio", "typing_extensions")
    requirement = wheel(source / "client", tmp_path)
    commands = install(tmp_path / "env", requirement, lambda name: name.startswith(needed))
    code = (
        "import asyncio, sys, webwell; from importlib.util import find_spec\n"
        "print([name for name in ('lxml', 'trio', 'apsw', 'webwelld') if find_spec(name)])\n"
        "print(webwell.Client().research_url(sys.argv[1]).title)\n"
        "print(asyncio.run(webwell.AsyncClient().research_url(sys.argv[1])).cached)"
    )
    printed = run(commands / "python", "-c", code, site.page("/"), env=daemon.env, cwd=tmp_path)
    assert printed.split() == ["[]", "Otters", "True"]
