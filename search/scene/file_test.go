package scene

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
)

func TestASavedSearcherIsReadAsItWas(t *testing.T) {
	s, path := testassert.Must(DefaultSearcher()), filepath.Join(t.TempDir(), "searcher.json")
	var saved bytes.Buffer
	testassert.Must(0, s.Write(&saved))
	read := func(old, replacement string) (*Searcher, error) {
		testassert.Must(0, os.WriteFile(path, bytes.Replace(saved.Bytes(), []byte(old), []byte(replacement), 1), 0o666))
		return ReadSearcher(path)
	}
	if !reflect.DeepEqual(testassert.Must(read("", "")), s) {
		t.Error("the searcher that was read differs")
	}
	if lacking := testassert.Must(read(`"weights":`, `"weights":{"x":2},"unread":`)); lacking.Weights[termIndex("x")] != 2 || lacking.Weights[termIndex("y")] != 0 {
		t.Errorf("a file with one weight gives %v", lacking.Weights)
	}
	for _, c := range [][3]string{
		{`"momentum":`, `"inertia":`, "inertia"}, {`"version":2`, `"version":3`, "version 3"}, {"heed scene", "other", "not a searcher"}, {`"slips":`, `"slips":-`, "above 0"},
	} {
		_, err := read(c[0], c[1])
		testassert.Refusal(t, err, c[2])
	}
}

// The file is a fit to [tinyFolder] with [tinyNetwork].
func TestVersion1KeepsAllButItsGuidance(t *testing.T) {
	const path = "testdata/version1.json"
	var old searcherFile
	testassert.Must(0, json.Unmarshal(testassert.Must(os.ReadFile(path)), &old))
	s, current := testassert.Must(ReadSearcher(path)), testassert.Must(DefaultSearcher())
	for i, term := range terms {
		want := old.Weights[term.name]
		if term.set == Target {
			want = current.Weights[i]
		}
		if s.Weights[i] != want || s.Blind[i] != old.Blind[term.name] {
			t.Errorf("%s is %g, want %g", term.name, s.Weights[i], want)
		}
	}
	if old.Version != 1 || !s.Upgraded || s.Sight != current.Sight || len(s.Pictures) != 6 {
		t.Errorf("got %+v", s)
	}
	if !testassert.Must(s.Suits(t.Context(), tinyNetwork(t))) || testassert.Must(s.Suits(t.Context(), tinyNetwork(t, "0.3"))) {
		t.Error("the searcher does not tell its network from another")
	}
}
