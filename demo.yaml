# `make demo` shortens the slowest models, to end in about three minutes. config.yaml has the defaults.
cnn: {preset: quick, epochs: 60, threads: 1}
links: {test_days: 3, most_queries: 100, walks: 3, dimensions: 32}
period: {first: 2021-04-12}
cascades: {sizes: [10]}
influence: {k: 20, models: [ic, lt_learned], days: 14}
