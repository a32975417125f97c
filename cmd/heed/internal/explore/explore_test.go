package explore_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/heed-models/heed/cmd/heed/internal/browsertest"
	"github.com/heed-models/heed/cmd/heed/internal/cli"
	"github.com/heed-models/heed/cmd/heed/internal/explore"
	"github.com/heed-models/heed/internal/atomicfile"
	"github.com/heed-models/heed/internal/testassert"
)

func TestRequests(t *testing.T) {
	handler := explore.Handler(explore.Vigilance(1))
	for _, c := range []struct {
		url, site string
		status    int
		text      string
	}{
		{"http://127.0.0.1:80/", "cross-site", http.StatusOK, "Signal length"},
		{"http://localhost:9/frame/vigilance?reward=0", "same-origin", http.StatusOK, "gives up"},
		{"http://localhost/frame/vigilance?reward=600&attention-cost=3&false-alarm-cost=0&signal=0.6&p-high=0.95", "", http.StatusOK, "rhythm</dt><dd>0.60 s"},
		{"http://example.org/", "", http.StatusForbidden, "127.0.0.1"},
		{"http://localhost.example.org/frame/vigilance", "", http.StatusForbidden, "127.0.0.1"},
		{"http://localhost/frame/vigilance", "cross-site", http.StatusForbidden, "own page"},
		{"http://localhost/frame/vigilance?signal=1e9", "", http.StatusBadRequest, "expected 0.6 to 4.8"},
		{"http://localhost/frame/vigilance?reward=NaN", "", http.StatusBadRequest, "expected 0 to 600"},
		{"http://localhost/frame/vigilance?trials=9", "", http.StatusBadRequest, `no setting "trials"`},
		{"http://localhost/frame/vigilance?p-low=0.65&p-high=0.55", "", http.StatusOK, "Rest is more accurate"},
	} {
		request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil), httptest.NewRecorder()
		request.Header.Set("Sec-Fetch-Site", c.site)
		handler.ServeHTTP(response, request)
		if response.Code != c.status || !strings.Contains(response.Body.String(), c.text) {
			t.Errorf("%s: got %d %.200q, want %d with %q", c.url, response.Code, response.Body, c.status, c.text)
		}
	}
}

func TestOnlyThePrintedAddressOpens(t *testing.T) {
	flags := ownScene(t)
	address, other := testassert.Must(url.Parse(serve(t, flags...))), testassert.Must(url.Parse(serve(t)))
	own := address.Path
	for path, want := range map[string]int{
		own: http.StatusOK, own + "frame/scene": http.StatusOK, own + "explore.js": http.StatusOK,
		"/": http.StatusForbidden, "/frame/scene": http.StatusForbidden, "//frame/scene": http.StatusForbidden,
		other.Path: http.StatusForbidden, own[:len(own)-2] + "/": http.StatusForbidden,
	} {
		request := testassert.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address.Host+path, nil))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body := string(testassert.Must(io.ReadAll(response.Body)))
		response.Body.Close()
		if response.StatusCode != want || want != http.StatusOK && (strings.Contains(body, "room.png") || strings.Contains(body, own)) {
			t.Errorf("%s: got %d %.100q, want %d", path, response.StatusCode, body, want)
		}
	}
}

// A tab is a page in headless Chromium. Each method ends the test if it fails.
type tab struct {
	testing.TB
	ctx context.Context
}

func newTab(t testing.TB) tab {
	t.Helper()
	return tab{t, browsertest.NewTab(t)}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// await returns the value of a JavaScript expression, as text, once it is true. In it, view is the section on show.
func (b tab) await(expression string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`new Promise(function check(resolve) {
		const view = document.querySelector("section:not([hidden])"), value = view && (`+expression+`);
		value ? resolve(String(value)) : setTimeout(check, 5, resolve);
	})`, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("waiting for %s: %v", expression, err)
	}
	return text
}

// press presses keys and waits until the commands on show contain some text.
func (b tab) press(keys, text string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
	b.await(fmt.Sprintf(`view.querySelector(".frame").textContent.includes(%q)`, text))
}

func (b tab) readout(label string) string {
	b.Helper()
	return b.await(fmt.Sprintf(`[...view.querySelectorAll("dt")].find((e) => e.textContent == %q)?.nextSibling.textContent`, label))
}

