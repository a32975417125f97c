// Package download fetches published files over HTTP. It retries when the server is busy, and resumes where it was cut.
package download

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/heed-models/heed/internal/atomicfile"
)

// A File is something to download.
type File struct {
	URL     string
	Token   string                  // if not "", is shown to the server of the URL, and to no other
	SHA256  string                  // in hexadecimal; "" for a file that its publisher may change
	Check   func(path string) error // reports whether a file with no checksum is sound
	Length  int64                   // with no checksum, the most that is taken
	Timeout time.Duration           // how long the server may stay silent; 0 is a minute
	Pause   time.Duration           // before the first retry, doubling with each that brings nothing new; 0 is a second
}

const maxRetries = 4 // in a row that bring nothing new

var errChecksum = errors.New("its SHA-256 checksum is wrong")

// Once calls install unless verify finds what is at path sound. Of the runs that want it at once, one installs it and the rest wait.
func Once(ctx context.Context, path string, verify, install func() error) error {
	if verify() == nil {
		return nil
	}
	release, err := atomicfile.Lock{Path: path + ".lock"}.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	if verify() == nil {
		return nil
	}
	return install()
}

// Save completes the file at path and verifies it. What has arrived stays there for the next run, unless it is wrong.
func (f File) Save(ctx context.Context, path string, progress func(done, total int)) error {
	resumed := fileSize(path) > 0
	for retries := 0; fileSize(path) < f.Length; {
		before := fileSize(path)
		err := f.request(ctx, path, progress)
		if err == nil {
			break
		}
		if fileSize(path) > before {
			retries = 0
		}
		if retries == maxRetries || !transient(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(cmp.Or(f.Pause, time.Second) << retries):
			retries++
		}
	}
	err := f.Verify(path)
	if errors.Is(err, errChecksum) && os.Remove(path) == nil && resumed { // the fault may lie in an earlier run's part
		return f.Save(ctx, path, progress)
	}
	return err
}

// request asks once for what the file at path lacks.
func (f File) request(ctx context.Context, path string, progress func(done, total int)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := cmp.Or(f.Timeout, time.Minute)
	silence := time.AfterFunc(timeout, func() { cancel(errors.New("the server stopped answering")) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, nil)
	if err != nil {
		return err
	}
	done := fileSize(path)
	if progress != nil { // so that a silent server shows as a stall
		progress(int(done), int(f.Length))
	}
	request.Header.Set("Accept-Encoding", "identity") // so that ranges count the file's own bytes
	if done > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", done))
	}
	if f.Token != "" {
		request.Header.Set("Authorization", "Bearer "+f.Token)
	}
	response, err := (&http.Client{CheckRedirect: withholdToken}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK { // a server may ignore the range
		done = 0
	} else if response.StatusCode != http.StatusPartialContent {
		return statusError(response.StatusCode)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	arrivals := counter(func(n int) {
		silence.Reset(timeout)
		done += int64(n)
		if progress != nil {
			progress(int(done), int(f.Length))
		}
	})
	_, err = io.Copy(io.MultiWriter(io.NewOffsetWriter(file, done), arrivals), io.LimitReader(response.Body, f.Length-done))
	return cmp.Or(err, file.Close())
}

// withholdToken follows a redirect, with the token only if it stays on the first server. By itself, net/http would also send
// the token to a subdomain, to another port, and without TLS.
func withholdToken(next *http.Request, before []*http.Request) error {
	const maxRedirects = 10
	if first := before[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		next.Header.Del("Authorization")
	}
	if len(before) >= maxRedirects {
		return errors.New("the server redirects without end")
	}
	return nil
}

// A statusError is an HTTP status that came in place of the file.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
}

// transient reports whether asking again may help. It does not if the machine is offline, the server is not trusted or
// refuses, or the disk fails.
func transient(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	_, offline := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, disk := errors.AsType[*os.PathError](err)
	return !offline && !untrusted && !disk
}

// Verify reports whether the file at path is sound.
func (f File) Verify(path string) error {
	if f.SHA256 == "" {
		return f.Check(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if fmt.Sprintf("%x", digest.Sum(nil)) != f.SHA256 {
		return errChecksum
	}
	return nil
}

// fileSize is 0 for a file that does not exist.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// A counter is told the length of each write.
type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
