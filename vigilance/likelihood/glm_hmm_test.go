package likelihood

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

func TestTheGLMHMMMatchesEnumeration(t *testing.T) {
	const states, step, persistence = 3, 0.12, 0.6
	run := new(lab.Run)
	trials := []lab.Trial{
		{Run: run, Outcome: vigilance.Hit, Noise: 1.2, Response: 1.8, Strength: 2},
		{Run: run, Outcome: vigilance.Miss, Noise: 0.6, Strength: 1},
		{Run: run, Outcome: vigilance.FalseAlarm, Noise: 0.84, Response: 0.84},
		{Run: run, Outcome: vigilance.CorrectRejection, Noise: 3},
		{Run: run, Outcome: vigilance.Hit, Noise: 2.4, Response: 2.52, Strength: 1},
	}
	steps := []struct{ onset, end int }{{10, 15}, {5, 30}, {7, 7}, {25, 25}, {20, 21}}
	m := testassert.Must(New(GLMHMM{states}, Design{Task: vigilance.DefaultTask(), Values: map[string]float64{"motor_delay": 0, "guess_rate": 0}}, trials))
	values := testassert.Must(m.Values(map[string][]float64{
		"time_squared": {-0.2}, "bias_shift_2": {-1}, "age_shift_2": {0.7}, "signal_shift_3": {-2}, "strength_shift_3": {1},
		"engagement": {0.5}, "share_2": {0.4}, "persistence": {persistence},
	}))
	shares, v := []float64{0.5, 0.2, 0.3}, m.Row(values[0])
	chance := func(trial, state int) float64 {
		w := func(name string) float64 {
			sum := v.Get(name)
			for k := 2; k <= state+1; k++ {
				sum += v.Get(shiftName(name, k))
			}
			return sum
		}
		p, s := 1.0, steps[trial]
		for i := 1; i <= s.end; i++ {
			u, a := math.Log(float64(i)*step), math.Log(float64(i-s.onset)*step/0.5)
			odds := math.Log(step) + w("bias") + w("time")*u + w("time_squared")*u*u
			if i > s.onset {
				odds += w("signal") + w("age")*a + w("age_squared")*a*a + w("strength")*(trials[trial].Strength-2)
			}
			if i < s.end || !trials[trial].Responded() {
				odds = -odds
			}
			p *= logistic(odds)
		}
		return p
	}
	var total float64
	var joint [5][states]float64
	for code := range states * states * states * states * states {
		var path [5]int
		p := 1.0
		for i := range path {
			path[i], code = code%states, code/states
			move := shares[path[i]]
			if i > 0 {
				move *= 1 - persistence
				if path[i] == path[i-1] {
					move += persistence
				}
			}
			p *= move * chance(i, path[i])
		}
		total += p
		for i, state := range path {
			joint[i][state] += p
		}
	}
	testassert.Near(t, "log-likelihood", m.LogLikelihood(values), math.Log(total), 1e-9)
	for i, e := range m.Explain(values) {
		for k, got := range e.States {
			testassert.Near(t, "chance of a state", got, joint[i][k]/total, 1e-9)
		}
	}
}

