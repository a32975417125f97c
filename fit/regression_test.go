package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/calibration"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
)

// A wait is a trial of the family of exponential waits.
type wait struct {
	condition, drug, cage string
	pupil, seconds        float64
}

// waits has a rate, and a parameter that does nothing.
type waits struct{}

func (waits) Bind(data []wait) (Model, error) {
	m := Model{Name: "waits", Observations: len(data), Parameters: []Parameter{
		{Name: "rate", Value: 1, Scale: Log, Bounds: Range{1e-3, 1e3}, Typical: Range{0.2, 5}},
		{Name: "idle", Value: 0.3, Bounds: Range{0, 1}},
	}}
	rows := make([]int, len(data))
	for i, w := range data {
		if !slices.Contains(m.Conditions, w.condition) {
			m.Conditions = append(m.Conditions, w.condition)
		}
		rows[i], m.Groups = slices.Index(m.Conditions, w.condition), append(m.Groups, i)
	}
	m.New = func() (Likelihood, Gradient) {
		return func(values Values, _ []bool, terms []float64) {
			for i, w := range data {
				terms[i] = distuv.Exponential{Rate: values[rows[i]][0]}.LogProb(w.seconds)
			}
		}, nil
	}
	return m, nil
}

func (waits) Simulator([]wait, Values) (Simulator[[]wait], error) { panic("not needed") }

func (waits) Cells(data []wait, column string) (cells []string) {
	for _, w := range data {
		cell := w.condition
		switch column {
		case "drug":
			cell = w.drug
		case "cage":
			cell = w.cage
		case "pupil":
			cell = strconv.FormatFloat(w.pupil, 'g', 6, 64)
		}
		cells = append(cells, cell)
	}
	return cells
}

func (waits) Relabel(data []wait, conditions []string) (relabelled []wait) {
	for i, w := range data {
		w.condition = conditions[i]
		if w.condition != "" {
			relabelled = append(relabelled, w)
		}
	}
	return relabelled
}

func waitingCohort(subjects, trials int, byDrug, byPupil float64, rng *rand.Rand) []Subject[[]wait] {
	cohort := make([]Subject[[]wait], subjects)
	for s := range cohort {
		cohort[s].Name = fmt.Sprint(s)
		level, own := 0.3*rng.NormFloat64(), 1+0.4*rng.NormFloat64()
		for i := range trials {
			w := wait{drug: []string{"a", "b"}[i%2], pupil: rng.NormFloat64()}
			w.seconds = rng.ExpFloat64() / math.Exp(level+own*(byDrug*float64(i%2)+byPupil*w.pupil))
			cohort[s].Data = append(cohort[s].Data, w)
		}
	}
	return cohort
}

func fitWaits(t *testing.T, subjects []Subject[[]wait], formulas ...string) (Cohort, []effects.Result) {
	t.Helper()
	study := Study[[]wait]{Families: []Family[[]wait]{waits{}}, Covariates: waits{}}
	for _, text := range formulas {
		study.Effects.Formulas = append(study.Effects.Formulas, testassert.Must(effects.Parse(text)))
	}
	cohort := testassert.Must(study.Fit(t.Context(), subjects...))
	return cohort, testassert.Must(effects.Pool(cohort.Evidence()))
}

func TestOneSubjectsEffectIsTheLogRatioOfItsRates(t *testing.T) {
	subjects := waitingCohort(1, 4000, 0.5, 0, random.New(1, "waits", 0))
	seconds := map[string]float64{}
	for _, w := range subjects[0].Data {
		seconds[w.drug] += w.seconds
	}
	subjects[0].Data = append(subjects[0].Data, wait{seconds: 1e6}) // with no drug recorded
	_, pooled := fitWaits(t, subjects, "rate ~ drug")
	e := pooled[0].Effects[0]
	testassert.Near(t, "effect", e.Estimate, math.Log(seconds["a"]/seconds["b"]), 1e-3)
	testassert.Near(t, "standard error", e.StandardError, math.Sqrt(2.0/2000), 0.005)
	testassert.Near(t, "missing trials", float64(pooled[0].Missing), 1, 0)
}