// rerun runs the n-th command on show and decodes its result.
func (b tab) rerun(n int, result any) {
	b.Helper()
	command := strings.Fields(b.await(fmt.Sprintf(`view.querySelectorAll("pre")[%d].textContent`, n)))
	if err := json.Unmarshal(heed(b, append(command[1:], "--json", "--out", b.TempDir())...), result); err != nil {
		b.Fatal(err)
	}
}

// fitsAPhone checks that nothing makes the page scroll sideways.
func (b tab) fitsAPhone() {
	b.Helper()
	b.do(chromedp.EmulateViewport(360, 740))
	if width := b.await(`document.documentElement.scrollWidth`); width > "360" || len(width) != 3 {
		b.Errorf("on a phone 360 wide, the page is %s wide", width)
	}
	b.do(chromedp.EmulateViewport(1280, 800))
}

func heed(t testing.TB, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if cli.Run(t.Context(), args, &stdout, &stderr) != 0 {
		t.Fatalf("heed %q: %s", args, &stderr)
	}
	return stdout.Bytes()
}

// serve runs heed explore until the test ends, and returns its address.
func serve(t testing.TB, flags ...string) string {
	t.Helper()
	reader, writer := io.Pipe()
	status := make(chan int)
	go func() {
		code := cli.Run(t.Context(), append([]string{"explore", "--json"}, flags...), writer, t.Output())
		writer.Close()
		status <- code
	}()
	t.Cleanup(func() {
		if code := <-status; code != 0 {
			t.Errorf("heed explore exited with status %d", code)
		}
	})
	var answer struct{ URL string }
	if err := json.NewDecoder(reader).Decode(&answer); err != nil || !strings.HasPrefix(answer.URL, "http://127.0.0.1:") {
		t.Fatalf("got the address %q, %v", answer.URL, err)
	}
	return answer.URL
}

// tinyNetwork returns the flags of a few plain pictures and a network that has seen them.
func tinyNetwork(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	for i := range 60 {
		picture := image.NewGray(image.Rect(0, 0, 18, 18))
		for j := range picture.Pix {
			picture.Pix[j] = uint8(i + 100*(j/(1+i%3)%2))
		}
		if err := atomicfile.Write(filepath.Join(dir, "images", fmt.Sprint("class", i%3), fmt.Sprint(i, ".png")), func(w io.Writer) error {
			return png.Encode(w, picture)
		}); err != nil {
			t.Fatal(err)
		}
	}
	images, network := filepath.Join(dir, "images"), filepath.Join(dir, "net.safetensors")
	heed(t, "search", "train", "--images", images, "--size", "18", "--epochs", "3", "--out", network)
	return []string{"--images", images, "--network", network}
}

