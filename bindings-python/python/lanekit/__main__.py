"""`python -m lanekit`, which is the command `lanekit`."""

from lanekit._shell.main import run

if __name__ == "__main__":
    run()
