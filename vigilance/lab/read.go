package lab

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
)

// A Cohort is the trials in a set of files.
type Cohort struct {
	Files    []string
	Subjects []Subject   // in natural order of their names
	Excluded []Exclusion // one for each filter, even if it removed nothing
	// LateResponses counts the misses and correct rejections that had a response after the trial's end. They stand as
	// trials without one.
	LateResponses int
	Cut           int // trials whose record stops in noise
	// Lapse is the reaction time from which a signal counts as a lapse. It is for the caller to set; 0 means [DefaultLapse].
	Lapse time.Duration

	Window   Window          // as stated, or else from 0 to the signal's length
	NoGo     bool            // whether any trial had a no-go stimulus or a sham signal
	NoWait   bool            // whether the tables lack the wait for the signal
	Choices  bool            // whether any response was incorrect, so that the task offered a choice
	Parts    []Part          // which column played which part
	Skipped  []Skipped       // files that were found and not read
	Warnings []input.Message // what may not be as the caller meant

	missing []string // the codes that were declared
}

// A Part says how a column was understood.
type Part struct {
	Role   string `json:"role"`            // heed's name, such as "onset"
	Column string `json:"column"`          // the table's name
	Unit   string `json:"unit,omitempty"`  // of a time: "s" or "ms"
	Clock  string `json:"clock,omitempty"` // what a time is counted from: "session", "trial" or "onset"
}

// Skipped names a file that was not read, and says why.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Trials returns the number of trials kept.
func (c *Cohort) Trials() (n int) {
	for _, s := range c.Subjects {
		n += len(s.Trials)
	}
	return n
}

func (c *Cohort) count(test func(*Trial) bool) (n int) {
	for _, s := range c.Subjects {
		for i := range s.Trials {
			if test(&s.Trials[i]) {
				n++
			}
		}
	}
	return n
}

// maxConditions is the most conditions that a cohort may have.
const maxConditions = 100

// manyRows is the size from which the memory that reading takes is worth the time to collect it early.
const manyRows = 250_000

// Read reads CSV, TSV and .xlsx tables, and every such file in a folder. Each file is one session unless it or the name
// pattern says otherwise. A row that is not understood is an error. Only the filter removes any, but for rows that were
// saved more than once, which are counted once and named in a warning.
//
// Rows are first read as they stand, then checked as a whole, and only then scored and gathered into trials.
func Read(ctx context.Context, paths []string, format Format, filter Filter) (*Cohort, error) {
	d, err := newDialect(format, filter.Matches)
	if err != nil {
		return nil, err
	}
	if err := filter.validate(); err != nil {
		return nil, err
	}
	sources, found, err := table.Each(ctx, paths, d.hoped(), func(s *table.Sheet) (*source, error) { return d.read(ctx, s) })
	if err != nil {
		return nil, d.explainLack(err)
	}
	c := &Cohort{Files: found.Files, Window: d.Window, NoWait: d.noWait, Warnings: found.Warnings}
	for _, file := range found.Skipped {
		c.Skipped = append(c.Skipped, Skipped{file, "not taken for a trial table"})
	}
	// Each stage leaves as much garbage as the next one needs, and the heap would be left to grow around it.
	large := countRecords(sources) > manyRows
	if large {
		runtime.GC()
	}
	if err := c.gather(ctx, sources, filter); err != nil {
		return nil, err
	}
	if large {
		runtime.GC()
	}
	return c, nil
}

// gather checks and scores the rows that were read, and makes the cohort's trials of them.
func (c *Cohort) gather(ctx context.Context, sources []*source, filter Filter) error {
	d := sources[0].dialect
	if err := checkSpellings(sources); err != nil {
		return err
	}
	if err := c.markRepeats(sources); err != nil {
		return err
	}
	if err := c.check(ctx, sources); err != nil {
		return err
	}
	for _, s := range sources {
		if err := s.score(); err != nil {
			return err
		}
		for _, part := range s.parts {
			if !slices.Contains(c.Parts, part) {
				c.Parts = append(c.Parts, part)
			}
		}
	}
	c.warnOfUnnamed(sources)
	c.warnOfOutcomes(sources)
	for p := range pickings {
		c.warnOfUnmatched(sources, p)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.assemble(sources, filter); err != nil {
		return err
	}
	c.emptyDeclaredCodes(d)
	if len(c.Subjects) == 0 {
		return input.Errorf("the exclusions leave no trials; loosen them")
	}
	if d.RowPerStimulus {
		c.markCut(d.CatchLength)
	}
	if len(d.Incorrect) > 0 && !c.Choices {
		c.warn("no row that %v picks has a response in the window; if wrong responses have a column of their own, join it, as in %v",
			incorrectSetting, d.alsoColumn("response", sources[0].column("response")+"+NAME"))
	}
	c.Cut = c.count(func(t *Trial) bool { return t.Outcome == vigilance.Cut })
	if n := len(c.Conditions()); n > maxConditions {
		return input.Errorf("the tables have %d conditions, and the limit is %d; name a coarser column with %v",
			n, maxConditions, d.alsoColumn("condition", "NAME"))
	}
	return nil
}

func (c *Cohort) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, input.Messagef(format, args...))
}
