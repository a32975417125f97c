package table

import (
	"slices"
	"strings"

	"github.com/heed-models/heed/internal/eyelink"
)

// parseRecording returns an EyeLink recording as a fixation report. A row has the number of the line that starts its trial.
func parseRecording(name, data string, keys map[string]bool) (*Sheet, error) {
	text, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	recording, err := eyelink.Parse(name, text)
	if err != nil {
		return nil, err
	}
	s := &Sheet{Name: name, File: name, Recording: recording, separator: ',', warnings: recording.Warnings}
	if err := s.Mark(eyelink.Marks{}); err != nil {
		return nil, err
	}
	s.matches = newHeading(s.Header, keys).matches
	return s, nil
}

// Mark lays out the sheet of a recording afresh, once it is known what its variables and messages stand for. Columns
// that were found before are then out of date.
func (s *Sheet) Mark(marks eyelink.Marks) error {
	report := s.Recording.Report(marks)
	s.Header, s.keys, s.bounds, s.lines = report.Header, nil, nil, nil
	var cells strings.Builder
	for line, row := range report.Rows() {
		var bounds []uint32
		for _, cell := range row {
			bounds = append(bounds, uint32(cells.Len()))
			cells.WriteString(cell)
			cells.WriteByte(s.separator)
		}
		if err := s.add(cells.String(), append(bounds, uint32(cells.Len())), line); err != nil {
			return err
		}
	}
	s.text = cells.String()
	return nil
}

// wantsFixations reports whether a caller hopes for the columns of a recording. To any other, one that lies in a folder is
// not a table.
func wantsFixations(hoped []string) bool { return slices.Contains(hoped, eyelink.X) }
