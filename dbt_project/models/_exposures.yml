exposures:
  - name: analyses
    label: Analyses
    type: application
    description: What `vesica validate`, `run` and `study` read of a cohort. They write the `results` tables.
    owner: {name: vesica}
    depends_on:
      - ref('patients')
      - ref('analysis_set')
      - ref('samples')
      - ref('assay_samples')
      - ref('clinical')
      - ref('clinical_columns')
      - ref('patient_values')
      - ref('patient_keys')
      - ref('survival')
      - ref('endpoints')
      - ref('exclusions')
      - ref('mutations')
      - ref('segments')

  - name: report
    label: HTML report
    type: analysis
    description: "`vesica report`. Each analysis adds figures from its own result tables."
    owner: {name: vesica}
    depends_on:
      - ref('cohorts')
      - ref('endpoints')
      - ref('leaderboard')
      - ref('runs')
      - source('results', 'validation')
      - source('results', 'verdicts')
      - source('results', 'verdict_cohorts')
      - source('results', 'km_curves')
      - source('results', 'roc_curves')
      - source('results', 'claims')

  - name: superset
    label: Superset dashboard
    type: dashboard
    url: http://127.0.0.1:8088/superset/dashboard/vesica/
    description: Verdicts, the leaderboard, survival curves and the cohorts.
    owner: {name: vesica}
    depends_on:
      - ref('cohorts')
      - ref('cohort_overview')
      - ref('endpoints')
      - ref('leaderboard')
      - source('results', 'km_curves')
      - source('results', 'verdicts')
