# Loads this export into R with the right types: source("load.R"); trials <- load_panum("trials", ".")
load_panum <- function(table = "trials", folder = ".") {
  read <- function(name, classes) {
    read.csv(file.path(folder, paste0(name, ".csv")), sep = "@SEPARATOR@", dec = "@DECIMAL@", colClasses = classes,
             na.strings = "", check.names = FALSE, encoding = "UTF-8")
  }
  dictionary <- read("dictionary", "character")
  # By position, because a byte-order mark may cling to the first name.
  own <- dictionary[[1]] == table
  types <- dictionary$type[own]
  rows <- read(table, ifelse(types == "text", "character", "numeric"))
  names(rows)[1] <- dictionary$column[own][1]
  # The export puts an apostrophe before text that a spreadsheet would run.
  for (i in which(types == "text")) rows[[i]] <- sub("^'(?=[-=+@'\t\r])", "", rows[[i]], perl = TRUE)
  rows
}
