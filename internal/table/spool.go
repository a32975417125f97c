package table

import (
	"io"
	"math"
	"os"
)

// A Spool takes rows as they come, for a table that is too large to hold and too dear to make again. They wait in a
// temporary file until [Spool.Close].
type Spool struct {
	*Writer
	file *os.File
}

// NewSpool returns an empty spool.
func NewSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "heed-*.csv")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where an open file can lose its name, even a kill leaves nothing behind
	return &Spool{NewWriter(file), file}, nil
}

// Table returns the rows as a table like that of [Stream].
func (s *Spool) Table(name string) *Table {
	return Stream(name, func(w *Writer) error {
		if err := s.Flush(); err != nil {
			return err
		}
		_, err := io.Copy(w.out, io.NewSectionReader(s.file, 0, math.MaxInt64))
		return err
	})
}

// Close discards the rows.
func (s *Spool) Close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
