sources:
  - name: core
    description: What loads and runs write. Each table has its comment in the database.
    tables:
      - name: cohorts
      - name: patients
      - name: patient_keys
      - name: samples
      - name: endpoints
      - name: survival
      - name: clinical_columns
      - name: clinical_values
      - name: left_out
      - name: matrices
      - name: matrix_samples
      - name: matrix_rows
      - name: feature_genes
      - name: sample_distributions
      - name: sequenced
      - name: mutations
      - name: segments
      - name: genes
      - name: gene_names
      - name: resources
      - name: gene_sets
      - name: artifacts
      - name: runs
      - name: run_inputs
      - name: models
      - name: published_models

  - name: results
    description: The current rows of the tables that analyses declare. These are the main ones; each has its comments in the database.
    tables:
      - {name: sample_scores, description: One row per sample and score.}
      - {name: sample_groups, description: One row per sample and grouping.}
      - {name: signature_ranks, description: "The rows of `leaderboard`."}
      - {name: validation, description: One row per metric of a signature in a cohort.}
      - {name: verdicts, description: "One row per signature, endpoint and setting."}
      - {name: verdict_cohorts, description: The rows of a verdict's forest plot.}
      - {name: km_curves, description: The steps of Kaplan-Meier curves.}
      - {name: roc_curves, description: The points of ROC curves.}
      - {name: claims, description: One row per number that a paper states.}
