models:
  - name: expression
    description: "One row per sample and gene. Filter on `symbol` or `sample`: a cohort has millions of rows."
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: symbol, description: The gene's current symbol; as typed where the catalogue lacks it.}
      - {name: value, description: "In the unit of `cohorts.unit`; NULL where missing."}

  - name: measurements
    description: One row per sample and feature of any layer. Filter on `feature` or `sample`.
    columns:
      - {name: cohort, description: The cohort.}
      - {name: layer, description: "expression, mirna, methylation or copy_number."}
      - {name: sample, description: "The sample, within the cohort."}
      - {name: feature, description: "A gene, miRNA or probe."}
      - {name: value, description: "The value, in the layer's unit; NULL where missing."}

  - name: layers
    description: One row per cohort and layer.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, layer]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: layer, description: "expression, mirna, methylation or copy_number."}
      - {name: unit, description: The unit of the values that analyses read.}
      - {name: source_scale, description: The scale that the source's values were declared to have.}
      - {name: features, description: "Rows that analyses read: one per gene, miRNA or probe."}
      - {name: source_features, description: Rows in the source.}
      - {name: samples, description: Samples measured.}
      - {name: catalogued, description: Genes that are in the gene catalogue; NULL until it is loaded.}

  - name: mutations
    description: One row per somatic call. `assay_samples` lists who was sequenced, with or without a call.
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort.", data_tests: [not_null]}
      - {name: symbol, description: The gene's current symbol; as typed where the catalogue lacks it.}
      - {name: classification, description: The MAF variant classification.}
      - {name: chromosome, description: "1 to 22, X or Y."}
      - {name: start_position, description: "The first base, counted from 1."}
      - {name: end_position, description: The last base.}
      - {name: reference_allele, description: The bases of the reference.}
      - {name: tumour_allele, description: The bases of the tumour.}
      - {name: variant_type, description: "SNP, INS, DEL and so on."}
      - {name: protein_change, description: The change to the protein.}
      - {name: is_nonsynonymous, description: Whether it changes the protein or a splice site.}

  - name: segments
    description: One row per copy-number segment.
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: "The sample, within the cohort.", data_tests: [not_null]}
      - {name: genome, description: hg19 or hg38.}
      - {name: chromosome, description: "1 to 22, X or Y."}
      - {name: start_position, description: "The first base, counted from 1."}
      - {name: end_position, description: The last base.}
      - {name: probes, description: Probes in the segment.}
      - {name: log_ratio, description: Log2 of the copy number over 2.}
