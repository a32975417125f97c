package performance

import (
	"fmt"
	"math"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/learning"
)

// A Contestant is one searcher's record on displays that it had not practised.
type Contestant struct {
	Searcher          string            `json:"searcher"`
	Beta              float64           `json:"beta"`
	Threshold         estimate.Number   `json:"threshold"`
	Urgency           estimate.Number   `json:"urgency"`
	Error             estimate.Estimate `json:"error"`
	Fixations         estimate.Estimate `json:"fixations"`
	Cost              estimate.Estimate `json:"cost"`
	SavingOnBeta      estimate.Estimate `json:"saving_on_fixed_beta"`
	SavingOnThreshold estimate.Estimate `json:"saving_on_fixed_threshold"`
	Cut               int               `json:"cut"` // searches that reached [search.MaxFixations]
}

// The rows of a contest, in the order of [learning.Comparison.Entries].
const (
	fixedBeta = iota
	fixedThreshold
	learnedBeta
	adaptive
)

var contestants = []string{"best fixed beta", "best fixed threshold", "learned beta", "adaptive"}

func settingsOf(rule search.Rule) (threshold, urgency estimate.Number) {
	threshold, urgency = estimate.Number(math.NaN()), estimate.Number(math.NaN())
	switch rule := rule.(type) {
	case search.Threshold:
		threshold = estimate.Number(rule)
	case *search.Weighing:
		urgency = estimate.Number(rule.Urgency)
	}
	return threshold, urgency
}

func listContest(c *learning.Comparison, costs search.Costs) []Contestant {
	var rows []Contestant
	for i, e := range c.Entries() {
		threshold, urgency := settingsOf(e.Strategy.Rule)
		rows = append(rows, Contestant{contestants[i], e.Strategy.Beta, threshold, urgency,
			e.Tally.Errors(), e.Tally.Fixations(), e.Tally.Cost(costs), e.SavingOnBeta, e.SavingOnThreshold, e.Tally.Cut()})
	}
	return rows
}

func contestTable(rows []Contestant) *table.Table {
	t := table.New("")
	for _, c := range rows {
		t.Row().Cell("searcher", c.Searcher).Cell("beta", c.Beta).Cell("threshold", c.Threshold).Cell("urgency", c.Urgency).
			Cell("error", c.Error.Mean).Cell("fixations", c.Fixations.Mean).Cell("cost", c.Cost)
	}
	return t
}

func (r Run) contestVerdict() string {
	rows := r.Contest
	text := fmt.Sprintf("On unseen displays the adaptive searcher saves %s a search on the best fixed beta, and %s on the best fixed threshold.",
		table.Format(rows[adaptive].SavingOnBeta), table.Format(rows[adaptive].SavingOnThreshold))
	if excess, ok := r.experiment.Learners.LearnedBetaExcess(r.experiment.Costs); ok {
		text += fmt.Sprintf(" The learned beta costs %.1f%% more than the best fixed one.", 100*excess)
	}
	sentences := []string{text}
	for _, row := range rows {
		if row.Cut > 0 {
			sentences = append(sentences, fmt.Sprintf("The limit of %d fixations cut %d searches of the %s searcher.", search.MaxFixations, row.Cut, row.Searcher))
		}
	}
	return strings.Join(sentences, " ")
}

