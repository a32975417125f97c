// Package jsonfile reads the JSON files that users bring.
package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"

	"github.com/heed-models/heed/input"
)

// Read reads a file that should be of the given kind.
func Read(path, kind string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return input.Errorf("cannot read %s: %w", kind, err)
	}
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return input.Errorf("%s is not %s: it has an unexpected %s in %s", path, kind, mismatch.Value, cmp.Or(mismatch.Field, "its outermost level"))
	}
	if err != nil {
		return input.Errorf("%s is not %s: %w", path, kind, err)
	}
	return nil
}
