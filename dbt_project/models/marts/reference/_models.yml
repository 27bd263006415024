models:
  - name: genes
    description: One row per gene of the catalogue. Empty until `vesica load reference`.
    data_tests:
      - one_row_per: {arguments: {columns: [symbol]}}
    columns:
      - {name: gene_id, description: "The Ensembl id, without its version."}
      - {name: symbol, description: The current symbol., data_tests: [not_null]}
      - {name: biotype, description: "protein_coding, lncRNA and so on."}
      - {name: name, description: The full name.}
      - {name: hgnc_id, description: The HGNC id.}
      - {name: entrez_id, description: The Entrez id.}
      - {name: chromosome, description: "1 to 22, X or Y."}
      - {name: start_position, description: "The first base, counted from 1."}
      - {name: end_position, description: The last base.}
      - {name: cytoband, description: The chromosome band.}
      - {name: length, description: Bases in the union of its exons.}

  - name: gene_names
    description: One row per name by which a gene is found.
    data_tests:
      - one_row_per: {arguments: {columns: [name]}}
    columns:
      - {name: name, description: "A symbol, earlier symbol, alias or id, in upper case."}
      - {name: symbol, description: The current symbol; NULL where the name could mean several genes.}

  - name: reference_data
    description: One row per loaded collection of gene sets or reference table.
    data_tests:
      - one_row_per: {arguments: {columns: [name]}}
    columns:
      - {name: name, description: The name that analyses take.}
      - {name: title, description: "What it is, in a line."}
      - {name: is_gene_sets, description: "Whether its rows are in `gene_sets`."}
      - {name: citation, description: Whom to cite.}
      - {name: terms, description: The terms under which it may be used.}
      - {name: loaded_at, description: When it was loaded.}

  - name: gene_sets
    description: One row per gene set and member.
    columns:
      - {name: collection, description: "The collection: see `reference_data`."}
      - {name: gene_set, description: "The set, or a regulon's factor."}
      - {name: symbol, description: The gene's current symbol; as typed where the catalogue lacks it., data_tests: [not_null]}
      - {name: weight, description: "In a signed regulon: 1 activates, -1 represses, 0 is unknown."}
