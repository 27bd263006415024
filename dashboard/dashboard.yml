# Each dataset is a query or a view. A chart's `params` are Superset's own. A row is 12 wide.
datasets:
  signature_verdicts: |
    select signature || coalesce(' (' || nullif(variant, '') || ')', '') as signature, endpoint,
      setting || case when is_simulated then ' (simulated)' else '' end as setting,
      holds, beats_random, adds_to_clinic, cohorts, events, hazard_ratio, ci_low, ci_high
    from results.verdicts

  ranked_signatures: |
    select cohort || case when is_simulated then ' (simulated)' else '' end as cohort, endpoint,
      subset, signature || coalesce(' (' || nullif(variant, '') || ')', '') as signature,
      role, rank, c_index, ci_low, ci_high
    from marts.leaderboard

  # Superset breaks a line wherever only another has a point, so each group takes the others' times.
  survival_steps: |
    with steps as (
      select signature || coalesce(' (' || nullif(variant, '') || ')', '') || ', ' || cohort
        || case when is_simulated then ' (simulated)' else '' end || ', ' || endpoint as curves,
        label, days, survival
      from results.km_curves join marts.cohorts using (cohort)
    )
    select curves, label, days / 365.25 as years,
      min(survival) over (partition by curves, label order by days) as survival
    from (select curves, label, max(days) as last_day from steps group by 1, 2) as groups
    join (select distinct curves, days from steps) as times using (curves)
    left join steps using (curves, label, days)
    where days <= last_day

  cohort_sizes: |
    select cohort || case when is_simulated then ' (simulated)' else '' end as cohort,
      settings, patients, samples, genes, endpoints, unit, sequenced
    from marts.cohort_overview

  cohort_events: |
    select cohort || case when is_simulated then ' (simulated)' else '' end as cohort,
      endpoint, events
    from marts.endpoints join marts.cohorts using (cohort)

# For charts of your own, with the warehouse's comments.
views:
  - marts.patient_scores
  - marts.leaderboard
  - marts.runs
  - results.roc_curves
  - results.verdict_cohorts
  - results.claims

rows:
  - - title: Verdicts
      dataset: signature_verdicts
      width: 12
      height: 24
      params:
        <<: &table {viz_type: table, query_mode: raw, row_limit: 10000, show_cell_bars: false}
        all_columns: [signature, endpoint, setting, holds, beats_random, adds_to_clinic, cohorts,
                      events, hazard_ratio, ci_low, ci_high]
        order_by_cols: ['["signature", true]', '["endpoint", true]', '["setting", true]']
        column_config: {hazard_ratio: &two {d3NumberFormat: .2f}, ci_low: *two, ci_high: *two}

  - - title: Leaderboard
      dataset: ranked_signatures
      width: 7
      height: 50
      params:
        <<: *table
        all_columns: [cohort, endpoint, subset, signature, role, rank, c_index, ci_low, ci_high]
        order_by_cols: ['["cohort", true]', '["endpoint", true]', '["subset", true]',
                        '["role", true]', '["rank", true]']
        column_config: {c_index: *two, ci_low: *two, ci_high: *two}

    - title: Survival curves
      dataset: survival_steps
      width: 5
      height: 50
      params:
        viz_type: echarts_timeseries_step
        seriesType: end
        x_axis: years
        groupby: [curves, label]
        metrics: [{expressionType: SQL, sqlExpression: min(survival), label: event-free}]
        truncate_metric: true
        row_limit: 50000
        show_legend: true
        legendType: plain
        sort_series_type: name
        sort_series_ascending: true
        truncateXAxis: false
        x_axis_title: Years
        x_axis_title_margin: 30
        x_axis_number_format: .3~f
        y_axis_title: Free of the event
        y_axis_title_margin: 45
        y_axis_title_position: Left
        y_axis_format: .0%
        y_axis_bounds: [0, 1]
        truncateYAxis: true

  - - title: Cohort overview
      dataset: cohort_sizes
      width: 7
      height: 46
      params:
        <<: *table
        all_columns: [cohort, settings, patients, genes, endpoints, unit]
        order_by_cols: ['["cohort", true]']

    - title: Events
      dataset: cohort_events
      width: 5
      height: 46
      params:
        viz_type: echarts_timeseries_bar
        orientation: horizontal
        x_axis: cohort
        groupby: [endpoint]
        metrics: [{expressionType: SQL, sqlExpression: sum(events), label: events}]
        truncate_metric: true
        row_limit: 10000
        show_legend: true
        x_axis_sort: name
        x_axis_sort_asc: false

filters:
  - {title: Survival curves of, dataset: survival_steps, column: curves, one: true,
     charts: [Survival curves]}
  - {title: Cohort, dataset: cohort_sizes, column: cohort,
     charts: [Leaderboard, Cohort overview, Events]}
  - {title: Endpoint, dataset: cohort_events, column: endpoint,
     charts: [Verdicts, Leaderboard, Events]}
