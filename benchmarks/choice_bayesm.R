# Fit bayesm's hierarchical logit to a panel with one trip a period. Called by choice.py.
# Arguments: the panel's CSV, the number of sweeps, every how many to keep, a file for the draws, and
# the tastes (flexible or normal). Prints the seconds.
arguments <- commandArgs(trailingOnly = TRUE)
trips <- read.csv(arguments[1])
stores <- length(unique(trips$store))
households <- lapply(split(trips, trips$household), function(own) {
  list(y = own$store[own$trips == 1], X = cbind(log(own$price), diag(stores)[own$store, -1]))
})
data <- list(p = stores, lgtdata = households)
mcmc <- list(R = as.integer(arguments[2]), keep = as.integer(arguments[3]), nprint = 0)
set.seed(1)
invisible(capture.output(seconds <- system.time(
  fit <- if (arguments[5] == "normal") {
    bayesm::rhierMnlRwMixture(Data = data, Prior = list(ncomp = 1), Mcmc = mcmc)
  } else {
    bayesm::rhierMnlDP(Data = data, Mcmc = mcmc)
  }
)))
writeBin(as.vector(fit$betadraw), arguments[4])
cat(seconds[["elapsed"]])
