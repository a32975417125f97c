package likelihood

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// A person is a subject of [ConstantRates] that is played event by event, in continuous time. Its signals last 0.96 s.
type person struct {
	inNoise, inSignal         float64
	delay, guesses            float64
	afterHit, afterFalseAlarm float64 // further guesses per second, which fade with a time constant of 0.5 s
	noGo, drift               float64
	engagement                [2]float64 // by condition
}

func usualPerson() person {
	return person{inNoise: 0.05, inSignal: 6, delay: 0.25, guesses: 0.02, engagement: [2]float64{0.9, 0.9}}
}

func (p person) design() Design {
	task := vigilance.DefaultTask()
	task.Signal = 8 * task.Step
	return Design{Model: ConstantRates, Task: task, ByCondition: []string{"noise_rate", "signal_rate"}}
}

// respond returns when the person responds, if a stimulus acts as a signal from some step to another.
func (p person) respond(rng *rand.Rand, on, off int, delay, further float64) float64 {
	const step = 0.12
	decision := math.Inf(1)
	for i := 0; i < 50 && math.IsInf(decision, 1); i++ {
		rate := p.inNoise
		if on <= i && i < off {
			rate = p.inSignal
		}
		if rng.ExpFloat64()/rate < step {
			decision = step * (float64(i) + rng.Float64())
		}
	}
	lags := vigilance.AppendLags(nil, delay/0.001, vigilance.UsualDelaySpread, 1) // in steps of 1 ms, which have a test of their own
	response := min(decision+0.001*float64(draw(lags, rng)), rng.ExpFloat64()/p.guesses)
	for at := rng.ExpFloat64() / further; at < min(response, 6); at += rng.ExpFloat64() / further { // by thinning
		if rng.Float64() < math.Exp(-at/0.5) {
			return at
		}
	}
	return response
}

// play returns sessions of 100 trials, in which conditions a and b take turns, and every fifth trial has a no-go stimulus.
func (p person) play(trials int, rng *rand.Rand) (played []lab.Trial) {
	var run *lab.Run
	engaged, pace := false, 0.0
	for i := range trials {
		condition, first := i/25%2, i%100 == 0
		if i%25 == 0 {
			run = &lab.Run{Session: fmt.Sprint(i / 100), Block: fmt.Sprint(i / 25), Condition: "ab"[condition:][:1]}
		}
		if first || rng.Float64() > 0.7 {
			engaged = rng.Float64() < p.engagement[condition]
		}
		if first || rng.Float64() > 0.97 {
			pace = math.Exp(p.drift * rng.NormFloat64())
		}
		onset, further, noGo := 5*(1+rng.IntN(3)), 0.0, i%5 == 4
		if !first {
			further = map[vigilance.Outcome]float64{vigilance.Hit: p.afterHit, vigilance.FalseAlarm: p.afterFalseAlarm}[played[i-1].Outcome]
		}
		off, response, seconds := onset+8, math.Inf(1), 0.12*float64(onset)
		if noGo && rng.Float64() > p.noGo {
			off = onset
		}
		if engaged {
			response = p.respond(rng, onset, off, p.delay*pace, further)
		}
		t := lab.Trial{Run: run, Outcome: vigilance.Hit, Noise: seconds, Response: response}
		if noGo && response > seconds {
			t.NoGo, t.NoGoOnset = true, seconds
		}
		switch late := response > seconds+0.96; {
		case late && noGo:
			t.Outcome, t.Noise, t.Response = vigilance.CorrectRejection, seconds+0.96, math.NaN()
		case late:
			t.Outcome, t.Response = vigilance.Miss, math.NaN()
		case noGo || response <= seconds:
			t.Outcome, t.Noise = vigilance.FalseAlarm, response
		}
		played = append(played, t)
	}
	return played
}

