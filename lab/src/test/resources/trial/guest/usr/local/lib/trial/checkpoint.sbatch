#!/bin/sh
#SBATCH --signal=B:USR1@60
#SBATCH --output=/tmp/job.log
exec python3 -S /usr/local/lib/trial/job.py checkpoint "$1" >/dev/ttyS2