// exponentialLogLikelihood is the most that some waits can have under one rate.
func exponentialLogLikelihood(data []wait, keep func(wait) bool) float64 {
	var n, seconds float64
	for _, w := range data {
		if keep(w) {
			n, seconds = n+1, seconds+w.seconds
		}
	}
	return n * (math.Log(n/seconds) - 1)
}

func TestOneSubjectsEffectsAreTestedByTheLikelihoodRatio(t *testing.T) {
	rng, subject := random.New(1, "doses", 0), Subject[[]wait]{}
	for i := range 90 {
		subject.Data = append(subject.Data, wait{drug: "abc"[i%3:][:1], seconds: rng.ExpFloat64() / []float64{1, 1.5, 3}[i%3]})
	}
	given := func(drugs string) float64 {
		return exponentialLogLikelihood(subject.Data, func(w wait) bool { return strings.Contains(drugs, w.drug) })
	}
	cohort, pooled := fitWaits(t, []Subject[[]wait]{subject}, "rate ~ drug")
	testassert.Near(t, "the fitted model's log-likelihood", cohort[0].Models[0].LogLikelihood, given("a")+given("b")+given("c"), 0.01)
	for i, drug := range []string{"b", "c"} {
		e, want := pooled[0].Effects[i], 2*(given("a")+given(drug)-given("a"+drug))
		testassert.Near(t, "chi-square of "+e.Term, e.ChiSquare, want, 0.02)
		testassert.Near(t, "log p of "+e.Term, math.Log(e.P), math.Log(distuv.ChiSquared{K: 1}.Survival(want)), 0.02)
		// With 30 waits on each side, the deviance at a distance d from the estimate is 120 log cosh(d/2).
		half := 2 * math.Acosh(math.Exp(estimate.Z*estimate.Z/120))
		testassert.Near(t, "lower end", e.Low, e.Estimate-half, 0.02)
		testassert.Near(t, "upper end", e.High, e.Estimate+half, 0.02)
	}
}

// limited is the family of waits that are given up after a second.
type limited struct{ waits }

func (limited) Bind(data []wait) (Model, error) {
	m, err := waits{}.Bind(data)
	m.New = func() (Likelihood, Gradient) {
		return func(values Values, _ []bool, terms []float64) {
			for i, w := range data {
				rate := values[slices.Index(m.Conditions, w.condition)][0]
				terms[i] = -rate * min(w.seconds, 1)
				if w.seconds < 1 {
					terms[i] += math.Log(rate)
				}
			}
		}, nil
	}
	return m, err
}

func TestARateThatIsZeroAtOneLevelStillShowsItsEffect(t *testing.T) {
	var subject Subject[[]wait]
	for i := range 40 { // no event in 40 s, and then 20 in 30 s
		subject.Data = append(subject.Data, wait{drug: "a", seconds: 2}, wait{drug: "b", seconds: []float64{0.5, 2}[i%2]})
	}
	study := Study[[]wait]{Families: []Family[[]wait]{limited{}}, Covariates: waits{}}
	study.Effects.Formulas = []effects.Formula{testassert.Must(effects.Parse("rate ~ drug"))}
	e := testassert.Must(effects.Pool(testassert.Must(study.Fit(t.Context(), subject)).Evidence()))[0].Effects[0]
	testassert.Near(t, "chi-square", e.ChiSquare, 40*math.Log(70.0/30), 0.1)
	testassert.Near(t, "lower end", e.Low, math.Log(40.0/30/math.Expm1(estimate.Z*estimate.Z/40)), 0.1)
	if !math.IsNaN(e.Estimate) || !math.IsNaN(e.High) {
		t.Errorf("the data set no upper limit, and the effect is %+v", e)
	}
}

