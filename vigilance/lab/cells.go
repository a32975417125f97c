package lab

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/table"
)

// A reader turns a sheet's rows into records.
type reader struct {
	*sheet
	onsetScale, responseScale float64 // units in a second

	last     *record
	known    map[[4]string]*labels
	verdicts map[string]verdict // by label
}

// readRecords reads each row's place, which may depend on the rows above, and then its times, which do not.
func (s *sheet) readRecords(ctx context.Context) error {
	in := reader{
		sheet: s, onsetScale: s.perSecond("onset"), responseScale: s.perSecond("response"),
		last: new(record), known: map[[4]string]*labels{}, verdicts: map[string]verdict{},
	}
	s.records = make([]record, s.file.Len())
	for row := range s.records {
		if err := in.readPlace(&s.records[row], row); err != nil {
			return err
		}
		in.last = &s.records[row]
	}
	const rowsPerJob = 1 << 15
	jobs := slices.Collect(slices.Chunk(s.records, rowsPerJob))
	return parallel.For(ctx, len(jobs), func(job int) error {
		licks := new([]float64)
		for i := range jobs[job] {
			if r := &jobs[job][i]; r.excludedBy == 0 {
				if err := in.readTimes(r, licks); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// readPlace reads what a row is filed under, what kind of trial it is, and when that began.
func (in *reader) readPlace(r *record, row int) error {
	r.row, r.line, r.excludedBy = int32(row), int32(in.file.Line(row)), uint16(firstMatch(in.pickers[excluding], row)+1)
	labelsErr, numberErr := in.readLabels(r, row), in.readNumber(r, row)
	if r.excludedBy > 0 {
		return nil // it need not make sense, and only holds its place, which is that of the row above if it has none
	}
	if in.picks(markingNoGo, row) {
		r.flags |= noGo
	}
	if in.picks(markingIncorrect, row) {
		r.flags |= wrong
	}
	if labelsErr != nil || numberErr != nil {
		return cmp.Or(labelsErr, numberErr)
	}
	if err := in.readOutcome(r, row); err != nil {
		return err
	}
	return in.readStart(r, row)
}

func (s *sheet) readExtras() error {
	if len(s.extraColumns) == 0 {
		return nil
	}
	s.extra = &extraCells{lines: make([]int, s.file.Len()), cells: make([]string, 0, s.file.Len()*len(s.extraColumns))}
	var cells []func(row int) string
	for _, column := range s.extraColumns {
		cell := func(row int) string { return strings.Clone(column.Text(row)) }
		if slices.ContainsFunc(s.Terms, func(name string) bool { return table.Key(name) == table.Key(column.Name) }) {
			// A number that stands for no time may be a real dose, which only the whole cohort shows.
			words := slices.DeleteFunc(slices.Clone(s.Missing), isNumber)
			cell = column.WithMissing(words...).Term
		}
		cells, s.extra.names = append(cells, cell), append(s.extra.names, strings.Clone(column.Name))
	}
	if s.RowPerStimulus {
		s.extra.onsets, s.extra.earlier = make([]float64, s.file.Len()), slices.Repeat([]int32{-1}, s.file.Len())
		for _, r := range s.records {
			s.extra.onsets[r.row] = r.onset
		}
	}
	for row := range s.extra.lines {
		s.extra.lines[row] = s.file.Line(row)
		for _, cell := range cells {
			s.extra.cells = append(s.extra.cells, cell(row))
		}
	}
	return nil
}

func (in *reader) readLabels(r *record, row int) (err error) {
	names := in.fixedLabels
	for i, column := range in.labelColumns {
		if column == nil {
			continue
		}
		names[i] = column.Label(row)
		if names[i] == "" && err == nil {
			err = column.Errorf(row, "the %s is missing, or has a name such as NA that also means so; fill it in or rename it, or leave such rows out with %v",
				labelRoles[i], in.alsoExcluding(column.Name, ""))
		}
	}
	r.labels = in.last.labels
	if l := r.labels; l == nil || err == nil && names != [4]string{l.subject, l.session, l.block, l.condition} {
		if in.known[names] == nil {
			in.known[names] = &labels{source: in.source, subject: names[0], session: names[1], block: names[2], condition: names[3]}
			in.labels = append(in.labels, in.known[names])
		}
		r.labels = in.known[names]
	}
	r.size++
	if r.firstLine == 0 && r.excludedBy == 0 {
		r.firstLine = int(r.line)
	}
	return err
}

func (in *reader) readNumber(r *record, row int) error {
	if in.trial == nil {
		return nil
	}
	x, err := in.trial.Float(row)
	if err != nil || !isTrialNumber(x) {
		r.number = in.last.number
		return in.trial.Errorf(row, "%.40q is not a trial's number; fill it in or, if this column does not number the trials, use %v",
			in.trial.Raw(row), in.alsoColumn("trial", ""))
	}
	r.number = int32(x)
	return nil
}

// readTimes is safe for concurrent use, given separate room for the licks.
func (in *reader) readTimes(r *record, licks *[]float64) error {
	row := int(r.row)
	onset, err := in.onset.Float(row)
	if err != nil {
		return in.explain(err, in.onset, row)
	}
	if !in.noWait {
		r.onset = onset/in.onsetScale - r.start
	}
	response, err := in.readLicks(row, licks)
	if err != nil {
		return err
	}
	if err := in.pickResponse(r, response, *licks); err != nil {
		return err
	}
	r.strength, err = in.strength.Float(row)
	if err != nil {
		return err
	}
	r.duration = math.NaN()
	if in.duration != nil && (r.outcome == correctRejection || r.outcome == cut || !r.hasOnset() && !r.hasResponse()) {
		r.duration, err = in.duration.Float(row)
		r.duration /= in.perSecond("duration")
	}
	if err != nil {
		return in.explain(err, in.duration, row)
	}
	return nil
}

// readLicks reads a row's responses, and returns the column that holds them.
func (in *reader) readLicks(row int, licks *[]float64) (filled *table.Column, err error) {
	filled, *licks = in.responses[0], (*licks)[:0]
	for _, column := range in.responses {
		before := len(*licks)
		*licks, err = column.Floats(*licks, row)
		switch {
		case err != nil:
			return nil, in.explain(err, column, row)
		case len(*licks) == before:
		case before > 0:
			return nil, column.Errorf(row, "the row has a response here and in %q too; if a number such as 0 stands for none, use %v", filled.Name, in.alsoMissing("0"))
		default:
			filled = column
		}
	}
	return filled, nil
}

// orFalseStart offers the other meaning that a code may have among the responses.
func orFalseStart(column, code string) input.Message {
	return input.Messagef("if it marks a false start, use %v", prematureSetting.To(Match{Column: column, Value: code}))
}

// explain adds a remedy to the error for a time that cannot be read: a word can be declared, and a unit settles 1,500.
func (in *reader) explain(err error, c *table.Column, row int) error {
	cell := c.Raw(row)
	switch {
	case errors.Is(err, table.ErrNotNumber) && !c.IsList(row) && !strings.ContainsFunc(cell, func(r rune) bool { return r == ',' || unicode.IsDigit(r) }) && len(cell) <= 40:
		mend := input.Messagef("if it stands for none, use %v", in.alsoMissing(cell))
		if slices.Contains(in.responses, c) {
			mend = input.Messagef("%v; %v", mend, orFalseStart(c.Name, cell))
		}
		return c.Errorf(row, "%q is not a number; %v", cell, mend)
	case errors.Is(err, table.ErrAmbiguous) && in.units["onset"] == time.Second && in.units["response"] == time.Second:
		return c.Errorf(row, "%q could hold a decimal mark or a thousands separator; if times are in milliseconds, use %v, and otherwise write numbers as 1234.5",
			cell, input.Field("Format.Unit").To("ms"))
	}
	return err
}

func (in *reader) readOutcome(r *record, row int) error {
	if in.picks(markingPremature, row) {
		r.outcome, r.flags = falseAlarm, r.flags&^noGo
		return nil
	}
	if in.outcome == nil {
		return nil
	}
	label := in.outcome.Label(row)
	if label == "" {
		label = in.outcome.Raw(row) // a code may be a word for missing, such as NA
	}
	r.outcome = in.verdicts[label]
	if r.outcome != unscored {
		return nil
	}
	outcome, known := in.decode(label)
	if !known {
		return in.outcome.Errorf(row, "%.40q is not an outcome; give the codes, as in %v, or leave such rows out with %v",
			label, outcomesSetting.To(exampleCodes), in.alsoExcluding(in.outcome.Name, label))
	}
	r.outcome = verdict(slices.Index(outcomes, outcome) + 1)
	in.verdicts[label] = r.outcome
	return nil
}

func (in *reader) readStart(r *record, row int) error {
	if in.start == nil {
		return nil
	}
	start, err := in.start.Float(row)
	switch {
	case in.RowPerStimulus && in.last.excludedBy == 0 && r.sameTrial(in.last):
		r.start = in.last.start
	case err != nil:
		return err
	case math.IsNaN(start):
		return in.start.Errorf(row, "the trial's start is missing; fill it in, or leave such rows out with %v", in.alsoExcluding(in.start.Name, ""))
	default:
		r.start = start / in.perSecond("start")
	}
	return nil
}

// sameTrial reports whether two rows have the same session, block and number.
func (r *record) sameTrial(other *record) bool {
	return r.number == other.number && r.sameSession(other) && r.block == other.block
}

func (r *record) sameSession(other *record) bool {
	return r.labels == other.labels || other.labels != nil && r.subject == other.subject && r.session == other.session
}

// pickResponse takes the one response or, from a list, the first that can count. A list shows that the rig went on
// listening, so licks between the onset and the window's opening are passed over, as are those before the trial.
func (in *reader) pickResponse(r *record, response *table.Column, licks []float64) error {
	row := int(r.row)
	if response.IsList(row) {
		r.flags |= listed
	}
	origin := -r.start
	if in.FromOnset {
		origin = r.onset
	}
	if math.IsNaN(origin) && len(licks) > 0 {
		return in.onset.Errorf(row, "there is no onset to time the response from; give one, or time responses from the start with %v", fromOnsetSetting.To(false))
	}
	const sameInstant = 0.001 // rigs round the times of licks
	r.response = math.NaN()
	for _, lick := range licks {
		at := lick/in.responseScale + origin
		if lick < 0 && in.FalseStartsFrom == FromTrialStart && !in.noWait {
			at = -lick / in.responseScale
			if at > r.onset+jitter {
				return response.Errorf(row, "this false start would come after its signal; check %v, or if %s is a code for none, use %v", falseStartsSetting, text(lick), in.alsoMissing(text(lick)))
			}
			at = min(at, r.onset)
		}
		tooSoon := in.Window.Open > 0 && at > r.onset-sameInstant && at < r.onset+in.Window.Open.Seconds()-rounding
		beforeTrial := at < -jitter && (in.FromOnset || in.start != nil) && len(licks) > 1
		if r.is(listed) && (tooSoon || beforeTrial) {
			continue
		}
		if !(r.response <= at) {
			r.response = at
		}
	}
	return nil
}
