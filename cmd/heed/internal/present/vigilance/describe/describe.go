// Package describe presents a lab's vigilance trials: what the subjects did.
package describe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presenteffects "github.com/heed-models/heed/cmd/heed/internal/present/effects"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance/lab"
)

// A Group is a row of summary.csv: one subject in one condition.
type Group struct {
	Subject   string  `json:"subject"`
	Condition *string `json:"condition"`
	lab.Description

	trials     lab.Selection
	byStrength []lab.Detection
	blocks     []Block
}

// A Block is a row of blocks.csv: one subject's blocks at one place in the session and in one condition, over all sessions.
type Block struct {
	Subject   string  `json:"subject"`
	Block     int     `json:"block"`
	Condition *string `json:"condition"`
	lab.Description
}

// Reading is what the JSON of a command says of the tables that it read.
type Reading struct {
	Files         int             `json:"files"`
	Trials        int             `json:"trials"`
	Excluded      []lab.Exclusion `json:"excluded"`
	LateResponses int             `json:"late_responses"`
}

// A Description is a cohort's behaviour, as --json prints it.
type Description struct {
	Groups    []Group                 `json:"groups"`
	Strengths []Strength              `json:"strengths,omitempty"`
	Effects   []presenteffects.Effect `json:"effects,omitempty"`
	Reading

	pooled     presenteffects.Results
	cohort     *lab.Cohort
	bands      []lab.Band
	conditions []string
	view       view
	typical    []typical // for each condition
	blocks     []Block
}

// Read returns the counts of what was read and left out.
func Read(c *lab.Cohort) Reading {
	return Reading{len(c.Files), c.Trials(), append([]lab.Exclusion{}, c.Excluded...), c.LateResponses}
}

// Account says in a sentence or two what was read, and what was left out.
func Account(c *lab.Cohort) string {
	text := fmt.Sprintf("%s of %s, from %s.", report.Count(c.Trials(), "trial"), report.Count(len(c.Subjects), "subject"), report.Count(len(c.Files), "file"))
	var removed []string
	for _, e := range c.Excluded {
		removed = append(removed, fmt.Sprintf("%d by %s", e.Trials, e.Filter))
	}
	if removed == nil {
		removed = []string{"none"}
	}
	text += " Left out: " + strings.Join(removed, "; ") + "."
	if c.LateResponses > 0 {
		text += " Counted as no response: " + report.Count(c.LateResponses, "response") + " after the end of a miss or correct rejection."
	}
	if c.Cut > 0 {
		text += " Cut: " + report.Count(c.Cut, "trial") + " whose rows stop before any signal or response."
	}
	return text
}

// Methods is [Account] for a paper's methods.
func Methods(c *lab.Cohort) string { return "The data were " + Account(c) }

// Describe sums up each subject by condition, and by the strength of the signal if the tables give one. It adds any effects.
func Describe(ctx context.Context, c *lab.Cohort, pooled presenteffects.Results) (*Description, error) {
	d := &Description{Effects: pooled.Effects(), Reading: Read(c), pooled: pooled, cohort: c, view: viewOf(c), conditions: c.Conditions(), bands: c.StrengthBands()}
	for _, s := range c.Subjects {
		byCondition := lab.Split(c.Select(s.Trials), func(t *lab.Trial) string { return t.Condition })
		for _, name := range d.conditions {
			if trials, ok := byCondition[name]; ok {
				d.Groups = append(d.Groups, Group{Subject: s.Name, Condition: report.Optional(name), trials: trials})
			}
		}
	}
	err := parallel.For(ctx, len(d.Groups), func(i int) error {
		g := &d.Groups[i]
		g.Description, g.byStrength = g.trials.Describe(), g.trials.ByStrength(d.bands)
		g.blocks = describeBlocks(g)
		return nil
	})
	if err != nil {
		return nil, err
	}
	d.blocks, d.Strengths, d.typical = d.listBlocks(), d.listStrengths(), typicalOfEach(figure.Map(d.conditions, d.in), d.view.after(detectionView))
	return d, nil
}

func describeBlocks(g *Group) []Block {
	var blocks []Block
	for position, trials := range lab.Split(g.trials, func(t *lab.Trial) int { return t.Position }) {
		description := g.Description
		if trials.Len() < g.Trials {
			description = trials.Describe()
		}
		blocks = append(blocks, Block{g.Subject, position, g.Condition, description})
	}
	return blocks
}

// listBlocks returns the groups' blocks in order of subject, place and condition.
func (d *Description) listBlocks() (blocks []Block) {
	start := 0 // of the present subject's
	for i, g := range d.Groups {
		blocks = append(blocks, g.blocks...)
		if i+1 == len(d.Groups) || d.Groups[i+1].Subject != g.Subject {
			slices.SortStableFunc(blocks[start:], func(a, b Block) int { return a.Block - b.Block })
			start = len(blocks)
		}
	}
	return blocks
}

func is(condition *string, name string) bool {
	return condition == nil && name == "" || condition != nil && *condition == name
}

func (d *Description) in(condition string) (descriptions []lab.Description) {
	for _, g := range d.Groups {
		if is(g.Condition, condition) {
			descriptions = append(descriptions, g.Description)
		}
	}
	return descriptions
}
