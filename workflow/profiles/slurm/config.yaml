# dayweave run ... --profile slurm, or snakemake --profile profiles/slurm.
# Copy this directory to add your cluster's slurm_partition and slurm_account under default-resources.
executor: slurm
jobs: 50
retries: 2 # attempt n gets n times the memory and time
latency-wait: 60

# Memory is in MB and time in minutes. These suit a dump, and a day if days are submitted.
default-resources:
  mem_mb: attempt * (1500 + min(20 * input.size_mb, 6000))
  runtime: attempt * 20
  disk_mb: 0

# Threads are one, but for training: the setting cnn.threads. cnn.device: cuda asks for a GPU.
set-resources:
  split:
    runtime: attempt * 120
  aliases:
    runtime: attempt * 120
  cnn_pretrain: # submitted only with cnn.pretrain
    mem_mb: attempt * 4000
    runtime: attempt * 60
  cnn_train:
    mem_mb: attempt * (3000 + min(20 * input.size_mb, 2000))
    runtime: attempt * (30 + input.size_mb)
  links_train: &pooled
    mem_mb: attempt * (1500 + 40 * input.size_mb)
    runtime: attempt * (20 + input.size_mb / 2)
  links_paper: *pooled
  links_test: *pooled
  links_predict: *pooled
  ties_pooled: &larger
    mem_mb: attempt * (1500 + 15 * input.size_mb)
    runtime: attempt * (20 + input.size_mb / 5)
  communities_pooled: *pooled
  cascades_train: *larger
  cascades_study: *larger
  influence_pooled: *pooled
  topics_train: *larger
  topics_assign: *larger
  report_pages:
    mem_mb: attempt * 3000
    runtime: attempt * 30