// contestSection shows how the learners practised, and how all four searchers then did.
func (r Run) contestSection() report.Section {
	c, rows := r.experiment.Learners, r.Contest
	practice := table.New("practice")
	for _, i := range []int{learnedBeta, adaptive} {
		for k, round := range c.Entries()[i].Rounds {
			for j, strategy := range round.Strategies {
				_, urgency := settingsOf(strategy.Rule)
				practice.Row().Cell("searcher", contestants[i]).Cell("round", k+1).Cell("beta", strategy.Beta).Cell("urgency", urgency).
					Cell("trials", round.Trials).Cell("cost", round.Costs[j])
			}
		}
	}
	section := report.Section{Title: "Searchers that learn", Methods: fmt.Sprintf(
		"Two searchers practised on displays made of half the test images, and chose their settings by successive halving on the costs of their "+
			"own trials. One learned beta for the paper's detector, in %d trials. The other learned beta and the urgency of a rule that stops when "+
			"the posterior risk of its best answer falls below a multiple of the next fixation's cost, in %d trials, having first been shown labelled "+
			"targets and distractors. Both were compared, on %d displays of the other images, with the beta and the threshold that were cheapest there.",
		c.LearnedBeta.Trials(), c.Adaptive.Trials(), c.Adaptive.Tally.Searches())}
	section.Add(
		report.Text(r.contestVerdict()),
		report.Table{Table: contestTable(rows), Caption: "All four met the same displays, scanpaths and noise. The two fixed strategies were picked " +
			"with hindsight. The adaptive searcher knows how often a target is present, and may name an item that is not under its eye."},
		report.Figure{
			Name: "adaptive", Plot: figure.New(candidatePanel(c.LearnedBeta.Result, rows[fixedBeta].Beta), practicePanel(c), r.contestPanel()),
			Tables: []*table.Table{practice, table.Of("contest", rows)},
			Caption: "(a) Learning β: each line is a value still being tried. (b) What each round of practice cost, exploration included; half-way, the " +
				"adaptive searcher turns from urgency to β. (c) The four searchers on unseen displays. The grey line is the paper's detector at each β.",
		})
	return section
}

var practiceAxis = figure.Axis{Label: "Thousands of trials of practice", Zero: true}

// roundEnds returns the thousands of trials done before the first round and after each.
func roundEnds(learned learning.Result) []float64 {
	ends := make([]float64, len(learned.Rounds)+1)
	for k := range ends {
		ends[k] = float64(learning.Result{Rounds: learned.Rounds[:k]}.Trials()) / 1000
	}
	return ends
}

func candidatePanel(learned learning.Result, best float64) figure.Panel {
	panel, ends := figure.Panel{X: practiceAxis, Y: betaAxis}, roundEnds(learned)
	for k, round := range learned.Rounds {
		for _, strategy := range round.Strategies {
			tried := figure.XY(ends[k:k+2], []float64{strategy.Beta, strategy.Beta}).Named(fmt.Sprintf("%s in round %d", betaName(strategy.Beta), k+1))
			panel.Add(figure.Line{Data: tried, Color: figure.Category(learnedBeta)})
		}
	}
	end := ends[len(ends)-1:]
	panel.Add(contestMarker(fixedBeta, figure.XY(end, []float64{best})), contestMarker(learnedBeta, figure.XY(end, []float64{learned.Strategy.Beta})))
	return panel
}

func practicePanel(c *learning.Comparison) figure.Panel {
	panel := figure.Panel{X: practiceAxis, Y: figure.Axis{Label: "Mean cost of a search"}}
	for _, i := range []int{learnedBeta, adaptive} {
		learned := c.Entries()[i].Result
		points := contestMarker(i, figure.XY(roundEnds(learned)[1:], figure.Map(learned.Rounds, learning.Round.MeanCost)))
		points.Radius, points.Joined = 0, true
		panel.Add(points)
	}
	return panel
}

func (r Run) contestPanel() figure.Panel {
	panel, byBeta := TradeOffPanel(r.TradeOff, ""), SpeedAccuracy(r.TradeOff.Tallies)
	panel.Marks = []figure.Mark{figure.Line{Data: figure.XY(byBeta.X, byBeta.Y).Named(figure.Map(r.TradeOff.Betas, betaName)...), Color: figure.Grey}}
	for i, entry := range r.experiment.Learners.Entries() {
		panel.Add(contestMarker(i, SpeedAccuracy([]search.Tally{entry.Tally})))
	}
	return panel
}

// contestMarker draws the best fixed beta as a ring, since the learned beta often lies on it.
func contestMarker(i int, data figure.Data) figure.Points {
	points := figure.Points{Data: data, Label: contestants[i], Color: figure.Category(i), Shape: figure.Shape(i), Radius: 3.5}
	if i == fixedBeta {
		points.Hollow, points.Radius = true, 6
	}
	return points
}
