"""The command `lanekit` as a process: terminals, pipes, signals and imports."""

import gzip
import os
import re
import signal
import socket
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from subprocess import PIPE

import pytest

import lanekit
from lanekit._shell.main import run
from shell import libffm_text, shell_fixture, snapshot  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's pipes and limits")

LANEKIT = [sys.executable, "-m", "lanekit"]
TABLE = "a,y\n" + "u,0\nv,1\n" * 20


@pytest.fixture(autouse=True)
def data(shell):
    Path("tr").write_text(libffm_text(600))
    Path("table").write_text(TABLE)
    shell.ok("train tr m -t 1")


def command(line):
    return [*LANEKIT, "ffm", *line.split()]


def test_the_script_is_installed():
    assert metadata.entry_points(group="console_scripts")["lanekit"].load() is run


def test_the_version():
    printed = subprocess.check_output([*LANEKIT, "--version"], text=True)
    assert printed == f"lanekit {lanekit.__version__}\n"


def test_it_needs_only_numpy():
    code = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "pandas", "polars", "scipy", "joblib", "gensim"]))
from lanekit._shell.main import main
lines = ["ffm train table m --label y --quiet", "ffm predict table m out --quiet"]
print([main(line.split()) for line in lines])
"""
    assert subprocess.check_output([sys.executable, "-c", code]) == b"[0, 0]\n"


@pytest.mark.parametrize(("name", "flags"), [("tr", ""), ("table", "--label y")])
def test_gzip_through_a_pipe(shell, name, flags):
    shell.ok(f"train {name} m {flags}")
    packed = gzip.compress(Path(name).read_bytes())
    subprocess.run(command(f"train - {flags} --quiet"), input=packed, check=True)
    assert Path("stdin.model").read_bytes() == Path("m").read_bytes()


def test_stdout_may_be_a_file_that_others_write_too(shell):
    shell.ok("predict tr m out")
    with open("all", "wb", buffering=0) as file:
        file.write(b"before\n")
        subprocess.run(command("predict tr m - --quiet"), stdout=file, check=True)
        file.write(b"after\n")
    assert Path("all").read_text() == f"before\n{Path('out').read_text()}after\n"


def test_stdout_may_be_a_socket_and_stderr_closed(shell):
    Path("bare").write_text("0:1:1 1:5:1\n")
    shell.ok("predict bare m out")
    ours, theirs = socket.socketpair()
    with ours, theirs:
        line = ["sh", "-c", '"$@" 2>&-', "sh", *command("predict bare m -")]
        subprocess.run(line, stdout=theirs, check=True)
        assert ours.recv(100) == Path("out").read_bytes()


def test_a_terminal_gets_a_bar():
    ours, theirs = os.openpty()
    entries = " ".join(f"{it}:{it}:1" for it in range(40))
    Path("long").write_text(f"0 {entries}\n1 {entries}\n" * 10_000)
    line = "train long m -t 100000 -k 64"
    with subprocess.Popen(command(line), stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        screen = b""
        try:
            while b"%" not in screen or b"log-loss" not in screen.partition(b"%")[2]:
                screen += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
    # The bar is wiped before the epoch's line is written.
    assert re.search(rb"\r(epoch \d+) \[#* *\] +\d+% *\r\r {40,}\r\1: log-loss", screen)


@pytest.mark.parametrize("line", ["train pipe m", "train pipe m --label y", "predict pipe m tr"])
def test_ctrl_c_while_it_waits_on_a_pipe(line):
    before = snapshot()
    os.mkfifo("pipe")
    # The tests may have been started with the signal ignored, which a child would inherit.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command(line), stderr=PIPE)
    signal.signal(signal.SIGINT, handler)
    # Opening the pipe waits until the command has opened it too.
    with process, open("pipe", "w"):
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=10)[1] == b""
    assert process.returncode == -signal.SIGINT
    assert snapshot() == before


@pytest.mark.parametrize("line", ["train tr new", "predict tr m -"])
def test_a_closed_pipe(line):
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(command(line), stdout=writer, stderr=PIPE, text=True, check=False)
    os.close(writer)
    assert ended.returncode == 1
    assert ended.stderr == "lanekit: cannot write stdout: Broken pipe\n"


def test_out_of_memory():
    code = """
import resource
from lanekit._shell.main import run
resource.setrlimit(resource.RLIMIT_AS, (1 << 31, 1 << 31))
run()
"""
    line = "ffm train tr m -s 1 -k 1000000 --memory-limit 100G"
    ended = subprocess.run(
        [sys.executable, "-c", code, *line.split()], stderr=PIPE, text=True, check=False
    )
    assert ended.returncode == 1
    assert ended.stderr.startswith("lanekit: out of memory: cannot allocate")
    assert ended.stderr.count("\n") == 1
