package fixations

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
)

// A sample is a row of coordinates. A fixation has one, or one for each eye, or one for each tick of the tracker.
type sample struct {
	search.Point
	row              int
	number, duration float64 // of its fixation; NaN if the row has none
	early, late      bool    // it was over when the display appeared, or began when that had gone
}

// trials reads the whole table.
func (s *sheet) trials() ([]Trial, error) {
	trials, rows, err := s.group()
	if err == nil && (Row{sheet: s}).Measured() {
		err = s.measure(trials, s.oneEye(rows))
	}
	sortTrials(trials)
	return trials, err
}

// A trialKey is all that a table says to tell one trial from another.
type trialKey struct{ subject, session, block, condition, trial, display string }

// key reads a row's. Without a subject column, the file's name is the subject's.
func (r Row) key() trialKey {
	k := trialKey{r.Name("subject"), r.Label("session"), r.Label("block"), r.Name("condition"), r.Label("trial"), r.Name("display")}
	if !r.Has("subject") {
		k.subject = r.sheet.ShortName
	}
	if r.Has("condition") {
		k.condition = cmp.Or(k.condition, "none")
	}
	return k
}

// heading reads what a row says of its trial.
func (r Row) heading(k trialKey) (Trial, error) {
	t := Trial{Subject: k.subject, Session: k.session, Condition: k.condition, Name: k.trial, Measured: r.Measured(),
		Place: input.Place{File: r.sheet.Name, Row: r.sheet.Line(r.index)}, block: k.block, row: r.index}
	if r.Has("subject") && (t.Subject == "" || t.Subject == ".") {
		return t, r.Errorf("subject", "the subject is missing; fill it in on every row")
	}
	if len(r.sheet.terms) > 0 {
		t.Columns = map[string]string{}
	}
	for name, column := range r.sheet.terms {
		t.Columns[name] = column.Term(r.index)
	}
	x, xErr := r.Float("start_x")
	y, yErr := r.Float("start_y")
	if !math.IsNaN(x + y) {
		t.Start = &search.Point{X: x, Y: y}
	}
	return t, cmp.Or(xErr, yErr)
}

// group gathers the rows of each trial, less those that the tracker marks as no part of a fixation. If both trials and
// fixations are numbered the rows may be in any order; otherwise a trial is a run of rows.
func (s *sheet) group() (trials []Trial, rows [][]int, err error) {
	numbered, index := s.columns["trial"] != nil && s.columns["fixation"] != nil, map[trialKey]int{}
	current, resumed, measured := -1, 0, Row{sheet: s}.Measured()
	for row := range s.Len() {
		key := Row{s, row}.key()
		if (s.columns["movement"] != nil || s.Recording != nil) && key.display == "" { // the tracker ran on between displays
			current = -1
			continue
		}
		i, known := index[key]
		if !known || !numbered && i != current || !measured {
			t, err := Row{s, row}.heading(key)
			if err != nil {
				return nil, nil, err
			}
			i, index[key] = len(rows), len(rows)
			trials, rows = append(trials, t), append(rows, nil)
			if known && measured && t.Name != "" {
				resumed++
			}
		}
		current = i
		if s.fixating(row) {
			rows[i] = append(rows[i], row)
		}
	}
	if rows == nil {
		return nil, nil, s.columns["display"].Errorf(0, "no row names a display; choose the column that does with %v", Name(s.Display+"=NAME"))
	}
	return trials, rows, s.checkTogether(rows, resumed)
}

func (s *sheet) fixating(row int) bool {
	movement := s.columns["movement"]
	kind := movement.Label(row)
	return movement == nil || strings.EqualFold(kind, "fixation") || kind == "1" || kind == "true"
}

// oneEye keeps, of each trial that has both eyes, the one with more rows of coordinates, and of equals the first by
// name. Each eye has fixations of its own, which need not pair up.
func (s *sheet) oneEye(trials [][]int) [][]int {
	eye, binocular := s.columns["eye"], 0
	if eye == nil {
		return trials
	}
	for i, rows := range trials {
		tracked, best := map[string]int{}, ""
		for _, row := range rows {
			if name := eye.Label(row); name != "" && !s.columns["x"].Missing(row) {
				tracked[name]++
			}
		}
		for name, count := range tracked {
			if count > tracked[best] || count == tracked[best] && name < best {
				best = name
			}
		}
		if len(tracked) > 1 {
			binocular++
			trials[i] = slices.DeleteFunc(rows, func(row int) bool { return eye.Label(row) != best })
		}
	}
	if binocular > 0 {
		s.warn("%d trials have rows for both eyes; each was read from the eye with more of them", binocular)
	}
	return trials
}

