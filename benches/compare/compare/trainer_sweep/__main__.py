import sys

from compare.trainer_sweep.command import main

main(sys.argv[1:])
