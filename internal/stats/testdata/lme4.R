# Fits the studies that TestAgreesWithLme4 simulates. To renew lme4.csv, from internal/stats:
#   go test -run Lme4 -export /tmp/studies.csv
#   Rscript testdata/lme4.R /tmp/studies.csv > testdata/lme4.csv
suppressMessages(library(lmerTest))
all <- read.csv(commandArgs(TRUE)[1], colClasses = c(person = "character", scenario = "character"))
cat("study,sum,width\n")
for (d in split(all, all$study)) {
  total <- sum(d$value)
  kind <- d$kind[1]
  formula <- value ~ 1 + (1 | person) + (1 | scenario)
  if (kind != "mean") d <- d[d$scenario %in% intersect(d$scenario[d$side == 0], d$scenario[d$side == 1]), ]
  if (kind == "agent") {
    agent <- d[d$side == 1, ]
    d <- d[d$side == 0, ]
    d$value <- d$value - agent$value[match(d$scenario, agent$scenario)]
  }
  if (kind == "conditions") formula <- value ~ side + (1 | person) + (1 | scenario) + (1 | scenario:side)
  if (kind == "same") formula <- value ~ side + (1 | person) + (1 | person:side) + (1 | scenario) + (1 | scenario:side)
  fit <- tail(coef(summary(suppressMessages(lmer(formula, d)))), 1)
  cat(sprintf("%d,%.1f,%.5f\n", d$study[1], total, 2 * qt(0.975, fit[, "df"]) * fit[, "Std. Error"]))
}