func TestInABrowser(t *testing.T) {
	page := newTab(t)
	page.do(chromedp.Navigate(serve(t, append(tinyNetwork(t), ownScene(t)...)...)))

	t.Run("vigilance", func(t *testing.T) {
		b := tab{t, page.ctx}
		before := b.readout("Hits")
		b.press(strings.Repeat(kb.Tab, 4)+strings.Repeat(kb.ArrowLeft, 4), "--reward 160")
		var result struct {
			HitRate struct{ Mean float64 } `json:"hit_rate"`
			Return  struct{ Low, High float64 }
		}
		b.rerun(0, &result)
		if got, want := b.readout("Hits"), fmt.Sprintf("%.1f%%", 100*result.HitRate.Mean); got != want || got == before {
			t.Errorf("hits went from %s to %s, and the command gives %s", before, got, want)
		}
		b.press("", fmt.Sprintf("[%.1f, %.1f]", result.Return.Low, result.Return.High))
		b.fitsAPhone()
		b.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 4) + kb.End + kb.Tab + kb.Home))
		b.await(`view.querySelector("[role=status]")?.textContent.includes("Rest is more accurate") && !view.querySelector("svg")`)
		b.do(chromedp.EmulateViewport(850, 800))
		b.press(kb.Tab+kb.Enter, "--reward 200")
		b.press(kb.Tab+kb.Enter, "Copied")
		b.do(chromedp.Click("#vigilance-reward")) // in its middle
		b.press("", "--reward 300")
		b.do(chromedp.Reload())
		b.press("", "--reward 300")
	})

	t.Run("search", func(t *testing.T) {
		b := tab{t, page.ctx}
		b.do(chromedp.Focus(`a[href="#search"]`))
		b.press(kb.Enter, "--beta 0.2")
		b.press(kb.Tab+kb.Tab+kb.ArrowRight+kb.Tab+kb.ArrowRight+kb.Tab+kb.End, "--false-positive-cost 200")
		var found struct {
			Map []float64 `json:"priority_map"`
		}
		b.rerun(0, &found)
		var tiles []string
		for position, priority := range found.Map {
			tiles = append(tiles, fmt.Sprintf("%d %.3f", position+1, priority))
		}
		b.await(fmt.Sprintf(`[...view.querySelectorAll("figure:nth-child(2) text")].slice(1).map((e) => e.textContent).join(" ") == %q`, strings.Join(tiles, " ")))
		var run struct {
			BestBeta float64                `json:"best_beta"`
			BestCost struct{ Mean float64 } `json:"best_cost"`
		}
		b.rerun(1, &run)
		if got, want := b.readout("Best β for these costs")+" "+b.readout("Its cost"), fmt.Sprintf("%g %.1f", run.BestBeta, run.BestCost.Mean); got != want {
			t.Errorf("the best beta and its cost are %s, and the command gives %s", got, want)
		}
		b.fitsAPhone()
	})

	t.Run("scene", func(t *testing.T) {
		b := tab{t, page.ctx}
		b.do(chromedp.Focus(`a[href="#scene"]`))
		b.press(kb.Enter, "--start 125,90")
		b.press(kb.Tab+kb.Tab+kb.Tab+kb.Home+kb.Tab+kb.End, "--start 0,180")
		var x, y float64
		if _, err := fmt.Sscan(b.await(`[view.querySelector("image").getBoundingClientRect()].map((r) => r.x + 0.8*r.width + " " + (r.y + 0.3*r.height))`), &x, &y); err != nil {
			t.Fatal(err)
		}
		b.do(chromedp.MouseClickXY(x, y))
		b.press("", "--start 200,54")
		b.do(chromedp.Reload())
		b.press("", "--start 200,54")
		b.fitsAPhone()
	})

	t.Run("the page outlives a broken connection", func(t *testing.T) {
		b := tab{t, page.ctx}
		var stopped atomic.Bool
		handler := explore.Handler(echo("echo"))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if stopped.Load() {
				panic(http.ErrAbortHandler)
			}
			handler.ServeHTTP(w, r)
		}))
		defer server.Close()
		b.do(chromedp.Navigate(server.URL + "/?echo-x=4"))
		b.press("", "x is 4")
		stopped.Store(true)
		b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.End))
		b.await(`view.querySelector("[role=alert]:not([hidden])") && !view.querySelector(".frame").textContent`)
		stopped.Store(false)
		b.press("", "x is 9")
	})

	t.Run("stale work is cancelled", func(t *testing.T) {
		b := tab{t, page.ctx}
		started, ended := make(chan struct{}), make(chan error, 1)
		server := httptest.NewServer(explore.Handler(explore.View{
			Name: "slow", Sliders: []explore.Slider{{Flag: "x", Max: 9, Step: 1}},
			Draw: func(ctx context.Context, v explore.Values) (explore.Frame, error) {
				if v["x"] == 0 {
					close(started)
					<-ctx.Done()
					ended <- ctx.Err()
				}
				return explore.Frame{Commands: []explore.Command{{fmt.Sprint("x is ", v["x"])}}}, nil
			},
		}))
		defer server.Close()
		b.do(chromedp.Navigate(server.URL))
		<-started
		b.press(kb.Tab+kb.Tab+kb.End, "x is 9")
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("the first request ended with %v", err)
		}
	})
}

// echo returns a view whose frame states its settings.
func echo(name string) explore.View {
	return explore.View{
		Name: name, Title: name, Sliders: []explore.Slider{{Flag: "x", Max: 9, Step: 1}},
		Draw: func(_ context.Context, v explore.Values) (explore.Frame, error) {
			return explore.Frame{Notice: fmt.Sprint(name, " x is ", v["x"])}, nil
		},
	}
}

