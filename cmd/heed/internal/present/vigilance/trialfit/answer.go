package trialfit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presenteffects "github.com/heed-models/heed/cmd/heed/internal/present/effects"
	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// answer returns the few paragraphs with which the summary and the page open.
func (f *Fit) answer() []string {
	paragraphs := slices.Concat([]string{f.fits.Adequacy(f.adequacy()), f.fits.Verdict()}, f.fits.Pooled.Sentences(), []string{f.changed(), f.conduct(), f.cost()})
	return slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" })
}

func (f *Fit) answerSection() report.Section {
	return report.Section{Title: "The answer", Blocks: append([]report.Block{report.List(f.answer())}, f.fits.DerivedBlocks()...)}
}

func (f *Fit) adequacy() fit.Adequacy {
	a := likelihood.Assess(f.Fitted, f.Predictions)
	for _, checks := range [][]fit.Check{a.Checks, a.Outside} {
		for i, c := range checks {
			checks[i].Name, checks[i].About.Label = f.named(c.Name), f.named(c.About.Label)
		}
	}
	return a
}

// changed says how behaviour differs between conditions, and what the model makes of that.
func (f *Fit) changed() string {
	var sentences []string
	if shown := slices.DeleteFunc(slices.Clone(f.Changes), func(c likelihood.Change) bool { return !c.Clear }); len(shown) > 0 {
		sentences = append(sentences, "Behaviour changes: "+wordChanges(shown)+".")
	} else if f.Changes != nil {
		sentences = append(sentences, "Allowing for the number of comparisons, no change in behaviour is beyond chance: "+wordChanges(f.Changes)+".")
	}
	if f.Attribution != nil {
		sentences = append(sentences, f.causes().finding())
	}
	return strings.Join(sentences, " ")
}

// wordChanges lists some, and names their conditions wherever those are not the last one's.
func wordChanges(changes []likelihood.Change) string {
	var last [2]string
	return report.And(figure.Map(changes, func(c likelihood.Change) string {
		from, to := presentfit.Amount(c.Values[0], c.About.Unit), presentfit.Amount(c.Values[1], c.About.Unit)
		if c.Conditions != last {
			from, to, last = from+presentfit.InCondition(c.Conditions[0]), to+presentfit.InCondition(c.Conditions[1]), c.Conditions
		}
		return fmt.Sprintf("%s from %s to %s", c.About.Label, from, to)
	}))
}

// conduct says how well the agent senses, when it responds and how much it attends.
func (f *Fit) conduct() string {
	derived, who := f.fits.Cohort.Derived(), "the subject"
	if len(f.Fitted) > 1 {
		who = "the median subject"
	}
	var phrases []string
	varies := ""
	for _, part := range []struct {
		name, phrase string
		format       func(float64) string
	}{
		{likelihood.Sensitivity, fmt.Sprintf("has a d′ of %%s per %.3g ms of attention", 1000*f.Fitted[0].Model.Step()), func(d float64) string { return fmt.Sprintf("%.1f", d) }},
		{likelihood.ResponseBelief, "responds when %s sure that the signal has begun", presentfit.Percent},
		{likelihood.Attending, "attends for %s of its engaged time", presentfit.Percent},
	} {
		var values []float64
		for _, e := range derived {
			if e.Name == part.name && !math.IsNaN(e.Point()) {
				values = append(values, e.Value)
			}
		}
		if values == nil {
			continue
		}
		ends := slices.Compact([]string{part.format(slices.Min(values)), part.format(slices.Max(values))})
		if len(ends) > 1 {
			varies = ", depending on the condition"
		}
		phrases = append(phrases, fmt.Sprintf(part.phrase, strings.Join(ends, " to ")))
	}
	if phrases == nil {
		return ""
	}
	return fmt.Sprintf("At the best fit, %s %s%s.", who, report.And(phrases), varies)
}

// cost says what is known of the cost of attention.
func (f *Fit) cost() string {
	cost := likelihood.CostOfAttention(f.fits.Cohort, f.fits.Pooled)
	if cost.Shares == nil {
		return ""
	}
	finding := map[fit.Outcome]string{
		fit.Favoured:  "Attention has a cost in this model: it predicts better than an agent that always attends, for free. ",
		fit.Undecided: "These data do not show that attention has a cost, since an agent that always attends, for free, predicts about as well. ",
		fit.Beaten:    "These data do not show that attention has a cost, since an agent that always attends, for free, predicts better. ",
	}[cost.OverFree]
	var shares, open []string
	for _, k := range cost.Shares {
		if share := shareOfReward(k); share != "" {
			shares = append(shares, share+presentfit.InCondition(k.Condition))
		} else {
			open = append(open, strings.TrimSpace(presentfit.InCondition(k.Condition)))
		}
	}
	const told = 4
	rest := ""
	switch {
	case shares == nil && !f.Settings.Intervals:
		return finding + "To find limits on the cost of attention, leave out `--no-intervals`."
	case shares == nil:
		return finding + "The data set no upper limit on the cost of attention."
	case len(cost.Shares) > told:
		shares, rest = shares[:min(told, len(shares))], "; the table of parameters has every condition"
	case open != nil:
		rest = "; the data set no upper limit " + report.Or(open)
	}
	whom := ""
	if slices.ContainsFunc(cost.Shares, func(k fit.Known) bool { return k.OfLimits }) {
		whom = " the median subject"
	}
	return fmt.Sprintf("%sAs a share of the reward, %.3g ms of attention costs%s %s%s.", finding, 1000*f.Fitted[0].Model.Step(), whom, report.And(shares), rest)
}

// shareOfReward words a cost, or is empty if nothing is known of it.
func shareOfReward(k fit.Known) string {
	v, percent := k.Value, presentfit.Percent
	switch {
	case v.Exists() && math.IsNaN(v.Low) && math.IsNaN(v.High):
		return "about " + percent(v.Mean)
	case v.Exists():
		return fmt.Sprintf("%s (%s)", percent(v.Mean), presenteffects.Limits(v, percent))
	case math.IsNaN(v.Low) && math.IsNaN(v.High):
		return ""
	}
	return presenteffects.Limits(v, percent)
}
