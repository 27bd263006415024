models:
  - name: cohorts
    description: One row per loaded cohort.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: title, description: "What it is, in a line."}
      - {name: unit, description: "The unit of `expression.value`; NULL for clinical data alone."}
      - {name: is_simulated, description: Whether the cohort is simulated.}
      - {name: platform, description: The array or sequencing platform.}
      - {name: citation, description: Whom to cite.}
      - {name: files, description: "The SHA-256 of each file that it was loaded from, as JSON."}
      - {name: loaded_at, description: When it was loaded.}

  - name: cohort_overview
    description: One row per cohort, with how much of each kind of data it has.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: title, description: "What it is, in a line."}
      - {name: is_simulated, description: Whether the cohort is simulated.}
      - {name: unit, description: The unit of the values that analyses read.}
      - {name: patients, description: Patients loaded.}
      - {name: samples, description: "Samples loaded, with data of any kind."}
      - {name: genes, description: "Genes in `expression`."}
      - {name: settings, description: The settings of its patients.}
      - {name: endpoints, description: Its endpoints.}
      - {name: layers, description: Its layers.}
      - {name: sequenced, description: Samples sequenced for mutations.}
      - {name: mutations, description: Somatic calls.}
      - {name: segmented, description: Samples with copy-number segments.}

  - name: samples
    description: One row per specimen with data of any kind.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, sample]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: tissue, description: "primary, normal, recurrent, metastatic or other."}
      - {name: has_expression, description: Whether the sample has expression data.}
      - {name: stands_for_patient, description: Whether analyses use this sample for its patient.}

  - name: assay_samples
    description: "One row per patient and kind of data: the tumour sample that analyses use."
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, assay, patient]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: assay, description: "A layer, mutations or segments."}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: sample, description: "The sample, within the cohort."}

  - name: clinical
    description: One row per patient, in one vocabulary for all cohorts.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, patient]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: age, description: Age in years.}
      - {name: sex, description: female or male.}
      - {name: stage, description: "0, I, II, III or IV."}
      - {name: t_stage, description: "T0, Ta, Tis, T1, T2, T3 or T4."}
      - {name: n_stage, description: "N0 to N3, or N+ where only a positive node is known."}
      - {name: m_stage, description: M0 or M1.}
      - {name: grade, description: "low, intermediate or high."}
      - {name: setting, description: "nmibc, mibc or metastatic."}
      - {name: response, description: "Best response: CR, PR, SD or PD."}
      - {name: bcg, description: Whether treated with BCG.}
      - {name: chemotherapy, description: Whether treated with chemotherapy.}
      - {name: immunotherapy, description: Whether treated with a checkpoint inhibitor.}

  - name: clinical_columns
    description: One row per column of a source's own clinical tables.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, name]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: name, description: The column's heading in the source.}
      - {name: is_numeric, description: Whether every value is a number.}
      - {name: is_baseline, description: Whether it is declared as known at the start of follow-up.}

  - name: clinical_values
    description: One row per filled cell of a source's own clinical tables.
    columns:
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: sample, description: NULL where the value is the patient's.}
      - {name: name, description: The column's heading in the source.}
      - {name: value, description: "The cell, as text."}
      - {name: number, description: "The cell, where its column is numeric."}

  - name: patient_values
    description: "One row per patient and original clinical column: the value that analyses use."
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, patient, name]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: name, description: The column's heading in the source.}
      - {name: value, description: "The cell, as text."}
      - {name: number, description: "The cell, where its column is numeric."}

  - name: survival
    description: One row per patient and endpoint, usable or not. A month is 30.4375 days, and a year 365.25.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, patient, endpoint]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: endpoint, description: "os, dss, pfs, dfs or rfs."}
      - {name: days, description: Time to the event or to the last follow-up.}
      - {name: event, description: Whether the endpoint's event was seen.}
      - {name: competing, description: Whether follow-up ended with another event that rules this one out.}

  - name: analysis_set
    description: "One row per analysable patient and endpoint: a tumour sample, a positive time and a known status."
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, endpoint, patient]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: endpoint, description: "os, dss, pfs, dfs or rfs."}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: sample, description: "The sample, within the cohort.", data_tests: [not_null]}
      - {name: days, description: Time to the event or to the last follow-up., data_tests: [not_null]}
      - {name: event, description: Whether the endpoint's event was seen., data_tests: [not_null]}
      - {name: competing, description: Whether follow-up ended with another event that rules this one out.}

  - name: exclusions
    description: One row per thing left out, with the reason. A patient has one row per endpoint.
    columns:
      - {name: cohort, description: The cohort.}
      - {name: item, description: "The patient, sample, feature or row.", data_tests: [not_null]}
      - {name: reason, description: Why it was left out., data_tests: [not_null]}
      - {name: kind, description: "patient, sample, feature, or row of a file."}
      - {name: endpoint, description: The endpoint that a patient is left out of.}

  - name: patients
    description: "One wide row per patient: clinical data and every endpoint, usable or not."
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, patient]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: sample, description: The sample that stands for the patient; NULL where none can.}
      - {name: is_simulated, description: Whether the cohort is simulated.}
      - {name: age, description: Age in years.}
      - {name: sex, description: female or male.}
      - {name: stage, description: "0, I, II, III or IV."}
      - {name: t_stage, description: "T0, Ta, Tis, T1, T2, T3 or T4."}
      - {name: n_stage, description: "N0 to N3, or N+ where only a positive node is known."}
      - {name: m_stage, description: M0 or M1.}
      - {name: grade, description: "low, intermediate or high."}
      - {name: setting, description: "nmibc, mibc or metastatic."}
      - {name: response, description: "Best response: CR, PR, SD or PD."}
      - {name: bcg, description: Whether treated with BCG.}
      - {name: chemotherapy, description: Whether treated with chemotherapy.}
      - {name: immunotherapy, description: Whether treated with a checkpoint inhibitor.}
      - {name: os_days, description: Days of overall survival.}
      - {name: os_event, description: Whether overall survival ended in the event.}
      - {name: dss_days, description: Days of disease-specific survival.}
      - {name: dss_event, description: Whether disease-specific survival ended in the event.}
      - {name: pfs_days, description: Days of progression-free survival.}
      - {name: pfs_event, description: Whether progression-free survival ended in the event.}
      - {name: dfs_days, description: Days of disease-free survival.}
      - {name: dfs_event, description: Whether disease-free survival ended in the event.}
      - {name: rfs_days, description: Days of recurrence-free survival.}
      - {name: rfs_event, description: Whether recurrence-free survival ended in the event.}

  - name: patient_keys
    description: One row per patient and identifier that holds across cohorts.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, patient, key]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: key, description: "A public accession, or a digest of a sample's values."}

  - name: shared_patients
    description: One row per patient and appearance of the same person in another cohort.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, patient, other_cohort, other_patient]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: other_cohort, description: The other cohort.}
      - {name: other_patient, description: The patient's name there.}
