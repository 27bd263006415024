models:
  - name: endpoints
    description: "One row per cohort and endpoint: its definition, and the follow-up and events in `analysis_set`."
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, endpoint]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: endpoint, description: "os, dss, pfs, dfs or rfs."}
      - {name: definition, description: What counts as the event.}
      - {name: time_origin, description: When the clock starts.}
      - {name: patients, description: Analysable patients.}
      - {name: events, description: Their events.}
      - {name: competing_events, description: Their competing events.}
      - {name: median_follow_up_days, description: By reverse Kaplan-Meier.}
      - {name: longest_follow_up_days, description: The longest time of any patient.}

  - name: field_completeness
    description: One row per cohort and clinical field.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, field, is_original]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: field, description: "A column of `clinical`, or of the source's own tables."}
      - {name: is_original, description: Whether it is the source's own.}
      - {name: patients, description: Patients loaded.}
      - {name: filled, description: Those with a value.}
      - {name: filled_share, description: "Their share, from 0 to 1."}

  - name: sample_quality
    description: "One row per sample with expression: the distribution of its values. Outliers are flagged, never left out."
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, sample]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: tissue, description: "primary, normal, recurrent, metastatic or other."}
      - {name: missing_share, description: The share of its genes with no value.}
      - {name: minimum, description: Its lowest value.}
      - {name: lower_quartile, description: Its first quartile.}
      - {name: median, description: Its median.}
      - {name: upper_quartile, description: Its third quartile.}
      - {name: maximum, description: Its highest value.}
      - {name: mean, description: Its mean.}
      - {name: correlation, description: Pearson's r with the cohort's mean profile.}
      - {name: is_outlier, description: "Whether it is 5 robust standard deviations from its tissue's samples, or mostly missing."}
      - {name: reason, description: Why it is an outlier.}

  - name: sex_check
    description: "One row per sample in which XIST or a Y gene was measured: recorded against expressed sex."
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, sample]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: recorded_sex, description: From the clinical data.}
      - {name: expressed_sex, description: "NULL where the markers disagree, or neither is expressed."}
      - {name: xist, description: Expression of XIST.}
      - {name: y_genes, description: "Mean expression of RPS4Y1, DDX3Y, KDM5D and EIF1AY."}
      - {name: is_mismatch, description: Whether the two differ; NULL where either is unknown.}
