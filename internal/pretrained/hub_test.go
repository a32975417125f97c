package pretrained

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/heed-models/heed/internal/download"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/internal/testnetwork"
)

func content(path ...string) string {
	return string(testassert.Must(os.ReadFile(filepath.Join(path...))))
}

// isolate hides the user's own token and downloads.
func isolate(t *testing.T) {
	t.Helper()
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") || name == "TRANSFORMERS_OFFLINE" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HF_HOME", t.TempDir())
}

// mirror makes a loopback server the hub. Its first request fails, and each gets an answer from serve if that is not nil.
func mirror(t *testing.T, serve http.HandlerFunc) (r Repository, requests *atomic.Int32) {
	t.Helper()
	isolate(t)
	folder, requests := resNetFolder(t), new(atomic.Int32)
	if serve == nil {
		serve = http.StripPrefix("/lab/small/resolve/main/", http.FileServer(http.Dir(folder))).ServeHTTP
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		serve(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	weights := testassert.Must(os.ReadFile(filepath.Join(folder, weightsFile)))
	var config timmConfig
	testassert.Must(0, json.Unmarshal([]byte(content(folder, configFile)), &config))
	return Repository{"lab/small", config, download.File{SHA256: fmt.Sprintf("%x", sha256.Sum256(weights)), Length: int64(len(weights)), Pause: time.Microsecond}}, requests
}

func TestRunsShareOneDownloadFromTheMirror(t *testing.T) {
	repository, requests := mirror(t, nil)
	cache := t.TempDir()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			folder, err := repository.Fetch(t.Context(), cache, nil)
			if err == nil {
				_, err = ReadFolder(folder)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	kept := testassert.Must(os.ReadDir(testassert.Must(repository.Fetch(t.Context(), cache, nil))))
	if requests.Load() != 3 || len(kept) != 2 {
		t.Errorf("%d requests left %v; want one that fails and one for each of two files", requests.Load(), kept)
	}
}

func TestAFailedDownloadSaysWhereToPutTheFiles(t *testing.T) {
	for want, serve := range map[string]http.HandlerFunc{
		"404":      http.NotFound,
		"checksum": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Please log in</html>") },
	} {
		repository, _ := mirror(t, serve)
		cache := t.TempDir()
		folder := filepath.Join(cache, "lab", "small")
		_, err := repository.Fetch(t.Context(), cache, nil)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), folder) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error = %v, want one line with %q and %q", err, want, folder)
		}
		if kept, _ := os.ReadDir(folder); len(kept) > 0 {
			t.Errorf("the cache keeps %v", kept)
		}
		testassert.Must(0, testnetwork.WriteResNet(folder))
		if _, err := repository.Fetch(t.Context(), cache, nil); err != nil {
			t.Errorf("with the files in place: %v", err)
		}
	}
}

func TestDamagedFilesAreFetchedAgain(t *testing.T) {
	repository, requests := mirror(t, nil)
	cache := t.TempDir()
	folder := testassert.Must(repository.Fetch(t.Context(), cache, nil))
	for _, c := range []struct {
		name   string
		damage func(text string) string
	}{
		{weightsFile, func(text string) string { return text[:len(text)-400] + strings.Repeat("\x00", 400) }},
		{weightsFile, func(string) string { return "" }},
		{configFile, func(string) string { return "<html>Please log in</html>" }},
		{configFile, func(text string) string { return strings.Replace(text, "0.25", "0.35", 1) }},
	} {
		want, before := content(folder, c.name), requests.Load()
		write(filepath.Join(folder, c.name), c.damage(want))
		testassert.Must(repository.Fetch(t.Context(), cache, nil))
		if content(folder, c.name) != want || requests.Load() != before+1 {
			t.Errorf("after %d requests, %s is %.40q", requests.Load()-before, c.name, content(folder, c.name))
		}
	}
}

func TestTheHubsOwnFilesAreSound(t *testing.T) {
	for _, r := range Repositories {
		if err := r.verifyConfig(filepath.Join(testenv.Network(t, r.Name), configFile)); err != nil {
			t.Error(err)
		}
	}
}

func TestOfflineOnlyTheCachesServe(t *testing.T) {
	repository, requests := mirror(t, nil)
	t.Setenv("HF_HUB_OFFLINE", "yes")
	cache, snapshot := t.TempDir(), filepath.Join(os.Getenv("HF_HOME"), "hub", "models--lab--small", "snapshots", "0123abc")
	testassert.Must(0, testnetwork.WriteResNet(snapshot))
	weights := content(snapshot, weightsFile)
	write(filepath.Join(snapshot, weightsFile), weights[1:])
	_, err := repository.Fetch(t.Context(), cache, nil)
	testassert.Refusal(t, err, "HF_HUB_OFFLINE", cache)

	write(filepath.Join(snapshot, weightsFile), weights)
	want := testassert.Must(ReadFolder(snapshot))
	testassert.Must(0, os.Remove(filepath.Join(snapshot, configFile))) // as timm leaves it
	got := testassert.Must(ReadFolder(testassert.Must(repository.Fetch(t.Context(), cache, nil))))
	if requests.Load() > 0 || !slices.Equal(got.Deviation, want.Deviation) || got.Network.Input() != want.Network.Input() {
		t.Errorf("%d requests gave %+v, want none and %+v", requests.Load(), got, want)
	}
}

func TestTheTokenGoesToTheHubAndNoFurther(t *testing.T) {
	var atHub, atStore atomic.Value
	files := http.FileServer(http.Dir(resNetFolder(t)))
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		atStore.Store(r.Header.Get("Authorization"))
		files.ServeHTTP(w, r)
	}))
	defer store.Close()
	repository, _ := mirror(t, func(w http.ResponseWriter, r *http.Request) {
		if name, moved := strings.CutPrefix(r.URL.Path, "/moved/"); moved {
			atHub.Store(r.Header.Get("Authorization"))
			http.Redirect(w, r, store.URL+"/"+name, http.StatusFound)
		} else {
			http.Redirect(w, r, "/moved/"+filepath.Base(r.URL.Path), http.StatusTemporaryRedirect)
		}
	})
	expect := func(want string) {
		t.Helper()
		testassert.Must(repository.Fetch(t.Context(), t.TempDir(), nil))
		if atHub.Load() != want || atStore.Load() != "" {
			t.Errorf("the hub saw %q and the other server %q, want %q and nothing", atHub.Load(), atStore.Load(), want)
		}
	}
	expect("")
	write(filepath.Join(os.Getenv("HF_HOME"), "token"), "stored\n")
	expect("Bearer stored")
	t.Setenv("HF_TOKEN", " given ")
	expect("Bearer given")
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
	expect("")
}
