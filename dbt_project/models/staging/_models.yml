models:
  - name: stg_assays
    description: One row per sample and kind of data that it has.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, sample, assay]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: assay, description: "A layer, mutations or segments."}

  - name: stg_samples
    description: One row per sample, ranked within its patient. An eligible sample with expression comes first, then primary before recurrent before metastatic, then by name.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, sample]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: tissue, description: "primary, normal, recurrent, metastatic or other."}
      - {name: has_expression, description: Whether the sample has expression data.}
      - {name: is_eligible, description: Whether its tissue may stand for the patient.}
      - {name: preference, description: 1 for the patient's best sample.}
      - {name: exclusion, description: Why it does not stand for the patient; NULL where it does.}

  - name: stg_follow_up
    description: One row per loaded patient and endpoint of the cohort.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, endpoint, patient]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: endpoint, description: "os, dss, pfs, dfs or rfs."}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: days, description: Time to the event or to the last follow-up.}
      - {name: event, description: Whether the endpoint's event was seen.}
      - {name: competing, description: Whether follow-up ended with another event that rules this one out.}
      - {name: exclusion, description: Why the patient cannot be analysed; NULL where they can.}

  - name: stg_measurements
    description: One row per value of each derived matrix.
    columns:
      - {name: cohort, description: The cohort.}
      - {name: layer, description: "expression, mirna, methylation or copy_number."}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: feature, description: "A gene, miRNA or probe."}
      - {name: value, description: "The value, in the layer's unit; NULL where missing."}
