package fixations

import "github.com/heed-models/heed/internal/guard"

// A Share counts the cases in which something holds.
type Share struct{ Count, Of int }

// Add counts a case.
func (s *Share) Add(holds bool) {
	s.Of++
	if holds {
		s.Count++
	}
}

// Value returns the share, which is 0 if there are no cases.
func (s Share) Value() float64 { return float64(s.Count) / float64(max(s.Of, 1)) }

// Exceeds is the test of every guard: whether cases that each had this chance would hold so often less than once in a million tables.
func (s Share) Exceeds(chance float64) bool {
	return guard.AtLeast(s.Count, s.Of, chance) < guard.Unlikely
}

// Mostly reports whether over two thirds of the cases hold, and they are too many for a chance of a third.
func (s Share) Mostly() bool { return s.Value() > 2.0/3 && s.Exceeds(1.0/3) }