func TestNoEffectIsGivenOnAParameterThatIsNotIdentified(t *testing.T) {
	for _, subjects := range []int{1, 6} {
		_, pooled := fitWaits(t, waitingCohort(subjects, 100, 0.5, 0, random.New(1, "waits", 0)), "rate ~ drug", "idle ~ drug")
		rate, idle := pooled[0], pooled[1]
		if e := idle.Effects[0]; !idle.Unidentified || !math.IsNaN(e.Estimate) || !math.IsNaN(e.P) || rate.Unidentified || math.IsNaN(rate.Effects[0].P) {
			t.Errorf("with %d subjects, the effects are %+v and %+v", subjects, rate.Effects, idle.Effects)
		}
	}
}

// renamed is the family of waits with another name for its rate, which may stand for one of the first model's parameters.
type renamed struct {
	waits
	standsFor string
}

func (renamed) Bind(data []wait) (Model, error) {
	m, err := waits{}.Bind(data)
	m.Parameters[0].Name = "speed"
	return m, err
}

func (r renamed) Counterparts(_ []wait, parameter string) ([]string, error) {
	if parameter == r.standsFor {
		return []string{"speed"}, nil
	}
	return nil, nil
}

func TestRivalsGetTheTermsAndTheTrialsThatTheModelGets(t *testing.T) {
	subjects := waitingCohort(2, 300, 1, 0.5, random.New(1, "waits", 0))
	subjects[0].Data[5].drug = ""
	study := Study[[]wait]{Families: []Family[[]wait]{waits{}, waits{}, renamed{standsFor: "rate"}, renamed{}}, Covariates: waits{}, Settings: Settings{Folds: 3}}
	study.Effects.Formulas = []effects.Formula{testassert.Must(effects.Parse("rate ~ drug + pupil"))}
	results := testassert.Must(study.Fit(t.Context(), subjects...))[0].Models
	for _, twin := range results[1:3] {
		testassert.Near(t, "a twin's held-out score", twin.HeldOutLogLikelihood(), results[0].HeldOutLogLikelihood(), 0.01)
	}
	plain := results[3]
	testassert.Near(t, "a rival with no counterpart", plain.LogLikelihood, exponentialLogLikelihood(subjects[0].Data, func(w wait) bool { return w.drug != "" }), 0.01)
	if lead := Advantage(results[0], plain); !lead.Clear() || lead.Gain < 0 || plain.Observations != 299 {
		t.Errorf("the effects gain %+v on %d held-out trials", lead, plain.Observations)
	}
	if _, found := results[0].Estimate("rate", "drug=b"); !found {
		t.Errorf("the estimates are %+v", results[0].Estimates)
	}
}

func TestAnUnknownParameterIsNotBlamedOnASubject(t *testing.T) {
	study := Study[[]wait]{Families: []Family[[]wait]{waits{}}, Covariates: waits{}}
	study.Effects.Formulas = []effects.Formula{testassert.Must(effects.Parse("speed ~ drug"))}
	err := study.Check(t.Context(), waitingCohort(2, 10, 0, 0, random.New(1, "waits", 0))...)
	if !input.IsError(err) || !strings.Contains(err.Error(), "speed") || strings.Contains(err.Error(), "subject") {
		t.Errorf("error = %v", err)
	}
}

func TestAnUndeclaredMissingCodeIsRefused(t *testing.T) {
	subjects := waitingCohort(3, 50, 0, 0, random.New(1, "waits", 0))
	subjects[1].Data[7].pupil = -999
	study := Study[[]wait]{Families: []Family[[]wait]{waits{}}, Covariates: waits{}}
	study.Effects.Formulas = []effects.Formula{testassert.Must(effects.Parse("rate ~ pupil"))}
	if err := study.Check(t.Context(), subjects...); !input.IsError(err) || !strings.Contains(err.Error(), `"pupil" has -999`) {
		t.Errorf("error = %v", err)
	}
}

