#!/bin/bash
# A search on GPU nodes that requeues itself before the time limit, and resumes.
#
#     sbatch search-gpu.sbatch CONFIG [options of chirpsieve search]
#
# Edit the lines marked SITE, or override them on sbatch's command line.
#
##SBATCH --partition=gpu      # SITE: remove one # to use
##SBATCH --account=NAME      # SITE: likewise
#SBATCH --nodes=1            # SITE
#SBATCH --gpus-per-node=4    # SITE
#SBATCH --ntasks-per-node=4  # SITE: one rank for each GPU
#SBATCH --cpus-per-task=8    # SITE: they read the strain and set up the bank
#SBATCH --time=04:00:00      # SITE
#SBATCH --job-name=chirpsieve
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# SITE: load the modules that chirpsieve was built with, and name the program and the launcher.
program=${CHIRPSIEVE_PROGRAM:-chirpsieve}
launcher=(srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK") # or (mpirun --bind-to none)

"${launcher[@]}" "$program" search --device gpu --checkpoint-dir "checkpoint-$SLURM_JOB_ID" "$@" &
search=$!
trap 'kill -USR1 $search; warned=yes' USR1
while
  warned=
  wait $search
  status=$?
  [[ $warned ]] # The signal ended the wait, not the search.
do :; done

if ((status == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
