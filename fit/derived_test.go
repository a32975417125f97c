package fit

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
)

// factored is the family of waits whose rate is the product of two parameters, which no data can tell apart.
type factored struct{ waits }

func (factored) Bind(data []wait) (Model, error) {
	m, err := waits{}.Bind(data)
	m.Parameters[1] = Parameter{Name: "factor", Value: 1, Scale: Log, Bounds: Range{0.1, 10}}
	likelihood, _ := m.New()
	m.New = func() (Likelihood, Gradient) {
		return func(v Values, use []bool, terms []float64) { likelihood(Values{{v[0][0] * v[0][1]}}, use, terms) }, nil
	}
	m.Derivations = []Derivation{
		{[]string{"rate", "factor"}, []Derived{{Name: "mean_wait"}}, func(_ context.Context, v []float64) []float64 { return []float64{1 / v[0] / v[1]} }},
		{[]string{"factor"}, []Derived{{Name: "twice_the_factor"}}, func(_ context.Context, v []float64) []float64 { return []float64{2 * v[1]} }},
	}
	return m, err
}

func TestDataPinDownAProductWhoseFactorsTheyLeaveOpen(t *testing.T) {
	subject := waitingCohort(1, 400, 0, 0, random.New(1, "waits", 0))[0]
	mean := 0.0
	for _, w := range subject.Data {
		mean += w.seconds / 400
	}
	cohort := testassert.Must(Study[[]wait]{Families: []Family[[]wait]{factored{}}, Settings: Settings{Intervals: true}}.Fit(t.Context(), subject))
	derived := cohort.Derived()
	if r := cohort[0].Models[0]; r.Identifies("rate") || r.Identifies("factor") || !derived[1].Unidentified || !math.IsNaN(derived[1].High) {
		t.Errorf("the factors are %+v, and twice one is %+v", r.Estimates, derived[1])
	}
	// The logarithm of the mean of 400 exponential waits has a standard error of 0.05.
	testassert.Near(t, "mean wait", derived[0].Value, mean, 0.002)
	testassert.Near(t, "its lower end", math.Log(derived[0].Low/mean), -0.098, 0.01)
	testassert.Near(t, "its upper end", math.Log(derived[0].High/mean), 0.098, 0.01)
}

func TestACohortThatOnlyBoundsAQuantityGivesTheLimitOfHalfItsSubjects(t *testing.T) {
	var cohort Cohort
	for _, high := range []float64{3, math.NaN(), 1, 8, 2} {
		cohort = append(cohort, Fitted{Models: []Result{{Estimates: []Estimate{{Name: "cost", Low: math.NaN(), High: high, Unidentified: true}}}}})
	}
	if k := cohort.Known("cost", nil)[0]; k.Value.Exists() || !math.IsNaN(k.Value.Low) || k.Value.High != 3 || !k.OfLimits {
		t.Errorf("got %+v", k)
	}
}

func TestAQuantitysConditionsStayTogetherWhenSubjectsHaveDifferentOnes(t *testing.T) {
	var cohort Cohort
	for _, genotype := range []string{"het", "ko"} {
		derived := []Estimate{{Name: "wait", Condition: genotype}, {Name: "belief", Condition: genotype}}
		cohort = append(cohort, Fitted{Models: []Result{{Derived: derived}}})
	}
	var order []string
	for _, e := range cohort.Derived() {
		order = append(order, e.Name+" "+e.Condition)
	}
	if want := []string{"wait het", "wait ko", "belief het", "belief ko"}; !slices.Equal(order, want) {
		t.Errorf("the order is %q, want %q", order, want)
	}
}