func TestAFitKnowsOfCagesAndOfSubjectsMeans(t *testing.T) {
	subjects := waitingCohort(8, 400, 0, -0.3, random.New(1, "waits", 0))
	for s, subject := range subjects {
		for i := range subject.Data {
			w := &subject.Data[i]
			w.cage, w.pupil, w.seconds = strconv.Itoa(s/2), w.pupil+float64(s), w.seconds/math.Exp(0.5*float64(s))
		}
	}
	_, pooled := fitWaits(t, subjects, "rate ~ pupil + (1|cage)")
	for i, truth := range []float64{-0.3, 0.5} {
		if e := pooled[0].Effects[i]; truth < e.Low || truth > e.High || e.P > 0.05 || e.Degrees > 3.001 {
			t.Errorf("got %+v, want %g from 4 cages", e, truth)
		}
	}
}

func TestManySubjectsDoNotIdentifyWhatNoneDoes(t *testing.T) {
	cohort, pooled := fitWaits(t, waitingCohort(100, 50, 0, 0, random.New(1, "waits", 0)))
	across := cohort.Across(pooled)
	testassert.Near(t, "rate", across[0].Mean.Mean, 1, 0.12)
	if idle := across[1]; idle.Mean.Exists() || idle.Flagged != 100 || idle.Subjects != 100 {
		t.Errorf("a parameter that does nothing is summed up as %+v", idle)
	}
}

func TestOneSubjectDoesNotStandForACohort(t *testing.T) {
	cohort, pooled := fitWaits(t, waitingCohort(3, 50, 0, 0, random.New(1, "waits", 0)))
	for i, want := range []bool{true, false, false} {
		cohort[i].Models[0].Estimates[0].Unidentified = true
		if rate := cohort.Across(pooled)[0]; rate.Mean.Exists() != want {
			t.Errorf("with %d of 3 subjects unidentified, the typical subject is %v", i+1, rate.Mean)
		}
	}
}

// The evidence about a normal mean is the sample's mean and its standard error, whatever prior the model has.
func TestAModelsPriorIsNotEvidence(t *testing.T) {
	const n, mean, deviation = 100, 0.6, 10.0 // so that the standard error is 1
	m := Model{
		Parameters: []Parameter{{Name: "mean", Bounds: Range{-8, 8}, Typical: Range{-1, 1}}},
		Priors:     []Prior{{[]string{"mean"}, 1}},
		Groups:     make([]int, n),
		New: func() (Likelihood, Gradient) {
			return func(values Values, _ []bool, terms []float64) {
				for i := range terms {
					terms[i] = distuv.Normal{Mu: values[0][0], Sigma: deviation}.LogProb(mean + deviation*float64(1-i%2*2))
				}
			}, nil
		},
	}
	e := testassert.Must(testassert.Must(m.withRegression("")).evidence(t.Context(), Result{Values: m.Start()}))[0]
	testassert.Near(t, "estimate", e.Estimates[0], mean, 0.06)
	testassert.Near(t, "standard error", math.Sqrt(e.Covariance[0]), 1, 0.1)
}

func TestCalibrationOfEffectsOnAnyFamily(t *testing.T) {
	for name, size := range map[string]float64{"none": 0, "some": 1} {
		t.Run(name, func(t *testing.T) {
			calibration.Run(t, 30, map[string]float64{"drug[b]": 0.3 * size, "pupil": 0.2 * size}, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
				_, pooled := fitWaits(t, waitingCohort(12, 200, 0.3*size, 0.2*size, rng), "rate ~ drug + pupil")
				intervals := map[string]estimate.Estimate{}
				for _, e := range pooled[0].Effects {
					intervals[e.Term] = estimate.Estimate{Mean: e.Estimate, Low: e.Low, High: e.High}
				}
				return intervals, nil
			})
		})
	}
}