// measure gives each trial the fixations that its rows hold during the display.
func (s *sheet) measure(trials []Trial, rows [][]int) error {
	samples := make([][]sample, len(rows))
	for i := range rows {
		for _, row := range rows[i] {
			sample, err := s.sample(row)
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	all := slices.Concat(samples...)
	points := pointsOf(all)
	extent := extentOf(points)
	if err := s.checkPeriod(samples, extent); err != nil {
		return err
	}
	for i := range samples {
		samples[i] = slices.DeleteFunc(samples[i], func(s sample) bool { return s.early || s.late })
	}
	if err := s.join(samples, extent); err != nil {
		return err
	}
	// Gazepoint's coordinates are fractions of the screen, unless the lab has converted them.
	fractions := table.Key(s.columns["x"].Name) == table.Key("FPOGX") && apart(medianPoint(points), search.Point{}) <= 2
	unit := durationUnit(all)
	for i := range trials {
		t := &trials[i]
		if len(samples[i]) > search.MaxFixations {
			return t.Place.Errorf("a trial may hold at most %d fixations; tell trials apart with %v", search.MaxFixations, Name("trial=NAME"))
		}
		t.Fractions = fractions
		for _, sample := range samples[i] {
			t.Fixations = append(t.Fixations, sample.Point)
			if unit > 0 {
				t.Durations = append(t.Durations, sample.duration/unit)
			}
		}
	}
	return nil
}

func (s *sheet) sample(row int) (sample, error) {
	var err error
	read := func(column *table.Column) float64 {
		value, fault := column.Float(row)
		err = cmp.Or(err, fault)
		return value
	}
	p := sample{Point: search.Point{X: read(s.columns["x"]), Y: read(s.columns["y"])}, row: row, number: read(s.columns["fixation"]), duration: math.NaN()}
	if duration, fault := s.columns["duration"].Float(row); fault == nil { // a column of that name may as well hold a condition
		p.duration = duration
	}
	onset, start := read(s.columns["onset"]), read(s.start)
	p.early, p.late = s.columns["onset"] != nil && !(read(s.end) > onset), start >= read(s.columns["offset"])
	if start < onset {
		p.duration -= onset - start
	}
	return p, err
}

// durationUnit returns how many of the durations' unit make a second, or 0 if there are none.
func durationUnit(samples []sample) float64 {
	durations := make([]float64, len(samples))
	for i, s := range samples {
		durations[i] = s.duration
	}
	switch typical := guard.NewSample(durations).Quantile(0.5); {
	case math.IsNaN(typical):
		return 0
	case typical > 10:
		return 1000
	}
	return 1
}

// join puts each trial's samples in the order of their fixations' numbers, and leaves one for each number.
func (s *sheet) join(trials [][]sample, extent float64) error {
	column := s.columns["fixation"]
	if column == nil {
		return s.checkUnnumbered(trials, extent)
	}
	var joined [][]sample
	var unnumbered error
	rows, fixations := 0, 0
	for i, samples := range trials {
		lacksNumber := func(s sample) bool { return math.IsNaN(s.number) }
		// Data Viewer writes one row of full stops for a trial with no fixation.
		if first := slices.IndexFunc(samples, lacksNumber); first >= 0 && len(samples) > 1 {
			if unnumbered == nil {
				unnumbered = column.Errorf(samples[first].row, "the fixation has no number; fill it in, or remove the row")
			}
			samples = slices.DeleteFunc(samples, lacksNumber)
		}
		slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.number, b.number) })
		rows, trials[i] = rows+len(samples), nil
		for len(samples) > 0 {
			n := 1
			for n < len(samples) && samples[n].number == samples[0].number {
				n++
			}
			if n > 1 {
				joined = append(joined, samples[:n])
			}
			trials[i], samples = append(trials[i], merge(samples[:n])), samples[n:]
		}
		fixations += len(trials[i])
	}
	if joined == nil {
		return unnumbered // only among samples does a row with no number lie between fixations
	}
	s.warn("%d rows were read as %d fixations, by joining those of a trial that have the same number in the column %q", rows, fixations, column.Name)
	return s.checkJoined(joined, extent)
}

// merge returns the fixation at the median of some samples. Its duration is their longest, since Gazepoint's runs up.
func merge(samples []sample) sample {
	fixation := slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.duration, b.duration) })
	if len(samples) > 1 {
		fixation.Point = medianPoint(pointsOf(samples))
	}
	return fixation
}