func TestBackReturnsToTheViewBefore(t *testing.T) {
	b, server := newTab(t), httptest.NewServer(explore.Handler(echo("one"), echo("two")))
	defer server.Close()
	b.do(chromedp.Navigate(server.URL), chromedp.Focus("#one-x"))
	b.press(kb.ArrowRight, "one x is 1")
	b.do(chromedp.Click(`a[href="#two"]`), chromedp.Focus("#two-x"))
	b.press(kb.End, "two x is 9")
	b.await(`(history.back(), true)`)
	b.press("", "one x is 1")
	b.do(chromedp.Reload())
	b.press("", "one x is 1")
	b.do(chromedp.Click(`a[href="#two"]`))
	b.press("", "two x is 9")

	b.do(chromedp.Click(`a[href="#one"]`), chromedp.Focus("#one-x"))
	b.press(kb.End, "one x is 9")
	b.await(`(history.go(-2), true)`)
	b.press("", "one x is 1")
}

func TestARestartWithOtherPicturesShowsTheNewList(t *testing.T) {
	b, flags := newTab(t), ownScene(t)
	room, dir := flags[1], t.TempDir()
	pictures := func(names ...string) (all []string) {
		for _, name := range names {
			path := filepath.Join(dir, name)
			if err := os.WriteFile(path, testassert.Must(os.ReadFile(room)), 0o600); err != nil {
				t.Fatal(err)
			}
			all = append(all, "--picture", path)
		}
		return append(all, flags[2:]...)
	}
	shows := func(b tab, name string) {
		b.Helper()
		b.await(fmt.Sprintf(`view.querySelector("select").selectedOptions[0].text == %[1]q && view.querySelector("pre")?.textContent.includes(%[1]q)`, name))
	}
	var port, settings string
	t.Run("first", func(t *testing.T) {
		b, address := tab{t, b.ctx}, serve(t, pictures("hall.png", "yard.png")...)
		b.do(chromedp.Navigate(address+"#scene"), chromedp.Focus("#scene-picture"), chromedp.KeyEvent(kb.ArrowDown))
		shows(b, "yard.png")
		port, settings = b.await(`location.port`), b.await(`location.search + location.hash`)
	})
	t.Run("reordered", func(t *testing.T) {
		b, address := tab{t, b.ctx}, serve(t, append(pictures("attic.png", "hall.png", "yard.png"), "--port", port)...)
		b.do(chromedp.KeyEvent(kb.ArrowUp)) // in the page of the first start
		b.await(`view.querySelector("[role=alert]").textContent.includes("Open the whole address") && !view.querySelector("svg")`)
		b.do(chromedp.Navigate(address + settings))
		shows(b, "yard.png")
	})
	t.Run("gone", func(t *testing.T) {
		b := tab{t, b.ctx}
		b.do(chromedp.EmulateViewport(390, 740), chromedp.Navigate(serve(t, pictures("attic.png")...)+settings))
		shows(b, "attic.png")
		const spare = `[view.querySelector("select")].map((menu) => {
			const room = menu.offsetWidth;
			menu.style = "width: max-content";
			return room - menu.offsetWidth;
		})`
		if pixels := b.await(spare); strings.HasPrefix(pixels, "-") {
			t.Errorf("on a phone, the menu has %s pixels to spare", pixels)
		}
	})
}

func TestADownloadThatHangsSaysSo(t *testing.T) {
	b := newTab(t)
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(hub.Close)
	for name, value := range map[string]string{
		"HF_ENDPOINT": hub.URL, "HEED_CACHE": t.TempDir(), "HF_HOME": t.TempDir(), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "", "HF_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	b.do(chromedp.Navigate(serve(t) + "#scene"))
	b.await(`/^Downloading .*: 0%. There has been no progress for/.test(view.querySelector(".activity").innerText)`)
}

// BenchmarkSlider times a vigilance slider from its input event to the frame after the figures change, visiting each
// slider's ends and middle in turn.
func BenchmarkSlider(b *testing.B) {
	page := newTab(b)
	page.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(serve(b)))
	page.readout("Hits")
	var times []float64
	for i := 0; b.Loop(); i++ {
		ms, err := chromedp.Run(page.ctx, chromedp.Evaluate[float64](fmt.Sprintf(`new Promise((resolve) => {
			const slider = document.querySelectorAll("input")[%d], start = performance.now();
			new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))))
				.observe(document.querySelector(".frame"), { childList: true });
			slider.value = [slider.max, slider.min, slider.defaultValue == slider.min ? 0.51 : slider.defaultValue][%d];
			slider.dispatchEvent(new Event("input", { bubbles: true }));
		})`, i/3%6, i%3), chromedp.EvalAwaitPromise))
		if err != nil {
			b.Fatal(err)
		}
		times = append(times, ms)
	}
	b.Logf("%.0f ms", times)
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)-1], "worst-ms")
}
