package images

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/heed-models/heed/internal/download"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
)

func mirror(t *testing.T, archive []byte, tls bool, serve http.HandlerFunc) cifarDownload {
	t.Helper()
	server := httptest.NewUnstartedServer(serve)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if tls {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	batches := testassert.Must(unpackCIFAR(t.Context(), bytes.NewReader(archive)))
	return cifarDownload{download.File{
		URL: server.URL + "/cifar.tar.gz", SHA256: fmt.Sprintf("%x", sha256.Sum256(archive)), Length: int64(len(archive)), Pause: time.Microsecond,
	}, crc32.ChecksumIEEE(slices.Concat(batches...))}
}

// A flakyServer answers its first requests with faults, and records the range that each request asked for.
type flakyServer struct {
	archive      []byte
	faults       []http.HandlerFunc
	ignoresRange bool

	lock   sync.Mutex
	ranges []string
}

func (s *flakyServer) serve(w http.ResponseWriter, r *http.Request) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.ranges = append(s.ranges, r.Header.Get("Range"))
	if len(s.ranges) <= len(s.faults) {
		s.faults[len(s.ranges)-1](w, r)
		return
	}
	if s.ignoresRange {
		r.Header.Del("Range")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(s.archive))
}

func unavailable(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

// cutAfter promises the whole of a file and sends its first n bytes.
func cutAfter(file []byte, n int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(file)))
		testassert.Must(w.Write(file[:n]))
	}
}

func TestEightRunsMakeOneDownloadThatRetriesAndResumes(t *testing.T) {
	folder, archive := smallCIFAR(t)
	for _, ignoresRange := range []bool{false, true} {
		server := &flakyServer{archive: archive, faults: []http.HandlerFunc{unavailable, cutAfter(archive, 200), unavailable}, ignoresRange: ignoresRange}
		source, cache, arrived := mirror(t, archive, false, server.serve), t.TempDir(), 0
		var runs sync.WaitGroup
		for range 8 {
			runs.Go(func() {
				if _, err := source.fetch(t.Context(), cache, func(done, _ int) { arrived = done }); err != nil {
					t.Error(err)
				}
			})
		}
		runs.Wait()
		if want := []string{"", "", "bytes=200-", "bytes=200-"}; !slices.Equal(server.ranges, want) || arrived != len(archive) {
			t.Errorf("requests for %q brought %d bytes, want %q and %d", server.ranges, arrived, want, len(archive))
		}
		if kept := testassert.Must(os.ReadDir(cache)); len(kept) != 1 || !reflect.DeepEqual(contents(t, cache, Options{}), contents(t, folder, Options{})) {
			t.Errorf("the cache holds %v, which is not just the set", kept)
		}
	}
}

func TestTheNextRunResumesAndReplacesAWrongPart(t *testing.T) {
	_, archive := smallCIFAR(t)
	for _, c := range []struct {
		first []byte
		want  []string
	}{{archive, []string{"bytes=200-"}}, {make([]byte, len(archive)), []string{"bytes=200-", ""}}} {
		server := &flakyServer{archive: archive, faults: []http.HandlerFunc{cutAfter(c.first, 200), http.NotFound}}
		source, cache := mirror(t, archive, false, server.serve), t.TempDir()
		if _, err := source.fetch(t.Context(), cache, nil); err == nil {
			t.Fatal("the first run succeeded")
		}
		if _, err := source.fetch(t.Context(), cache, nil); err != nil || !slices.Equal(server.ranges[2:], c.want) {
			t.Errorf("the second run asked for %q, want %q; error %v", server.ranges[2:], c.want, err)
		}
	}
}

func TestADamagedBatchIsFetchedAgain(t *testing.T) {
	_, archive := smallCIFAR(t)
	server := &flakyServer{archive: archive}
	source, cache := mirror(t, archive, false, server.serve), t.TempDir()
	batch := filepath.Join(testassert.Must(source.fetch(t.Context(), cache, nil)), cifarFiles[3])
	want := testassert.Must(os.ReadFile(batch))
	write(t, batch, slices.Concat(want[:99], []byte{^want[99]}, want[100:]))
	testassert.Must(source.fetch(t.Context(), cache, nil))
	if !bytes.Equal(testassert.Must(os.ReadFile(batch)), want) || len(server.ranges) != 2 {
		t.Errorf("the batch is still damaged, or %d requests are not two", len(server.ranges))
	}
}

func TestThePublishedBatchesAreSound(t *testing.T) {
	if err := officialCIFAR.verifyFolder(testenv.Shared(t, "data/"+cifarFolder)); err != nil {
		t.Error(err)
	}
}

func TestDownloadedFilesHaveTheUsualModes(t *testing.T) {
	_, archive := smallCIFAR(t)
	fetched := testassert.Must(mirror(t, archive, false, (&flakyServer{archive: archive}).serve).fetch(t.Context(), t.TempDir(), nil))
	usual := filepath.Join(t.TempDir(), "usual")
	testassert.Must(0, os.Mkdir(usual, 0o777))
	testassert.Must(0, os.WriteFile(filepath.Join(usual, cifarFiles[0]), nil, 0o666))
	for _, name := range []string{".", cifarFiles[0]} {
		got, want := testassert.Must(os.Stat(filepath.Join(fetched, name))), testassert.Must(os.Stat(filepath.Join(usual, name)))
		if got.Mode() != want.Mode() {
			t.Errorf("%s has mode %v, want %v", name, got.Mode(), want.Mode())
		}
	}
}

func TestAFailedDownloadCachesNothingAndSaysWhereToPutTheArchive(t *testing.T) {
	_, archive := smallCIFAR(t)
	for want, serve := range map[string]http.HandlerFunc{
		"404": http.NotFound,
		"503": unavailable,
		"checksum": func(w http.ResponseWriter, _ *http.Request) {
			testassert.Must(w.Write(bytes.ToUpper(archive)[:len(archive)/2]))
		},
		"certificate":       func(w http.ResponseWriter, _ *http.Request) { testassert.Must(w.Write(archive)) },
		"stopped answering": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(archive)))
			testassert.Must(w.Write(archive[:100]))
		},
	} {
		source, cache := mirror(t, archive, want == "certificate", serve), t.TempDir()
		if want == "stopped answering" {
			source.Timeout = 10 * time.Millisecond
		}
		place := filepath.Join(cache, "cifar.tar.gz")
		_, err := source.fetch(t.Context(), cache, nil)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), place) {
			t.Errorf("error = %v, want one with %q and %q", err, want, place)
		}
		if exists(filepath.Join(cache, cifarFolder)) || exists(place) {
			t.Errorf("%s: the cache holds a set", want)
		}

		write(t, place, archive[1:])
		_, err = source.fetch(t.Context(), cache, nil)
		testassert.Refusal(t, err, place, "checksum")
		write(t, place, archive)
		if _, err := source.fetch(t.Context(), cache, nil); err != nil {
			t.Errorf("with the archive in place: %v", err)
		}
	}
}
