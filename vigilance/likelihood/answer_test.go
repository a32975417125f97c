package likelihood

import (
	"slices"
	"testing"
	"time"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance/lab"
)

func ratesDesign() Design {
	design := usualDesign()
	design.Model, design.ExactTimes, design.Values = ConstantRates, true, map[string]float64{"delay_spread": 0.2}
	return design
}

func fitAndAssess(t *testing.T, f Fitting, subject lab.Subject) fit.Adequacy {
	t.Helper()
	fitted := testassert.Must(f.Run(t.Context(), []lab.Subject{subject}))
	return Assess(fitted, testassert.Must(Predict(t.Context(), fitted, 1)))
}

func TestTheChecksShowAMissingEffectUntilItsFormulaIsGiven(t *testing.T) {
	f := Fitting{Design: ratesDesign()}
	subject := treated(f.Design, "", 800, map[string][]float64{"signal_rate": {1.5, 0.3}}, random.New(1, "missing", 0))
	without := fitAndAssess(t, f, subject)
	if without.Describes || !slices.ContainsFunc(without.Outside, func(c fit.Check) bool {
		return c.Name == "hit_rate" && c.Condition == "drug" && c.Observed < c.Predicted.Low
	}) {
		t.Errorf("without the effect, these are outside: %+v", without.Outside)
	}
	f.Effects.Formulas = []effects.Formula{testassert.Must(effects.Parse("signal_rate ~ condition"))}
	if with := fitAndAssess(t, f, subject); !with.Describes {
		t.Errorf("with the effect, these are outside: %+v", with.Outside)
	}
}

func TestACovariateThatTellsOfEngagementDoesNotFailTheTrueModel(t *testing.T) {
	f := Fitting{Design: ratesDesign(), Effects: fit.Effects{Formulas: []effects.Formula{testassert.Must(effects.Parse("signal_rate ~ previous_outcome"))}}}
	subject := treated(f.Design, "", 800, map[string][]float64{"engagement": {0.5}, "persistence": {0.9}}, random.New(1, "spells", 0))
	if a := fitAndAssess(t, f, subject); !a.Describes {
		t.Errorf("%d of %d checks are outside, the first being %+v", len(a.Outside), len(a.Checks), a.Outside[0])
	}
}

func TestChangesAreThoseThatWereMade(t *testing.T) {
	subject := treated(ratesDesign(), "", 2000, map[string][]float64{"noise_rate": {0.02, 0.2}, "engagement": {1}}, random.New(1, "changes", 0))
	changes := testassert.Must(Changes(t.Context(), &lab.Cohort{Subjects: []lab.Subject{subject}, Window: lab.Window{Close: 3 * time.Second}}))
	for _, c := range changes {
		if c.Clear != (c.Statistic != "reaction_time") || c.Conditions != [2]string{"control", "drug"} {
			t.Errorf("got %+v", c)
		}
	}
	for i, condition := range changes[1].Conditions {
		trials := slices.DeleteFunc(slices.Clone(subject.Trials), func(t lab.Trial) bool { return t.Condition != condition })
		testassert.Near(t, "false alarms with "+condition, changes[1].Values[i], lab.Describe(trials, 3).FalseAlarmRate.Mean, 0.002)
	}
}

func TestATermIsNotTakenToImitateAFormulasEffect(t *testing.T) {
	f := Fitting{Design: ratesDesign()}
	f.Design.Model, f.Design.Values = Diffusion, map[string]float64{"delay_spread": 0.2, "engagement": 1, "persistence": 0}
	values := map[string][]float64{"signal_drift": {8, 1.5}}
	subjects := []lab.Subject{treated(f.Design, "", 600, values, random.New(1, "imitation", 0))}
	drift := slices.DeleteFunc(Terms(), func(t Term) bool { return t.Name != "drift" })
	for _, formulas := range [][]effects.Formula{nil, {testassert.Must(effects.Parse("signal_drift ~ condition"))}} {
		f.Effects.Formulas = formulas
		if _, choices, err := f.Choose(t.Context(), subjects, drift); err != nil || choices[0].Taken != (formulas == nil) {
			t.Errorf("with the formulas %v, the choice is %+v (%v)", formulas, choices, err)
		}
	}
}
