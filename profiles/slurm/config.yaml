# snakemake --profile profiles/slurm
executor: slurm

# Your account and partition: the only settings that are yours. Without them SLURM's defaults apply.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

jobs: 200 # in the queue at once
local-cores: 2 # for the short steps, which run on the submitting host
latency-wait: 60 # seconds for a shared file system to show a job's files
slurm-status-command: squeue # sacct hangs where there is no accounting
slurm-init-seconds-before-status-checks: 5
config:
  cluster: true # longer jobs, each tried up to three times
