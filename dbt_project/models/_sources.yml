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

  - name: results
    description: The current rows of the tables that analyses declare.
    tables:
      - name: signature_ranks