func TestEveryTermIsRecoveredFromAPersonPlayedInContinuousTime(t *testing.T) {
	p := usualPerson()
	p.afterHit, p.afterFalseAlarm, p.noGo, p.drift, p.engagement = 0.5, 1.2, 0.3, 0.2, [2]float64{0.95, 0.6}
	design := p.design()
	design.Free, design.ByCondition = []string{guessAfterHit, guessAfterFalseAlarm, noGoStrength, delayDrift}, []string{engagement}
	design.Values = map[string]float64{delaySpread: vigilance.UsualDelaySpread} // or it takes up what four paces leave of a smooth drift
	trials := p.play(4000, random.New(1, "person", 0))
	maker := testassert.Must(New(ConstantRates, design, trials))
	truth := map[string][]float64{
		"noise_rate": {p.inNoise}, "signal_rate": {p.inSignal}, motorDelay: {p.delay}, guessRate: {p.guesses}, guessAfterHit: {p.afterHit},
		guessAfterFalseAlarm: {p.afterFalseAlarm}, historyTime: {0.5}, noGoStrength: {p.noGo}, delayDrift: {p.drift}, engagement: p.engagement[:],
	}
	// The model's own simulator must make a like person. Each tolerance is about three standard errors.
	for _, data := range [][]lab.Trial{trials, maker.Simulator(testassert.Must(maker.Values(truth))).Trials(random.New(1, "person", 1))} {
		m := testassert.Must(New(ConstantRates, design, data))
		values := testassert.Must(fit.Fit(t.Context(), m.Model, fit.Settings{})).Values
		for name, tolerance := range map[string]float64{
			"signal_rate": 0.8, motorDelay: 0.02, guessAfterHit: 0.15, guessAfterFalseAlarm: 0.3, historyTime: 0.13,
			noGoStrength: 0.11, delayDrift: 0.08, engagement: 0.07,
		} {
			for c, want := range truth[name] {
				testassert.Near(t, name, m.Row(values[c]).Get(name), want, tolerance)
			}
		}
	}
}

func taken(t *testing.T, f Fitting, trials []lab.Trial) (names string) {
	t.Helper()
	_, choices, err := f.Choose(t.Context(), []lab.Subject{{Trials: trials}}, Terms())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range choices {
		if c.Taken {
			names += c.Name
		}
	}
	return names
}

func TestATermIsTakenOnlyIfTheSubjectHasIt(t *testing.T) {
	for want, change := range map[string]func(*person){
		"":              func(*person) {},
		"history":       func(p *person) { p.afterHit = 0.6 },
		"perseveration": func(p *person) { p.afterFalseAlarm = 2 },
		"no_go":         func(p *person) { p.noGo = 0.3 },
		"drift":         func(p *person) { p.drift = 0.3 },
		"engagement":    func(p *person) { p.engagement[1] = 0.3 },
	} {
		p := usualPerson()
		change(&p)
		f, trials := Fitting{Design: p.design()}, p.play(600, random.New(1, want, 0))
		if got := taken(t, f, trials); got != want {
			t.Errorf("took %q, want %q", got, want)
		}
		if want != "history" {
			continue
		}
		held, asked := f, f
		held.Design.Values, asked.Effects.Formulas = map[string]float64{guessAfterHit: 0}, []effects.Formula{testassert.Must(effects.Parse("guess_rate ~ condition"))}
		if got := taken(t, held, trials) + taken(t, asked, trials); got != "" {
			t.Errorf("took %q, which was held, or left to a formula", got)
		}
	}
}

var nullSubjects = flag.Int("null-subjects", 0, "subjects with no term, on whom to count the terms that are taken")

func TestTermsAreSeldomTakenByChance(t *testing.T) {
	if *nullSubjects == 0 {
		t.Skip("slow; give -null-subjects")
	}
	p, wrong := usualPerson(), 0.0
	for s := range *nullSubjects {
		if names := taken(t, Fitting{Design: p.design()}, p.play(600, random.New(1, "no term", s))); names != "" {
			t.Logf("subject %d: %s", s, names)
			wrong++
		}
	}
	t.Logf("%g of %d subjects were given one of %d terms", wrong, *nullSubjects, len(Terms()))
	testassert.Near(t, "share of subjects, for each term", wrong/float64(*nullSubjects*len(Terms())), 0, 0.02)
}

