"""From a clone by URL to programs that work away from it. It builds afresh: run `tests/run.sh install`."""

import json
import shutil
import subprocess

import pytest
from support.programs import ROOT, environment

SESSION = (ROOT / "examples" / "sessions" / "demo.jsonl").read_text()


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    """What a clone's demo printed, and a folder with what it installed and packed. The clone is gone."""
    folder = tmp_path_factory.mktemp("shipped")
    clone = folder / "clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    demo = run(clone / "examples" / "demo.sh", cwd=folder)
    run("cmake", "--install", clone / "build", "--prefix", folder / "installed")
    run("cpack", "-B", folder, cwd=clone / "build")
    shutil.rmtree(clone)
    return demo, folder


def assert_works(prefix, home):
    lines = run(prefix / "bin" / "sqlbridge", "--demo", input=SESSION, env=environment(home), cwd=home).splitlines()
    results = [json.loads(line)["result"] for line in lines]
    assert len(results) == SESSION.count('"id"')
    assert any("customers" in json.dumps(result["content"]) for result in results if "content" in result)
    assert (prefix / "bin" / "sqlbridge-duckdb").is_file()
    for program in ("sqlbridge", "sqlbridge-server"):
        assert "--help" in run("man", "--ascii", "-l", prefix / "share/man/man1" / f"{program}.1")
        assert program in (prefix / "share/bash-completion/completions" / program).read_text()


def test_the_demo_shows_a_session(shipped):
    assert "--> execute_sql" in shipped[0]
    assert "customers" in shipped[0]


def test_cmake_install(shipped, home):
    assert_works(shipped[1] / "installed", home)


def test_tarball(shipped, home):
    (tarball,) = shipped[1].glob("*.tar.gz")
    run("tar", "-xf", tarball, "--strip-components=1", "-C", home)
    assert_works(home, home)


def test_a_deb_for_each_program(shipped, home):
    depends = {}
    for package in shipped[1].glob("*.deb"):
        run("dpkg-deb", "--extract", package, home)
        depends[run("dpkg-deb", "--field", package, "Package").strip()] = run("dpkg-deb", "--field", package, "Depends")
    assert_works(home / "usr", home)
    assert set(depends) == {"sqlbridge", "sqlbridge-server"}
    assert "libcurl" in depends["sqlbridge"] and "libpq" not in depends["sqlbridge"]
    assert "libpq" in depends["sqlbridge-server"]
