package reproduce

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/report"
)

type named Options

func (n named) Options() Options { return Options(n) }

// tested returns a claim whose verdicts, over sizes 1 to 3 in red and then in blue, are given as + (holds), - and ? (undecided).
// The first is drawn.
func tested(id, verdicts string) Claim {
	var readings []named
	for _, colour := range []string{"red", "blue"} {
		for size := range 3 {
			readings = append(readings, named{colour, fmt.Sprint("size ", size+1)})
		}
	}
	return Across(readings[0], readings, func(r named) []Claim {
		mark := verdicts[slices.IndexFunc(readings, func(other named) bool { return slices.Equal(r, other) })]
		return []Claim{{ID: id, Holds: map[byte]*bool{'+': new(true), '-': new(false)}[mark]}}
	})[0]
}

func TestAStandingNamesItsReadings(t *testing.T) {
	for verdicts, want := range map[string]string{
		"++++++": "all: 6 of 6 readings.",
		"------": "none: 0 of 6 readings.",
		"??????": "undecided: No reading can decide it.",
		"+++---": "some: 3 of 6 readings. Holds only with red.",
		"-+--+-": "some: 2 of 6 readings. Holds only with size 2.",
		"++++-+": "some: 5 of 6 readings. Fails only with blue, size 2.",
		"+-+---": "some: 2 of 6 readings. Holds only with red, size 1 or 3.",
		"+++--+": "some: 4 of 6 readings. Holds only with red; blue, size 3.",
		"++?++?": "all: 4 of 4 readings. Undecided with size 3.",
		"---?--": "none: 0 of 5 readings. Undecided with blue, size 1.",
	} {
		if c := tested("A", verdicts); fmt.Sprint(c.Standing, ": ", c.Where) != want {
			t.Errorf("%s gives %s: %s, want %s", verdicts, c.Standing, c.Where, want)
		}
	}
}

func example() Reproduction {
	var paper Reproduction
	with := func(name string) report.Section {
		return report.Section{Blocks: []report.Block{report.Text("Words."), report.Figure{Name: name, Caption: "A plot."}}}
	}
	paper.Add(with("one"), tested("A", "++++++"), tested("B", "??????"))
	paper.Add(with("two"), tested("C", "------"), tested("D", "+-----"), tested("E", "-+++++"))
	return paper
}

func TestTheReportOpensWithTheStandingsWeakestFirst(t *testing.T) {
	var got []string
	for _, v := range Report([]Reproduction{example()}).Sections[0].Blocks[0].(report.Verdicts) {
		got = append(got, fmt.Sprint(v.ID, " ", v.Standing, " ", v.Figure.Name))
	}
	if want := []string{"C none two", "D some two", "E some two", "B undecided one", "A all one"}; !slices.Equal(got, want) {
		t.Errorf("the table lists %q, want %q", got, want)
	}
}

func TestCaptionsEndWithTheVerdicts(t *testing.T) {
	for i, want := range []string{"A holds; B is undecided.", "D holds; C and E fail. Some other readings reverse D and E."} {
		if got := example().Sections[i].Blocks[1].(report.Figure).Caption; !strings.HasSuffix(got, want) {
			t.Errorf("the caption is %q, want it to end with %q", got, want)
		}
	}
}

func TestTiesAreNoEvidenceAgainstAStepButALevelSeriesIs(t *testing.T) {
	if !StepsDown([]float64{2, 2, 1}) || StepsDown([]float64{2, 2, 2}) || StepsDown([]float64{3, 1, 2}) || !StepsUp([]float64{1, 2, 2}) || StepsUp([]float64{2, 2}) {
		t.Error("a series of steps is misjudged")
	}
}