// The yardstick cannot make this subject's reaction times without help, and would take a drift for it.
func TestTheModelVetoesATermThatOnlyMendsTheYardstick(t *testing.T) {
	design := Design{Model: GLMHMM{States: 1}, Task: vigilance.DefaultTask(), Free: []string{motorDelay}, Values: map[string]float64{}}
	maker := testassert.Must(New(design.Model, design, schedule(2000, "")))
	values := testassert.Must(maker.Values(map[string][]float64{"age": {2}, "age_squared": {0}, "signal": {2}, "time": {0}, motorDelay: {0.15}}))
	subjects := []lab.Subject{{Trials: maker.Simulator(values).Trials(random.New(1, "subject", 0))}}
	drift := Terms()[slices.IndexFunc(Terms(), func(t Term) bool { return t.Name == "drift" })]
	if gain := testassert.Must((&judge{subjects: subjects}).gain(t.Context(), design, drift)); gain <= LeastGain {
		t.Fatalf("the yardstick gains only %g, so this subject is no test of the veto", gain)
	}
	if got := taken(t, Fitting{Design: design}, subjects[0].Trials); got != "" {
		t.Errorf("took %q", got)
	}
}

// This subject is hastiest as a trial begins, whatever came before. Breaks make that look like history to the yardstick.
func TestAHastyStartIsNotTakenForHistory(t *testing.T) {
	design := Design{Model: TimingOnly, Task: vigilance.DefaultTask(), Values: map[string]float64{"peak_time": 0.2}}
	maker := testassert.Must(New(design.Model, design, schedule(1000, "")))
	values := testassert.Must(maker.Values(map[string][]float64{"peak_rate": {1.5}, motorDelay: {0.05}}))
	subjects := []lab.Subject{{Trials: maker.Simulator(values).Trials(random.New(1, "subject", 0))}}
	term := Terms()[slices.IndexFunc(Terms(), func(t Term) bool { return t.Name == "perseveration" })]
	if gain := testassert.Must((&judge{subjects: subjects}).gain(t.Context(), design, term)); gain <= LeastGain {
		t.Fatalf("the yardstick gains only %g, so this subject is no test of the veto", gain)
	}
	if got := taken(t, Fitting{Design: design}, subjects[0].Trials); got != "" {
		t.Errorf("took %q", got)
	}
}

func TestDriftMatchesEnumeration(t *testing.T) {
	p := usualPerson()
	design, trials := p.design(), p.play(4, random.New(1, "few", 0))
	design.Values = map[string]float64{delayDrift: 0.3, driftPersistence: 0.9, persistence: 0.6, engagement: 0.8, motorDelay: 0.2}
	m := testassert.Must(New(ConstantRates, design, trials))

	// Each trial is a session of its own for a subject who is always engaged, at one pace.
	var chances [4][]float64
	shares, factors := []float64{1. / 8, 3. / 8, 3. / 8, 1. / 8}, make([]float64, 4)
	for k := range factors {
		factors[k] = math.Exp(0.3 * (2*float64(k) - 3) / math.Sqrt(3))
	}
	for k, factor := range factors {
		design.Values, design.ExactTimes = map[string]float64{engagement: 1, motorDelay: 0.2 * factor / floats.Dot(shares, factors)}, true
		chances[k] = probabilities(testassert.Must(New(ConstantRates, design, trials)))
	}
	total, engaged := 0.0, make([]float64, len(trials))
	for path := range 1 << (3 * len(trials)) {
		chance := 1.0
		for i, trial := range trials {
			now, before := path>>(3*i)&7, path<<3>>(3*i)&7
			state, pace := []float64{0.8, 0.2}[now/4], shares[now%4]
			if i > 0 {
				state, pace = 0.4*state, 0.1*pace
				if now/4 == before/4 {
					state += 0.6
				}
				if now%4 == before%4 {
					pace += 0.9
				}
			}
			chance *= state * pace
			if now < 4 {
				chance *= chances[now][i]
			} else if trial.Responded() {
				chance = 0
			}
		}
		total += chance
		for i := range engaged {
			engaged[i] += chance * float64(1-path>>(3*i+2)&1)
		}
	}
	testassert.Near(t, "log-likelihood", m.LogLikelihood(m.Start()), math.Log(total), 1e-9)
	for i, e := range m.Explain(m.Start()) {
		testassert.Near(t, "chance of being engaged", e.Engaged, engaged[i]/total, 1e-9)
	}
}

