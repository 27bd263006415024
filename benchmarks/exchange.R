# R's side of exchange.py: each input becomes a variable, before any clock starts.
local({
  folder <- commandArgs(TRUE)[2]
  inputs <- jsonlite::read_json(file.path(folder, "inputs.json"), simplifyVector = TRUE, simplifyMatrix = FALSE)
  for (name in names(inputs)) {
    input <- inputs[[name]]
    path <- file.path(folder, name)
    assign(name, envir = globalenv(), switch(input$kind,
      matrix = matrix(readBin(path, "double", prod(input$shape)), input$shape[1],
                      dimnames = if (!is.null(input$rows)) list(input$rows, input$columns)),
      table = data.table::fread(path, data.table = FALSE, na.strings = ""),
      value = input$value
    ))
  }
})

# The seconds that an expression takes. It is evaluated where it was written.
clocked <- function(expression) {
  start <- Sys.time()
  force(expression)
  as.numeric(Sys.time() - start, units = "secs")
}

reply <- function(...) cat("\n", jsonlite::toJSON(list(...), digits = NA, auto_unbox = TRUE, na = "null"), "\n")
