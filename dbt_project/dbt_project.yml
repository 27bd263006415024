name: vesica
version: "1.0.0"
profile: vesica

flags:
  send_anonymous_usage_stats: false

models:
  vesica:
    +materialized: lasting_view
    staging:
      +schema: staging
    marts:
      +schema: marts