// Two no-go stimuli, the first cut short by the second, come before a signal. The table has every way in which that can end, on
// a clock of 40 ms.
func TestProbabilitiesSumToOneOverTicksAndRepeatedNoGoStimuli(t *testing.T) {
	onsets, rows := []int{3, 12, 21, 39}, "session,trial,onset,rt,kind\n" // in ticks
	ends := append(slices.Clone(onsets[1:]), 39+12)
	for response := 4; response <= 39+12+1; response++ {
		for k, onset := range onsets {
			rt := ""
			if onset < response && response <= ends[k] {
				rt = fmt.Sprintf("%.2f", 0.04*float64(response-onset))
			}
			if onset < response {
				rows += fmt.Sprintf("%d,1,%.2f,%s,%d\n", response, 0.04*float64(onset), rt, k/3)
			}
		}
	}
	path := filepath.Join(t.TempDir(), "sounds.csv")
	if err := os.WriteFile(path, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	trials := testassert.Must(lab.Read(t.Context(), []string{path}, lab.Format{
		Signal: 720 * time.Millisecond, RowPerStimulus: true, FromOnset: true, Carry: true,
		Columns: map[string]string{"response": "rt"}, NoGo: []lab.Match{{Column: "kind", Value: "0"}},
	}, lab.Filter{})).Subjects[0].Trials
	design := Design{Task: vigilance.DefaultTask(), ScheduleStated: true, Values: map[string]float64{noGoStrength: 0.4, delayDrift: 0.3}}
	design.Task.Signal = 480 * time.Millisecond
	for _, rule := range Rules() {
		m, total := quick(rule, design, trials), 0.0
		for i, chance := range probabilities(m) {
			if trials[i].Responded() {
				chance /= 3
			}
			total += chance
		}
		testassert.Near(t, rule.Name()+": seconds in a tick", m.Tick(), 0.04, 1e-12)
		testassert.Near(t, rule.Name()+": total", total, 1, 1e-8)
	}
}

func TestEveryRivalsSensitivityVariesIfTheAgentsDoes(t *testing.T) {
	design, trials := Design{Task: vigilance.DefaultTask(), ByCondition: []string{"p_high"}}, schedule(20, "a", "b")
	for rule, want := range map[Rule]string{Diffusion: "bound signal_drift", Accumulator: "threshold p_high", GLMHMM{}: "bias signal", yardstick{}: "noise_rate signal_rate fading"} {
		var varied []string
		for _, p := range testassert.Must(New(rule, design, trials)).Parameters {
			if p.ByCondition {
				varied = append(varied, p.Name)
			}
		}
		if got := strings.Join(varied, " "); got != want {
			t.Errorf("%s varies %q, want %q", rule.Name(), got, want)
		}
	}
}

type misnamed struct{ constantRates }

func (misnamed) Account() Account { return Account{Sensitivity: []string{"d_prime"}} }

func TestARuleThatMisnamesItsSensitivityIsRefused(t *testing.T) {
	_, err := New(misnamed{ConstantRates}, Design{Task: vigilance.DefaultTask()}, schedule(20, ""))
	testassert.Refusal(t, err, "d_prime")
}

// With no rate in noise and none at the weakest strength, all its hits are those in which it passed for the strongest.
func TestAWeakSignalPassesForTheStrongestAsOftenAsANoGoStimulusDoes(t *testing.T) {
	run := func(session string) *lab.Run { return &lab.Run{Session: session} }
	trials := []lab.Trial{
		{Run: run("strong"), Outcome: vigilance.Hit, Noise: 1.2, Response: 1.8, Strength: 2},
		{Run: run("weak"), Outcome: vigilance.Hit, Noise: 1.2, Response: 1.8, Strength: 1},
		{Run: run("no-go"), Outcome: vigilance.FalseAlarm, Noise: 1.8, Response: 1.8, NoGo: true, NoGoOnset: 1.2},
	}
	values := map[string]float64{noGoStrength: 0.3, weakestStrength: 0, guessRate: 0, "noise_rate": 1e-4}
	chances := probabilities(testassert.Must(New(ConstantRates, Design{Model: ConstantRates, Task: vigilance.DefaultTask(), Values: values}, trials)))
	testassert.Near(t, "weak against strong", chances[1]/chances[0], 0.3, 1e-3)
	testassert.Near(t, "no-go against strong", chances[2]/chances[0], 0.3, 1e-3)
}
