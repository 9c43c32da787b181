# A Snakemake profile. It needs snakemake-executor-plugin-slurm.
executor: slurm
jobs: 64
latency-wait: 60
keep-going: true
rerun-incomplete: true
retries: 1  # a job that ran out of time goes on where it stopped
default-resources:
  runtime: 120  # minutes
  mem_mb: 8000
  # slurm_account: your-account
  # slurm_partition: your-partition
# To give each job a card, which --device auto then uses:
# set-resources:
#   track:
#     gpu: 1
