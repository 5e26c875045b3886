#!/bin/bash
# A search on CPU nodes that requeues itself before the time limit, and resumes.
#
#     sbatch search-cpu.sbatch CONFIG [options of chirpsieve search]
#
# Edit the lines marked SITE, or override them on sbatch's command line.
#
##SBATCH --partition=cpu      # SITE: remove one # to use
##SBATCH --account=NAME      # SITE: likewise
##SBATCH --mem=32G           # SITE: likewise; for each node, whose ranks divide it
#SBATCH --nodes=1            # SITE
#SBATCH --ntasks-per-node=8  # SITE
#SBATCH --cpus-per-task=4    # SITE: threads in each rank
#SBATCH --time=04:00:00      # SITE
#SBATCH --job-name=chirpsieve
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# SITE: load the modules that chirpsieve was built with, and name the program.
program=${CHIRPSIEVE_PROGRAM:-chirpsieve}

# srun must speak the protocol of the program's MPI library; SLURM_MPI_TYPE overrides this choice.
case $(ldd "$(command -v "$program")" 2>&1) in
*libpals.so* | *libmpi_cray*) protocol=cray_shasta ;;
*libmpi.so.12* | *libmpich*) protocol=pmi2 ;; # MPICH and Intel MPI
*) protocol=pmix ;;
esac
# SITE: or (mpirun --bind-to none)
launcher=(srun --mpi="${SLURM_MPI_TYPE:-$protocol}" --cpus-per-task="$SLURM_CPUS_PER_TASK")

"${launcher[@]}" "$program" search --device cpu --checkpoint-dir "checkpoint-$SLURM_JOB_ID" "$@" &
search=$!
trap 'kill -USR1 $search; warned=yes' USR1
while
  warned=
  wait $search
  status=$?
  [[ $warned ]] # The signal ended the wait, not the search.
do :; done

if ((status == 75)); then
  # In an array, one task's SLURM_JOB_ID also stands for all the tasks.
  scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
fi
exit $status
