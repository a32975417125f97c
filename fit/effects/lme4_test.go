package effects_test

import (
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testenv"
)

// unevenCohort has 24 subjects with unequal numbers of trials, in 10 cages of unequal size. It also returns them as a CSV table.
func unevenCohort() (subjects [][]trial, csv string) {
	rng, rows := random.New(1, "lme4", 0), []string{"subject,cage,diet,drug,light,pupil,y"}
	for cage := range 10 {
		ofCage := 0.4*rng.NormFloat64() + 0.5*float64(cage%2)
		for range []int{1, 2, 2, 3, 4}[cage%5] {
			var trials []trial
			mean, level, slope, byDrug := 30+2*rng.NormFloat64(), ofCage+0.3*rng.NormFloat64(), -0.3+0.1*rng.NormFloat64(), 0.4+0.2*rng.NormFloat64()
			for range 30 + rng.IntN(90) {
				drug, light, pupil := rng.IntN(2), rng.IntN(2), mean+rng.NormFloat64()
				y := level + 0.2*mean + slope*(pupil-mean) + float64(drug)*(byDrug+0.1*(pupil-30)+0.2*float64(light)) + 0.5*rng.NormFloat64()
				diet, drugs, lights := "ab"[cage%2:][:1], "ab"[drug:][:1], "ab"[light:][:1]
				trials = append(trials, trial{columns("cage", cage, "diet", diet, "drug", drugs, "light", lights, "pupil", pupil), y})
				rows = append(rows, fmt.Sprintf("%d,%d,%s,%s,%s,%g,%g", len(subjects), cage, diet, drugs, lights, pupil, y))
			}
			subjects = append(subjects, trials)
		}
	}
	return subjects, strings.Join(rows, "\n") + "\n"
}

// lme4 is given heed's model, whose slopes are centred and uncorrelated. It has no penalty on variances, so the two agree closely
// and not exactly. heed's
// standard errors come from the disagreement of as few as 10 cages, and so scatter about those of the model.
func TestEstimatesAgreeWithLme4(t *testing.T) {
	rscript := testenv.Program(t, "Rscript")
	subjects, csv := unevenCohort()
	models := [][2]string{
		{"diet + (1|cage)", "diet + (1|cage) + (1|subject)"},
		{"pupil", "within + between + (within||subject)"},
		{"drug * pupil + diet + (1|cage)", "drug * (within + between) + diet + (1|cage) + (dose * within||subject)"},
		{"diet + diet:drug + drug:light", "diet + diet:drug + drug:light + (dose||subject)"},
	}
	script := `if (!requireNamespace("lme4", quietly = TRUE)) quit(status = 3)
		d <- read.csv(file("stdin"))
		d$dose <- (d$drug == "b") - mean(d$drug == "b")
		d$within <- d$pupil - ave(d$pupil, d$subject)
		d$between <- ave(d$pupil, d$subject) - mean(tapply(d$pupil, d$subject, mean))
		for (terms in commandArgs(TRUE)) {
			model <- lme4::lmer(as.formula(paste("y ~", terms)), d)
			errors <- sqrt(diag(as.matrix(vcov(model))))
			cat(rbind(names(errors), lme4::fixef(model), errors)[, -1], "\n")
		}`
	command := exec.CommandContext(t.Context(), rscript, "--default-packages=stats,utils,methods", "-e", strings.ReplaceAll(script, "\t", ""))
	for _, model := range models {
		command.Args = append(command.Args, model[1])
	}
	command.Stdin = strings.NewReader(csv)
	output, err := command.Output()
	if command.ProcessState.ExitCode() == 3 {
		testenv.Missing(t, "R's package lme4")
	} else if err != nil {
		t.Fatal(err)
	}
	inR, lines := strings.NewReplacer("pupil[between]", "between", "pupil", "within", "[", "", "]", ""), strings.Split(string(output), "\n")
	for i, model := range models {
		result := pool(t, cohortOf(t, "y ~ "+model[0], len(subjects), func(s int) []trial { return subjects[s] })...)
		if len(strings.Fields(lines[i])) != 3*len(result.Effects) {
			t.Errorf("%s has the terms %v, and in lme4 %s", model[0], result.Terms, lines[i])
		}
		for _, e := range result.Effects {
			var estimate, standardError float64
			_, after, _ := strings.Cut(" "+lines[i], " "+inR.Replace(e.Term)+" ")
			_, err := fmt.Sscan(after, &estimate, &standardError)
			t.Logf("%-32s %-24s %7.4f (%.4f), and in lme4 %7.4f (%.4f)", model[0], e.Term, e.Estimate, e.StandardError, estimate, standardError)
			if err != nil || math.Abs(e.Estimate-estimate) > standardError/4 || math.Abs(math.Log2(e.StandardError/standardError)) > 1 {
				t.Errorf("%s: %s differs from lme4's (%v)", model[0], e.Term, err)
			}
		}
	}
}
