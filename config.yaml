# Every setting, at its default. Delete what you do not change.
# `dayweave run` takes this file with --config, and one setting with --set layout.iterations=100.

dumps: dumps # a file, or a directory that is searched recursively
results: results
follows: null # a table of source,target: source follows target
profiles: null # a table of account, and any of handle, followers, following, posts, verified, label
remove: null # a file of accounts and posts to take out of everything, one a line

timezone: UTC # the calendar that cuts days, such as Europe/Madrid; a time with no zone is UTC
seed: 0 # for layouts, communities, training and resampling
train_until: null # a date: the default for every train_until below, so that a new day trains nothing
submit_days: false # on a cluster, submit each day's jobs too; for very large days only
prune_missing_days: false # true lets a run delete the results of days whose dumps are gone

# Your names for the columns of plain tables, such as {source: sender, time: when}. For a table
# with no header, their numbers from 1. Null, as in {weight: null}, gives a role to no column.
columns: {}

read:
  date_order: auto # day_first, month_first or year_first, for ambiguous dates like 03/04/20
  encoding: utf-8 # of text that is not UTF-8 and has no byte-order mark, such as windows-1252
  default_kind: mention # of interactions in a table that gives no kind

audit: # a run stops if one file's rejected records pass both limits
  max_rejected_share: 0.05
  max_rejected_count: 100

graph:
  kinds: [retweet, quote, reply, mention] # the interactions that make edges
  top_hashtags: null # keep only posts with one of the day's top N hashtags; the paper uses 5
  leave_out: [] # account ids or handles
  component: largest # or all: the weakly connected components that a day's graph keeps

robustness_check: false # true adds six usual variants, and compares the findings across them
# Other windows, subsets and graphs of the same dumps, by name: see docs/variants.md.
#   hourly: {window: 1h}
#   spanish_retweets: {graph: {kinds: [retweet]}, filter: {languages: [es]}}
variants: {}

metrics:
  line_min_nodes: 10 # the log-log line goes through the degrees that this many nodes have
  settling_hashtags: 10 # how many hashtags the check that exponents settle goes up to
  most_exact_nodes: 500000 # a larger graph's paths are estimated from a sample

layout:
  engine: dayweave # or fa2, the reference, which is some 300 times slower
  iterations: 500
  scaling: 0.3
  gravity: 2.0

picture:
  size: 1200 # pixels a side
  colour_by: community # or hashtag

cnn:
  preset: full # how long the default model learns: full, quick (the demo's) or minimal (for tests)
  pretrain: false # true trains on random graphs first, instead of using the weights in the package
  train_until: null # the last training day; later days then cost a prediction and no training
  test_share: 0.3 # without train_until, the share of last days that are kept for scoring
  epochs: 200 # of the model `paper`
  threads: 2 # fixed, because a model's last digits depend on it
  device: auto # cpu or cuda

events:
  dates: [] # compare the days before and after each, such as [2020-03-15]
  false_event_rate: 0.002 # the chance that an ordinary day is called an event
  false_surge_rate: 0.005  # the nominal share of ordinary days that are called surges
  false_shift_rate: 0.02 # the chance that an unchanged study is said to have a shift
  least_nodes: 30 # smaller graphs are not judged

links:
  train_until: null # the last training day
  test_days: 7 # the last days that are scored; without train_until, at most 30% of the days
  most_queries: 1000 # new pairs scored on a day, and as many repeated ones; fewer in a large study
  p: 1.0 # node2vec, for the model `paper`: a step back has weight 1/p,
  q: 1.0 # and a step away from the last node's neighbours 1/q
  walks: 10 # from each account; fewer where they would pass 20 million steps in all
  walk_length: 30
  dimensions: 64

period: # the days that are pooled for camps, communities, the map, ties and influence
  first: null
  last: null # or else train_until

ties:
  use_follows: true # false: `ties` and `communities` pool interactions though there is a follows table
  backbone: quadrilaterals # or triangles: the cycles by which an account ranks its neighbours
  backbone_least: 0.2 # the least score of an edge that is kept

accounts: # the figure in map/
  panels: [] # days or ranges, such as [2020-03-15, 2020-03-16/2020-03-22]; by default evenly spread
  colour_by: auto # camp or community; auto is camp if the study has two sides

camps:
  rewirings: 20 # the random graphs that the camps are tested against; fewer for a large study

communities:
  methods: # each is skipped past its size limit
    [leiden, label_propagation, girvan_newman, spectral_laplacian, spectral_adjacency,
     layout_k_means, hierarchical]
  count: null # the number of communities, for all but the first two methods

cascades:
  train_until: null
  sizes: [5, 25, 100] # predict from this many reshares
  quiet_hours: 24.0 # a cascade with a later reshare before the data end may still be growing

coordination:
  traces: [reshare, url, text, hashtags]
  reshare_seconds: 60 # two accounts co-act if they share the same object at most this far apart
  url_seconds: 60
  text_seconds: 60
  hashtags_seconds: 60
  alpha: 0.01 # the probability of reporting any group among independent accounts
  min_size: 2 # the fewest accounts in a group

influence:
  k: null # the number of seeds; by default 50, or all accounts if there are fewer
  models: [ic, lt, ic_learned, lt_learned] # also ic_uniform
  probability: 0.01 # of every edge under ic_uniform
  days: 7 # the length of the periods that get seeds of their own
  epsilon: 0.1 # sampling goes on until the seeds are certified to 1 - 1/e - epsilon of the best

topics:
  train_until: null
  posts: 100 # the latest of each account
  count: null # the number of topics; by default as many as stand out, up to 24
  most_clusters: 25
  languages: [] # such as [ru, en]; by default they are told from their stop words
  stop_words: [] # your own, in any of a word's forms

report:
  title: Daily interaction graphs
  name_everyone: false # true names every account, for a report that stays with you
  show_post_text: false # true quotes the most reshared posts of named accounts
  least_followers: 5000 # smaller accounts, and those of unknown size, appear as numbers
  most_nodes: 20000 # that the map and a day's graph draw, the best connected first
