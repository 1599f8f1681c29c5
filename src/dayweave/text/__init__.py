"""The tokenizer, languages and stop words, and the cached terms of each day.

- `tokens.extract_tokens(pl.col("text"))` gives each text's lowercase words and @mentions. Pass a
  user's search terms through it too, so that both sides are normalized alike.
- `languages` detects languages, and has their stop words and stemmers.
- A *term* is a word that is neither a stop word nor a handle. It is not stemmed, so it is the same
  on every day. A retweet has its original's terms.

To use the days' terms in an analysis, add "terms" to its `requires`, give its rule the input
`**expand_days(ALL_DAYS, **get_patterns(TermPaths).select("terms"))` with `paths.TermPaths`, and
call `stages.read_account_terms(path)` for one day at a time. It returns the distinct pairs of
`account` and `term`, without the accounts in `graph.leave_out`. Show a term only if
`terms.MIN_TERM_ACCOUNTS` accounts use it.
"""
