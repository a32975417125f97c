package explore_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/testnetwork"
	"github.com/heed-models/heed/internal/testscene"
)

// ownScene returns the flags of a small picture, its cue, and last a small network.
func ownScene(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	file, cue, network := filepath.Join(dir, "room.png"), filepath.Join(dir, "cue.png"), filepath.Join(dir, "net")
	picture, target := testscene.Picture(1)
	if err := errors.Join(testscene.WritePNG(file, picture), testscene.WritePNG(cue, picture.SubImage(target)), testnetwork.WriteResNet(network)); err != nil {
		t.Fatal(err)
	}
	return []string{"--picture", file, "--cue", cue, "--scene-network", network}
}

var tag = regexp.MustCompile(`<[^>]*>`)

// elements returns each element of one name in some HTML.
func elements(html, name string) []string {
	return regexp.MustCompile(`(?s)<`+name+`[ >].*?</`+name+`>`).FindAllString(html, -1)
}

func TestSceneFrames(t *testing.T) {
	flags := ownScene(t)
	network := flags[len(flags)-1]
	if err := os.Rename(network, network+".away"); err != nil {
		t.Fatal(err)
	}
	address := serve(t, flags...)
	get := func(query string, status int, text string) string {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"frame/"+query, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if plain := tag.ReplaceAllString(string(body), ""); err != nil || response.StatusCode != status || !strings.Contains(plain, text) {
			t.Fatalf("%s: got %d %q, %v; want %d with %q", query, response.StatusCode, plain, err, status, text)
		}
		return string(body)
	}

	get("vigilance?reward=0", http.StatusOK, "gives up")
	get("scene", http.StatusOK, "The searcher could not be loaded: cannot read the network")
	if err := os.Rename(network+".away", network); err != nil {
		t.Fatal(err)
	}
	get("scene?x=101", http.StatusBadRequest, "expected 0 to 100")
	get("scene?picture=13", http.StatusBadRequest, "expected 0 to 12")
	get("scene?picture=room.png", http.StatusBadRequest, "expected 0 to 12")
	get("scene?picture=5&beta=0.3", http.StatusOK, "find classic/displays/conjunction/images/items6-1.png --cue classic/displays/conjunction/templates/target.png --box")

	// The picture is 250 by 180 pixels.
	left, right := get("scene?x=10&y=20&seed=7", http.StatusOK, "--start 25,36"), get("scene?x=100&y=100&seed=7", http.StatusOK, "--start 250,180")
	drawn := func(frame string, figure int) string { return elements(elements(frame, "figure")[figure], "svg")[0] }
	later := get("scene?x=10&y=20&seed=7&fixation=30", http.StatusOK, "Belief after fixation")
	if drawn(left, 1) == drawn(right, 1) || drawn(left, 1) == drawn(later, 1) || drawn(left, 3) != drawn(right, 3) {
		t.Error("the eye and the moment should change the belief, and not the match to the cue")
	}
	for _, frame := range []string{left, right} {
		var result struct {
			Start     struct{ X, Y float64 }
			Time      float64 `json:"reaction_time"`
			Fixations []any
		}
		command := strings.Fields(tag.ReplaceAllString(elements(frame, "pre")[0], ""))
		if err := json.Unmarshal(heed(t, append(command[1:], "--json", "--out", t.TempDir())...), &result); err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{
			fmt.Sprintf("<dd>%g, %g</dd>", result.Start.X, result.Start.Y),
			fmt.Sprintf("<dd>%d</dd>", len(result.Fixations)), fmt.Sprintf(" and %.2f s.", result.Time),
		} {
			if !strings.Contains(frame, want) {
				t.Errorf("%s gives %q, and the page says %q", command, want, elements(frame, "figcaption")[0])
			}
		}
	}
}