// Both sides fit the same likelihood of the steps, with a random intercept and slope for bias and a random weight of the signal.
// They approximate its integral differently. heed takes each subject's likelihood as normal about its own optimum, which
// biases a weight by the order of 1/responses, or 0.01 here; a quarter of a standard error allows for that. glmer's variances
// are by maximum likelihood, too small by up to 1/12, while heed's interval is a sandwich on 11 degrees of freedom. So the
// standard errors may differ by about 1/√(2·11), or a fifth.
func TestOneStateWithRandomEffectsAgreesWithGlmer(t *testing.T) {
	t.Parallel()
	rscript := testenv.Program(t, "Rscript")
	if exec.CommandContext(t.Context(), rscript, "-e", `quit(status = !nzchar(system.file(package = "lme4")))`).Run() != nil {
		testenv.Missing(t, "R's package lme4")
	}
	task := vigilance.DefaultTask()
	task.Signal, task.Schedule = 4*task.Step, vigilance.Schedule{Kind: vigilance.Uniform, Latest: 2 * time.Second}
	design := Design{Model: GLMHMM{States: 1}, Task: task, Values: map[string]float64{"time": 0, "time_squared": 0, "age": 0, "age_squared": 0}}

	// With the shapes held at 0, a subject's steps fall into four binomial counts.
	rng, counts := random.New(1, "cohort", 0), "subject,drug,on,responses,steps\n"
	var subjects []lab.Subject
	for s := range 12 {
		m := testassert.Must(New(design.Model, design, lab.Plan{Conditions: []string{"a", "b"}, Trials: 200, BlockSize: 50}.Draw(testassert.Must(vigilance.NewModel(task)), rng)))
		bias, effect := -1.5+0.5*rng.NormFloat64(), 0.4+0.3*rng.NormFloat64()
		truth := testassert.Must(m.Values(map[string][]float64{"bias": {bias - effect/2, bias + effect/2}, "signal": {2 + 0.4*rng.NormFloat64()}}))
		subjects = append(subjects, lab.Subject{Name: fmt.Sprint(s), Trials: m.Simulator(truth).Trials(rng)})
		var responses, steps [2][2]int
		for _, trial := range subjects[s].Trials {
			drug, on, noise := strings.Index("ab", trial.Condition), 0, int(math.Round(trial.Noise/0.12))
			steps[drug][0] += noise
			switch trial.Outcome {
			case vigilance.Hit:
				on = 1
				steps[drug][1] += int(math.Round(trial.Response/0.12)) - noise
			case vigilance.Miss:
				steps[drug][1] += 4
			}
			if trial.Responded() {
				responses[drug][on]++
			}
		}
		for i := range 4 {
			counts += fmt.Sprintf("%d,%g,%d,%d,%d\n", s, float64(i/2)-0.5, i%2, responses[i/2][i%2], steps[i/2][i%2])
		}
	}
	glmer := exec.CommandContext(t.Context(), rscript, "-e", `d <- read.csv(file("stdin"))`,
		"-e", `m <- lme4::glmer(cbind(responses, steps - responses) ~ drug + on + (drug + on || subject), d, binomial)`,
		"-e", `cat(t(coef(summary(m))[c("drug", "on"), 1:2]))`)
	glmer.Stdin = strings.NewReader(counts)
	var drug, drugError, signal, signalError float64
	testassert.Must(fmt.Sscan(string(testassert.Must(glmer.Output())), &drug, &drugError, &signal, &signalError))

	fitting := Fitting{Design: design, Effects: fit.Effects{Formulas: []effects.Formula{testassert.Must(effects.Parse("bias ~ condition"))}}}
	pooled := testassert.Must(effects.Pool(Cohort(testassert.Must(fitting.Run(t.Context(), subjects))).Evidence()))
	effect, level := pooled[0].Effects[0], pooled[1].Levels[0].Group
	t.Logf("drug: %.4f ± %.4f against %.4f ± %.4f; signal: %.4f against %.4f ± %.4f", effect.Estimate, effect.StandardError, drug, drugError, level.Mean, signal, signalError)
	testassert.Near(t, "effect on bias", effect.Estimate, drug, drugError/4)
	testassert.Near(t, "its standard error", effect.StandardError, drugError, drugError/5)
	testassert.Near(t, "weight of the signal", level.Mean, signal, signalError/4)
}

func TestTheStandardRivalsAreRecoveredFromTheirOwnData(t *testing.T) {
	for _, rule := range []Rule{Diffusion, GLMHMM{}} {
		study := Recovery{
			Fitting:  Fitting{Design: Design{Model: rule, Task: vigilance.DefaultTask()}, Added: []Rule{ConstantRates}, Settings: fit.Settings{Folds: 2}},
			Schedule: func(int, *rand.Rand) []lab.Trial { return schedule(3000, "") }, Sets: 1,
			Truth: map[string][]float64{"engagement": {0.6}, "persistence": {0.9}},
		}
		r := testassert.Must(study.Run(t.Context()))
		if r.Confusion.Wins[0] != 1 {
			t.Errorf("%s lost on its own data", rule.Name())
		}
		for _, p := range r.Parameters {
			if p.Name == "signal_drift" || p.Name == "signal" || p.Name == "engagement" {
				testassert.Near(t, rule.Name()+": relative error of "+p.Name, p.RelativeError, 0, 0.2)
			}
		}
	}
}

// A deaf subject responds late in the trial whatever it hears. The agent can imitate that by never attending, and the one that
// always attends cannot do so as well.
func TestADeafSubjectIsNoEvidenceThatAttentionHasACost(t *testing.T) {
	design := usual(nil, "reward", "p_high", "temperature", "guess_rate")
	deaf := testassert.Must(New(TimingOnly, design, schedule(600, "")))
	subject := lab.Subject{Trials: deaf.Simulator(deaf.Start()).Trials(random.New(1, "subject", 0))}
	fitted := testassert.Must(Fitting{Design: design, Rivals: true, Settings: fit.Settings{Folds: 2}}.Run(t.Context(), []lab.Subject{subject}))
	if lead := fit.Advantage(fitted[0].Results[0], fitted[0].Results[slices.Index(Rules(), Rule(AlwaysAttending))]); !(lead.Gain > 0) {
		t.Errorf("lead over always_attending = %+v, so this subject is no test of the verdict", lead)
	}
	if v := Cohort(fitted).Verdict(); v.Outcome != fit.Undecided && v.Outcome != fit.Beaten {
		t.Errorf("verdict = %+v", v)
	}
}
